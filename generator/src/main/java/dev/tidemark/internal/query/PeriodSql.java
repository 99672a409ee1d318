package dev.tidemark.internal.query;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Functions;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;

/** A rollup's periods, and the partitions of the target that hold their rows. */
record PeriodSql(BoundConsumer consumer, Rollup rollup) {
  static final Field<Object> TOUCHED = Sql.name("tidemark_periods");

  /**
   * NULL for a row without an event time, and for one whose local time lies outside the years 1 to
   * 9999.
   */
  Field<Object> of(Field<Instant> time) {
    Zone zone = rollup.zone();
    boolean utc = zone.equals(Zone.UTC);
    Field<LocalDate> day = utc ? Times.date(time, zone) : Times.safeDate(time, zone);
    Field<?> period =
        switch (rollup.spec().every()) {
          case HOUR ->
              utc
                  ? Times.startOf(Partition.Granularity.HOUR, time, zone)
                  : Times.safeStartOf(Partition.Granularity.HOUR, time, zone);
          case DAY -> day;
          case MONTH -> Times.month(day);
        };
    return period.coerce(Object.class);
  }

  Field<Object> of(Row row) {
    return of(row.timestamp(rollup.time().name()));
  }

  /** An array can't hold NULL, so that period always counts as touched. */
  static Condition isTouched(Field<Object> period) {
    return Sql.either(Functions.isIn(period, TOUCHED), period.isNull());
  }

  /**
   * False for a period of which the target may have lost rows to expiry. The NULL partition never
   * expires.
   */
  Condition isWhole(Field<Object> period) {
    Duration retention = consumer.retention();
    return retention == null
        ? DSL.noCondition()
        : Sql.noted(
            "The target has lost rows of older periods, or soon will, so their totals stay as they"
                + " are.",
            Sql.either(
                period.gt(of(Times.minus(Times.now(), retention.minusDays(1)))), period.isNull()));
  }

  /** The periods of a table's rows, as an array. */
  String periodsIn(String table) {
    Row row = Row.beside(rollup.reads());
    return Sql.render(
        Functions.arrayFrom(
            DSL.selectDistinct(of(row)).from(row.of(Sql.named(table))).where(of(row).isNotNull())));
  }

  /** The days of the target's partitions that the touched periods reach into, as an array. */
  String daysOfPeriods() {
    Field<LocalDate> period = Sql.name(Rollup.PERIOD, LocalDate.class);
    TypeKind kind = rollup.isHourly() ? TypeKind.TIMESTAMP : TypeKind.DATE;
    Field<Instant> start = Times.instant(period, kind, rollup.zone());
    Field<Instant> end =
        rollup.isHourly()
            ? Times.plus(start, Duration.ofHours(1))
            : Times.instant(Times.next(rollup.spec().every().name(), period), kind, rollup.zone());
    Zone zone = partition().kind() == TypeKind.DATE ? rollup.zone() : Zone.UTC;
    Select<?> periods =
        DSL.select(period)
            .from(Sql.unnest(TOUCHED, Rollup.PERIOD))
            .where(DaysSql.needsDays(period, kind));
    return Sql.render(
        DaysSql.spanning(
            periods, Times.date(start, zone), Times.date(Times.justBefore(end), zone)));
  }

  /** The days of all of the target's partitions, as an array. */
  String allDays() {
    return Sql.render(days().all(consumer.target().name(), WriteQueries.TARGET));
  }

  DaysSql days() {
    return new DaysSql(partition(), Sql.name("tidemark_days"));
  }

  private Partition partition() {
    return requireNonNull(consumer.target().partition());
  }
}
