package dev.tidemark.internal.artifact;

import dev.tidemark.internal.files.FileNames;
import dev.tidemark.internal.load.ProjectLoader;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.rules.NameRules;
import dev.tidemark.internal.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A checked project and everything that it generates, in the order of the files' paths. */
public record Build(Project project, List<Artifact> artifacts) {

  /** Loads, checks and renders a project. The result is sound only if no error was reported. */
  public static Build of(Path folder, @Nullable String environment, Problems problems) {
    Project project = ProjectLoader.load(folder, environment, problems);
    boolean sound = !problems.hasErrors();
    Renderer renderer = new Renderer(TemplateFiles.read(folder.resolve("templates"), problems));
    IdentityHashMap<Descriptor, List<BoundConsumer>> consumers = new IdentityHashMap<>();
    project
        .consumers()
        .forEach(
            each ->
                consumers.computeIfAbsent(each.source(), unused -> new ArrayList<>()).add(each));

    Function<Draft, Stream<Artifact>> render =
        draft -> Stream.ofNullable(renderer.render(draft, problems));
    List<Artifact> artifacts =
        new ArrayList<>(
            project.datasets().values().stream().map(Storage::dataset).flatMap(render).toList());
    // Descriptors are rendered even beside errors, so that one run also finds clashing names.
    artifacts.addAll(
        project.descriptors().parallelStream()
            .flatMap(
                each ->
                    drafts(
                            each,
                            sound ? consumers.getOrDefault(each, List.of()) : List.of(),
                            project)
                        .stream()
                        .flatMap(render))
            .toList());
    checkNames(artifacts, project, problems);
    artifacts.sort(Comparator.comparing(Artifact::path));
    return new Build(project, List.copyOf(artifacts));
  }

  private static List<Draft> drafts(
      Descriptor descriptor, List<BoundConsumer> consumers, Project project) {
    List<Draft> drafts = new ArrayList<>();
    if (descriptor.table().managed()) {
      drafts.add(Storage.table(descriptor.table()));
    }
    drafts.addAll(CorrectedView.of(descriptor, project));
    drafts.addAll(LateDataObjects.of(descriptor, project));
    drafts.addAll(HistoryScripts.of(descriptor));
    drafts.addAll(HealthScript.of(descriptor, consumers, project));
    consumers.forEach(consumer -> drafts.addAll(ConsumerObjects.of(consumer, project)));
    return drafts;
  }

  private static void checkNames(List<Artifact> artifacts, Project project, Problems problems) {
    Map<String, Location> taken = new HashMap<>();
    Set<Location> reported = new HashSet<>();
    // Of one descriptor's clashes, the first says it all.
    BiFunction<String, Location, @Nullable Location> claim =
        (key, at) -> {
          Location first = taken.putIfAbsent(FileNames.folded(key), at);
          return first != null && reported.add(at) ? first : null;
        };
    for (Descriptor descriptor : project.descriptors()) {
      Location first =
          descriptor.table().managed()
              ? null
              : claim.apply(descriptor.name().toString(), descriptor.at());
      if (first != null) {
        problems.error(
            descriptor.at(),
            descriptor.name().brief() + " is already described at " + first,
            "describe each table once");
      }
    }
    Map<String, String> folders = new HashMap<>();
    for (Artifact artifact : artifacts) {
      String dataset = artifact.name().dataset();
      String spelling = folders.computeIfAbsent(Text.lower(dataset), unused -> dataset);
      Location first = claim.apply(artifact.path(), artifact.at());
      first = first != null ? first : claim.apply(artifact.name().toString(), artifact.at());
      if (first != null) {
        problems.error(
            artifact.at(),
            "the "
                + artifact.kind().label()
                + " in "
                + artifact.path()
                + " has the same name as something from "
                + first,
            "names must differ by more than letter case or project; rename one, or set name_as or"
                + " views_in");
      } else if (!spelling.equals(dataset)) {
        problems.error(
            artifact.at(),
            "the datasets " + dataset + " and " + spelling + " differ only in letter case",
            "their folders would be one on macOS and Windows; spell them alike, or rename one");
      }
      checkName(artifact, problems);
    }
  }

  private static void checkName(Artifact artifact, Problems problems) {
    try {
      if (artifact.kind().isRoutine()) {
        NameRules.routine(artifact.name().name());
      } else if (artifact.kind() == Artifact.Kind.VIEW
          || artifact.kind() == Artifact.Kind.WATERMARK) {
        NameRules.table(artifact.name().name());
      }
    } catch (BadValue bad) {
      bad.report(artifact.at(), problems);
    }
  }
}
