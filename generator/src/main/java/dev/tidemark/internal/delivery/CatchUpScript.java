package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Script;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Variable;

/**
 * Delivers what the target lacks of the whole source, for a consumer that can't go on from its
 * watermark.
 */
record CatchUpScript(Delivery delivery) {
  private static final Variable KEYLESS = Variable.of("tidemark_keyless", TypeKind.INT64);

  Script script() {
    BoundConsumer consumer = delivery.consumer;
    Watermark watermark = new Watermark(consumer);
    Commit commit = new Commit(delivery, new Scope.CatchUp());
    Expr end = Variables.END.value();
    return Script.of(
        Statement.of(
            watermark.setLaggingNow(Variables.END),
            watermark.readAfresh(delivery.kind),
            Statement.require(
                Condition.any(Variables.FIRST, Variables.WATERMARK.value().lt(end)),
                "There is nothing to catch up with."),
            Statement.require(
                Variables.CREATED.value().lt(end),
                "The source is younger than the lag. Try again later."),
            Standing.of(consumer).checkMembers(commit.scope()),
            Statement.section(
                "Read the whole source.",
                new Statement.Explained(
                    new Statement.Stage(commit.stagedTable(), new SourceRows(consumer).snapshot()),
                    SourceRows.NEW_COLUMN_HINT),
                commit.count()),
            commit.applyDescriptor(),
            Journal.of(consumer) != null
                ? KEYLESS.set(Sql.number(0))
                : Statement.of(
                    KEYLESS.set(
                        Select.of(Aggregates.countRows())
                            .from(Aliases.of(consumer).batch().of(TargetKind.BATCH))
                            .where(delivery.kind.unrecognisable())
                            .value()),
                    Statement.require(
                        KEYLESS.value().eq(0),
                        "Rows without a key can't be matched. "
                            + (Replay.obstacle(consumer) == null
                                ? "Run: " + Replay.command(consumer)
                                : "Add a consumer with a new target instead."))),
            commit.transaction(Statement.NOTHING)),
        Select.of(KEYLESS.value().as("rows_without_key")));
  }
}
