package dev.tidemark.internal.model;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.problem.Location;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says that each of a table's rows is a change to the row of some key.
 *
 * @param orderBy empty for a table that is updated in place, whose commits give the order
 * @param metadata the columns that describe the change, and are no part of the row
 */
public record ChangeLog(
    List<ColumnRef> key,
    List<Dedupe.SortKey> orderBy,
    @Nullable UserSql deletedWhen,
    List<Partial> partials,
    @Nullable UserSql truncatedWhen,
    @Nullable Clock changedAt,
    List<String> metadata,
    Location at) {
  /** A column that a change can leave out, and the condition that says so. */
  public record Partial(Column column, UserSql unchangedWhen) {}

  /** For a table whose changes BigQuery records itself. */
  public static ChangeLog inPlace(List<ColumnRef> key, Location at) {
    return new ChangeLog(key, List.of(), null, List.of(), null, null, List.of(), at);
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

  public Stream<UserSql> userSql() {
    return Stream.concat(
        Stream.of(deletedWhen, truncatedWhen).filter(Objects::nonNull),
        partials.stream().map(Partial::unchangedWhen));
  }

  /** The same rule for changes of several tables, which this column tells apart. */
  public ChangeLog withinEach(ColumnRef table) {
    return new ChangeLog(
        prepend(table, key),
        orderBy,
        deletedWhen,
        partials,
        truncatedWhen,
        changedAt,
        metadata,
        at);
  }
}
