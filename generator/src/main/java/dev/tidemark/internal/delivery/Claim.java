package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import java.util.Map;

/**
 * Where a commit moves the watermark. Of two scripts that race, only one finds it as it read it.
 *
 * <p>A call that must also record the sizes of its tables there does both at its end, since each
 * UPDATE bills a minimum. If it has much to do or finds anything amiss, it holds the watermark from
 * the start, so that the loser of a race does none of that work and blames no other cause.
 */
record Claim(Delivery delivery, Scope scope) {

  private boolean comesLast() {
    return scope instanceof Scope.Window
        && (delivery.consumer.source().dedupe() != null || !delivery.upkeeps.isEmpty());
  }

  /** The check runs once no other script can have moved the watermark. */
  Statement opening(Statement check) {
    BoundConsumer consumer = delivery.consumer;
    Watermark watermark = new Watermark(consumer);
    Statement countTarget = new RollupState(consumer).countTarget();
    if (!comesLast()) {
      return Statement.section(
          "Claim the watermark. Of two scripts that race, only one finds it as it read it.",
          watermark.claim(delivery.kind, scope, Map.of()),
          countTarget,
          check);
    }
    Seal seal = new Seal(delivery);
    return Statement.section(
        "Check that the tables are as the last commit left them.",
        countTarget,
        seal.check(),
        Statement.when(
            Condition.any(
                seal.isBroken(),
                delivery.kind.isInDoubt(),
                new Watches(consumer).anyChanged(),
                Variables.READ.value().gt(Sql.number(Slices.SIZE))),
            Statement.comment(
                "There is much to do, so the watermark is held now, and the loser of a race stops"
                    + " early."),
            watermark.hold()),
        check);
  }

  /** The title of the step that holds {@link #closing}. */
  String closingTitle() {
    return comesLast()
        ? "Claim the watermark, which only one of two racing scripts can, and commit everything or"
            + " nothing."
        : "Record the delivery, and commit everything or nothing.";
  }

  Statement closing() {
    Seal seal = new Seal(delivery);
    return !comesLast()
        ? Statement.NOTHING
        : Statement.of(
            seal.renew(),
            new Watermark(delivery.consumer).claim(delivery.kind, scope, seal.claimed()));
  }
}
