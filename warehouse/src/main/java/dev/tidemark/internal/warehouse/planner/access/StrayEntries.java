package dev.tidemark.internal.warehouse.planner.access;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Orphans;
import dev.tidemark.internal.warehouse.plan.Step;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds views and functions that are no longer described, but that a table's dataset still
 * authorises.
 */
public final class StrayEntries {
  private static final Pattern GENERATED =
      Pattern.compile("(.+)_(?:corrected|recent|between|lateness|completeness)");

  private StrayEntries() {}

  /**
   * One in a dataset that the project has left is known only by its name, and may be someone
   * else's. So nothing is revoked.
   */
  public static void warn(
      Build build,
      Live live,
      List<Step> steps,
      List<Orphans.Orphan> orphans,
      Function<Name, Findings> about) {
    Project project = build.project();
    Set<Name> settled =
        Stream.concat(
                build.artifacts().stream().map(Artifact::name), steps.stream().map(Step::name))
            .collect(Collectors.toSet());
    Set<ObjectName> leftOver =
        orphans.stream().map(Orphans.Orphan::name).collect(Collectors.toSet());
    Map<DatasetName, Set<String>> stems = new LinkedHashMap<>();
    for (Descriptor table : project.descriptors()) {
      // On a dataset that an environment does not move, the entries are those of production.
      if (table.authorize().stated()
          && (project.environment() == null
              || !table.name().equals(table.table().id().written()))) {
        stems
            .computeIfAbsent(table.name().datasetName(), unused -> new HashSet<>())
            .add(table.stem().name());
      }
    }
    stems.forEach(
        (dataset, names) -> {
          List<String> stray =
              live.dataset(dataset).list("access").stream()
                  .flatMap(entry -> Stream.ofNullable(AccessEntries.objectOf(entry)))
                  .filter(
                      object ->
                          !settled.contains(object)
                              && (leftOver.contains(object)
                                  || names.contains(
                                      GENERATED.matcher(object.name()).replaceFirst("$1"))))
                  .map(ObjectName::brief)
                  .toList();
          if (!stray.isEmpty()) {
            about
                .apply(dataset)
                .warn(
                    "It still authorises "
                        + Text.abbreviate(String.join(", ", stray), 400)
                        + ", which no descriptor has, so their readers can still read it. If they"
                        + " are this project's, make sure that their dataset is listed in"
                        + " tidemark.yaml, and prune.");
          }
        });
  }
}
