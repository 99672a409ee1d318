package dev.tidemark.internal.warehouse;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.artifact.Ownership;
import dev.tidemark.internal.delivery.plan.Bookkeeping;
import dev.tidemark.internal.delivery.plan.ConsumerMark;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.output.Console;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.text.ProgressCount;
import dev.tidemark.internal.warehouse.client.Client;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.Orphans;
import dev.tidemark.internal.warehouse.plan.Step;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the live objects that a plan needs, concurrently. */
record Inspector(Client client, Workers workers, Console console) {

  Live inspect(Build build) {
    Project project = build.project();
    List<Artifact> objects = build.deployed();
    Set<DatasetName> ours =
        objects.stream()
            .map(each -> each.name().datasetName())
            .collect(Collectors.toCollection(LinkedHashSet::new));
    Set<DatasetName> all = new LinkedHashSet<>(ours);
    project.tables().forEach(table -> all.add(table.name().datasetName()));
    Map<DatasetName, Resource> datasets =
        workers.fetch(
            all,
            name ->
                ours.contains(name)
                    ? client.metadata().dataset(name)
                    : SourceSurvey.orNull(() -> client.metadata().dataset(name)));

    List<DatasetName> listable = ours.stream().filter(datasets::containsKey).toList();
    Set<Name> described =
        objects.stream()
            .filter(each -> each.kind().home() == Kind.Home.TABLES)
            .map(Artifact::name)
            .collect(Collectors.toSet());
    UnaryOperator<ObjectName> spelling = Spelling.of(datasets, described);
    Set<ObjectName> tables = new LinkedHashSet<>();
    project.tables().stream()
        .filter(table -> !table.managed() && !table.name().isWildcard())
        .forEach(table -> tables.add(table.name()));
    // What a consumer has left behind may hold hidden columns, or erased keys.
    boolean erases = project.descriptors().stream().anyMatch(Descriptor::erases);
    Set<DatasetName> readable = project.readersDatasets();
    Map<DatasetName, List<Resource>> lists = workers.fetch(listable, client.metadata()::tables);
    lists.forEach(
        (dataset, listed) -> {
          for (Resource entry : listed) {
            ObjectName name =
                spelling.apply(
                    dataset.object(String.valueOf(entry.child("tableReference").text("tableId"))));
            // Bookkeeping that is no longer described may be that of a renamed consumer.
            if (described.contains(name)
                || name.name().endsWith("_watermark")
                || name.name().endsWith("_rejected")
                || entry.child("labels").text(Bookkeeping.WORKING_LABEL) != null
                || ((erases || readable.contains(dataset))
                    && entry.child("labels").text(Ownership.WRITER_LABEL) != null)
                || project.name().equals(entry.child("labels").text(Ownership.LABEL))) {
              tables.add(name);
            }
          }
        });
    Set<Name> wanted = objects.stream().map(Artifact::name).collect(Collectors.toSet());
    ProgressCount progress =
        new ProgressCount("Reading", tables.size(), "object", console::progress);
    Map<ObjectName, Resource> found =
        workers.fetch(tables, name -> client.metadata().table(progress.count(name)));
    found.putAll(workers.fetch(formerTargets(found, readable), client.metadata()::table));
    SourceSurvey survey = new SourceSurvey(client, workers, project);
    Map<DatasetName, List<Resource>> sources = survey.list(lists);
    found.putAll(survey.shards(sources));
    Map<ObjectName, Resource> routines = routines(listable, wanted);
    Live live =
        new Live(
            datasets,
            found,
            routines,
            listed(lists, routines, wanted),
            Set.of(),
            survey.undescribed(sources, wanted),
            Map.of(),
            false);
    // Without the key, the API is asked only if a schedule may have outlived it.
    if (project.scheduling().stated() || Orphans.hasProcedure(build, live)) {
      live =
          live.withSchedules(
              new ScheduleReader(client, workers)
                  .read(
                      project,
                      ours.stream()
                          .map(
                              name ->
                                  datasets.getOrDefault(name, Resource.EMPTY).text("location"))));
    }
    return live.withChangeHistory(new ChangeHistoryReader(client, workers).read(project, live));
  }

