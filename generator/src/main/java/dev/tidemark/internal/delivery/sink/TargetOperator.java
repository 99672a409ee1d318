package dev.tidemark.internal.delivery.sink;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.definition.Copies;
import dev.tidemark.internal.delivery.plan.ChangeLogPlan;
import dev.tidemark.internal.delivery.plan.KeyPlan;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.plan.TargetPlan;
import dev.tidemark.internal.sql.Statement;

/**
 * Turns the staged rows into a change of the target, and writes it. Each kind of target has one.
 */
public sealed interface TargetOperator extends Operator
    permits AppendRows, Deduplicate, ApplyChanges {
  static TargetOperator of(Context context, Delta delta) {
    TargetPlan plan = context.plan().target();
    return plan instanceof KeyPlan keys
        ? new Deduplicate(new Copies(context, keys), delta)
        : plan instanceof ChangeLogPlan changes
            ? new ApplyChanges(context, changes, delta)
            : new AppendRows(context, delta);
  }

  /** Keeps track of the table in which it remembers more than the target shows. */
  default Operator memory() {
    return new Operator() {};
  }

  /**
   * Adds rows of earlier commits to those that a call has staged; they have no commit time. It
   * stops a commit that can't go on from the staged rows.
   */
  default Statement recall() {
    return Statement.NOTHING;
  }

  /** What it does with a row, for the header. */
  default String story() {
    return "";
  }

  /** Stages {@link Context#BATCH}: the user's logic on the rows that have passed the validation. */
  Statement batch();

  /** Stages what a replay would change as {@link Differences#TABLE}, and writes nothing. */
  Statement preview(Replay replay);
}
