package dev.tidemark.internal.query;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Times;
import java.time.Duration;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** Filters on a partition column. The bare column meets constants, so that BigQuery can prune. */
public final class PartitionSql {
  private final Partition partition;
  private final Expr column;
  private final @Nullable Clock clock;

  /** For a column that holds its times as they are, in UTC. */
  PartitionSql(Partition partition, Row row) {
    this(partition, row, null);
  }

  private PartitionSql(Partition partition, Row row, @Nullable Clock clock) {
    this.partition = partition;
    this.column = row.column(partition.columnName());
    this.clock = clock;
  }

  /** For the descriptor's table, whose partition column is read as its time rule says. */
  private static PartitionSql of(Descriptor descriptor, Row row) {
    Partition partition = requireNonNull(descriptor.table().partition());
    return new PartitionSql(partition, row, descriptor.partitionClock());
  }

  /** The start of the partition that holds a time. */
  private Expr truncated(Expr time) {
    return Times.startOf(partition.granularity(), time, Zone.UTC);
  }

  /** The partitions from the one that holds the start, and the NULL partition. */
  Condition covering(Expr start, @Nullable Expr end) {
    // Around a clock change, local times are out of order, so their bounds need slack.
    Duration slack =
        zone().equals(Zone.UTC) || zone().isOffset() || partition.kind() == TypeKind.DATE
            ? Duration.ZERO
            : Duration.ofDays(1);
    Condition from = column.ge(stored(Times.minus(truncated(start), slack)));
    if (end == null) {
      return Condition.any(from, withoutTime());
    }
    Expr bound = stored(Times.plus(end, slack));
    // A DATE or a whole number is rounded down, so the bound's own value may hold earlier rows.
    boolean rounded = partition.kind() == TypeKind.DATE || partition.kind() == TypeKind.INT64;
    return Condition.any(
        Condition.all(from, rounded ? column.le(bound) : column.lt(bound)), withoutTime());
  }

  /** A number that is no time can't be placed either, so it is read like NULL. */
  private Condition withoutTime() {
    Clock.Unit unit = clock == null ? null : clock.unit();
    return unit == null || unit == Clock.Unit.NANOS
        ? column.isNull()
        : Condition.any(
            column.isNull(),
            column.lt(Times.epoch(Times.literal(Times.FIRST), unit)),
            column.gt(Times.epoch(Times.literal(Times.LAST), unit)));
  }

  /** Selects every row of a table that may have no partitions. */
  public static Condition everything(Table table, Row row) {
    Partition partition = table.partition();
    if (partition == null) {
      return Condition.NONE;
    }
    Expr column = row.column(partition.columnName());
    Expr lowest =
        partition.kind() == TypeKind.INT64
            ? Sql.number(Long.MIN_VALUE)
            : Times.literal(LocalDate.of(1, 1, 1), partition.kind());
    return Condition.any(column.ge(lowest), column.isNull())
        .noted("True for every row, in case the table requires a partition filter.");
  }

  private Zone zone() {
    return clock == null ? Zone.UTC : clock.zone();
  }

  private Expr stored(Expr time) {
    return clock != null && clock.unit() != null
        ? Times.epoch(time, clock.unit())
        : Times.stored(time, partition.kind(), zone());
  }

  /** The descriptor's partitions or shards from the one that holds the start. */
  public static Condition covering(Descriptor descriptor, Row row, Expr start, @Nullable Expr end) {
    if (descriptor.table().partition() == null) {
      return Condition.NONE;
    }
    return descriptor.shards() == null
        ? of(descriptor, row).covering(start, end)
        : new ShardSql(descriptor, row).covering(start, end);
  }

  /** Selects every row of the descriptor's table. */
  static Condition everything(Descriptor descriptor, Row row) {
    return descriptor.shards() == null
        ? everything(descriptor.table(), row)
        : ShardSql.all(descriptor, row);
  }

  /** The start of the descriptor's partition or shard that holds a time. */
  static Expr startOfPartition(Descriptor descriptor, Expr time) {
    Partition.Shards shards = descriptor.shards();
    return shards == null
        ? of(descriptor, Row.T).truncated(time)
        : Times.safeStartOf(
            Partition.Granularity.DAY, time, requireNonNullElse(shards.zone(), Zone.UTC));
  }

  /** Selects every row, if the table's descriptor requires a filter. */
  public static Condition ifRequired(Table table, Row row) {
    return table.requiresFilter() ? everything(table, row) : Condition.NONE;
  }
}
