package dev.tidemark.internal.delivery.rows;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.text.Text;

/** What becomes of a winning copy in a consumer that leaves rows out, as a column of its batch. */
public enum RowOutcome {
  DELIVER,
  LEAVE_OUT,
  /** It is of an earlier commit. At most, its key is added to the table of keys. */
  RECALL,
  /**
   * It is of an earlier commit, and may have lost to a row that is erased or deleted. It is
   * delivered if no known copy stands.
   */
  REVIVE;

  public static final String COLUMN = "tidemark_verdict";

  public Expr value() {
    return Sql.string(Text.lower(name()));
  }

  public Condition holds() {
    return Sql.name(COLUMN).eq(value());
  }

  /**
   * True for a row of a batch that goes into the target if it wins; no condition if every row does.
   */
  public static Condition isDelivered(Context context) {
    return DELIVER.orRevived(context).onlyIf(context.consumer().leavesRowsOut());
  }

  public Condition orRevived(Context context) {
    return Condition.any(holds(), REVIVE.holds().onlyIf(context.plan().revives()));
  }

  /** The outcome of a row of this commit. */
  public static Expr of(Condition passes) {
    return Choices.choose(passes, DELIVER.value(), LEAVE_OUT.value());
  }

  /** The outcome of an earlier row, which is revived if the condition holds. */
  public static Expr ofEarlier(Condition revives, Condition passes) {
    return revives.isAbsent()
        ? RECALL
            .value()
            .noted(
                "A row to recall is not part of this commit. At most, its key is added to the table"
                    + " of keys.")
        : Choices.choose(Condition.all(revives, passes), REVIVE.value(), RECALL.value())
            .noted(
                "Of a row to recall, only the key is kept. One to revive is delivered if no known"
                    + " copy stands.");
  }
}
