package dev.tidemark.internal.delivery.view;

import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.OtherValues;
import dev.tidemark.internal.delivery.core.PartitionSet;
import dev.tidemark.internal.delivery.core.Slices;
import dev.tidemark.internal.delivery.definition.RollupDefinition;
import dev.tidemark.internal.delivery.plan.AggregateStrategy;
import dev.tidemark.internal.delivery.plan.RollupPlan;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.syntax.Expressions;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * Puts new totals in place of the touched periods of a rollup and of its parts.
 *
 * @param covers says which periods it may write at all
 */
record RollupWrite(
    Context context, RollupPlan plan, Slices slices, Function<Expr, Condition> covers) {
  private static final Expr PERIOD = Sql.name(Rollup.PERIOD);

  private RollupDefinition definition() {
    return new RollupDefinition(plan.rollup());
  }

  /** The periods of the rows that came or went. */
  PartitionSet touched() {
    return PartitionSet.named(
        plan.rollup().isHourly() ? "hour" : "period",
        definition().periodKind(),
        definition().periodKind());
  }

  private String totals(String noun) {
    return "tidemark_" + noun + "totals_" + plan.position();
  }

  /** The noun tells these totals from others of the same rollup. */
  Statement stage(String noun, Select totals) {
    return Views.stage(plan.rollup(), totals(noun), totals);
  }

  /**
   * The period NULL is written again in each slice.
   *
   * @param due selects the other periods that go into the rollup itself
   */
  Statement write(String noun, Condition due) {
    Table parts = plan.parts();
    Table rollup = plan.rollup().table();
    From totals = context.as().part().of(totals(noun));
    Condition inSlice = slices.has(PERIOD, definition().periodKind()).onlyIf(Delta.isSliced(plan));
    List<String> names = parts == null ? List.of() : Column.names(parts.columns());
    List<String> others =
        plan.strategies().stream()
            .filter(each -> !(each instanceof AggregateStrategy.Subtracted))
            .map(each -> each.measure().column().name())
            .toList();
    Statement body =
        Statement.of(
            parts == null
                ? Statement.NOTHING
                : Statement.of(
                    delete(parts, isTouched(parts, inSlice)),
                    Dml.insert(
                        parts.name(),
                        names,
                        Select.of(Row.BARE.allExcept(others))
                            .from(totals)
                            .where(orIsNull(inSlice)))),
            deleteTouched(isTouched(rollup, inSlice)),
            Dml.insert(
                rollup.name(),
                plan.rollup().columnNames(),
                Select.of(finished(Row.BARE))
                    .from(totals)
                    .where(orIsNull(Condition.all(due, inSlice)))));
    return inSlice.isAbsent() ? body : slices.each(Condition.NONE, body);
  }

  /**
   * The same for a rollup whose parts have all that it needs. That takes no temporary table. The
   * range of periods must have all of them while it is rebuilt.
   */
  Statement writeThroughParts(Select totals, Condition rebuilds) {
    Table parts = requireNonNull(plan.parts());
    Table rollup = plan.rollup().table();
    Condition inSlice =
        slices.hasRow(PERIOD, definition().periodKind()).onlyIf(Delta.isSliced(plan));
    Condition isDue =
        Condition.all(
                touched().inRangeOrIsNull(PERIOD),
                Condition.any(rebuilds, touched().list().has(PERIOD), PERIOD.isNull()))
            .onlyIf(plan.rollup().hasPeriods());
    Statement body =
        Statement.of(
            Views.explained(
                plan.rollup(),
                Dml.overwrite(
                    old().of(parts.name()),
                    Condition.all(isTouched(parts, Condition.NONE), inSlice),
                    totals.rows(),
                    inSlice,
                    Column.names(parts.columns()))),
            deleteTouched(Condition.all(isTouched(rollup, Condition.NONE), inSlice)),
            Dml.insert(
                rollup.name(),
                plan.rollup().columnNames(),
                Select.of(finished(Row.BARE))
                    .from(context.as().part().of(parts.name()))
                    .where(isDue, inSlice)));
    return inSlice.isAbsent() ? body : slices.each(Condition.NONE, body);
  }

  private Statement deleteTouched(Condition touched) {
    Table rollup = plan.rollup().table();
    return delete(
        rollup,
        Condition.all(
            touched,
            OtherValues.refuse(rollup, Set.copyOf(plan.rollup().columnNames())::contains, old())));
  }

  private Condition orIsNull(Condition test) {
    return Condition.any(test, PERIOD.isNull())
        .onlyIf(!test.isAbsent() && plan.rollup().hasPeriods());
  }

  /**
   * The rollup's columns, from a row of totals. AVG gives a FLOAT64 for whole numbers, and
   * otherwise the type of its values.
   */
  private List<Expr> finished(Row totals) {
    return concat(
        totals.columns(plan.rollup().keyNames()),
        plan.strategies().stream()
            .map(
                strategy ->
                    strategy instanceof AggregateStrategy.Subtracted each && each.isAverage()
                        ? Casts.number(
                                totals
                                    .column(each.total())
                                    .dividedBy(totals.column(requireNonNull(each.count()))),
                                each.averaged() == TypeKind.INT64
                                    ? TypeKind.FLOAT64
                                    : each.averaged())
                            .noted(
                                "This is " + Expressions.compact(each.measure().sql().text()) + ".")
                        : totals.column(strategy.measure().column().name()))
            .toList());
  }

  /** Selects a table's stored rows of the touched periods. */
  Condition isTouched(Table table, Condition inSlice) {
    return Condition.all(
        definition()
            .testStored(
                Row.BARE,
                period ->
                    Condition.all(
                        touched().inRangeOrIsNull(period),
                        orIsNull(Condition.all(touched().list().has(period), inSlice)),
                        covers.apply(period))),
        PartitionSql.ifRequired(table, Row.BARE).onlyIf(!plan.isByPeriod(table)));
  }

  /**
   * Deletes every period that this covers. TRUNCATE has no limit on partitions, but can't spare
   * any.
   */
  Statement empty(Table table) {
    return delete(
        table,
        Condition.all(
            definition().testStored(Row.BARE, covers), PartitionSql.ifRequired(table, Row.BARE)));
  }

  private Statement delete(Table table, Condition chosen) {
    return chosen.isAbsent()
        ? Dml.truncate(table.name())
        : Dml.delete(old().of(table.name()), chosen);
  }

  private Row old() {
    return context.as().old();
  }
}
