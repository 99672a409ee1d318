package dev.tidemark.internal.model;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.problem.Location;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which one of the rows that share a key is kept. Keys and orders always mean the stored columns.
 *
 * @param scope how many of the key's first parts only say which table a row is from
 */
public record Dedupe(
    List<ColumnRef> key,
    int scope,
    Nulls nulls,
    Keep keep,
    List<SortKey> orderBy,
    @Nullable Duration within,
    TieBreak tieBreak,
    Location at) {
  /** Whether a NULL in part of a key makes the row unlike every other. */
  public enum Nulls {
    DISTINCT,
    EQUAL
  }

  /** The end of the order that wins. */
  public enum Keep {
    FIRST,
    LAST
  }

  /** What decides between rows that are equal in every time. */
  public enum TieBreak {
    TIME,
    ROW
  }

  /** A column that orders copies: as a time if it has a clock, and else by its own values. */
  public record SortKey(ColumnRef column, @Nullable Clock clock) {
    /**
     * A column that one of the clocks reads is ordered as a time, since text would sort wrongly.
     */
    public static SortKey of(ColumnRef column, List<Clock> clocks) {
      return new SortKey(
          column, clocks.stream().filter(clock -> clock.reads(column)).findFirst().orElse(null));
    }

    @Override
    public String toString() {
      return String.valueOf(clock == null ? column : clock);
    }
  }

  /** The columns that a target must carry for a later batch to be compared with its rows. */
  public List<ColumnRef> comparedColumns() {
    return concat(
        key, orderBy.stream().filter(each -> keep == Keep.LAST).map(SortKey::column).toList());
  }

  /** The parts of the key that a row can lack. */
  public List<ColumnRef> ownKey() {
    return key.subList(scope, key.size());
  }

  /** The same rule for rows of several tables, which this column tells apart. */
  public Dedupe withinEach(ColumnRef table) {
    return new Dedupe(prepend(table, key), scope + 1, nulls, keep, orderBy, within, tieBreak, at);
  }

  /** The same rule for a key with these parts, of which none only names a table. */
  public Dedupe withKey(List<ColumnRef> parts) {
    return new Dedupe(parts, 0, nulls, keep, orderBy, within, tieBreak, at);
  }
}
