package dev.tidemark.internal.delivery.source;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.State;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.util.List;

/** Finds the moment as of which a catch-up or a replay reads the whole source. */
public record Restart(Context context) implements Operator {
  /** True for a replay that leaves the watermark where it is. */
  public static final Variable STAYS = Variables.flag("stays");

  private static final Variable CREATION = Variables.time("creation");
  private static final Variable READABLE = Variables.time("readable");

  /**
   * What the run log calls a commit. A replay that moves the watermark is a catch-up.
   *
   * @param ofLaterCalls the word for a call that is no backfill
   */
  public static Expr kindOfRun(Context context, Expr ofLaterCalls) {
    return Choices.choose(
        Mode.CALL.holds(),
        context.consumer().backfills()
            ? Choices.choose(Variables.FIRST, Sql.string("backfill"), ofLaterCalls)
            : ofLaterCalls,
        context.replay() == null
            ? Mode.CATCH_UP.value()
            : Choices.choose(STAYS.holds(), Mode.REPLAY.value(), Mode.CATCH_UP.value()));
  }

  @Override
  public void declare(State state) {
    if (context.replay() != null) {
      state.reads.put(
          STAYS,
          Condition.all(Mode.REPLAY.holds(), State.keptUp(Watermark.OVERWRITTEN_AT).isNotTrue()));
    }
  }

  @Override
  public Statement start() {
    Replay replay = context.replay();
    Statement range = replay == null ? Statement.NOTHING : new ReplayRange(context, replay).read();
    boolean always = ReplayRange.narrowsSource(context);
    Expr stop = Variables.STOP;
    Statement catchUp =
        Statement.of(
            Statement.require(
                Condition.all(CREATION.lt(stop), Variables.WATERMARK.lt(stop).isNotFalse()),
                "There is nothing to catch up with, or the source is younger than the lag."),
            Statement.require(
                    Variables.STOPPED.holds().not(),
                    "A catch-up would keep the rows that the source has lost or changed. Call the"
                        + " consumer to see the ways on.")
                .onlyIf(context.plan().rewrites().looks() && !context.plan().rewrites().follows()));
    return Statement.section(
        "Only in a catch-up or a replay: choose the moment as of which the whole source is read.",
        range.onlyIf(always),
        Statement.when(
            Mode.CALL.holdsNot(),
            range.onlyIf(!always),
            CREATION.set(SourceOffsets.of(context).creation()),
            context.inReplayOr(
                unused -> replay(), catchUp.onlyIf(context.plan().target().catchesUp())),
            Statement.setAll(
                List.of(Variables.START, Variables.CREATED, Variables.STOP),
                List.of(
                    Sql.NULL,
                    CREATION,
                    replay == null
                        ? stop
                        : Choices.choose(STAYS.holds(), Variables.WATERMARK, stop)))));
  }

  /**
   * The watermark stays, unless the consumer can't go on from it and all of history is replayed.
   */
  private Statement replay() {
    Expr created = CREATION;
    Expr stop = Variables.STOP;
    Expr watermark = Variables.WATERMARK;
    Expr readable =
        context.consumer().shards() != null
            ? created
            : Choices.greatest(created, Times.minus(Times.now(), context.plan().timeTravel()));

    return Statement.of(
        READABLE.set(readable),
        Statement.comment("The watermark stays, unless the consumer can't go on from it."),
        STAYS.set(
            Condition.all(
                    STAYS.holds(),
                    watermark.gt(READABLE),
                    Choices.ifNull(Variables.CREATED, created).eq(created),
                    SourceOffsets.of(context).isAt(watermark))
                .isTrue()),
        Statement.require(
            Condition.any(STAYS.holds(), ReplayRange.ALL.holds()),
            Replay.REFUSED
                + "the source is not as it was at the watermark. Call the consumer first; if it has"
                + " stopped, replay with --all."),
        Statement.require(
            Condition.any(
                STAYS.holds(), Condition.all(READABLE.lt(stop), watermark.le(stop).isNotFalse())),
            Replay.REFUSED
                + "the source was made only just now. Try again once the consumer's lag"
                + " has passed."));
  }

  @Override
  public Statement record() {
    Expr later =
        Choices.greatest(
            Times.now(), Choices.ifNull(Times.justAfter(Variables.REPLAYED), Times.now()));
    return Variables.NEXT_REPLAYED
        .set(Choices.choose(Mode.REPLAY.holdsNot(), Variables.REPLAYED, later))
        .onlyIf(context.replay() != null);
  }
}
