package dev.tidemark.internal.warehouse.plan;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.text.Glob;
import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The objects that {@code --only} leaves in a plan. */
final class Selection {
  private static final Map<String, Set<Kind>> GROUPS =
      Map.of(
          "datasets",
          Set.of(Kind.DATASET),
          "tables",
          Set.of(Kind.TABLE, Kind.WATERMARK),
          "views",
          Set.of(Kind.VIEW, Kind.TABLE_FUNCTION),
          "procedures",
          Set.of(Kind.PROCEDURE),
          "schedules",
          Set.of(Kind.SCHEDULE));

  private final List<String> patterns;

  private final Project project;

  Selection(List<String> patterns, Project project) {
    this.patterns = patterns.stream().map(String::strip).toList();
    this.project = project;
  }

  /** Fails on a pattern that matches nothing, which would otherwise look like an empty plan. */
  void requireMatches(Build build, List<Orphans.Orphan> orphans) {
    for (String pattern : this.patterns) {
      boolean described =
          build.deployed().stream().anyMatch(each -> matches(pattern, each.kind(), each.name()));
      if (!GROUPS.containsKey(Text.lower(pattern))
          && !described
          && orphans.stream().noneMatch(each -> matches(pattern, each.kind(), each.name()))) {
        throw Failure.cannotRun(
            "No object matches '"
                + pattern
                + "'. Choose views, tables, procedures, schedules, datasets, or a pattern such as"
                + " raw.events_*.");
      }
    }
  }

  boolean includes(Kind kind, Name name) {
    return kind.isDeployed()
        && (patterns.isEmpty()
            || patterns.stream().anyMatch(pattern -> matches(pattern, kind, name)));
  }

  private boolean matches(String pattern, Kind kind, Name name) {
    Set<Kind> group = GROUPS.get(Text.lower(pattern));
    return group != null
        ? group.contains(kind)
        : spellings(name).anyMatch(text -> Glob.matches(pattern, text));
  }

  /** Under an environment, an object also goes by its name in the descriptors. */
  private Stream<String> spellings(Name name) {
    String last = name instanceof ObjectName object ? object.name() : "";
    return Stream.concat(
            Stream.of(name.datasetName()),
            Stream.ofNullable(project.writtenDatasets().get(name.datasetName())))
        .map(dataset -> dataset.object(last))
        .flatMap(object -> Stream.of(last, object.brief(), object.toString()));
  }
}
