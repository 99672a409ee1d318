package dev.tidemark.internal.delivery.sink;

import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Windows;
import dev.tidemark.internal.text.Text;

/** What a replay does with a row that differs. */
public enum Difference {
  COME,
  GO,
  /** It would go only because the source has lost it. */
  LOST,
  /** It is updated in place. */
  CHANGE,
  /**
   * It changes too, but nothing says which of several rows it becomes, so it is deleted and
   * inserted.
   */
  REWRITE,
  /** It lies outside the range, and may or may not be the same event as a row within it. */
  UNCLEAR;

  static final String COLUMN = "tidemark_outcome";

  /** A hash of the compared columns of a row. */
  public static final Expr DIGEST = Sql.name("tidemark_digest");

  public Condition holds() {
    return Sql.name(COLUMN).eq(value());
  }

  Expr value() {
    return Sql.string(Text.lower(name()));
  }

  /** The QUALIFY condition for rows with a sign and a digest. */
  static Condition isUnequal() {
    Expr excess = Windows.among(Aggregates.sum(Delta.SIGN), DIGEST);
    return Condition.any(
            excess.lt(0),
            Condition.all(Delta.COMES, Windows.numberAmong(DIGEST, Delta.SIGN).le(excess)))
        .noted(
            "Equal rows cancel out. If the target has too many of a row, all go, since no DELETE"
                + " can tell them apart.");
  }

  /**
   * True for a stored row with this digest that goes, by those of a table's differences that meet
   * the condition.
   */
  public static Condition goes(Expr digest, String differences, Condition... chosen) {
    return digest.isIn(
        Select.of(DIGEST).from(differences).where(Delta.GOES, Condition.all(chosen)));
  }
}
