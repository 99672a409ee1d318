package dev.tidemark.internal.model;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a range of a consumer's target is delivered again.
 *
 * @param time what the target is partitioned by, and so what the range is of
 * @param zone the zone in which a DATE or DATETIME there meets the range
 */
public record Replay(BoundConsumer consumer, BoundConsumer.Assignment time, Zone zone) {
  /** Null if there is an {@link #obstacle}. */
  public static @Nullable Replay of(BoundConsumer consumer) {
    BoundConsumer.Assignment time = partitionTime(consumer);
    EventTime rule = consumer.source().eventTime();
    return time == null || obstacle(consumer) != null
        ? null
        : new Replay(
            consumer,
            time,
            rule != null && consumer.isPartitionedByEventTime()
                ? rule.zone()
                : zoneOf(time, consumer.source()));
  }

  private static Zone zoneOf(BoundConsumer.Assignment time, Descriptor source) {
    return source.clocks().stream()
        .filter(
            clock ->
                time instanceof BoundConsumer.Copied copied
                    && clock.reads(ColumnRef.to(copied.from())))
        .map(Clock::zone)
        .findFirst()
        .orElse(Zone.UTC);
  }

  /**
   * Why the consumer can't be replayed, if it can't. A row's commit time can't be read a second
   * time.
   */
  public static @Nullable String obstacle(BoundConsumer consumer) {
    BoundConsumer.Assignment time = partitionTime(consumer);
    UserSql where = consumer.spec().where();
    Column committedAt = consumer.carrierOf(Appends.COMMITTED_AT);
    if (time == null
        || (time instanceof BoundConsumer.Computed computed
            && computed.sql().mentions(Appends.COMMITTED_AT))
        || time.target().equals(committedAt)) {
      return "its target is not partitioned by a time that the source's rows hold";
    }
    if (where != null && where.mentions(Appends.COMMITTED_AT)) {
      return "its 'where' reads committed_at, which a replay doesn't know";
    }
    return committedAt != null && committedAt.mode() == Column.Mode.REQUIRED
        ? "its target requires committed_at, which a replay doesn't know"
        : null;
  }

  private static BoundConsumer.@Nullable Assignment partitionTime(BoundConsumer consumer) {
    Partition partition = consumer.target().partition();
    return consumer.assignments().stream()
        .filter(
            each ->
                partition != null
                    && partition.kind().isCalendar()
                    && each.target().isNamed(partition.columnName()))
        .findFirst()
        .orElse(null);
  }

  public ObjectName script() {
    return consumer.source().stem().withSuffix(consumer.spec().name() + "_replay");
  }

  /** How long before the range's start the source's partitions can hold rows of the range. */
  public Duration margin() {
    Descriptor source = consumer.source();
    LateData late = source.lateData();
    Duration own =
        source.layout() == Descriptor.Layout.BY_ARRIVAL
            ? source.effectiveEarly()
            : source.layout() == Descriptor.Layout.BY_EVENT_TIME
                    && consumer.isPartitionedByEventTime()
                ? Duration.ZERO
                : late == null || late.buffer() == null ? Duration.ofDays(7) : late.buffer();
    // The day allows for time zones, and for the time that the replay itself takes.
    return own.plusDays(1);
  }
}
