package dev.tidemark.internal.query;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.syntax.Identifiers;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The SQL by which another tool judges how fresh a table is. */
public final class FreshnessSql {
  private FreshnessSql() {}

  /** The time at which a row was loaded; null unless the table stores it as a TIMESTAMP. */
  public static @Nullable String loadedAt(Descriptor table) {
    return table.arrivalClocks().stream()
        .map(Clock::column)
        .filter(
            column ->
                column.kind() == TypeKind.TIMESTAMP && table.table().column(column.root()) != null)
        .findFirst()
        .map(column -> column.path().stream().map(Identifiers::quote).collect(joining(".")))
        .orElse(null);
  }

  /**
   * A filter for the partitions in which a row younger than this can lie; null if none is needed or
   * known.
   */
  public static @Nullable String filter(
      dev.tidemark.internal.model.Table table, @Nullable Duration age) {
    Partition partition = table.partition();
    if (partition == null
        || partition.shards() != null
        || (!table.requiresFilter() && (age == null || !partition.kind().isCalendar()))) {
      return null;
    }
    Row row = new Row("tidemark_row");
    Condition filter =
        age == null || !partition.kind().isCalendar()
            ? PartitionSql.everything(table, row)
            : new PartitionSql(partition, row).covering(Times.minus(Times.now(), age), null);
    // The other tool's query gives the table no alias.
    return Expressions.compact(filter.sql()).replace(row.alias() + ".", "");
  }
}
