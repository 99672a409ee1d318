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
 * @param noun tells its periods and totals from those of another write of the same rollup
 */
record RollupWrite(
    Context context,
    RollupPlan plan,
    Slices slices,
    Function<Expr, Condition> covers,
    String noun) {
  private static final Expr PERIOD = Sql.name(Rollup.PERIOD);

  private RollupDefinition definition() {
    return new RollupDefinition(plan.rollup());
  }

  /** The periods of the rows that came or went. */
  PartitionSet touched() {
    return PartitionSet.named(
        noun + (plan.rollup().isHourly() ? "hour" : "period"),
        definition().periodKind(),
        definition().periodKind());
  }

  private String totals() {
    return "tidemark_" + noun + "totals_" + plan.position();
  }

  Statement stage(Select totals) {
    return Views.stage(plan.rollup(), totals(), totals);
  }

  /**
   * Writes the totals that were staged.
   *
   * @param due selects those that go into the rollup itself, besides the period NULL
   * @param then follows each slice
   */
  Statement write(Condition due, Statement then) {
    From totals = context.as().part().of(totals());
    List<String> others =
        plan.strategies().stream()
            .filter(each -> !(each instanceof AggregateStrategy.Subtracted))
            .map(each -> each.measure().column().name())
            .toList();
    Table parts = plan.parts();
    return inSlices(
        parts == null
            ? Statement.NOTHING
            : overwrite(parts, Select.of(Row.BARE.allExcept(others)).from(totals)),
        writeRollup(totals, orIsNull(due)),
        then);
  }

  /**
   * The same, but the parts are written straight from the change, and the totals made from them.
   *
   * @param stageTotals nothing if the parts have all that the rollup needs
   * @param periods selects those that are due, by a range
   */
  Statement writeThroughParts(
      Select newParts, Statement stageTotals, Condition periods, Statement then) {
    Table parts = requireNonNull(plan.parts());
    Statement merge = Views.explained(plan.rollup(), overwrite(parts, newParts));
    Row part = context.as().part();
    return stageTotals.isNothing()
        ? inSlices(merge, writeRollup(part.of(parts.name()), periods), then)
        : Statement.of(
            inSlices(merge), stageTotals, inSlices(writeRollup(part.of(totals()), periods), then));
  }

  /** Selects the periods of the range that meet the condition, and the period NULL. */
  Condition inRange(Condition due) {
    return Condition.all(touched().inRangeOrIsNull(PERIOD), orIsNull(due))
        .onlyIf(plan.rollup().hasPeriods());
  }

  Statement inSlices(Statement... body) {
    return inSlice().isAbsent() || Statement.of(body).isNothing()
        ? Statement.of(body)
        : slices.each(Condition.NONE, Statement.of(body));
  }

  private Statement writeRollup(From totals, Condition due) {
    Table rollup = plan.rollup().table();
    List<String> columns = plan.rollup().columnNames();
    return Statement.of(
        delete(
            rollup,
            Condition.all(
                isTouched(rollup),
                inSlice(),
                OtherValues.refuse(rollup, Set.copyOf(columns)::contains, old()))),
        Dml.insert(
            rollup.name(),
            columns,
            Select.of(finished(Row.BARE)).from(totals).where(due, inSlice())));
  }

  private Statement overwrite(Table parts, Select totals) {
    return Dml.overwrite(
        old().of(parts.name()),
        Condition.all(isTouched(parts), inSlice()),
        totals.rows(),
        inSlice(),
        Column.names(parts.columns()));
  }

  private Condition inSlice() {
    return slices.hasRow(PERIOD, definition().periodKind()).onlyIf(Delta.isSliced(plan));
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
  Condition isTouched(Table table) {
    return Condition.all(
        definition()
            .testStored(
                Row.BARE,
                period ->
                    Condition.all(
                        touched().inRangeOrIsNull(period),
                        orIsNull(touched().list().has(period)),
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
