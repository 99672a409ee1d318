package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import java.util.List;
import java.util.function.Function;

/**
 * Puts new totals in place of the touched periods of a rollup and of its parts.
 *
 * @param covers says which periods it may write at all
 */
record RollupWrite(RollupPlan plan, Periods periods, Function<Expr, Condition> covers) {
  private static final String TOTALS = "tidemark_totals";

  Statement stage(Select totals) {
    Statement stage = new Statement.Stage(TOTALS, totals);
    return canFail(plan.rollup()) ? Screening.explained(stage) : stage;
  }

  /**
   * @param untouched true if the totals can be of more periods than the touched ones
   * @param due selects those of them that go into the rollup itself
   */
  Statement of(RollupTotals totals, Condition untouched, Function<Expr, Condition> due) {
    Table rollup = plan.rollup().table();
    Table parts = plan.parts();
    Row part = Aliases.of(plan.consumer()).part();
    Slices.Body body =
        slice ->
            Statement.of(
                parts == null
                    ? Statement.NOTHING
                    : replace(parts, names(parts), Sql.names(names(parts)), slice, Condition.NONE),
                replace(
                    rollup,
                    plan.rollup().columnNames(),
                    totals.finished(part),
                    slice,
                    periods.testStored(part, due)));
    Slices slices = Slices.of(rollup, "period");
    Expr list = periods.touched().list().value();
    return slices == null || !isByPeriod(rollup)
        ? Slices.whole(body)
        : slices.each(
            Condition.any(untouched, Lists.length(list).gt(Sql.number(Slices.SIZE))),
            Select.of(Sql.name(Rollup.PERIOD).as(Slices.VALUE))
                .from(From.named(TOTALS))
                .unionAll(
                    Select.of(Sql.name(Rollup.PERIOD)).from(From.unnest(list, Rollup.PERIOD))),
            body);
  }

  /** False if each expression only aggregates a column. */
  static boolean canFail(Summary summary) {
    return summary
        .userSql()
        .anyMatch(sql -> !sql.text().matches("(?i)\\w+\\((DISTINCT )?[\\w.*]+\\)"));
  }

  private static List<String> names(Table table) {
    return table.columns().stream().map(Column::name).toList();
  }

  private Statement replace(
      Table table,
      List<String> names,
      List<Expr> values,
      Function<Expr, Condition> slice,
      Condition chosen) {
    Row part = Aliases.of(plan.consumer()).part();
    return Statement.of(
        delete(table, Condition.all(touched(table), slice.apply(old().column(Rollup.PERIOD)))),
        Dml.insert(
            From.table(table.name()),
            names,
            Select.of(values)
                .from(part.of(TOTALS))
                .where(slice.apply(part.column(Rollup.PERIOD)), chosen)));
  }

  /** A table's stored rows of the touched periods. */
  Condition touched(Table table) {
    return Condition.all(
        periods.testStored(
            old(),
            period ->
                Condition.all(
                    periods.touched().holdsOrIsNull(period, period), covers.apply(period))),
        isByPeriod(table) ? Condition.NONE : PartitionSql.ifRequired(table, old()));
  }

  /**
   * Deletes every period that this covers. TRUNCATE has no limit on partitions, but can't spare
   * any.
   */
  Statement empty(Table table) {
    return delete(
        table,
        Condition.all(periods.testStored(old(), covers), PartitionSql.ifRequired(table, old())));
  }

  private boolean isByPeriod(Table table) {
    Partition partition = table.partition();
    return plan.rollup().hasPeriods()
        && partition != null
        && partition.columnName().equalsIgnoreCase(Rollup.PERIOD);
  }

  private Statement delete(Table table, Condition chosen) {
    return chosen.isAbsent()
        ? Dml.truncate(table.name())
        : Dml.delete(old().of(table.name()), chosen);
  }

  private Row old() {
    return Aliases.of(plan.consumer()).old();
  }
}
