package dev.tidemark.internal.delivery;

import dev.tidemark.internal.sql.Functions;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Times;
import java.time.Instant;
import java.util.Map;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** The rows that a commit starts from. Calls, catch-ups and replays differ in nothing else. */
sealed interface Scope {
  /** False while there is nothing to write, and so no batch. */
  default Condition hasRows() {
    return DSL.noCondition();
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
  default Map<String, Field<?>> claimed() {
    return Map.of();
  }

  /** When the target was last replayed, once this commit is through. */
  default Field<?> replayed() {
    return Variables.REPLAYED.value();
  }

  /** Rows that were never delivered: those of one window of commit time, or of a backfill. */
  record Window(Condition hasRows, RunLog.Entry logEntry) implements Scope {}

  /** All of the source, of which the target has an unknown part. */
  record CatchUp() implements Scope {
    @Override
    public RunLog.Entry logEntry() {
      return new RunLog.Entry(
          Sql.string("catch_up"), Variables.WATERMARK.time(), Variables.END.time());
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
    public Map<String, Field<?>> claimed() {
      Field<Instant> before = Sql.timestamp(Watermark.REPLAYED_AT);
      return Map.of(
          Watermark.REPLAYED_AT,
          Functions.choose(before.ge(Times.now()), Times.justAfter(before), Times.now()));
    }

    @Override
    public Field<?> replayed() {
      return Functions.valueFrom(
          DSL.select(Sql.name(Watermark.REPLAYED_AT))
              .from(Sql.table(replay.consumer().watermark())));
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
