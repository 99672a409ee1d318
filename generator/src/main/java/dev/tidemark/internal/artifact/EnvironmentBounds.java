package dev.tidemark.internal.artifact;

import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.problem.Problems;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/** An object that an environment leaves in place must not come to depend on one that it moves. */
final class EnvironmentBounds {
  private final Set<DatasetName> leftBehind = new HashSet<>();
  private final Project project;
  private final Problems problems;

  EnvironmentBounds(Project project, Problems problems) {
    this.project = project;
    this.problems = problems;
  }

  void check(Artifact artifact) {
    Predicate<Name> shared = name -> project.sharedDatasets().contains(name.datasetName());
    if (!artifact.kind().isDeployed() || project.sharedDatasets().isEmpty()) {
      return;
    }
    Name harmed = null;
    if (shared.test(artifact.name()) && !artifact.needs().stream().allMatch(shared)) {
      harmed = artifact.name();
    } else if (artifact instanceof Artifact.Procedure procedure && !shared.test(artifact.name())) {
      harmed =
          procedure.consumer().results().stream()
              .map(Table::name)
              .filter(shared)
              .findFirst()
              .orElse(null);
    }
    if (harmed != null && leftBehind.add(harmed.datasetName())) {
      problems.error(
          artifact.file().at(),
          "the environment %s would change %s, which it does not move"
              .formatted(project.environment(), harmed),
          "give the environment a dataset_suffix, or name %s in its 'datasets' map too"
              .formatted(harmed.datasetName().dataset()));
    }
  }
}
