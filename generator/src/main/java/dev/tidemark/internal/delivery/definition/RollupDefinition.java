package dev.tidemark.internal.delivery.definition;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.plan.AggregateStrategy;
import dev.tidemark.internal.delivery.plan.RollupPlan;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Times;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The definition of a rollup: one GROUP BY. One of all time has no periods, so that no row is ever
 * outside a set of them.
 */
public record RollupDefinition(Rollup rollup) {
  /** The alias that the measures see. */
  public Row row() {
    return Row.beside(rollup.basis().table().columns());
  }

  public TypeKind periodKind() {
    return rollup.isHourly() ? TypeKind.TIMESTAMP : TypeKind.DATE;
  }

  /**
   * NULL for a row without an event time, and for one whose local time lies outside the years 1 to
   * 9999.
   */
  public Expr period(Expr time) {
    Zone zone = rollup.zone();
    boolean utc = zone.equals(Zone.UTC);
    Expr day = utc ? Times.date(time, zone) : Times.safeDate(time, zone);
    return switch (rollup.spec().every()) {
      case HOUR ->
          utc
              ? Times.startOf(Partition.Granularity.HOUR, time, zone)
              : Times.safeStartOf(Partition.Granularity.HOUR, time, zone);
      case DAY -> day;
      case WEEK -> Times.week(day, rollup.spec().weekStarts());
      case MONTH -> Times.month(day);
      case NONE -> throw new IllegalStateException("Totals of all time have no periods");
    };
  }

  public Expr period(Row row) {
    return period(row.column(requireNonNull(rollup.time()).name()));
  }

  public Expr next(Expr period) {
    return rollup.isHourly()
        ? Times.safePlus(period, Duration.ofHours(1))
        : Times.next(rollup.spec().every().name(), period);
  }

  public Expr start(Expr period) {
    return Times.instant(period, periodKind(), rollup.zone());
  }

  /** A moment that no time of the period comes after. */
  public Expr end(Expr period) {
    Expr next = start(next(period));
    return rollup.zone().returnsToPeriods()
        ? Choices.ifNull(Times.safePlus(next, Duration.ofDays(1)), Times.literal(Times.LAST))
            .noted("The clocks of this zone have been set back into a period that had ended.")
        : Times.safeJustBefore(next);
  }

  /** A test of the period that a row of the basis is counted in. */
  public Condition test(Function<Expr, Condition> test) {
    return rollup.hasPeriods() ? test.apply(period(row())) : Condition.NONE;
  }

  /** The same for a row of totals. */
  public Condition testStored(Row totals, Function<Expr, Condition> test) {
    return rollup.hasPeriods() ? test.apply(totals.column(Rollup.PERIOD)) : Condition.NONE;
  }

  /**
   * False for a period of which the target may have lost rows to expiry. The NULL partition never
   * expires.
   */
  public Condition isWhole(Expr period) {
    return rollup.basis().table().expiry() == null
        ? Condition.NONE
        : Condition.any(period.gt(period(lastDoubtful())), period.isNull())
            .noted(
                "The target has lost rows of older periods, or soon will, so those are kept up"
                    + " apart.");
  }

  /** A time in the newest period that is not whole. The day allows for time zones. */
  public Expr lastDoubtful() {
    return Times.minus(Times.now(), requireNonNull(rollup.basis().table().expiry()).minusDays(1));
  }

  /** The groups of these rows of the basis, with the values after their keys. */
  public Select of(From rows, Condition chosen, List<Expr> values) {
    return of(rows, chosen, List.of(), values);
  }

  /** The same, grouped by some more columns too. */
  public Select of(From rows, Condition chosen, List<Expr> finer, List<Expr> values) {
    List<Expr> columns =
        new ArrayList<>(
            rollup.hasPeriods() ? List.of(period(row()).asGroup(Rollup.PERIOD)) : List.of());
    rollup.by().forEach(group -> columns.add(row().column(group)));
    columns.addAll(finer);
    int keys = columns.size();
    columns.addAll(values);
    UserSql where = rollup.spec().where();
    return grouped(
        Select.of(columns)
            .from(rows)
            .where(chosen, where == null ? Condition.NONE : Sql.condition(where)),
        keys,
        Condition.NONE);
  }

  /** Groups a query by its first columns. Without any, it still gives no row for no rows. */
  public static Select grouped(Select rows, int columns, Condition having) {
    return rows.groupBy(columns)
        .having(columns == 0 && having.isAbsent() ? Aggregates.countRows().gt(0) : having);
  }

  /** The definition of a table of parts: an aggregate for each column after the groups. */
  public static Map<String, Expr> sumsAndCounts(RollupPlan plan) {
    Map<String, Expr> values =
        new LinkedHashMap<>(
            plan.parts() == null ? Map.of() : Map.of(RollupPlan.ROWS, Aggregates.countRows()));
    for (AggregateStrategy.Subtracted each : plan.subtracted()) {
      Expr argument = Sql.value(new UserSql(each.call().argument(), each.measure().sql().at()));
      // An average can be worked out where a sum of the values' own type would overflow.
      values.put(
          each.total(),
          each.isAverage()
              ? Aggregates.sum(Casts.number(argument, TypeKind.BIGNUMERIC))
              : Sql.value(each.measure().sql()));
      if (each.count() != null) {
        values.put(each.count(), Aggregates.count(argument));
      }
    }
    return values;
  }
}
