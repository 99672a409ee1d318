package dev.tidemark.internal.delivery.source;

import static dev.tidemark.internal.value.Sequences.append;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.State;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Finds where a call starts, and stages the source's rows for each commit.
 *
 * @param staged makes what is staged of a query of the source
 * @param story what that does to a row
 */
public record ReadSource(Context context, UnaryOperator<Select> staged, List<String> story)
    implements Operator {
  /** Ends the error of a call that can't go on. */
  private static final Variable RECOVERY = Variables.text("recovery");

  @Override
  public void declare(State state) {
    Expr watermark = Sql.name(Watermark.COLUMN);
    state.reads.put(Variables.START, Choices.ifNull(watermark, Sql.name(Watermark.CREATED_AT)));
    state.keep(Variables.CREATED, Watermark.SOURCE_CREATED_AT);

    state.doubts.addAll(List.of(Variables.FIRST, context.isLarge()));
  }

  @Override
  public Statement start() {
    Duration timeTravel = context.plan().timeTravel();
    Variable since = context.consumer().backfills() ? Variables.WATERMARK : Variables.START;
    return Statement.of(
        Statement.raiseIf(
            Variables.START.isNull(),
            "The watermark table has lost its row. Unless another consumer has taken over, restore"
                + " it."),
        Statement.comment(
            "Windows end on a whole millisecond, in case time travel is no more exact than that."),
        Variables.STOP.set(
            Times.wholeMillis(Times.minus(Times.now(), context.consumer().spec().lag()))),
        SourceOffsets.of(context).open(),
        Statement.when(
                Mode.CALL.holds(),
                RECOVERY.set(
                    Texts.joined(recovery().stream().map(step -> Sql.string(" " + step)).toList())),
                SourceOffsets.of(context).awaitTables(ReadSource::stopIf),
                stopIf(
                    since.lt(Times.minus(Times.now(), timeTravel)),
                    List.of(
                        Sql.string(
                            context.stopped(
                                "its watermark is older than the "
                                    + Durations.words(timeTravel)
                                    + " of time travel.")))))
            .onlyIf(!isSharded()));
  }

  private boolean isSharded() {
    return context.consumer().shards() != null;
  }

  private List<String> recovery() {
    BoundConsumer consumer = context.consumer();
    List<String> steps = new ArrayList<>();
    if (context.plan().target().catchesUp()) {
      steps.add(
          (consumer.backfills()
                  ? "To catch up by key, run "
                  : "To deliver every key of the source, those from before its start too, run ")
              + context.plan().script("catch_up").name()
              + ".sql.");
    }
    if (consumer.backfills() && context.plan().replay() != null) {
      steps.add("To go on from what the source has now, run: " + Replay.command(consumer));
      return steps;
    }
    steps.add(
        consumer.backfills()
            ? "To rebuild from what the source has now, empty "
                + consumer.target().name()
                + " and run:"
            : "To give up the missed rows and start again from now, run:");
    steps.add(
        "UPDATE "
            + Identifiers.quote(consumer.watermark())
            + " SET watermark = NULL, created_at = CURRENT_TIMESTAMP() WHERE TRUE");
    return steps;
  }

  static Statement stopIf(Condition test, List<Expr> cause) {
    return Statement.raiseIf(test, append(cause, RECOVERY).toArray());
  }

  @Override
  public Statement stage() {
    boolean inPlace = context.source().isUpdatedInPlace();
    Statement window = SourceRows.of(context).stage(rows -> staged.apply(rows.window()));
    if (inPlace) {
      window =
          new Statement.Handled(
              new Statement.Explained(
                  window,
                  "CHANGES can't read past a multi-statement transaction, or without change"
                      + " history. To go on from what the table has now, run: "
                      + Replay.command(context.consumer())),
              context.markStopped());
    } else if (isSharded()) {
      window =
          new Statement.Choice(
              ShardOffsets.CHANGED.hasAny(),
              window,
              staged.apply(SourceRows.of(context).nothing()).into(context.staged()));
    }
    return Statement.section(
        isSharded()
            ? "Read the shards that are new or have changed."
            : "Read the rows that were committed since the watermark. "
                + (inPlace ? "CHANGES" : "APPENDS")
                + " can't run in a transaction.",
        story,
        Variables.END.set(endOfWindow()),
        SourceOffsets.of(context)
            .stage(
                window,
                Statement.of(
                    Statement.comment(
                            "With no window to read, the table is taken as it was just before the"
                                + " next one starts.")
                        .onlyIf(!isSharded()),
                    snapshot())),
        count(),
        skipQuietStretch(),
        Variables.BUSY.set(Condition.any(Variables.READ.isPositive(), context.goesBack())));
  }

  /** Stages the whole source, or what a replay needs of it. */
  public Statement snapshot() {
    SourceRows source = SourceRows.of(context);
    Replay replay = context.replay();
    Condition partitions =
        replay != null && ReplayRange.narrowsSource(context)
            ? new ReplayRange(context, replay).holds(source.row())
            : Condition.NONE;
    return new Statement.Explained(
        source.stage(rows -> staged.apply(rows.snapshot(partitions))), Replay.NEW_COLUMN_HINT);
  }

  public Statement count() {
    return context.tally().reset(Aggregates.rowsOf(From.named(context.staged())));
  }

  /** A snapshot is taken as late as it can be, when the source has today's columns. */
  private Expr endOfWindow() {
    Duration longest = longest();
    Expr stop = Variables.STOP;
    Condition recalls =
        context
            .recalls()
            .onlyIf(context.consumer().backfills() && !context.source().isUpdatedInPlace());
    return longest == null
        ? stop
        : Choices.choose(
            Condition.any(
                SourceOffsets.of(context).backfills(),
                recalls,
                Variables.STOPPED.holds().onlyIf(context.plan().rewrites().looks())),
            stop,
            Choices.least(stop, Times.wholeMillis(Times.plus(Variables.START, longest))));
  }

  private @Nullable Duration longest() {
    return isSharded() ? null : context.consumer().spec().maxWindow();
  }

  private Statement skipQuietStretch() {
    Duration longest = longest();
    Expr stop = Variables.STOP;
    return longest == null || longest.toDays() > 0 || context.source().isUpdatedInPlace()
        ? Statement.NOTHING
        : Statement.when(
            Condition.all(Variables.READ.isZero(), Variables.END.lt(stop)),
            Statement.comment(
                "An empty window grows up to the next commit, so that a quiet stretch takes one"
                    + " turn."),
            Variables.END.set(
                Choices.ifNull(Times.wholeMillis(SourceRows.of(context).nextCommit(stop)), stop)));
  }
}
