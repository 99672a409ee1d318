package dev.tidemark.internal.query;

import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Functions;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Times;
import java.time.LocalDate;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;

/**
 * Selects scattered days of a table's partitions, where one range over them all would read far
 * more.
 */
record DaysSql(Partition partition, Field<Object> days) {
  /** BigQuery keeps the rows outside these years in one partition. */
  private static final LocalDate FIRST = LocalDate.of(1960, 1, 1);

  private static final LocalDate PAST_LAST = LocalDate.of(2160, 1, 1);

  Condition selects(Row row) {
    Field<Object> column = row.column(partition.columnName());
    return Sql.noted(
        "The partitions of these days, and the two for rows with no time or an absurd one.",
        Sql.any(
            Functions.isIn(day(row), days),
            column.isNull(),
            column.lt(Times.literal(FIRST, partition.kind())),
            column.ge(Times.literal(PAST_LAST, partition.kind()))));
  }

  /** The days of all of the table's partitions, as an array. */
  Field<Object> all(ObjectName table, Row row) {
    Field<Object> column = row.column(partition.columnName());
    return Functions.arrayFrom(
        DSL.selectDistinct(day(row))
            .from(row.of(Sql.table(table)))
            .where(
                Sql.clause(
                    Sql.both(
                        column.ge(Times.literal(FIRST, partition.kind())),
                        column.lt(Times.literal(PAST_LAST, partition.kind()))))));
  }

  /**
   * True for a time near enough to the partitioned years to need days. No sum on such a time
   * overflows.
   */
  static Condition needsDays(Field<?> time, TypeKind kind) {
    return time.coerce(Object.class)
        .between(
            Times.literal(FIRST.minusYears(1), kind), Times.literal(PAST_LAST.plusYears(1), kind));
  }

  /** Every day from the first through the last of each of these rows, as an array. */
  static Field<Object> spanning(Select<?> rows, Field<LocalDate> first, Field<LocalDate> last) {
    return Functions.arrayFrom(
        DSL.selectDistinct(Sql.name("day"))
            .from(Sql.derived(rows).crossJoin(Sql.unnest(Times.days(first, last), "day"))));
  }

  private Field<?> day(Row row) {
    return partition.kind() == TypeKind.DATE
        ? row.column(partition.columnName())
        : Times.date(row.timestamp(partition.columnName()), Zone.UTC);
  }
}
