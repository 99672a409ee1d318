package dev.tidemark.internal.delivery.sink;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.StoredChanges;
import dev.tidemark.internal.delivery.rows.RowFlags;
import dev.tidemark.internal.delivery.rows.RowSteps;
import dev.tidemark.internal.delivery.rows.SetAside;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;

/**
 * Runs the checks on the remembered changes when every key is worked out again, so that a new check
 * keeps those from SQL that would fail on them.
 */
record Revalidation(ChangeTable changes) {
  private static final String TABLE = "tidemark_revalidated";

  private Context context() {
    return changes.context();
  }

  private boolean applies() {
    return changes.plan().setsAside()
        || context().consumer().spec().checks().stream()
            .anyMatch(check -> check.otherwise() == RowCheck.Otherwise.SET_ASIDE);
  }

  /** Stages those that are set aside now. */
  Statement stage() {
    if (!applies()) {
      return Statement.NOTHING;
    }
    RowSteps rows =
        RowSteps.unvalidated(
            context(),
            new StoredChanges(changes.plan())
                .asSource(
                    Condition.all(
                        Variables.EVERY_KEY.holds(),
                        Sql.name(ChangeSteps.SET_ASIDE)
                            .isNotTrue()
                            .onlyIf(changes.plan().setsAside()))));
    return Statement.of(
        Statement.comment(
            "When every key is worked out again, the remembered changes must pass today's checks"
                + " too."),
        Select.all(rows.row.of(rows.validated().rows()))
            .where(
                changes.plan().setsAside()
                    ? RowFlags.of(context()).isHeldBack()
                    : RowFlags.of(context()).fails(RowCheck.Otherwise.SET_ASIDE))
            .into(TABLE));
  }

  /** For a row of the table of changes. */
  Condition passes(Row row) {
    if (!applies()) {
      return Condition.NONE;
    }
    RowSteps failed = RowSteps.passed(context(), null);
    return Jsons.jsonOf(new StoredChanges(changes.plan()).asStaged(row))
        .isIn(Select.of(Jsons.jsonOf(failed.asStaged())).from(failed.row.of(TABLE)))
        .not();
  }

  /**
   * The source may have lost them. A table that is updated in place has an entry only for a row
   * that it still has, which a replay writes.
   */
  Statement setAside() {
    return !applies() || changes.plan().log().isInPlace()
        ? Statement.NOTHING
        : Statement.when(Variables.EVERY_KEY.holds(), new SetAside(context()).addMissing(TABLE));
  }
}
