package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Sql;
import org.jspecify.annotations.Nullable;

/** What becomes of a winning copy in a consumer that leaves rows out, as a column of its batch. */
final class Fate {
  static final String COLUMN = "tidemark_fate";
  static final Condition PASSES = is("deliver");
  static final Condition LEFT_OUT = is("leave out");
  static final Condition DUE = Sql.name(COLUMN).ne(Sql.string("recall"));

  private Fate() {}

  private static Condition is(String fate) {
    return Sql.name(COLUMN).eq(Sql.string(fate));
  }

  static Condition delivered(BoundConsumer consumer) {
    return orRevived(consumer, "deliver");
  }

  /** True for a row of an earlier commit, which beats no known copy. */
  static Condition recalled(BoundConsumer consumer) {
    return orRevived(consumer, "recall");
  }

  private static Condition orRevived(BoundConsumer consumer, String fate) {
    return Condition.any(is(fate), Erasing.revives(consumer) ? is("revive") : Condition.NONE);
  }

  /**
   * @param due null if every row is
   * @param revives true for a row that is not due, but may have lost to an erased one
   */
  static Expr of(@Nullable Condition due, Condition revives, Condition where) {
    Expr judged = Choices.choose(where, Sql.string("deliver"), Sql.string("leave out"));
    Expr recall = Sql.string("recall");
    return due == null
        ? judged
        : Choices.choose(
                due,
                judged,
                revives.isAbsent()
                    ? recall
                    : Choices.choose(Condition.all(revives, where), Sql.string("revive"), recall))
            .noted(
                "A row to recall is not part of this commit. At most, its key is added to the table"
                    + " of keys."
                    + (revives.isAbsent()
                        ? ""
                        : " One to revive is delivered if no known copy stands."));
  }
}
