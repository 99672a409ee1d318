package dev.tidemark.internal.warehouse.plan;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.text.Glob;
import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The objects that {@code --only} leaves in a plan. */
final class Selection {
  private static final Map<String, Set<Artifact.Kind>> GROUPS =
      Map.of(
          "datasets", Set.of(Artifact.Kind.DATASET),
          "tables", Set.of(Artifact.Kind.TABLE, Artifact.Kind.WATERMARK),
          "views", Set.of(Artifact.Kind.VIEW, Artifact.Kind.TABLE_FUNCTION),
          "procedures", Set.of(Artifact.Kind.PROCEDURE));

  private final List<String> patterns;

  /** Fails on a pattern that matches nothing, which would otherwise look like an empty plan. */
  Selection(List<String> patterns, Build build, List<Orphans.Orphan> orphans) {
    this.patterns = patterns.stream().map(String::strip).toList();
    for (String pattern : this.patterns) {
      boolean described =
          build.artifacts().stream()
              .anyMatch(
                  each ->
                      each.kind() != Artifact.Kind.SCRIPT
                          && matches(pattern, each.kind(), each.name()));
      if (!GROUPS.containsKey(Text.lower(pattern))
          && !described
          && orphans.stream().noneMatch(each -> matches(pattern, each.kind(), each.name()))) {
        throw Failure.cannotRun(
            "No object matches '"
                + pattern
                + "'. Choose views, tables, procedures, datasets, or a pattern such as"
                + " raw.events_*.");
      }
    }
  }

  boolean includes(Artifact.Kind kind, ObjectName name) {
    return kind != Artifact.Kind.SCRIPT
        && (patterns.isEmpty()
            || patterns.stream().anyMatch(pattern -> matches(pattern, kind, name)));
  }

  private static boolean matches(String pattern, Artifact.Kind kind, ObjectName name) {
    Set<Artifact.Kind> group = GROUPS.get(Text.lower(pattern));
    return group != null
        ? group.contains(kind)
        : Stream.of(name.name(), name.brief(), name.toString())
            .anyMatch(text -> Glob.matches(pattern, text));
  }
}
