package dev.tidemark.internal.delivery.sink;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Statement;
import java.util.function.Function;

/** Writes a target whose replay corrects single rows. Both ways of writing it share the slices. */
record WriteTarget(Context context, Delta delta) {
  /**
   * @param compare stages the {@link Differences}
   * @param isStaged true if the change has a table already, whatever the mode
   * @param change stages the change in the other modes
   * @param write writes a slice in those
   */
  Statement of(
      Function<Replay, Statement> compare,
      boolean isStaged,
      Statement change,
      Function<Function<Row, Condition>, Statement> write) {
    Replay replay = context.replay();
    Reconcile reconcile =
        replay == null ? null : new Reconcile(new Differences(context, replay, delta));
    Condition busy = Variables.BUSY.holds();
    return Statement.of(
        reconcile == null
            ? Statement.NOTHING
            : Statement.section(
                "Only in a replay: find the rows in which "
                    + context.consumer().target().brief()
                    + " differs.",
                context.inReplay(
                    compare.andThen(
                        staged ->
                            Statement.of(
                                staged, reconcile.check(), reconcile.stageChange(isStaged))))),
        Statement.section(
            context.target().title(),
            delta.slices().story(),
            Statement.when(
                Condition.all(busy, Mode.REPLAY.holdsNot().onlyIf(replay != null)), change),
            Withdraw.addTo(context, delta),
            delta.cut(context, context.isLarge()),
            delta.inSlices(
                busy,
                slice ->
                    context.inReplayOr(
                        unused -> requireNonNull(reconcile).write(slice), write.apply(slice)))));
  }
}
