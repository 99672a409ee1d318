package dev.tidemark.internal.syntax;

import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Checks that SQL is one expression on one row, as far as its tokens tell. Throws {@link BadValue}.
 */
public final class RowExpression {
  private static final Set<String> AGGREGATES =
      words(
          """
          ANY_VALUE APPROX_COUNT_DISTINCT APPROX_QUANTILES APPROX_TOP_COUNT APPROX_TOP_SUM ARRAY_AGG ARRAY_CONCAT_AGG AVG \
          BIT_AND BIT_OR BIT_XOR CORR COUNT COUNTIF COVAR_POP COVAR_SAMP GROUPING LOGICAL_AND LOGICAL_OR MAX MAX_BY MIN MIN_BY \
          ST_CENTROID_AGG ST_EXTENT ST_UNION_AGG STDDEV STDDEV_POP STDDEV_SAMP STRING_AGG SUM VAR_POP VAR_SAMP VARIANCE\
          """);
  private static final Set<String> SKETCHES = words("HLL_COUNT KLL_QUANTILES");

  /** Outside brackets, each of these would start another part of the query. */
  private static final Set<String> CLAUSES =
      words(
          "ALL AS DISTINCT EXCEPT FROM GROUP HAVING INTERSECT JOIN LIMIT ORDER QUALIFY SELECT UNION"
              + " WHERE WINDOW");

  private final List<Token> tokens;

  /** The positions of the tokens that stand outside every subquery. */
  private final List<Integer> outer = new ArrayList<>();

  public RowExpression(String sql) {
    this.tokens = Lexer.tokens(sql);
    int i = 0;
    while (i < tokens.size()) {
      outer.add(i);
      boolean subquery =
          tokens.get(i).is("(")
              && (is(i + 1, "SELECT")
                  || is(i + 1, "FROM")
                  || (is(i + 1, "WITH") && !is(i + 2, "(")));
      i = subquery ? Expressions.closing(tokens, i) : i + 1;
    }
  }

  private static Set<String> words(String list) {
    return Set.of(list.split(" ", -1));
  }

  /** Returns the SQL, which must be the same for a row whatever batch that falls in. */
  public static String require(String sql) {
    RowExpression expression = new RowExpression(sql);
    expression.requireOneValue();
    String aggregate = expression.firstAggregate();
    if (aggregate != null) {
      throw new BadValue(
          aggregate
              + " would aggregate whatever rows fall in one batch, but this SQL works on one row",
          "aggregate in one of the consumer's rollups; over the row's own array, use a subquery on"
              + " UNNEST");
    }
    return sql;
  }

  /** Refuses a window function, and anything that is a clause or a list instead of a value. */
  public void requireOneValue() {
    int depth = 0;
    for (int i : outer) {
      Token token = tokens.get(i);
      if (token.is("OVER") && is(i - 1, ")")) {
        throw new BadValue(
            "a window function here would depend on where the batches fall",
            "compute it in a view on the target");
      }
      depth += token.nesting();
      boolean star = token.is("*") && (i == 0 || is(i - 1, "."));
      if (depth == 0 && (star || isClause(i))) {
        throw new BadValue(
            "'" + token.value() + "' makes this more than one SQL expression",
            "write one value, without an alias; put a subquery in brackets");
      }
    }
  }

  /** The name of the first aggregate function outside a subquery, if there is one. */
  public @Nullable String firstAggregate() {
    return outer.stream()
        .filter(this::isAggregate)
        .map(i -> Text.upper(tokens.get(i).value()))
        .findFirst()
        .orElse(null);
  }

  private boolean isAggregate(int i) {
    if (!tokens.get(i).isName() || !is(i + 1, "(")) {
      return false;
    }
    String name = Text.upper(tokens.get(i).value());
    String prefix = i >= 2 && is(i - 1, ".") ? Text.upper(tokens.get(i - 2).value()) : "SAFE";
    return prefix.equals("SAFE")
        ? AGGREGATES.contains(name)
        : SKETCHES.contains(prefix) && !name.startsWith("EXTRACT");
  }

  private boolean isClause(int i) {
    Token token = tokens.get(i);
    boolean partOfOperator =
        (token.is("DISTINCT") && is(i + 1, "FROM"))
            || (token.is("FROM") && is(i - 1, "DISTINCT"))
            || (token.is("ALL") && is(i - 1, "LIKE"));
    return token.kind() == Token.Kind.WORD
        && CLAUSES.contains(Text.upper(token.value()))
        && !is(i - 1, ".")
        && !partOfOperator;
  }

  private boolean is(int i, String text) {
    return i >= 0 && i < tokens.size() && tokens.get(i).is(text);
  }

  /**
   * True if an aggregate is called, even inside a subquery, or a function that could be the user's
   * own aggregate.
   */
  boolean aggregatesAnywhere() {
    return IntStream.range(0, tokens.size())
        .anyMatch(
            i ->
                isAggregate(i)
                    || (is(i + 1, "(") && (is(i - 1, ".") || tokens.get(i).value().contains("."))));
  }
}
