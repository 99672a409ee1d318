package dev.tidemark.internal.warehouse.planner;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.text.Glob;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.plan.Orphans;
import java.util.HashMap;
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

  /** Every object that is described or left over. */
  private final Map<Name, Kind> objects = new HashMap<>();

  Selection(List<String> patterns, Build build, List<Orphans.Orphan> orphans) {
    build.deployed().forEach(each -> objects.put(each.name(), each.kind()));
    orphans.forEach(each -> objects.put(each.name(), each.kind()));
    this.patterns = patterns.stream().map(String::strip).toList();
    this.project = build.project();
  }

  /** Fails on a pattern that matches nothing, which would otherwise look like an empty plan. */
  void requireMatches() {
    for (String pattern : this.patterns) {

      if (!GROUPS.containsKey(Text.lower(pattern))
          && objects.entrySet().stream()
              .noneMatch(each -> matches(pattern, each.getValue(), each.getKey()))) {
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
        : withPartner(kind, name)
            .flatMap(this::spellings)
            .anyMatch(text -> Glob.matches(pattern, text));
  }

  /**
   * A consumer's two procedures are chosen together, since neither works with another version of
   * the other.
   */
  private Stream<Name> withPartner(Kind kind, Name name) {
    if (kind != Kind.PROCEDURE || !(name instanceof ObjectName own)) {
      return Stream.of(name);
    }
    Stream<String> partners =
        Stream.of(
            own.name() + ConsumerPlan.COMMIT_SUFFIX,
            own.name().replaceFirst(ConsumerPlan.COMMIT_SUFFIX + "$", ""));
    return Stream.concat(
        Stream.of(name),
        partners
            .map(own.datasetName()::object)
            .filter(each -> objects.get(each) == Kind.PROCEDURE));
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
