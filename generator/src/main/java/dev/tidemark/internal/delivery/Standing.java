package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Variable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * How far each table of a {@link Feed} has been delivered, and whether it is still the table that
 * the watermark belongs to.
 */
sealed interface Standing permits OneTable, Membership {
  static Standing of(BoundConsumer consumer) {
    return Feed.of(consumer).standing();
  }

  /** What the watermark table has for that, beyond the source's creation time. */
  default List<Column> watermarkColumns() {
    return List.of();
  }

  /** The variables that are read from the watermark's row. */
  default Map<Variable, Expr> stateBefore() {
    return Map.of();
  }

  /** Comes once those are read. */
  default Statement look() {
    return Statement.NOTHING;
  }

  /** When the youngest of the tables that have the sources' names now was created. */
  Expr creation();

  /** False if a table is not delivered up to this watermark; no condition if that can't be. */
  default Condition isAt(Expr watermark) {
    return Condition.NONE;
  }

  /** Keeps a call from reading a table that is younger than the lag. */
  Statement awaitTables(Variable stop);

  /** Why a call can't begin, by the test that shows it. Each message is in pieces. */
  default Map<Condition, List<Expr>> obstacles(Duration timeTravel) {
    return Map.of();
  }

  /** Stops a script that can't rightly take in a table that joins or comes back. */
  default Statement checkMembers(Scope scope) {
    return Statement.NOTHING;
  }

  /** Stages a call's rows, given the statement that stages its window. */
  Statement stage(Commit commit, Statement window);

  /** The staged rows that were committed in the window itself. */
  Expr gained();

  /** True if another table has taken a source's name, even during the reading. */
  Condition wasSwapped();

  /** True if a call takes some table as a whole. */
  Condition backfills();

  /** True for a staged row of such a table. */
  Condition isBackfilled(Function<String, Expr> column);

  /** False for a row of such a table, once the consumer has started. */
  default Condition wasDelivered(Row row) {
    return Condition.NONE;
  }

  /** Comes before the watermark is claimed. */
  default Statement prepareClaim(Scope scope) {
    return Statement.NOTHING;
  }

  /** What each commit writes to {@link #watermarkColumns}. */
  default Map<String, Expr> claimed() {
    return Map.of();
  }

  /** The values that its variables have after a call's commit. */
  default Map<Variable, Expr> stateAfter() {
    return Map.of();
  }

  /**
   * False for a delivered row of a table that is no source any more, which an audit or a replay
   * leaves alone.
   */
  default Condition covers(Function<ColumnRef, Expr> value) {
    return Condition.NONE;
  }
}
