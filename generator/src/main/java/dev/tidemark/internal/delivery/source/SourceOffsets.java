package dev.tidemark.internal.delivery.source;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Statement;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * How far each table of a source has been delivered, and whether it is still the table that the
 * watermark belongs to.
 */
public sealed interface SourceOffsets extends Operator
    permits TableOffset, MemberOffsets, ShardOffsets {
  static SourceOffsets of(Context context) {
    Descriptor shards = context.consumer().shards();
    return shards != null
        ? new ShardOffsets(context, shards)
        : context.consumer().members().isEmpty()
            ? new TableOffset(context)
            : new MemberOffsets(context);
  }

  /** When the youngest of the tables that have the sources' names now was created. */
  Expr creation();

  /** False if a table is not delivered up to this watermark; no condition if that can't be. */
  Condition isAt(Expr watermark);

  /**
   * Keeps a call from reading a table that is younger than the lag, and stops one that can't begin.
   */
  Statement awaitTables(BiFunction<Condition, List<Expr>, Statement> stopIf);

  /** Comes after the start of a commit, but not after that of an audit. */
  default Statement open() {
    return Statement.NOTHING;
  }

  /** Stages the rows of a commit, given the statements that stage a window and the whole source. */
  Statement stage(Statement window, Statement snapshot);

  /** The earliest start of a table's window. */
  default Expr since() {
    return Variables.START;
  }

  /** How many of the staged rows a window has brought. */
  default Expr gained() {
    return Variables.READ;
  }

  /** True if another table has taken a source's name, even during the reading. */
  Condition wasSwapped();

  /** True if the commit takes some table as a whole. */
  Condition backfills();

  /** True for a staged row of such a table. */
  Condition isBackfilled(Function<String, Expr> column);

  /**
   * False for a delivered row of a table that is no source any more, which an audit or a replay
   * leaves alone.
   */
  Condition covers(Function<ColumnRef, Expr> value);
}