  /** A retired consumer may have written to a dataset that the project no longer names. */
  private Map<DatasetName, Map<ObjectName, Resource>> listed(
      Map<DatasetName, List<Resource>> lists,
      Map<ObjectName, Resource> routines,
      Set<Name> wanted) {
    Set<DatasetName> datasets = new LinkedHashSet<>(lists.keySet());
    routines.forEach(
        (name, routine) -> {
          ConsumerMark mark = ConsumerMark.read(routine.text("description"));
          if (mark != null && !wanted.contains(name)) {
            Live.resultsOf(name, mark).forEach(table -> datasets.add(table.datasetName()));
          }
        });
    return workers.fetch(
        datasets,
        dataset -> {
          List<Resource> entries =
              lists.containsKey(dataset)
                  ? lists.get(dataset)
                  : SourceSurvey.orNull(() -> client.metadata().tables(dataset));
          return entries == null
              ? null
              : entries.stream()
                  .filter(entry -> "TABLE".equals(entry.text("type")))
                  .collect(
                      Collectors.toMap(
                          entry -> SourceSurvey.nameOf(dataset, entry),
                          entry -> entry,
                          (one, again) -> one));
        });
  }

  /** A target from before the writer's label is known only by the watermark beside it. */
  private static List<ObjectName> formerTargets(
      Map<ObjectName, Resource> found, Set<DatasetName> datasets) {
    return found.entrySet().stream()
        .filter(each -> datasets.contains(each.getKey().datasetName()))
        .flatMap(
            each ->
                Stream.ofNullable(ConsumerMark.read(each.getValue().text("description")))
                    .map(
                        mark ->
                            each.getKey()
                                .datasetName()
                                .object(
                                    mark.target().substring(mark.target().lastIndexOf('.') + 1))))
        .filter(name -> !found.containsKey(name))
        .distinct()
        .toList();
  }

  /** The described routines, and every other one of a kind that could be ours. */
  private Map<ObjectName, Resource> routines(List<DatasetName> datasets, Set<Name> wanted) {
    Map<ObjectName, Resource> routines = new LinkedHashMap<>();
    workers
        .fetch(datasets, client.metadata()::routines)
        .forEach(
            (dataset, listed) -> {
              for (Resource entry : listed) {
                ObjectName name =
                    dataset.object(
                        String.valueOf(entry.child("routineReference").text("routineId")));
                if (wanted.contains(name) || !"SCALAR_FUNCTION".equals(entry.text("routineType"))) {
                  routines.put(name, entry);
                }
              }
            });
    // An emulator may list a routine without its body.
    List<ObjectName> partial =
        routines.entrySet().stream()
            .filter(each -> each.getValue().text("definitionBody") == null)
            .map(Map.Entry::getKey)
            .toList();
    return again(routines, partial, client.metadata()::routine);
  }

  /** The same view of the warehouse, with these objects read again. */
  Live refresh(Project project, Live before, List<Step> steps) {
    Function<Kind.Home, List<ObjectName>> changed =
        home ->
            steps.stream()
                .filter(step -> step.kind().home() == home)
                .map(step -> (ObjectName) step.name())
                .toList();
    List<DatasetName> datasets =
        steps.stream()
            .filter(step -> step.kind().home() == Kind.Home.DATASETS)
            .map(step -> step.name().datasetName())
            .distinct()
            .toList();
    Live live =
        new Live(
            again(before.datasets(), datasets, client.metadata()::dataset),
            again(before.tables(), changed.apply(Kind.Home.TABLES), client.metadata()::table),
            again(before.routines(), changed.apply(Kind.Home.ROUTINES), client.metadata()::routine),
            before.listed(),
            Set.of(),
            Map.of(),
            before.schedules(),
            before.schedulesAreHidden());
    if (steps.stream().anyMatch(step -> step.kind() == Kind.SCHEDULE)) {
      live =
          live.withSchedules(
              new ScheduleReader(client, workers)
                  .read(
                      project,
                      Stream.concat(
                          before.datasets().values().stream()
                              .map(dataset -> dataset.text("location")),
                          steps.stream().map(Step::location))));
    }
    return live.withChangeHistory(new ChangeHistoryReader(client, workers).read(project, live));
  }

  private <K> Map<K, Resource> again(
      Map<K, Resource> before, List<K> changed, Function<K, @Nullable Resource> read) {
    Map<K, Resource> after = new LinkedHashMap<>(before);
    changed.forEach(after::remove);
    after.putAll(workers.fetch(changed, read));
    return after;
  }
}
