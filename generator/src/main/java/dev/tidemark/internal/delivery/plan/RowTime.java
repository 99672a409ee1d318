package dev.tidemark.internal.delivery.plan;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Zone;
import org.jspecify.annotations.Nullable;

/**
 * The time that puts a row in a range, and on a day: the one that the target is partitioned by, or
 * else the event time.
 *
 * @param zone the zone in which a DATE or DATETIME there meets the range
 */
public record RowTime(BoundConsumer.Assignment assignment, Zone zone) {
  /** Null if the target holds neither. */
  public static @Nullable RowTime of(BoundConsumer consumer) {
    BoundConsumer.Assignment time = ofPartition(consumer);
    if (time == null) {
      return consumer.assignments().stream()
          .filter(each -> each.target().equals(consumer.eventTimeInTarget()))
          .findFirst()
          .map(each -> new RowTime(each, Zone.UTC))
          .orElse(null);
    }
    EventTime rule = consumer.source().eventTime();
    return new RowTime(
        time,
        rule != null && consumer.isPartitionedByEventTime()
            ? rule.zone()
            : zoneOf(time, consumer.source()));
  }

  /** Null unless the target is partitioned by a time that can be worked out again. */
  public static BoundConsumer.@Nullable Assignment ofPartition(BoundConsumer consumer) {
    Partition partition = consumer.target().partition();
    return consumer.assignments().stream()
        .filter(
            each ->
                partition != null
                    && partition.kind().isCalendar()
                    && each.target().isNamed(partition.columnName())
                    && !each.readsCommitTime())
        .findFirst()
        .orElse(null);
  }

  /**
   * True if the target expires by a time that the source's rows don't hold, such as that of its own
   * writes.
   */
  static boolean expiresByAnother(BoundConsumer consumer) {
    return consumer.retention() != null && ofPartition(consumer) == null;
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

  public Column column() {
    return assignment.target();
  }

  public boolean isCopied() {
    return assignment instanceof BoundConsumer.Copied;
  }
}
