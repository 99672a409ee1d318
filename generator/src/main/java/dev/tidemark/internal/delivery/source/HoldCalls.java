package dev.tidemark.internal.delivery.source;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.State;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.util.Map;

/**
 * Keeps a script that reads the whole source from losing to the schedule again and again. A script
 * that is killed can't end its hold, so a small one holds only after an attempt has failed.
 */
public record HoldCalls(Context context) implements Operator {
  private static final Variable HELD_OFF = Variables.flag("held_off");
  private static final Expr STORED = Sql.name(Watermark.HELD_UNTIL);

  /** BigQuery ends a query after this long. */
  private static final Duration LONGEST = Duration.ofHours(6);

  private static final long MANY_ROWS = 1_000_000;

  private Condition readsAll() {
    return Condition.any(
        Mode.CALL.holdsNot(), Variables.FIRST.onlyIf(context.consumer().backfills()));
  }

  @Override
  public void declare(State state) {
    state.reads.put(HELD_OFF, Condition.all(Mode.CALL.holds(), STORED.gt(Times.now())));
    state.writes.put(Watermark.HELD_UNTIL, Choices.choose(readsAll(), Sql.NULL, STORED));
  }

  @Override
  public Statement start() {
    return Statement.raiseIf(
        HELD_OFF.holds(),
        context.stopped(
            "a replay, a catch-up or a first call is under way. If that was cancelled, wait "
                + Durations.words(LONGEST)
                + " or run: UPDATE "
                + Identifiers.quote(context.consumer().watermark())
                + " SET "
                + Watermark.HELD_UNTIL
                + " = NULL WHERE TRUE"));
  }

  @Override
  public Statement stage() {
    Condition holds =
        Condition.any(
            STORED.isNotNull(), Target.rowCount(context.consumer().target()).gt(MANY_ROWS));
    return Statement.when(
        readsAll(),
        Statement.comment(
            "Reading the whole source holds the calls off, if the last such attempt did not commit"
                + " or the target is large."),
        hold(Choices.choose(holds, Times.plus(Times.now(), LONGEST), Times.now()), Condition.NONE));
  }

  @Override
  public Statement onAnyFailure() {
    return hold(Times.now(), STORED.gt(Times.now()));
  }

  private Statement hold(Expr until, Condition chosen) {
    return Dml.update(context.watermark(), Map.of(Watermark.HELD_UNTIL, until), chosen);
  }
}
