package dev.tidemark.internal.delivery.view;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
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
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Puts new totals in place of the touched periods of a rollup and of its parts.
 *
 * @param covers says which periods it may write at all
 */
record RollupWrite(
    Context context, RollupPlan plan, Slices slices, Function<Expr, Condition> covers) {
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
   * @param due selects the periods that go into the rollup itself
   */
  Statement write(String noun, Function<Expr, Condition> due) {
    Table parts = plan.parts();
    Row part = context.as().part();
    From totals = part.of(totals(noun));
    List<String> names =
        parts == null ? List.of() : parts.columns().stream().map(Column::name).toList();
    return slices.each(
        Delta.isSliced(plan) ? definition().periodKind() : null,
        slice -> {
          Condition inSlice = slice.apply(part.column(Rollup.PERIOD));
          Function<Table, Statement> delete =
              table ->
                  delete(
                      table,
                      Condition.all(isTouched(table), slice.apply(old().column(Rollup.PERIOD))));
          return Statement.of(
              parts == null
                  ? Statement.NOTHING
                  : Statement.of(
                      delete.apply(parts),
                      Dml.insert(
                          parts.name(),
                          names,
                          Select.of(Sql.names(names)).from(totals).where(inSlice))),
              delete.apply(plan.rollup().table()),
              Dml.insert(
                  plan.rollup().table().name(),
                  plan.rollup().columnNames(),
                  Select.of(finished(part))
                      .from(totals)
                      .where(inSlice, definition().testStored(part, due))));
        });
  }

  /**
   * The rollup's columns, from a row of totals. AVG gives a FLOAT64 for whole numbers, and
   * otherwise the type of its values.
   */
  private List<Expr> finished(Row totals) {
    return Stream.concat(
            totals.columns(plan.rollup().keyNames()).stream(),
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
                                    "This is "
                                        + Expressions.compact(each.measure().sql().text())
                                        + ".")
                            : totals.column(strategy.measure().column().name())))
        .toList();
  }

  /** Selects a table's stored rows of the touched periods. */
  Condition isTouched(Table table) {
    return Condition.all(
        definition()
            .testStored(
                old(),
                period ->
                    Condition.all(touched().holdsOrIsNull(period, period), covers.apply(period))),
        PartitionSql.ifRequired(table, old()).onlyIf(!plan.isByPeriod(table)));
  }

  /**
   * Deletes every period that this covers. TRUNCATE has no limit on partitions, but can't spare
   * any.
   */
  Statement empty(Table table) {
    return delete(
        table,
        Condition.all(
            definition().testStored(old(), covers), PartitionSql.ifRequired(table, old())));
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
