package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Variable;
import java.util.List;
import java.util.Map;

/**
 * What a target holds, and how new rows change that. The descriptor chooses the kind once, here.
 */
sealed interface TargetKind permits EveryRow, OneRowPerKey, CurrentRows {
  /** The temporary table of {@link #batch}. */
  String BATCH = "tidemark_batch";

  /** In a {@link #definition}, tells the copies of a key apart if each can give several rows. */
  String COPY = "tidemark_copy";

  static TargetKind of(BoundConsumer consumer) {
    Dedupe dedupe = consumer.source().dedupe();
    Journal journal = Journal.of(consumer);
    return journal != null
        ? new CurrentRows(journal)
        : dedupe == null ? new EveryRow(consumer) : new OneRowPerKey(consumer, dedupe);
  }

  /**
   * The target's rows as a plain query, which knows nothing of calls. Of copies that tie it gives
   * each, with its {@link Fate}.
   */
  Select definition(RowSteps rows);

  /** What becomes of a row on its way, in sentences for the header. */
  List<String> story();

  /**
   * The user's logic on the staged rows. It has the target's columns, and any that {@link #write}
   * needs.
   */
  Select batch(RowSteps rows, Scope scope);

  /** Changes the target, inside the transaction. The change has the wanted columns. */
  Writing write(Scope scope, List<Column> wanted);

  /** The statements that change the target, and that change as the rollups see it. */
  record Writing(Statement statements, Delta delta) {}

  /** True if a call can take a row out of the target. */
  boolean removesRows();

  /** True if that is what the target is for, and not the exception. */
  boolean replacesRowsOften();

  /**
   * Checks what this kind needs of its target. Nothing else may be asked of a kind that has
   * reported an error.
   */
  default void check(Problems problems) {}

  /** True if it can tell which rows of a snapshot the target has already. */
  boolean catchesUp();

  /** The rows of a batch of which it can't tell that. They stop a catch-up. */
  Condition unrecognisable();

  /** True if a row that the source is given a second time could be delivered a second time. */
  boolean canDouble();

  /** Stages what a replay would change, and writes nothing. */
  Statement compare(Replay replay);

  /** Narrows what a replay reads of the source, where the rows outside its range can't matter. */
  default Condition replayReads(Replay replay, Row source) {
    return Condition.NONE;
  }

  /** Stops a script whose staged snapshot doesn't say enough for a right result. */
  default Statement checkSnapshot(Scope scope) {
    return Statement.NOTHING;
  }

  /** The tables in which it remembers more than the target shows. */
  default List<Table> tables() {
    return List.of();
  }

  /** The columns of those tables that hold values of the source. */
  default List<DerivedColumn> derivedColumns() {
    return List.of();
  }

  /** The columns of the watermark table that say whether those tables can be trusted. */
  default List<Column> watermarkColumns() {
    return List.of();
  }

  /**
   * The variables that are read from the watermark's row before anything else, with their values.
   */
  default Map<Variable, Expr> stateBefore() {
    return Map.of();
  }

  /** Comes once those are read. */
  default Statement look() {
    return Statement.NOTHING;
  }

  /**
   * True if a call must hold the watermark before it writes, because its tables may not be sound.
   */
  default Condition isInDoubt() {
    return Condition.NONE;
  }

  /** The values that those variables have after a commit. */
  default Map<Variable, Expr> stateAfter() {
    return Map.of();
  }

  /** What each commit writes to {@link #watermarkColumns} as it moves the watermark. */
  default Map<String, Expr> claimed(Scope scope) {
    return Map.of();
  }

  /**
   * Adds rows of earlier commits to those that a call has staged; they have no commit time. It
   * stops the call if it can't go on from those rows.
   */
  default Statement recall(String staged) {
    return Statement.NOTHING;
  }

  /** When a call may do that; no condition if never. */
  default Condition recalls() {
    return Condition.NONE;
  }
}
