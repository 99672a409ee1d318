package dev.tidemark.internal.delivery;

import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Times;
import java.util.Map;

/** The rows that a commit starts from. Calls, catch-ups and replays differ in nothing else. */
sealed interface Scope {
  /** False while there is nothing to write, and so no batch. */
  default Condition hasRows() {
    return Condition.NONE;
  }

  /** The kind, the start and the end of the row in the run log. */
  RunLog.Entry logEntry();

  /**
   * True if it works the rollups' audited periods out again, whoever wrote their rows. It has the
   * audit's parameters.
   */
  default boolean repairs() {
    return false;
  }

  /** What it writes to the watermark's row, besides the watermark. */
  default Map<String, Expr> claimed() {
    return Map.of();
  }

  /** When the target was last replayed, once this commit is through. */
  default Expr replayed() {
    return Variables.REPLAYED.value();
  }

  /** Rows that were never delivered: those of one window of commit time, or of a backfill. */
  record Window(Condition hasRows, RunLog.Entry logEntry) implements Scope {}

  /** All of the source, of which the target has an unknown part. */
  record CatchUp() implements Scope {
    @Override
    public RunLog.Entry logEntry() {
      return new RunLog.Entry(
          Sql.string("catch_up"), Variables.WATERMARK.value(), Variables.END.value());
    }
  }

  /**
   * What the source gives for a range of the target's partition column, in place of what the target
   * has there.
   */
  record Range(Replay replay) implements Scope {
    @Override
    public boolean repairs() {
      return replay.repairs();
    }

    @Override
    public RunLog.Entry logEntry() {
      return replay.logEntry();
    }

    @Override
    public Map<String, Expr> claimed() {
      Expr before = Sql.name(Watermark.REPLAYED_AT);
      return Map.of(
          Watermark.REPLAYED_AT,
          Choices.choose(before.ge(Times.now()), Times.justAfter(before), Times.now()));
    }

    @Override
    public Expr replayed() {
      return Select.of(Sql.name(Watermark.REPLAYED_AT))
          .from(From.table(replay.consumer().watermark()))
          .value();
    }
  }

  /** No rows: only the rollups are written again. */
  record Rebuild() implements Scope {
    @Override
    public boolean repairs() {
      return true;
    }

    @Override
    public RunLog.Entry logEntry() {
      return new RunLog.Entry(Sql.string("replay"), Times.unknown(), Times.unknown());
    }
  }
}
