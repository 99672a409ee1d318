package dev.tidemark.internal.artifact;

import dev.tidemark.internal.delivery.check.ConsumerRules;
import dev.tidemark.internal.delivery.check.LeakRules;
import dev.tidemark.internal.delivery.check.WatchRules;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.Plans;
import dev.tidemark.internal.delivery.plan.Thresholds;
import dev.tidemark.internal.load.ProjectLoader;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.ProgressCount;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A checked project and everything that it generates, in the order of the files' paths. */
public record Build(Project project, Plans plans, List<Artifact> artifacts) {
  private static final List<Feature> FEATURES = Feature.all();

  /** Loads, checks and renders a project. The result is sound only if no error was reported. */
  public static Build of(Path folder, @Nullable String environment, Problems problems) {
    return of(folder, environment, problems, unused -> {});
  }

  /** The same, saying how far it has got if it takes long. */
  public static Build of(
      Path folder, @Nullable String environment, Problems problems, Consumer<String> activity) {
    return of(folder, environment, problems, activity, Thresholds.DEFAULT);
  }

  /** The same with other sizes from which a commit counts as large. */
  public static Build of(
      Path folder,
      @Nullable String environment,
      Problems problems,
      Consumer<String> activity,
      Thresholds thresholds) {
    Project project = ProjectLoader.load(folder, environment, problems);
    Plans plans = new Plans(project, thresholds);
    ConsumerRules.check(plans, problems);
    WatchRules.check(project, plans, problems);
    LeakRules.check(project, plans, problems);
    // Descriptors are rendered even beside errors, so that one run also finds clashing names.
    IdentityHashMap<Descriptor, List<ConsumerPlan>> consumers = new IdentityHashMap<>();
    boolean sound = !problems.hasErrors();
    if (sound) {
      plans
          .all()
          .forEach(
              each ->
                  consumers
                      .computeIfAbsent(each.consumer().home(), unused -> new ArrayList<>())
                      .add(each));
    }
    Map<ObjectName, BoundConsumer> writers = new HashMap<>();
    project
        .consumers()
        .forEach(
            consumer -> consumer.results().forEach(table -> writers.put(table.name(), consumer)));
    Renderer renderer = new Renderer(TemplateFiles.read(folder.resolve("templates"), problems));

    ProgressCount progress =
        new ProgressCount("Generating the SQL of", project.descriptors().size(), "table", activity);
    Function<Draft, Stream<Artifact>> render =
        draft -> Stream.ofNullable(renderer.render(draft, problems));
    List<Artifact> artifacts =
        new ArrayList<>(
            project.datasets().values().stream().map(Storage::dataset).flatMap(render).toList());
    artifacts.addAll(
        project.descriptors().parallelStream()
            .map(
                each ->
                    new Feature.Subject(
                        each,
                        consumers.getOrDefault(each, List.of()),
                        writers.get(each.name()),
                        project))
            .map(progress::count)
            .flatMap(
                subject ->
                    FEATURES.stream()
                        .flatMap(feature -> feature.drafts(subject).stream())
                        .flatMap(render))
            .toList());
    if (sound) {
      Union.of(project.descriptors()).stream()
          .flatMap(union -> UnionObjects.drafts(union, project).stream())
          .flatMap(render)
          .forEach(artifacts::add);
      Schedules.drafts(project, plans, render).stream().flatMap(render).forEach(artifacts::add);
    }
    ArtifactNames.check(artifacts, project, problems);
    artifacts.forEach(artifact -> LengthLimits.check(artifact, problems));
    artifacts.forEach(new EnvironmentBounds(project, problems)::check);
    artifacts.sort(Comparator.comparing(Artifact::path));
    return new Build(project, plans, List.copyOf(artifacts));
  }

  /** The artifacts that create something in BigQuery, each after those that it needs. */
  public List<Artifact> deployed() {
    Map<Name, Artifact> waiting = new LinkedHashMap<>();
    artifacts.stream()
        .filter(each -> each.kind().isDeployed())
        .sorted(Comparator.comparing(Artifact::kind))
        .forEach(each -> waiting.put(each.name(), each));
    List<Artifact> ordered = new ArrayList<>();
    List.copyOf(waiting.keySet()).forEach(name -> takeWithNeeds(name, waiting, ordered));
    return ordered;
  }

  private static void takeWithNeeds(
      Name name, Map<Name, Artifact> waiting, List<Artifact> ordered) {
    Artifact artifact = waiting.remove(name);
    if (artifact != null) {
      artifact.needs().forEach(needed -> takeWithNeeds(needed, waiting, ordered));
      ordered.add(artifact);
    }
  }

  /** A project without artifacts. */
  public static Build empty(Project project) {
    return new Build(project, new Plans(project, Thresholds.DEFAULT), List.of());
  }
}
