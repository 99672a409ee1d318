package dev.tidemark.internal.warehouse;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.artifact.Ownership;
import dev.tidemark.internal.engine.Query;
import dev.tidemark.internal.model.Dataset;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.output.Console;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.client.Client;
import dev.tidemark.internal.warehouse.client.ServiceError;
import dev.tidemark.internal.warehouse.client.Transfers;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.Step;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the live objects that a plan needs, concurrently. */
final class Inspector {
  private static final int REPORT_EVERY = 500;

  private final Client client;
  private final Workers workers;
  private final Console console;
  private final AtomicInteger read = new AtomicInteger();

  Inspector(Client client, Workers workers, Console console) {
    this.client = client;
    this.workers = workers;
    this.console = console;
  }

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
    UnaryOperator<ObjectName> spelling = spelling(datasets, described);
    Set<ObjectName> tables = new LinkedHashSet<>();
    project.tables().stream()
        .filter(table -> !table.managed() && !table.name().isWildcard())
        .forEach(table -> tables.add(table.name()));
    Map<DatasetName, List<Resource>> lists = workers.fetch(listable, client.metadata()::tables);
    lists.forEach(
        (dataset, listed) -> {
          for (Resource entry : listed) {
            ObjectName name =
                spelling.apply(
                    dataset.object(String.valueOf(entry.child("tableReference").text("tableId"))));
            // A watermark that is no longer described may be that of a renamed consumer.
            if (described.contains(name)
                || name.name().endsWith("_watermark")
                || project.name().equals(entry.child("labels").text(Ownership.LABEL))) {
              tables.add(name);
            }
          }
        });
    Set<Name> wanted = objects.stream().map(Artifact::name).collect(Collectors.toSet());
    int total = tables.size();
    Map<ObjectName, Resource> found =
        workers.fetch(tables, name -> counted(client.metadata().table(name), total));
    SourceSurvey survey = new SourceSurvey(client, workers, project);
    Map<DatasetName, List<Resource>> sources = survey.list(lists);
    found.putAll(survey.shards(sources));
    Live live =
        new Live(
            datasets,
            found,
            routines(listable, wanted),
            Set.of(),
            survey.undescribed(sources, wanted),
            schedules(
                project,
                ours.stream()
                    .map(name -> datasets.getOrDefault(name, Resource.EMPTY).text("location"))));
    return live.withChangeHistory(changeHistory(project, live));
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

  private @Nullable Resource counted(@Nullable Resource resource, int total) {
    int count = read.incrementAndGet();
    if (count % REPORT_EVERY == 0) {
      console.progress("Read " + Text.number(count) + " of " + Text.count(total, "object") + ".");
    }
    return resource;
  }

  /** This option is not in the table resource, so it takes one query for each dataset. */
  private Set<ObjectName> changeHistory(Project project, Live live) {
    Map<DatasetName, String> locations = new LinkedHashMap<>();
    for (Table table : project.tables()) {
      String location = live.location(table.name());
      boolean matters =
          table.options().changeHistory().orElse(false)
              || (table.managed() && table.options().changeHistory().stated());
      if (matters && location != null && live.tables().containsKey(table.name())) {
        locations.put(table.name().datasetName(), location);
      }
    }
    UnaryOperator<ObjectName> spelling = spelling(live.datasets(), live.tables().keySet());
    Set<ObjectName> enabled = new HashSet<>();
    workers
        .fetch(
            locations.keySet(),
            dataset ->
                client
                    .jobs()
                    .rows(
                        Query.of(changeHistoryQuery(dataset), dataset),
                        requireNonNull(locations.get(dataset))))
        .forEach(
            (dataset, names) ->
                names.forEach(row -> enabled.add(spelling.apply(dataset.object(row.get(0))))));
    return enabled;
  }

  private static String changeHistoryQuery(DatasetName dataset) {
    return "SELECT table_name FROM "
        + Identifiers.backticks(dataset + ".INFORMATION_SCHEMA.TABLE_OPTIONS")
        + " WHERE option_name = 'enable_change_history' AND LOWER(option_value) = 'true'";
  }

  /**
   * In a dataset that ignores letter case, gives a listed table the spelling that the project has.
   */
  private static UnaryOperator<ObjectName> spelling(
      Map<DatasetName, Resource> datasets, Set<? extends Name> known) {
    Map<String, ObjectName> folded = new HashMap<>();
    for (Name name : known) {
      if (name instanceof ObjectName table
          && "true"
              .equals(
                  datasets
                      .getOrDefault(name.datasetName(), Resource.EMPTY)
                      .text("isCaseInsensitive"))) {
        folded.put(Text.lower(table.toString()), table);
      }
    }
    return name -> folded.getOrDefault(Text.lower(name.toString()), name);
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
            Set.of(),
            Map.of(),
            steps.stream().noneMatch(step -> step.kind() == Kind.SCHEDULE)
                ? before.schedules()
                : schedules(
                    project,
                    Stream.concat(
                        before.datasets().values().stream()
                            .map(dataset -> dataset.text("location")),
                        steps.stream().map(Step::location))));
    return live.withChangeHistory(changeHistory(project, live));
  }

  private <K> Map<K, Resource> again(
      Map<K, Resource> before, List<K> changed, Function<K, @Nullable Resource> read) {
    Map<K, Resource> after = new LinkedHashMap<>(before);
    changed.forEach(after::remove);
    after.putAll(workers.fetch(changed, read));
    return after;
  }

  /**
   * The project's own location is always asked, so that an API that is not enabled shows before
   * anything is created.
   */
  Map<ObjectName, List<Resource>> schedules(Project project, Stream<@Nullable String> known) {
    if (!project.scheduling().stated()) {
      return Map.of();
    }
    try {
      return markedSchedules(project, known);
    } catch (ServiceError error) {
      // With 'schedules: none' we only look for leftovers, and the API may well be switched off.
      if (project.scheduling().value() == null && error.isForbidden()) {
        return Map.of();
      }
      throw error;
    }
  }

  private Map<ObjectName, List<Resource>> markedSchedules(
      Project project, Stream<@Nullable String> known) {
    List<String> locations =
        Stream.concat(
                known,
                Stream.concat(
                    Stream.of(project.location()),
                    project.datasets().values().stream().map(Dataset::location)))
            .filter(Objects::nonNull)
            .map(Text::lower)
            .distinct()
            .toList();
    List<Resource> marked =
        workers.fetch(locations, client.transfers()::list).values().stream()
            .flatMap(List::stream)
            .filter(config -> Transfers.markOf(config) != null)
            .toList();
    // A list does not show whom a schedule runs as.
    return workers
        .fetch(
            marked,
            config ->
                requireNonNull(Transfers.markOf(config)).project().equals(project.name())
                    ? client.transfers().get(config)
                    : config)
        .values()
        .stream()
        .collect(
            Collectors.groupingBy(
                config -> requireNonNull(Transfers.markOf(config)).name(),
                LinkedHashMap::new,
                Collectors.toList()));
  }
}
