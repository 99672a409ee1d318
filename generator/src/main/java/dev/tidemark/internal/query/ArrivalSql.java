package dev.tidemark.internal.query;

import static dev.tidemark.internal.value.Sequences.prepend;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A table's rows with only the columns that say when each happened and when it arrived. */
final class ArrivalSql {
  final Steps steps;
  final EventRows rows;
  private final Descriptor descriptor;
  private final @Nullable Supplier<Expr> partitionTime;

  ArrivalSql(Descriptor descriptor, From source, Function<Row, Condition> partitions) {
    Row row = Row.beside(descriptor.columns());
    Partition partition = descriptor.table().partition();
    this.descriptor = descriptor;
    this.steps =
        new Steps(
            row,
            row.of(source),
            row.columns(Column.names(descriptor.columnsInUse())),
            partitions.apply(row));
    this.partitionTime =
        partition != null
                && partition.column() == null
                && descriptor.layout() == Descriptor.Layout.BY_ARRIVAL
                && descriptor.lateData() != null
            ? steps.carry(
                "tidemark_partition",
                descriptor.shards() == null
                    ? row.column(Partition.PSEUDO_COLUMN)
                    : new ShardSql(descriptor, row).start())
            : null;
    this.rows = EventRows.measured(descriptor, steps);
  }

  /** The partitions that can hold rows profiled in a range; without an end, from its start on. */
  static Function<Row, Condition> partitions(
      Descriptor descriptor, Expr start, @Nullable Expr end) {
    return row ->
        descriptor.layout() == Descriptor.Layout.UNRELATED
            ? PartitionSql.everything(descriptor.table(), row)
            : PartitionSql.covering(
                descriptor,
                row,
                descriptor.layout() == Descriptor.Layout.BY_EVENT_TIME
                    ? Times.minus(start, descriptor.effectiveEarly())
                    : start,
                end);
  }

  /** When the row arrived according to its own columns: its ingestion time, or else its receipt. */
  Expr stamp() {
    return Choices.firstOf(descriptor.arrivalClocks().stream().map(rows::clock).toList());
  }

  /** The value that the range function filters on, or the stamp where it filters on none. */
  Expr arrival() {
    if (descriptor.layout() != Descriptor.Layout.BY_ARRIVAL) {
      return stamp();
    }
    if (partitionTime == null) {
      return rows.clock(requireNonNull(descriptor.partitionClock()));
    }
    // If a delay were measured to the start of a monthly partition, it would depend on the day of
    // the month.
    boolean coarse =
        requireNonNull(descriptor.table().partition())
                .granularity()
                .compareTo(Partition.Granularity.DAY)
            > 0;
    // A streamed row has no partition yet, but is about to get the one of its stamp.
    return coarse
        ? Choices.ifNull(stamp(), partitionTime.get())
        : Choices.ifNull(partitionTime.get(), PartitionSql.startOfPartition(descriptor, stamp()));
  }

  /** The time that puts a row in a profile's range, and on its day. */
  Expr profiledAt() {
    return switch (descriptor.layout()) {
      case BY_EVENT_TIME -> rows.time();
      case UNRELATED -> firstOrEventTime(descriptor.arrivalClocks());
      case BY_ARRIVAL -> {
        Clock own = descriptor.partitionClock();
        yield own == null
            ? arrival()
            : firstOrEventTime(
                prepend(
                    own,
                    descriptor.arrivalClocks().stream()
                        .filter(other -> !other.isSameAs(own))
                        .toList()));
      }
    };
  }

  /**
   * Where only one column says when a row arrived, a row that lacks it counts by its event time.
   */
  private Expr firstOrEventTime(List<Clock> stamps) {
    Expr stamp = Choices.firstOf(stamps.stream().map(rows::clock).toList());
    boolean hasOtherTime = requireNonNull(descriptor.eventTime()).inputs().size() > 1;
    return stamps.size() == 1 && hasOtherTime ? Choices.ifNull(stamp, rows.time()) : stamp;
  }

  /** True for a row that arrived more than the buffer after its event. */
  static Condition tooLate(Expr arrival, Expr event, Duration buffer) {
    return Times.microsBetween(arrival, event).gt(Times.micros(buffer));
  }

  /** True for a row in a partition before the first that a range starting at its event reads. */
  Condition tooEarly(Expr arrival, Expr event, Duration early) {
    return arrival.lt(PartitionSql.startOfPartition(descriptor, Times.safeMinus(event, early)));
  }
}
