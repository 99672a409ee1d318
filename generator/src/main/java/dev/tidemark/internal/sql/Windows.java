package dev.tidemark.internal.sql;

import java.util.ArrayList;
import java.util.List;

/** BigQuery's functions of a window of rows. */
public final class Windows {
  private Windows() {}

  /** An aggregate over the rows that share the partition's values, up to this one in an order. */
  public static Expr over(Expr aggregate, List<Expr> partition, List<Expr> order) {
    List<Doc> window = new ArrayList<>();
    if (!partition.isEmpty()) {
      window.add(Doc.of("PARTITION BY ", Doc.list(partition)));
    }
    if (!order.isEmpty()) {
      window.add(Doc.of("ORDER BY ", Doc.list(order)));
    }
    return Expr.of(
        aggregate, " OVER ", Doc.nested(Doc.text("("), Doc.items(Doc.Style.CLAUSES, window), ")"));
  }

  /** An aggregate over the rows that share these values. */
  public static Expr among(Expr aggregate, Expr... shared) {
    return over(aggregate, List.of(shared), List.of());
  }

  /** False, and never NULL, if the test holds for no row. */
  public static Condition any(Expr test, List<Expr> partition) {
    return over(Aggregates.any(test), partition, List.of()).isTrue();
  }

  public static Expr number(List<Expr> partition, List<Expr> order) {
    return over(Expr.of("ROW_NUMBER()"), partition, order);
  }

  /** Numbers the rows that share these values, in any order. */
  public static Expr numberAmong(Expr... shared) {
    return number(List.of(shared), List.of());
  }

  /** Rows that tie share a place. */
  public static Expr rank(List<Expr> partition, List<Expr> order) {
    return over(Expr.of("RANK()"), partition, order);
  }

  /** The same without gaps. */
  public static Expr denseRank(List<Expr> partition, List<Expr> order) {
    return over(Expr.of("DENSE_RANK()"), partition, order);
  }

  /**
   * An aggregate over the rows that share a value, and whose whole number is higher than this
   * row's.
   */
  public static Expr overHigher(Expr aggregate, Expr shared, Expr number) {
    return over(
        aggregate,
        List.of(shared),
        List.of(Expr.of(number, " RANGE BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING")));
  }

  /** The value of the row before, for {@link #over}. */
  public static Expr before(Expr value) {
    return Expr.call("LAG", value);
  }

  public static Expr after(Expr value) {
    return Expr.call("LEAD", value);
  }

  /** The next lower value among the rows of a partition. */
  public static Expr previous(Expr value, List<Expr> partition) {
    return over(before(value), partition, List.of(value));
  }

  /** The value of the row that comes first in an order, among those that share something. */
  public static Expr firstBy(Expr value, Expr shared, Expr order) {
    return over(Expr.call("FIRST_VALUE", value), List.of(shared), List.of(order));
  }

  /** The latest value so far of the rows for which the test holds, even if that value is NULL. */
  public static Expr latest(Expr value, Condition counts, List<Expr> partition, Expr order) {
    Expr wrapped = Choices.only(counts, Expr.of("STRUCT(", value, " AS value)"));
    return Expr.of(
        "(",
        over(Expr.of("LAST_VALUE(", wrapped, " IGNORE NULLS)"), partition, List.of(order)),
        ").value");
  }

  /** The aggregate of the rows that come before this one. */
  public static Expr overEarlier(Expr aggregate, List<Expr> partition, Expr order) {
    return over(
        aggregate,
        partition,
        List.of(Expr.of(order, " ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING")));
  }
}
