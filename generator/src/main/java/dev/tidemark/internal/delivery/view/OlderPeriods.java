package dev.tidemark.internal.delivery.view;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.prepend;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.RollupDefinition;
import dev.tidemark.internal.delivery.plan.RollupPlan;
import dev.tidemark.internal.delivery.plan.ViewPlan;
import dev.tidemark.internal.model.Table;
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
import java.util.List;

/**
 * Keeps up the periods of which an expiring target has lost rows. Only the change is left to go by,
 * so what can't be added to an old total is counted in the log instead.
 */
record OlderPeriods(Context context, RollupPlan plan, Delta delta) {
  /** The first commit of all has every row of its periods. */
  private static final Condition IS_FIRST_CALL = Condition.all(Mode.CALL.holds(), Variables.FIRST);

  /**
   * The rollup has counted every row of the periods after this time; NULL if it has counted all.
   */
  static Variable countedAfter(ViewPlan view) {
    return Variables.time("counted_after_" + view.position());
  }

  private RollupDefinition definition() {
    return new RollupDefinition(plan.rollup());
  }

  /** Comes before the rollup is written. */
  Statement readState() {
    Table parts = plan.parts();
    Variable after = countedAfter(plan);
    return Statement.of(
        Statement.comment(
            "A rollup that is new or has missed a change can't learn of expired rows, so its older"
                + " periods stay as they are."),
        after.set(
            new ViewState(context, requireNonNull(context.plan().viewState()), delta)
                .countedAfter(plan, definition().lastDoubtful())),
        Statement.when(
            IS_FIRST_CALL,
            Statement.when(
                Condition.all(
                    ViewState.HELD.isZero(), Target.rowCount(plan.rollup().table()).eq(0)),
                after.set(Times.unknown()),
                parts == null ? Statement.NOTHING : Dml.truncate(parts.name()))));
  }

  Statement keepUp() {
    Row row = definition().row();
    Expr period = definition().period(row);
    String older = "tidemark_older_" + plan.position();
    UserSql where = plan.rollup().spec().where();
    Condition counts =
        where == null || plan.wanted().equals(List.of(plan.rollup().basis().witness()))
            ? Condition.NONE
            : Sql.condition(where);
    Expr uncounted =
        Aggregates.rowsOf(
            row.of(older), Condition.any(isCounted(period).not(), missesAMeasure()), counts);
    List<Expr> columns =
        prepend(
            Delta.SIGN, plan.wanted().stream().map(column -> row.column(column.name())).toList());
    return Statement.when(
        delta.isNotEmpty(),
        Statement.comment(
            "The older periods can't be read from the target any more, so the change is added to"
                + " their totals."),
        Select.of(columns)
            .from(delta.rows(row))
            .where(Delta.WHOLE.not(), period.le(definition().period(definition().lastDoubtful())))
            .into(older),
        Statement.when(
            Condition.exists(From.named(older)),
            Variables.UNCOUNTED.set(Choices.greatest(Variables.UNCOUNTED, uncounted)),
            write(period, row.of(older))));
  }

  /** A recomputed measure keeps its value. */
  private Statement write(Expr period, From older) {
    if (plan.onlyRecomputes() && !plan.needsNoBasis()) {
      return Statement.NOTHING;
    }
    RollupWrite writer = new RollupWrite(context, plan, delta.slices(), Expr::isNotNull, "older_");
    RollupTotals totals = new RollupTotals(context, plan, writer, this::isCounted);
    return Statement.of(
        writer.touched().setFrom(period, older, isCounted(period)),
        writer.stage(
            totals.of(
                totals.added(older, Condition.NONE, false),
                totals.from(plan.merged(), older, Delta.COMES),
                totals.from(
                    plan.needsNoBasis() ? plan.recomputed() : List.of(), older, IS_FIRST_CALL),
                totals.stored(concat(plan.merged(), plan.recomputed()), Condition.NONE))),
        writer.write(Condition.NONE, Statement.NOTHING));
  }

  private Condition isCounted(Expr period) {
    Variable after = countedAfter(plan);
    return Condition.any(after.isNull(), period.gt(definition().period(after)));
  }

  private Condition missesAMeasure() {
    return plan.recomputed().isEmpty()
        ? Delta.GOES.onlyIf(!plan.merged().isEmpty())
        : plan.needsNoBasis() ? IS_FIRST_CALL.not() : Condition.TRUE;
  }
}
