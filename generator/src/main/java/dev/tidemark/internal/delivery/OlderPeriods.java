package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps up the periods of which an expiring target has lost rows. Only the change is left to go by,
 * so what can't be added to an old total is counted in the log instead.
 */
record OlderPeriods(RollupPlan plan, Periods periods, Scope scope, Delta delta) {
  private static final String ROWS = "tidemark_older";

  /**
   * The rollup has counted every row of the periods after this time; NULL if it has counted all.
   */
  static Variable countedAfter(BoundConsumer consumer, Summary rollup) {
    int position = consumer.summaries().indexOf(rollup) + 1;
    return Variable.of("tidemark_counted_after_" + position, TypeKind.TIMESTAMP);
  }

  /** Comes before the rollup is written. */
  Statement readState() {
    Table parts = plan.parts();
    Variable after = countedAfter(plan.consumer(), plan.rollup());
    return Statement.of(
        Statement.comment(
            "A rollup that is new or has missed a change can't learn of expired rows, so its older"
                + " periods stay as they are."),
        after.set(new RollupState(plan.consumer()).countedAfter(plan, periods.lastDoubtful())),
        scope instanceof Scope.Window
            ? Statement.when(
                Variables.FIRST,
                Statement.when(
                    Condition.all(
                        Variables.HELD.isZero(), RollupState.rowCount(plan.rollup().table()).eq(0)),
                    after.set(Times.unknown()),
                    parts == null ? Statement.NOTHING : Dml.truncate(parts.name())))
            : Statement.NOTHING);
  }

  Statement keepUp() {
    Row row = Row.beside(plan.consumer().target().columns());
    Expr period = periods.of(row);
    List<Expr> columns = new ArrayList<>(List.of(delta.sign(row)));
    columns.addAll(row.columns(plan.wanted().stream().map(Column::name).toList()));
    var older = row.of(ROWS);
    UserSql where = plan.rollup().spec().where();
    boolean filters =
        where != null && !plan.wanted().equals(List.of(plan.rollup().basis().witness()));
    Expr uncounted =
        Select.of(Aggregates.countRows())
            .from(older)
            .where(
                Condition.any(isCounted(period).holds().not(), missesAMeasure(row)),
                filters ? Sql.condition(requireNonNull(where)) : Condition.NONE)
            .value();
    return Statement.when(
        delta.isNotEmpty(),
        new Statement.Block(
            Statement.of(
                Statement.comment(
                    "The older periods can't be read from the target any more, so the change is"
                        + " added to their totals."),
                new Statement.Stage(
                    ROWS,
                    Select.of(columns)
                        .from(delta.rows().apply(row))
                        .where(period.le(periods.of(periods.lastDoubtful())))),
                Statement.when(
                    Condition.exists(From.named(ROWS)),
                    Variables.UNCOUNTED.set(
                        Choices.greatest(Variables.UNCOUNTED.value(), uncounted)),
                    write(period, older))),
            List.of()));
  }

  private Statement write(Expr period, From older) {
    Condition isAll = isAll();
    if (isAll == null && plan.of(Way.Recomputed.class).size() == plan.ways().size()) {
      return Statement.NOTHING;
    }
    RollupTotals totals = new RollupTotals(plan, periods, this::isCounted);
    RollupWrite writer = new RollupWrite(plan, periods, each -> each.isNotNull());
    return Statement.of(
        periods.touched().setFrom(period, older, isCounted(period)),
        writer.stage(totals.withoutTarget(older, writer::touched, isAll)),
        writer.of(totals, Condition.NONE, unused -> Condition.NONE));
  }

  private Condition isCounted(Expr period) {
    Variable after = countedAfter(plan.consumer(), plan.rollup());
    return Condition.any(after.value().isNull(), period.gt(periods.of(after.value())));
  }

  /** The first commit of all has every row of its periods. */
  private @Nullable Condition isAll() {
    return scope instanceof Scope.Window && plan.needsNoTarget() ? Variables.FIRST : null;
  }

  private Condition missesAMeasure(Row row) {
    if (!plan.of(Way.Recomputed.class).isEmpty()) {
      return isAll() == null ? Condition.TRUE : Variables.WATERMARK.value().isNotNull();
    }
    return delta.removes() && !plan.of(Way.Merged.class).isEmpty()
        ? row.column(Delta.SIGN).lt(0)
        : Condition.NONE;
  }
}
