package dev.tidemark.internal.warehouse.live;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.delivery.plan.ConsumerMark;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Preset;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.rest.TableResource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part of BigQuery that a project touches, at one moment.
 *
 * @param tables tables and views
 * @param listed every table of the datasets that were listed, as its entry there
 * @param changeHistory the tables that have it on, among those that were asked about
 * @param undescribed tables beside the sources that look like a vendor's, and that no descriptor
 *     has
 * @param schedules the scheduled queries that bear each name's mark; more than one are twins
 * @param schedulesAreHidden true if there may be some that could not be read
 */
public record Live(
    Map<DatasetName, Resource> datasets,
    Map<ObjectName, Resource> tables,
    Map<ObjectName, Resource> routines,
    Map<DatasetName, Map<ObjectName, Resource>> listed,
    Set<ObjectName> changeHistory,
    Map<ObjectName, Preset> undescribed,
    Map<ObjectName, List<Resource>> schedules,
    boolean schedulesAreHidden) {
  /** Null stands for schedules that could not be read. */
  public Live withSchedules(@Nullable Map<ObjectName, List<Resource>> read) {
    return new Live(
        datasets,
        tables,
        routines,
        listed,
        changeHistory,
        undescribed,
        requireNonNullElse(read, Map.of()),
        read == null);
  }

  public Live withChangeHistory(Set<ObjectName> enabled) {
    return new Live(
        datasets, tables, routines, listed, enabled, undescribed, schedules, schedulesAreHidden);
  }

  /** The mark of the consumer's procedure; null if that is not deployed. */
  public @Nullable ConsumerMark markOf(BoundConsumer consumer) {
    return markOf(consumer.procedure());
  }

  public @Nullable ConsumerMark markOf(ObjectName procedure) {
    return ConsumerMark.read(routine(procedure).text("description"));
  }

  /** False if its dataset was listed without it. */
  public boolean mayExist(ObjectName table) {
    return !listed.containsKey(table.datasetName()) || !listing(table).isEmpty();
  }

  /** Empty unless the table was listed. */
  public Resource listing(ObjectName table) {
    return listed.getOrDefault(table.datasetName(), Map.of()).getOrDefault(table, Resource.EMPTY);
  }

  /** The tables that a procedure's mark says it writes, starting with its target. */
  public static List<ObjectName> resultsOf(ObjectName procedure, ConsumerMark mark) {
    String project =
        mark.isFromFirstRelease()
            ? procedure.project()
            : mark.target().replaceFirst("(\\.[^.]*){2}$", "");
    return Stream.concat(
            Stream.of(mark.target()),
            mark.fingerprints().keySet().stream().filter(ConsumerMark::isTable))
        .map(name -> name.split("\\.", -1))
        .filter(parts -> parts.length > 1)
        .map(parts -> new ObjectName(project, parts[parts.length - 2], parts[parts.length - 1]))
        .toList();
  }

  /** Where the object's dataset is; null if neither exists. */
  public @Nullable String location(Name name) {
    String location = dataset(name).text("location");
    return location != null || !(name instanceof ObjectName table)
        ? location
        : table(table).text("location");
  }

  /** Empty if it does not exist. */
  public Resource table(Name name) {
    return tables.getOrDefault(name, Resource.EMPTY);
  }

  public Resource routine(ObjectName name) {
    return routines.getOrDefault(name, Resource.EMPTY);
  }

  /** The dataset of this name, or the one that holds the object. */
  public Resource dataset(Name name) {
    return datasets.getOrDefault(name.datasetName(), Resource.EMPTY);
  }

  public List<Column> columnsOf(ObjectName name) {
    return new TableResource(table(name)).columns();
  }
}
