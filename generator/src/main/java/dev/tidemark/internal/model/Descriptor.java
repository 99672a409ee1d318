package dev.tidemark.internal.model;

import dev.tidemark.internal.problem.Location;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One table with the rules of its derived objects, whose names start with the stem. */
public record Descriptor(
    Table table,
    ObjectName stem,
    Expose expose,
    @Nullable IngestionTime ingestionTime,
    @Nullable EventTime eventTime,
    @Nullable LateData lateData,
    @Nullable Dedupe dedupe,
    @Nullable Appends appends,
    @Nullable Lookback changes,
    Map<Class<?>, Record> sections) {

  /** The record of a section that needs no reader of its own; null if the section is left out. */
  public <T extends Record> @Nullable T section(Class<T> type) {
    return type.cast(sections.get(type));
  }

  public @Nullable Health health() {
    return section(Health.class);
  }

  /** What the values of the partition column say about a row's event time. */
  public enum Layout {
    /** They say when the row arrived, so a range of events needs margins. */
    BY_ARRIVAL,
    /** They are the event time. */
    BY_EVENT_TIME,
    /** They say nothing, or there are no partitions. */
    UNRELATED
  }

  public ObjectName name() {
    return table.name();
  }

  public Location at() {
    return table.at();
  }

  public @Nullable ColumnRef ingestionColumn() {
    return ingestionTime == null ? null : ingestionTime.column();
  }

  /** The columns that say when a row arrived, the one closest to BigQuery first. */
  public List<ColumnRef> arrivalColumns() {
    ColumnRef ingestion = ingestionColumn();
    ColumnRef received =
        eventTime == null || eventTime.received().isSameAs(ingestion) ? null : eventTime.received();
    return Stream.of(ingestion, received).filter(Objects::nonNull).toList();
  }

  public List<ConsumerSpec> consumers() {
    return appends == null ? List.of() : appends.consumers();
  }

  public Layout layout() {
    Partition partition = table.partition();
    if (partition == null) {
      return Layout.UNRELATED;
    }
    ColumnRef column = partition.column();
    if (column == null || arrivalColumns().stream().anyMatch(column::isSameAs)) {
      return Layout.BY_ARRIVAL;
    }
    return eventTime != null && eventTime.isTakenFrom(column)
        ? Layout.BY_EVENT_TIME
        : Layout.UNRELATED;
  }

  /** The buffer, if the range function can miss a row that arrives beyond it. */
  public @Nullable Duration effectiveBuffer() {
    return lateData != null && layout() == Layout.BY_ARRIVAL ? lateData.buffer() : null;
  }

  /** The columns that the generated views, functions and scripts read by name. */
  public List<ColumnRef> referencedColumns() {
    List<ColumnRef> columns = new ArrayList<>(arrivalColumns());
    if (eventTime != null) {
      columns.addAll(eventTime.inputs());
    }
    if (dedupe != null) {
      columns.addAll(dedupe.key());
      columns.addAll(dedupe.orderBy());
    }
    if (table.partition() != null && table.partition().column() != null) {
      columns.add(table.partition().column());
    }
    return columns;
  }
}
