package dev.tidemark.internal.delivery.plan;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.model.Zone;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a consumer's target is made to agree with its definition again, in a range or in all of
 * history.
 *
 * @param time what the target is partitioned by, and so what a range is of; null if it has no
 *     ranges
 * @param zone the zone in which a DATE or DATETIME there meets the range
 * @param compared the columns that it works out again
 * @param repairs true if it mends what an audit has found, and so keeps to what that has judged
 */
public record Replay(
    BoundConsumer consumer,
    BoundConsumer.@Nullable Assignment time,
    Zone zone,
    List<BoundConsumer.Assignment> compared,
    boolean repairs) {
  /**
   * Time travel gives the columns of its own moment, so a snapshot must be younger than every
   * column.
   */
  public static final String NEW_COLUMN_HINT =
      "If the source has just gained a column, wait for the lag. Before a replay, call the"
          + " consumer.";

  /** Starts the message of a replay that would not be right. */
  public static final String REFUSED = "The replay is refused: ";

  /** The range from this through {@link #END_OF_ALL} has every row, even one without a time. */
  public static final Instant START_OF_ALL = Instant.parse("0001-01-01T00:00:00Z");

  public static final Instant END_OF_ALL = Instant.parse("9999-12-31T00:00:00Z");

  static @Nullable Replay of(BoundConsumer consumer) {
    RowTime time = RowTime.of(consumer);
    return obstacle(consumer) != null
        ? null
        : new Replay(
            consumer,
            // A key's changes can lie anywhere, so a change log has no ranges.
            consumer.source().changeLog() != null ? null : RowTime.ofPartition(consumer),
            time == null ? Zone.UTC : time.zone(),
            repeatable(consumer),
            false);
  }

  Replay asRepair(AuditScope audit) {
    return new Replay(consumer, time, zone, audit.compared(), true);
  }

  /**
   * Why the consumer can't be replayed, if it can't. A row's commit time can't be read a second
   * time.
   */
  public static @Nullable String obstacle(BoundConsumer consumer) {
    UserSql where = consumer.spec().where();
    if (where != null && where.mentions(Appends.COMMITTED_AT)) {
      return "its 'where' reads committed_at, which a replay doesn't know";
    }
    if (consumer.spec().checks().stream()
        .anyMatch(check -> !check.keepsRow() && check.sql().mentions(Appends.COMMITTED_AT))) {
      return "a check of its reads committed_at, which a replay doesn't know";
    }
    if (RowTime.expiresByAnother(consumer)) {
      return "its target expires by a time that the source's rows don't hold";
    }
    if (consumer.assignments().stream().allMatch(BoundConsumer.Assignment::readsCommitTime)) {
      return "each of its columns is made from committed_at, which a replay doesn't know";
    }
    Column committedAt = consumer.carrierOf(Appends.COMMITTED_AT);
    return committedAt != null && committedAt.mode() == Column.Mode.REQUIRED
        ? "its target requires committed_at, which a replay doesn't know"
        : null;
  }

  /** The columns that are not made from the commit time. */
  public static List<BoundConsumer.Assignment> repeatable(BoundConsumer consumer) {
    return consumer.assignments().stream().filter(each -> !each.readsCommitTime()).toList();
  }

  /** The command that replays all of history, for a message. */
  public static String command(BoundConsumer consumer) {
    return "tidemark replay " + consumer.argument() + " --all";
  }

  /** A replay delivers the rows from before a {@code start: now}, but a repair must not. */
  public boolean sparesEarlyRows() {
    return repairs && time != null && !consumer.backfills();
  }

  /**
   * True if both tables are partitioned by one column, so that neither is read outside the range.
   */
  public boolean staysInRange() {
    Partition partition = consumer.source().table().partition();
    return time != null
        && partition != null
        && time.copies(partition.columnName())
        && time.target().isNamed(partition.columnName())
        && !consumer.source().isReplaced(partition.columnName());
  }
}
