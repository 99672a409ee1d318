package dev.tidemark.internal.artifact;

import dev.tidemark.internal.files.FileNames;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.rules.NameRules;
import dev.tidemark.internal.text.Text;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Checks that every artifact has a valid name that nothing else takes. */
final class ArtifactNames {
  private final Problems problems;
  private final Map<String, Location> taken = new HashMap<>();
  private final Map<String, String> folders = new HashMap<>();
  private final Set<Location> reported = new HashSet<>();

  private ArtifactNames(Problems problems) {
    this.problems = problems;
  }

  static void check(List<Artifact> artifacts, Project project, Problems problems) {
    ArtifactNames names = new ArtifactNames(problems);
    project.descriptors().stream()
        .filter(each -> !each.table().managed())
        .forEach(names::checkDescribedOnce);
    List<ObjectName> wildcards =
        project.descriptors().stream()
            .map(Descriptor::name)
            .filter(ObjectName::isWildcard)
            .toList();
    names.checkStems(artifacts);
    for (Artifact artifact : artifacts) {
      names.checkAvoids(wildcards, artifact);
      names.checkIsUnique(artifact);
      names.checkName(artifact);
    }
  }

  /**
   * Returns the place that used the name first, or null. A descriptor's clashes all have one cause,
   * so only its first is returned.
   */
  private @Nullable Location claim(String name, Location at) {
    Location first = taken.putIfAbsent(FileNames.folded(name), at);
    return first != null && reported.add(at) ? first : null;
  }

  private void checkDescribedOnce(Descriptor descriptor) {
    Location first = claim(descriptor.name().toString(), descriptor.at());
    if (first != null) {
      problems.error(
          descriptor.at(),
          descriptor.brief() + " is already described at " + first,
          "describe each table once");
    }
  }

  private void checkIsUnique(Artifact artifact) {
    Location at = artifact.file().at();
    String dataset = artifact.name().datasetName().dataset();
    String spelling = folders.computeIfAbsent(Text.lower(dataset), unused -> dataset);
    Location first = claim(artifact.path(), at);
    first = first != null ? first : claim(artifact.name().toString(), at);
    if (first != null) {
      problems.error(
          at,
          "the %s in %s has the same name as something from %s"
              .formatted(artifact.kind().label(), artifact.path(), first),
          "names must differ by more than letter case or project; rename one, or set name_as or"
              + " views_in");
    } else if (!spelling.equals(dataset)) {
      problems.error(
          at,
          "the datasets " + dataset + " and " + spelling + " differ only in letter case",
          "their folders would be one on macOS and Windows; spell them alike, or rename one");
    }
  }

  private void checkName(Artifact artifact) {
    UnaryOperator<String> rule =
        switch (artifact.kind().home()) {
          case ROUTINES -> NameRules::routine;
          case TABLES -> NameRules::table;
          case DATASETS, TRANSFERS, NOWHERE -> UnaryOperator.identity();
        };
    try {
      if (artifact.name() instanceof ObjectName name) {
        var unused = rule.apply(name.name());
      }
    } catch (BadValue bad) {
      bad.report(artifact.file().at(), problems);
    }
  }

  /**
   * Tables of one name in several datasets would clash in every derived object, so they get a
   * single error that suggests name_as.
   */
  private void checkStems(List<Artifact> artifacts) {
    Map<String, Descriptor> owners = new HashMap<>();
    Set<DatasetName> told = new HashSet<>();
    for (Artifact artifact : artifacts) {
      Descriptor source = artifact.sources().size() == 1 ? artifact.sources().get(0) : null;
      Descriptor first =
          source == null
              ? null
              : owners.putIfAbsent(FileNames.folded(artifact.name().toString()), source);
      if (source != null
          && first != null
          && !first.name().datasetName().equals(source.name().datasetName())
          && first.stem().equals(source.stem())) {
        reported.add(source.at());
        source.consumers().forEach(consumer -> reported.add(consumer.at()));
        if (told.add(source.stem().datasetName())) {
          problems.error(
              source.at(),
              "the objects of %s would have the same names in %s as those of %s at %s"
                  .formatted(source.brief(), source.stem().dataset(), first.brief(), first.at()),
              "write name_as: \"{dataset}_{table}\" for the tables whose objects go there");
        }
      }
    }
  }

  /** One view that a wildcard matches fails every query on it, and a table lends it its schema. */
  private void checkAvoids(List<ObjectName> wildcards, Artifact artifact) {
    for (ObjectName wildcard : wildcards) {
      boolean ownView =
          artifact.sources().stream()
              .anyMatch(
                  source ->
                      source.name().equals(wildcard)
                          && source.stem().datasetName().equals(wildcard.datasetName()));
      if (!ownView
          && artifact.kind().home() == Kind.Home.TABLES
          && artifact.name() instanceof ObjectName name
          && wildcard.covers(name)
          && reported.add(artifact.file().at())) {
        problems.error(
            artifact.file().at(),
            "%s would match the wildcard %s, and break the queries on it"
                .formatted(name.brief(), wildcard.brief()),
            "put it in another dataset, or give it another name");
      }
    }
  }
}
