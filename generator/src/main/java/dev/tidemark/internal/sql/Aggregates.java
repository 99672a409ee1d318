package dev.tidemark.internal.sql;

import java.util.List;

/** BigQuery's functions of a group of rows. */
public final class Aggregates {
  private Aggregates() {}

  public static Expr countRows() {
    return Expr.of("COUNT(*)");
  }

  /** The number of these rows. BigQuery counts a whole table for free. */
  public static Expr rowsOf(From rows, Condition... chosen) {
    return Select.of(countRows()).from(rows).where(chosen).value();
  }

  public static Expr count(Expr value) {
    return Expr.call("COUNT", value);
  }

  public static Expr countIf(Condition test) {
    return Expr.call("COUNTIF", test);
  }

  public static Expr countDistinct(Expr value) {
    return Expr.of("COUNT(DISTINCT ", value, ")");
  }

  public static Expr sum(Expr value) {
    return Expr.call("SUM", value);
  }

  public static Expr min(Expr value) {
    return Expr.call("MIN", value);
  }

  public static Expr max(Expr value) {
    return Expr.call("MAX", value);
  }

  public static Condition any(Expr test) {
    return Expr.call("LOGICAL_OR", test).holds();
  }

  /** The values that are not NULL, in an order. */
  public static Expr arrayOf(Expr value, List<Expr> order) {
    return Expr.call(
        "ARRAY_AGG",
        Doc.items(
            Doc.Style.WORDS, List.of(value, Doc.of("IGNORE NULLS ORDER BY ", Doc.list(order)))));
  }

  public static Expr arrayOf(Expr value) {
    return Expr.call("ARRAY_AGG", value);
  }

  /** An array of the values that are not NULL. */
  public static Expr knownValues(Expr value) {
    return Expr.of("ARRAY_AGG(", value, " IGNORE NULLS)");
  }

  public static Expr distinctValues(Expr value) {
    return Expr.of("ARRAY_AGG(DISTINCT ", value, " IGNORE NULLS)");
  }

  /**
   * The values as an array, which is empty if there are more than so many, or too much for a
   * variable.
   */
  public static Expr ifFew(Expr value, int most) {
    Condition areFew =
        Condition.all(
            countRows().le(Sql.number(most)),
            sum(Expr.call("BYTE_LENGTH", Jsons.json(value))).lt(500_000));
    return Choices.choose(areFew, Expr.of("ARRAY_AGG(", value, " LIMIT ", most, ")"), Lists.EMPTY);
  }

  /** The one value of a group that is not NULL, of any type. */
  public static Expr present(Expr value) {
    return Expr.of("ANY_VALUE(", value, " HAVING MAX ", value.isNotNull(), ")");
  }

  /** Each text once, in order and with commas between. */
  public static Expr joinedDistinct(Expr text) {
    return Expr.of("STRING_AGG(DISTINCT ", text, ", ', ' ORDER BY ", text, ")");
  }

  public static Expr mergedSketch(Expr sketch) {
    return Expr.call("HLL_COUNT.MERGE_PARTIAL", sketch);
  }

  /** The count of what either of two sketches has. */
  public static Expr countOfBoth(Expr one, Expr other) {
    return Select.of(Expr.call("HLL_COUNT.MERGE", "tidemark_sketch"))
        .from(From.unnest(Lists.of(List.of(one, other)), "tidemark_sketch"))
        .value();
  }

  public static Expr countOfSketch(Expr sketch) {
    return Expr.call("HLL_COUNT.EXTRACT", sketch);
  }

  public static Expr joined(Expr text, Expr order) {
    return Expr.of("STRING_AGG(", text, " ORDER BY ", order, ")");
  }

  /** The values, of which none may be NULL, in an order. */
  public static Expr inOrder(Expr value, Expr order) {
    return Expr.of("ARRAY_AGG(", value, " ORDER BY ", order, ")");
  }
}
