package dev.tidemark.internal.delivery.protocol;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.State;
import dev.tidemark.internal.delivery.core.Tally;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.RunLog;
import dev.tidemark.internal.delivery.source.ReplayRange;
import dev.tidemark.internal.delivery.source.Restart;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Adds a commit's row to the run log.
 *
 * @param entry the values of its columns {@code kind}, {@code window_start} and {@code window_end}
 */
public record LogRun(Context context, Table log, Entry entry) implements Operator {
  /** What the script had billed before this commit. It may be a part of a longer script. */
  private static final Variable BILLED = Variables.count("billed");

  private static final Expr SO_FAR = Choices.orZero(Sql.BYTES_BILLED);

  /** What a commit is called in the log, and its window. */
  public record Entry(Expr kind, Expr start, Expr end) {
    /** Only the views are written again. */
    public static final Entry REBUILD =
        new Entry(Mode.REPLAY.value(), Times.unknown(), Times.unknown());

    /**
     * A replay that moves the watermark is logged as a catch-up, so that the log's windows still
     * join.
     */
    public static Entry of(Context context) {
      boolean backfills = context.consumer().backfills();
      Expr start =
          backfills ? Variables.WATERMARK : Choices.ifNull(Variables.START, Variables.WATERMARK);
      Condition stays = Restart.STAYS.holds().onlyIf(context.replay() != null);
      Expr kind = Restart.kindOfRun(context, Sql.string(RunLog.APPEND));
      return stays.isAbsent()
          ? new Entry(kind, start, Variables.END)
          : new Entry(
              kind,
              Choices.choose(stays, ReplayRange.START, start),
              Choices.choose(stays, ReplayRange.END, Variables.END));
    }
  }

  @Override
  public void declare(State state) {
    state.reads.put(BILLED, SO_FAR);
    state.next.put(BILLED, SO_FAR);
  }

  @Override
  public Statement report() {
    Tally tally = context.tally();
    List<Expr> values =
        new ArrayList<>(
            List.of(
                entry.start(),
                entry.end(),
                Times.now(),
                tally.read(),
                Variables.WRITTEN,
                entry.kind(),
                tally.orZero(Variables.REJECTED),
                tally.duplicates(),
                tally.orZero(Variables.FILTERED),
                Variables.REMOVED));
    Stream.of(Variables.UNCOUNTED, Variables.FLAGGED, Variables.TIED, Variables.UNNESTED)
        .filter(tally.counters()::contains)
        .forEach(counter -> values.add(counter));
    values.add(Sql.BYTES_BILLED.minus(BILLED));
    return Dml.insert(log.name(), Column.names(log.columns()), Select.of(values));
  }
}
