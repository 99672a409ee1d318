package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/**
 * A rollup's periods. One of all time has none, so that no row is ever outside the touched ones.
 */
record Periods(BoundConsumer consumer, Rollup rollup) {
  /**
   * NULL for a row without an event time, and for one whose local time lies outside the years 1 to
   * 9999.
   */
  Expr of(Expr time) {
    Zone zone = rollup.zone();
    boolean utc = zone.equals(Zone.UTC);
    Expr day = utc ? Times.date(time, zone) : Times.safeDate(time, zone);
    Expr period =
        switch (rollup.spec().every()) {
          case HOUR ->
              utc
                  ? Times.startOf(Partition.Granularity.HOUR, time, zone)
                  : Times.safeStartOf(Partition.Granularity.HOUR, time, zone);
          case DAY -> day;
          case WEEK -> Times.week(day, rollup.spec().weekStarts());
          case MONTH -> Times.month(day);
          case NONE -> throw new IllegalStateException("Totals of all time have no periods");
        };
    return period;
  }

  Expr of(Row row) {
    return of(row.column(requireNonNull(rollup.time()).name()));
  }

  /** The start of a select list of totals. */
  List<Expr> column(Row row) {
    return rollup.hasPeriods() ? List.of(of(row).as(Rollup.PERIOD)) : List.of();
  }

  /** A test of the period that a row is counted in. */
  Condition test(Row row, Function<Expr, Condition> test) {
    return rollup.hasPeriods() ? test.apply(of(row)) : Condition.NONE;
  }

  /** The same for a row of totals. */
  Condition testStored(Row totals, Function<Expr, Condition> test) {
    return rollup.hasPeriods() ? test.apply(totals.column(Rollup.PERIOD)) : Condition.NONE;
  }

  /** Groups a query by its first columns. Without any, it still gives no row for no rows. */
  static Select grouped(Select rows, int columns, Condition having) {
    return rows.groupBy(columns)
        .having(columns == 0 && having.isAbsent() ? Aggregates.countRows().gt(0) : having);
  }

  /** True if the rows of a period can be read without the others. */
  boolean prune() {
    return rollup.hasPeriods() && rollup.basis().isPartitionedByTime();
  }

  private TypeKind kind() {
    return rollup.isHourly() ? TypeKind.TIMESTAMP : TypeKind.DATE;
  }

  /** The periods of the rows that came or went. */
  Days touched() {
    return Days.named("period", kind(), kind());
  }

  /**
   * False for a period of which the target may have lost rows to expiry. The NULL partition never
   * expires.
   */
  Condition isWhole(Expr period) {
    Duration retention = consumer.retention();
    return retention == null
        ? Condition.NONE
        : Condition.any(period.gt(of(lastDoubtful())), period.isNull())
            .noted(
                "The target has lost rows of older periods, or soon will, so those are kept up"
                    + " apart.");
  }

  /** A time in the newest period that is not whole. The day allows for time zones. */
  Expr lastDoubtful() {
    return Times.minus(Times.now(), requireNonNull(consumer.retention()).minusDays(1));
  }

  TimeReach reach() {
    return new TimeReach(rollup.basis(), "partition");
  }

  Statement reachTouched() {
    Expr period = Sql.name(Rollup.PERIOD);
    Expr start = Times.instant(period, kind(), rollup.zone());
    Expr end =
        rollup.isHourly()
            ? Times.safePlus(start, Duration.ofHours(1))
            : Times.instant(
                Times.next(rollup.spec().every().name(), period), kind(), rollup.zone());
    return reach()
        .setFrom(
            reach()
                .stretches(
                    start,
                    Times.safeJustBefore(end),
                    From.unnest(touched().list().value(), Rollup.PERIOD)));
  }
}
