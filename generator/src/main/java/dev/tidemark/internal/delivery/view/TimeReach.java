package dev.tidemark.internal.delivery.view;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.PartitionSet;
import dev.tidemark.internal.model.Basis;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Function;

/**
 * The partitions that some stretches of time reach into, in a table that is partitioned by its
 * rows' time.
 */
record TimeReach(Basis basis, String noun) {
  /** BigQuery keeps the rows outside these years in one partition. */
  private static final LocalDate FIRST = LocalDate.of(1960, 1, 1);

  private static final LocalDate PAST_LAST = LocalDate.of(2160, 1, 1);
  private static final String EARLIEST = "earliest";
  private static final String LATEST = "latest";

  private Partition partition() {
    return requireNonNull(basis.table().partition());
  }

  private PartitionSet days() {
    return PartitionSet.named(
        partition().kind() == TypeKind.TIMESTAMP ? noun : "local_" + noun,
        partition().kind(),
        TypeKind.DATE);
  }

  Statement everywhere() {
    TypeKind kind = partition().kind();
    return Statement.setAll(
        List.of(days().first(), days().last()),
        List.of(Times.literal(FIRST, kind), Times.literal(PAST_LAST, kind)));
  }

  /** One stretch for each of these rows. Both of its ends belong to it. */
  Select stretches(Expr first, Expr last, From rows) {
    TypeKind stored = partition().kind();
    Function<Expr, Expr> value =
        time ->
            stored == TypeKind.DATE
                ? Times.safeDate(time, basis.zone())
                : Times.stored(time, stored, Zone.UTC);
    return Select.of(value.apply(first).as(EARLIEST), value.apply(last).as(LATEST)).from(rows);
  }

  Statement setFrom(Select stretches) {
    TypeKind stored = partition().kind();
    Expr first = Sql.name(EARLIEST);
    Expr last = Sql.name(LATEST);
    return new Statement.Assign(
        days().variables(),
        Select.asStruct(
                List.of(
                    Aggregates.min(first),
                    Aggregates.max(last),
                    Aggregates.distinctValues(Sql.name("day"))))
            .from(
                stretches
                    .rows()
                    .crossJoin(
                        From.unnest(
                            Times.days(Times.day(first, stored), Times.day(last, stored)), "day")))
            .value());
  }

  /** The list of days is passed over while the condition holds. */
  Condition has(Row row, Condition everyDay) {
    TypeKind kind = partition().kind();
    Expr column = row.column(partition().columnName());
    Condition odd =
        Condition.any(
            column.isNull(),
            column.lt(Times.literal(FIRST, kind)),
            column.ge(Times.literal(PAST_LAST, kind)));
    return Condition.all(
        Condition.any(days().inRange(column), odd)
            .noted(
                "BigQuery keeps the rows with no time, and those before 1960 or after 2159, in two"
                    + " partitions that are always read."),
        Condition.any(Condition.any(everyDay, days().list().has(Times.day(column, kind))), odd));
  }

  /** The same for a row that has a time, in a table that need not be partitioned by it. */
  Condition hasTimed(Row row) {
    if (!basis.isPartitionedByTime()) {
      return PartitionSql.ifRequired(basis.table(), row);
    }
    Expr column = row.column(partition().columnName());
    return partition().kind() == TypeKind.TIMESTAMP
        ? Condition.all(
            days().inRange(column), days().list().has(Times.day(column, TypeKind.TIMESTAMP)))
        : has(row, Condition.NONE);
  }

  /**
   * For a table that is partitioned by a TIMESTAMP. True if the range has at most so many
   * partitions, and the list has half of its days or more.
   */
  Condition isDense(int partitions) {
    Expr minutes = Times.minutesBetween(days().last(), days().first());
    return Condition.all(
        days().last().lt(Times.literal(PAST_LAST, TypeKind.TIMESTAMP)),
        minutes.lt(partitions * partition().granularity().length().toMinutes()),
        minutes.lt(Sql.number(2 * 24 * 60).times(Lists.length(days().list()))));
  }

  /** Selects every row of the days of such a range, which must start at midnight. */
  Condition hasWholeDay(Row row) {
    Expr column = row.column(partition().columnName());
    return Condition.all(
        column.ge(days().first()),
        column.lt(
            Times.plus(
                Times.startOf(Partition.Granularity.DAY, days().last(), Zone.UTC),
                Duration.ofDays(1))));
  }
}
