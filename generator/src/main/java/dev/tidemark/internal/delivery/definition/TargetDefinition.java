package dev.tidemark.internal.delivery.definition;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.plan.ChangeLogPlan;
import dev.tidemark.internal.delivery.plan.KeyPlan;
import dev.tidemark.internal.delivery.plan.TargetPlan;
import dev.tidemark.internal.delivery.rows.RowOutcome;
import dev.tidemark.internal.delivery.rows.RowSteps;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Windows;
import java.util.List;
import java.util.Map;

/** The target's rows as a plain query, which knows nothing of calls. */
public final class TargetDefinition {
  /** Of copies that tie, any one is right. */
  public enum Ties {
    ANY,
    /**
     * It gives each of them, with its key and its {@link RowOutcome}, so that an audit can choose.
     */
    EACH
  }

  private TargetDefinition() {}

  /** A table that is updated in place has its current rows itself. */
  public static Select of(Context context, RowSteps rows, Ties ties) {
    TargetPlan target = context.plan().target();
    if (target instanceof KeyPlan keys) {
      return winners(new Copies(context, keys), rows, ties);
    }
    return target instanceof ChangeLogPlan changes && !changes.log().isInPlace()
        ? new LogDefinition(context).currentOf(rows)
        : rows.targetRows(Condition.NONE);
  }

  private static Select winners(Copies copies, RowSteps rows, Ties ties) {
    BoundConsumer consumer = copies.context().consumer();
    Condition wins = ties == Ties.ANY ? copies.winner(rows) : copies.isAmongBest(rows);
    Map<String, Expr> helpers =
        copies.helpers(rows, ties == Ties.ANY ? List.of() : copies.plan().key().values());
    if (!consumer.leavesRowsOut()) {
      return rows.withHelpers(helpers, Condition.NONE, wins);
    }
    if (ties == Ties.ANY) {
      rows.narrow("winners", wins);
      return rows.targetRows(Condition.NONE);
    }
    rows.judge("winners", RowOutcome.of(rows.where()), wins);
    if (!consumer.positions().isEmpty()) {
      helpers.put(
          Copies.COPY,
          rows.add(
              "numbered",
              Copies.COPY,
              Windows.number(
                  copies.dedupe().key().stream().map(rows::stored).toList(), List.of())));
    }
    return rows.withHelpers(helpers, Condition.NONE, Condition.NONE);
  }
}
