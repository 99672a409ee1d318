package dev.tidemark.internal.model;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.text.Suggestions;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a project folder describes, with the names of one environment.
 *
 * @param sharedDatasets the datasets that the environment leaves where they are, while it moves
 *     others
 * @param writtenDatasets the name that the files give each dataset, by its name in this environment
 * @param scheduling cleared if this environment has no schedules, and unstated if none has
 */
public record Project(
    @Nullable String explicitName,
    @Nullable String defaultProject,
    @Nullable String location,
    @Nullable String environment,
    Set<DatasetName> sharedDatasets,
    Map<DatasetName, DatasetName> writtenDatasets,
    Map<DatasetName, Dataset> datasets,
    Setting<Scheduling> scheduling,
    List<Descriptor> descriptors,
    List<BoundConsumer> consumers) {

  /** The name in the ownership mark of the project's views and routines. */
  public String name() {
    return requireNonNullElse(explicitName, "default");
  }

  /** How far back the table's history reaches, as far as the project says. */
  public Duration timeTravel(ObjectName table) {
    Dataset dataset = datasets.get(table.datasetName());
    return dataset == null
        ? Dataset.DEFAULT_TIME_TRAVEL
        : dataset.timeTravel().orElse(Dataset.DEFAULT_TIME_TRAVEL);
  }

  /** The shortest among its sources. */
  public Duration timeTravel(BoundConsumer consumer) {
    return Collections.min(
        consumer.sources().stream().map(each -> timeTravel(each.name())).toList());
  }

  /** The declared tables, those that are generated for consumers, and the inherited lists. */
  public List<Table> tables() {
    return Stream.of(
            descriptors.stream().map(Descriptor::table),
            consumers.stream().flatMap(consumer -> consumer.generatedTables().stream()),
            inheritedLists())
        .flatMap(each -> each)
        .toList();
  }

  /**
   * Production's lists of erased keys that this environment obeys, each with the columns that it
   * reads.
   */
  private Stream<Table> inheritedLists() {
    Map<ObjectName, Map<String, Column>> lists = new LinkedHashMap<>();
    descriptors.stream()
        .flatMap(each -> each.erasures().stream())
        .filter(Erasure::isInherited)
        .forEach(
            each ->
                lists
                    .computeIfAbsent(each.list(), unused -> new LinkedHashMap<>())
                    .putIfAbsent(
                        each.key().column().name(),
                        each.key().column().nullable().withDefault(Setting.unstated())));
    return lists.entrySet().stream()
        .map(
            list -> {
              List<Column> columns = List.copyOf(list.getValue().values());
              return new Table(
                  new TableName(list.getKey(), list.getKey(), columns.get(0).at()),
                  false,
                  columns,
                  null,
                  Setting.unstated(),
                  TableOptions.described(""));
            });
  }

  /** The consumer at {@code dataset.table:name}, or with a bare name that is unique. */
  public BoundConsumer consumer(String address) {
    List<BoundConsumer> matches =
        consumers.stream()
            .filter(
                each ->
                    each.address().equals(address)
                        || each.spec().name().equals(address)
                        || each.members().stream()
                            .anyMatch(
                                member ->
                                    address.equals(
                                        Union.labelOf(member) + ":" + each.spec().name())))
            .toList();
    if (matches.size() == 1) {
      return matches.get(0);
    }
    if (matches.isEmpty()) {
      List<String> known =
          consumers.stream()
              .map(each -> address.contains(":") ? each.address() : each.spec().name())
              .distinct()
              .toList();
      throw new BadValue(
          "there is no consumer '" + address + "'", Suggestions.hint(address, known));
    }
    throw new BadValue(
        "several consumers are called '" + address + "'",
        "name one in full: " + matches.stream().map(BoundConsumer::address).collect(joining(", ")));
  }

  /** The consumers that this one's rows go on to, each after the one that feeds it. */
  public List<BoundConsumer> downstreamOf(BoundConsumer consumer) {
    return consumers.stream()
        .filter(next -> next.source().name().equals(consumer.target().name()))
        .flatMap(next -> Stream.concat(Stream.of(next), downstreamOf(next).stream()))
        .toList();
  }

  /** The datasets that the readers of any authorised view may query. */
  public Set<DatasetName> readersDatasets() {
    return descriptors().stream()
        .filter(Descriptor::isAuthorised)
        .flatMap(table -> table.readersDatasets().stream())
        .collect(Collectors.toSet());
  }
}
