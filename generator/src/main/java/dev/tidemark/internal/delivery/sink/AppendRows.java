package dev.tidemark.internal.delivery.sink;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Tally;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.rows.RowSteps;
import dev.tidemark.internal.delivery.rows.StageBatch;
import dev.tidemark.internal.delivery.source.ReplayRange;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import java.util.List;

/** Inserts every row of the batch. */
record AppendRows(Context context, Delta delta) implements TargetOperator {
  @Override
  public Statement batch() {
    return StageBatch.stage(
        context, Context.BATCH, RowSteps.passed(context, null).targetRows(Condition.NONE));
  }

  @Override
  public Statement apply() {
    Target target = context.target();
    Row batch = context.as().batch();
    From rows = batch.of(Context.BATCH);
    Statement change =
        delta.ifNeeded(
            context.isLarge(), delta.stage(Sql.ONE, target.asStored(batch, delta.columns()), rows));
    return new WriteTarget(context, delta)
        .of(
            this::preview,
            false,
            change,
            slice ->
                target.explained(
                    Statement.of(
                        target.insert(rows, slice.apply(batch)),
                        Variables.WRITTEN.add(Sql.ROW_COUNT))));
  }

  /** It counts before an erasure or a lookup adds to the counters. */
  @Override
  public Statement inspect() {
    Tally tally = context.tally();
    return Statement.when(
            Variables.BUSY.holds(),
            tally.countElements(Context.BATCH),
            Variables.FILTERED.set(
                tally.unrejected().minus(Aggregates.rowsOf(From.named(Context.BATCH)))))
        .onlyIf(context.consumer().leavesRowsOut() && context.consumer().spec().log());
  }

  @Override
  public Statement preview(Replay replay) {
    Target target = context.target();
    ReplayRange range = new ReplayRange(context, replay);
    return new Differences(context, replay, delta)
        .stage(
            Context.BATCH,
            Condition.NONE,
            List.of(replay.staysInRange() ? range.holds(target.row()) : target.everything()),
            range::corrects);
  }
}
