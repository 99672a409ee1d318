package dev.tidemark.internal.delivery;

import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Variable;
import java.util.function.Function;

/**
 * The rows that a commit takes out of a table and puts into it. Whatever hangs on that table is
 * kept up from this alone.
 *
 * @param rows the rows under an alias, with the column {@link #SIGN} if any can leave
 * @param removes false for a commit that can only add, and so pays for no removed side
 * @param isPartial true while the table has changed in other ways too; no condition if it never has
 */
record Delta(Function<Row, From> rows, boolean removes, Counts counts, Condition isPartial) {
  /** 1 for a row that comes, and -1 for one that goes. */
  static final String SIGN = ChangeSteps.SIGN;

  /** The rows that the table had when the transaction began, and those that come and go. */
  record Counts(Variable held, Variable come, Variable go) {}

  /** A change of the target. */
  Delta(Function<Row, From> rows, boolean removes) {
    this(
        rows,
        removes,
        new Counts(Variables.HELD, Variables.WRITTEN, Variables.REMOVED),
        Condition.NONE);
  }

  /** The rows can be read only while this is true. */
  Condition isNotEmpty() {
    return Condition.any(counts.come().isPositive(), hasRemoved());
  }

  Condition hasRemoved() {
    return removes ? counts.go().isPositive() : Condition.NONE;
  }

  Expr sign(Row row) {
    return removes ? row.column(SIGN) : Sql.number(1).as(SIGN);
  }
}
