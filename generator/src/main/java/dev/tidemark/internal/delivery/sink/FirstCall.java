package dev.tidemark.internal.delivery.sink;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.History;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Statement;

/** Stops a first call that would double the rows which its target has. */
public record FirstCall(Context context) implements Operator {
  /** With {@code start: now}, only the commit time tells those rows. */
  @Override
  public Statement apply() {
    BoundConsumer consumer = context.consumer();
    Target target = context.target();
    Column committedAt = consumer.carrierOf(Appends.COMMITTED_AT);
    History history = consumer.history();
    Condition overlap =
        consumer.backfills() || committedAt == null
            ? Condition.NONE
            : target.row().column(committedAt.name()).ge(Variables.START);
    return Statement.when(
            Condition.all(Mode.CALL.holds(), Variables.FIRST),
            Statement.require(
                Condition.any(
                        Condition.exists(target.rows(), target.everything(), overlap),
                        history == null ? Condition.NONE : Target.rowCount(history.table()).gt(0))
                    .not(),
                context.stopped(
                        "this is its first call, but its target "
                            + (history == null ? "" : "or its history ")
                            + "already has rows.")
                    + (context.plan().replay() != null
                        ? " To make them agree with the source, run: " + Replay.command(consumer)
                        : " Move them to another table first.")))
        .onlyIf(consumer.backfills() || committedAt != null);
  }
}
