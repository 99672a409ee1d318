package dev.tidemark.internal.delivery.sink;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.definition.Copies;
import dev.tidemark.internal.delivery.plan.KeyValue;
import dev.tidemark.internal.delivery.rows.RowOutcome;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Numbers;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Decides between a known copy and one of the batch, in the order of the views. */
record CopyOrder(Copies copies) {
  private Context context() {
    return copies.context();
  }

  /** For a row of the table of keys. */
  Expr knownWins() {
    Map<Condition, Condition> outcomes = new LinkedHashMap<>();
    if (copies.plan().recallsSource()) {
      outcomes.put(RowOutcome.RECALL.orRevived(context()), Condition.TRUE);
    }
    for (KeyValue value : copies.plan().order()) {
      // A replay works the event time out anew, so a delivered row must not beat its own self by
      // it.
      if (value.origin() instanceof KeyValue.EventTimeOfRow && context().replay() != null) {
        outcomes.put(
            Condition.all(Mode.REPLAY.holds(), new KeyTable(copies).wasDelivered()),
            Condition.FALSE);
      }
      Expr old = context().as().known().column(value.column().name());
      outcomes.put(
          old.isDistinctFrom(inBatch(value)),
          comesFirst(value.column().kind(), old, inBatch(value)));
    }
    return Choices.firstThatHolds(outcomes, knownWinsTies());
  }

  /**
   * A shorter test for a call, which leaves a NULL, a NaN and all but two values to {@link
   * #knownWins}. There a tie is between an earlier commit and a later one.
   */
  Condition isSureToWin(Function<KeyValue, Expr> known) {
    boolean first = copies.dedupe().keep() == Dedupe.Keep.FIRST;
    List<KeyValue> all = copies.plan().order();
    List<KeyValue> order = all.subList(0, Math.min(2, all.size()));
    Condition wins = Condition.of(first);
    for (int i = order.size() - 1; i >= 0; i--) {
      Expr old = known.apply(order.get(i));
      Expr young = inBatch(order.get(i));
      wins =
          i == order.size() - 1
              ? (!first ? old.gt(young) : i == all.size() - 1 ? old.le(young) : old.lt(young))
              : Condition.any(
                  first ? old.lt(young) : old.gt(young), Condition.all(old.eq(young), wins));
    }
    return wins;
  }

  private Expr inBatch(KeyValue value) {
    return context().as().batch().column(value.inBatch());
  }

  /** NaN sorts before every number, but compares with none. */
  private Condition comesFirst(TypeKind kind, Expr old, Expr young) {
    boolean first = copies.dedupe().keep() == Dedupe.Keep.FIRST;
    Condition nan =
        first ? Numbers.isNan(old) : Condition.all(Numbers.isNan(young), old.isNotNull());
    return Condition.any(
        young.isNull(),
        first ? old.lt(young) : old.gt(young),
        nan.onlyIf(kind == TypeKind.FLOAT64));
  }

  /**
   * A replay writes its rows again. A catch-up mostly meets a row's own self, unless an update can
   * tie with it.
   */
  private Condition knownWinsTies() {
    return copies.dedupe().keep() == Dedupe.Keep.FIRST
        ? Mode.REPLAY.holdsNot()
        : copies.plan().dependsOnCommits() ? Condition.FALSE : Mode.CATCH_UP.holds();
  }
}
