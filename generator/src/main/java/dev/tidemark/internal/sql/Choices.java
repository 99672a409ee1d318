package dev.tidemark.internal.sql;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Values that are chosen from others. */
public final class Choices {
  private Choices() {}

  public static Expr ifNull(Expr value, Expr otherwise) {
    return Expr.call("IFNULL", value, otherwise);
  }

  public static Expr orZero(Expr value) {
    return Expr.call("IFNULL", value, 0);
  }

  public static Expr firstOf(List<Expr> values) {
    return values.size() == 1
        ? values.get(0)
        : Expr.call(values.size() == 2 ? "IFNULL" : "COALESCE", values.toArray());
  }

  /** Without a condition, it is the first value. */
  public static Expr choose(Condition test, Expr then, Expr otherwise) {
    return test.isAbsent() ? then : Expr.call("IF", test, then, otherwise);
  }

  /** The value where the test holds, and else NULL. */
  public static Expr only(Condition test, Expr value) {
    return choose(test, value, Sql.NULL);
  }

  /** The outcome of the first test that holds. */
  public static Expr firstThatHolds(
      Map<Condition, ? extends Expr> outcomes, @Nullable Expr otherwise) {
    if (outcomes.size() == 1 && otherwise != null) {
      Map.Entry<Condition, ? extends Expr> only = outcomes.entrySet().iterator().next();
      return choose(only.getKey(), only.getValue(), otherwise);
    }
    List<Doc> cases = new ArrayList<>();
    outcomes.forEach(
        (test, outcome) ->
            cases.add(
                Doc.items(
                    Doc.Style.WORDS, List.of(Doc.of("WHEN ", test), Doc.of("THEN ", outcome)))));
    if (otherwise != null) {
      cases.add(Doc.of("ELSE ", otherwise));
    }
    return outcomes.isEmpty()
        ? requireNonNull(otherwise)
        : Expr.of(Doc.nested(Doc.text("CASE"), Doc.items(Doc.Style.CLAUSES, cases), "END"));
  }

  public static Expr least(Expr one, Expr other) {
    return Expr.call("LEAST", one, other);
  }

  public static Expr greatest(Expr one, Expr other) {
    return Expr.call("GREATEST", one, other);
  }

  public static Expr nullIfZero(Expr value) {
    return Expr.call("NULLIF", value, 0);
  }
}
