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
import org.jspecify.annotations.Nullable;

/**
 * The part of BigQuery that a project touches, at one moment.
 *
 * @param tables tables and views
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
        changeHistory,
        undescribed,
        requireNonNullElse(read, Map.of()),
        read == null);
  }

  public Live withChangeHistory(Set<ObjectName> enabled) {
    return new Live(
        datasets, tables, routines, enabled, undescribed, schedules, schedulesAreHidden);
  }

  /** The mark of the consumer's procedure; null if that is not deployed. */
  public @Nullable ConsumerMark markOf(BoundConsumer consumer) {
    return markOf(consumer.procedure());
  }

  public @Nullable ConsumerMark markOf(ObjectName procedure) {
    return ConsumerMark.read(routine(procedure).text("description"));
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
