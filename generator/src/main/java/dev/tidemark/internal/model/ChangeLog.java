package dev.tidemark.internal.model;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.optional;
import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.problem.Location;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says that each of a table's rows is a change to the row of some key.
 *
 * @param table the first part of the key, if that only says which table a change is from
 * @param orderBy empty for a table that is updated in place, whose commits give the order
 * @param snapshots null unless the log shows where a full snapshot ends
 * @param metadata the columns that describe the change, and are no part of the row
 */
public record ChangeLog(
    List<ColumnRef> key,
    @Nullable ColumnRef table,
    List<Dedupe.SortKey> orderBy,
    Positions positions,
    @Nullable UserSql deletedWhen,
    List<Partial> partials,
    @Nullable UserSql truncatedWhen,
    @Nullable UserSql ignoredWhen,
    @Nullable Snapshots snapshots,
    @Nullable Clock changedAt,
    List<String> metadata,
    Location at) {

  /** A column that a change can leave out, and the condition that says so. */
  public record Partial(Column column, UserSql unchangedWhen) {}

  /**
   * What the order alone does not say.
   *
   * @param absentWhen true for a row that was read from the table, and is placed by its time
   * @param restarts the times at which the positions started again, the earliest first
   * @param tolerance how far the times may run against the positions; cleared if that is never
   *     doubted
   */
  public record Positions(
      @Nullable UserSql absentWhen, List<Instant> restarts, Setting<Duration> tolerance) {}

  /**
   * How the last row of a full snapshot is told.
   *
   * @param missing null if the descriptor does not say
   */
  public record Snapshots(UserSql endsWhen, @Nullable Missing missing) {}

  /** What becomes of a live key that a later snapshot lacks. */
  public enum Missing {
    DELETE,
    KEEP
  }

  /** For a table whose changes BigQuery records itself. */
  public static ChangeLog inPlace(List<ColumnRef> key, Location at) {
    return new ChangeLog(
        key,
        null,
        List.of(),
        new Positions(null, List.of(), Setting.cleared()),
        null,
        List.of(),
        null,
        null,
        null,
        null,
        List.of(),
        at);
  }

  public boolean isInPlace() {
    return orderBy.isEmpty();
  }

  public boolean isMetadata(Column column) {
    return metadata.contains(column.name());
  }

  /** The columns that say which row a change is of, and when. */
  public List<ColumnRef> columns() {
    return concat(
        key,
        orderBy.stream().map(Dedupe.SortKey::column).toList(),
        Stream.ofNullable(changedAt).map(Clock::column).toList());
  }

  /** The conditions for a change that carries no row. */
  public List<UserSql> rowless() {
    return concat(optional(deletedWhen), optional(truncatedWhen), optional(ignoredWhen));
  }

  /** The conditions that say what kind of change it is. */
  public List<UserSql> kinds() {
    return concat(rowless(), optional(positions.absentWhen), optional(snapshotEndsWhen()));
  }

  public Stream<UserSql> userSql() {
    return Stream.concat(kinds().stream(), partials.stream().map(Partial::unchangedWhen));
  }

  /** Null if the end of a snapshot makes no difference. */
  public @Nullable UserSql snapshotEndsWhen() {
    return snapshots == null || snapshots.missing == Missing.KEEP ? null : snapshots.endsWhen;
  }

  /** True if nothing says what becomes of a key that a snapshot lacks. */
  public boolean doubtsSnapshots() {
    return snapshots != null && snapshots.missing == null;
  }

  /** True if the times of the changes can show that their positions have started again. */
  public boolean doubtsPositions() {
    return changedAt != null
        && !changedAt.reads(orderBy.get(0).column())
        && !positions.tolerance.equals(Setting.cleared());
  }

  /** True if one change can bear on every key. */
  public boolean reachesEveryKey() {
    return truncatedWhen != null || snapshotEndsWhen() != null;
  }

  /** True if erasing by this takes all changes of a key, so that none can be superseded. */
  public boolean erasesWholeKeys(Erasure erasure) {
    return isInPlace() || key.stream().anyMatch(erasure.key()::isSameAs);
  }

  /** The same rule for changes of several tables, which this column tells apart. */
  public ChangeLog withinEach(ColumnRef label) {
    return new ChangeLog(
        prepend(label, key),
        label,
        orderBy,
        positions,
        deletedWhen,
        partials,
        truncatedWhen,
        ignoredWhen,
        snapshots,
        changedAt,
        metadata,
        at);
  }
}
