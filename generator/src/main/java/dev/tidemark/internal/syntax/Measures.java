package dev.tidemark.internal.syntax;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.text.Text;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the tokens of a rollup's SQL tell about it. The checks throw {@link BadValue}. */
public final class Measures {
  private static final Set<String> UNREPEATABLE =
      Set.of(
          "CURRENT_DATE",
          "CURRENT_DATETIME",
          "CURRENT_TIME",
          "CURRENT_TIMESTAMP",
          "GENERATE_UUID",
          "RAND",
          "SESSION_USER");

  private static final Pattern SKETCHES = Pattern.compile("HLL_COUNT|KLL_QUANTILES");
  private static final Pattern ESTIMATES =
      Pattern.compile("APPROX_.*|ANY_VALUE|M(AX|IN)_BY|ST_.*_AGG");
  private static final Pattern LISTS = Pattern.compile("(ARRAY|ARRAY_CONCAT|STRING)_AGG");

  private Measures() {}

  /** Returns the SQL, which must make one value of a group of rows. */
  public static String require(String sql) {
    RowExpression expression = new RowExpression(sql);
    expression.requireOneValue();
    if (!expression.aggregatesAnywhere()) {
      throw new BadValue(
          "a measure must aggregate the rows of its group",
          "write something like SUM(total); a column to group by goes under 'by'");
    }
    return requireRepeatable(sql);
  }

  /** Returns the SQL, which must give the same result whenever a period is worked out. */
  public static String requireRepeatable(String sql) {
    String word = firstUnrepeatable(sql);
    if (word != null) {
      throw new BadValue(
          word + " would make a period's figures depend on when it was last touched",
          "apply it in a query on the rollup instead");
    }
    return sql;
  }

  /** The first function that can give another result each time, if there is one. */
  public static @Nullable String firstUnrepeatable(String sql) {
    List<Token> tokens = Lexer.tokens(sql);
    for (int i = 0; i < tokens.size(); i++) {
      String word = Text.upper(tokens.get(i).value());
      boolean called =
          (i + 1 < tokens.size() && tokens.get(i + 1).is("("))
              || (word.startsWith("CURRENT_") && (i == 0 || !tokens.get(i - 1).is(".")));
      if (tokens.get(i).kind() == Token.Kind.WORD && UNREPEATABLE.contains(word) && called) {
        return word;
      }
    }
    return null;
  }

  /**
   * True if two runs over the same rows can give different values, since an estimate or a free
   * order is in it.
   */
  public static boolean isIndefinite(String sql) {
    List<Token> tokens = Lexer.tokens(sql);
    for (int i = 0; i + 1 < tokens.size(); i++) {
      String word =
          tokens.get(i).kind() == Token.Kind.WORD ? Text.upper(tokens.get(i).value()) : "";
      boolean called = tokens.get(i + 1).is("(");
      if (SKETCHES.matcher(word).matches() || (called && ESTIMATES.matcher(word).matches())) {
        return true;
      }
      if (called
          && LISTS.matcher(word).matches()
          && tokens.subList(i, Expressions.closing(tokens, i + 1)).stream()
              .noneMatch(token -> token.is("ORDER"))) {
        return true;
      }
    }
    return false;
  }

  /** The aggregates whose totals can be kept up without their rows. */
  public enum Aggregate {
    SUM,
    COUNT,
    COUNTIF,
    AVG,
    MIN,
    MAX,
    /** HLL_COUNT.INIT. */
    SKETCH;

    /** True if it gives NULL for a group whose values are all NULL. */
    public boolean canBeNull() {
      return this != COUNT && this != COUNTIF;
    }
  }

  /** A measure that is one such aggregate and nothing else. */
  public record Call(Aggregate aggregate, String argument) {}

  /** Null for any other measure. */
  public static @Nullable Call plainCall(String sql) {
    List<Token> all = Lexer.tokens(sql);
    boolean isSketch =
        all.size() > 3 && all.get(0).is("HLL_COUNT") && all.get(1).is(".") && all.get(2).is("INIT");
    List<Token> tokens = isSketch ? all.subList(2, all.size()) : all;
    if (tokens.size() < 4
        || !tokens.get(1).is("(")
        || Expressions.closing(tokens, 1) != tokens.size() - 1
        || tokens.get(0).kind() != Token.Kind.WORD) {
      return null;
    }
    // An aggregate's own modifiers, such as HAVING MAX or GROUP BY, stand directly inside its
    // brackets.
    for (int i = 2;
        i < tokens.size() - 1;
        i = tokens.get(i).nesting() > 0 ? Expressions.closing(tokens, i) + 1 : i + 1) {
      Token token = tokens.get(i);
      if ((token.is("DISTINCT") && !tokens.get(i + 1).is("FROM"))
          || Stream.of("HAVING", "GROUP", "LIMIT").anyMatch(token::is)) {
        return null;
      }
    }
    String argument = sql.substring(tokens.get(1).end(), tokens.get(tokens.size() - 1).start());
    return Arrays.stream(Aggregate.values())
        .filter(each -> each == Aggregate.SKETCH ? isSketch : tokens.get(0).is(each.name()))
        .findFirst()
        .map(each -> new Call(each, Expressions.compact(argument)))
        .orElse(null);
  }

  /**
   * The type of a column or field, of a cast, or of sums and products of those and of whole
   * numbers. Null for anything else, since only an engine could tell.
   */
  public static @Nullable TypeKind typeOf(String expression, List<Column> columns) {
    List<Token> tokens = Lexer.tokens(expression);
    TypeKind widest = TypeKind.INT64;
    int i = 0;
    while (i < tokens.size()) {
      Token token = tokens.get(i);
      TypeKind kind = TypeKind.INT64;
      int end = i;
      if ((token.is("CAST") || token.is("SAFE_CAST")) && i + 1 < tokens.size()) {
        end = Math.min(Expressions.closing(tokens, i + 1), tokens.size() - 1);
        kind = TypeKind.named(tokens.get(end - 1).value());
      } else if (token.isName()) {
        Column column = Column.find(columns, token.value());
        for (; end + 2 < tokens.size() && tokens.get(end + 1).is("."); end += 2) {
          boolean alias = end == i && column == null && token.is("t");
          column =
              Column.find(
                  alias ? columns : column == null ? List.of() : column.fields(),
                  tokens.get(end + 2).value());
        }
        boolean called = end + 1 < tokens.size() && tokens.get(end + 1).is("(");
        kind = column == null || called ? null : column.kind();
      } else if (token.kind() == Token.Kind.STRING || !token.value().matches("\\d+|[-+*()]")) {
        kind = null;
      }
      if (kind == null || !(kind == TypeKind.INT64 || TypeKind.INT64.widensTo(kind))) {
        return null;
      }
      widest = widest.widensTo(kind) ? kind : widest;
      i = end + 1;
    }
    return widest;
  }

  /**
   * The standard error of the count of a measure that is one HLL_COUNT.INIT; null for any other,
   * and for a precision that is no plain number.
   */
  public static @Nullable Double errorOfSketch(String sql) {
    Call call = plainCall(sql);
    if (call == null || call.aggregate() != Aggregate.SKETCH) {
      return null;
    }
    List<Token> tokens = Lexer.tokens(call.argument());
    int comma = 0;
    while (comma < tokens.size() && !tokens.get(comma).is(",")) {
      comma = tokens.get(comma).nesting() > 0 ? Expressions.closing(tokens, comma) + 1 : comma + 1;
    }
    String precision =
        comma >= tokens.size() ? "15" : call.argument().substring(tokens.get(comma).end()).strip();
    return precision.matches("\\d{2}")
        ? Double.valueOf(1.04 / Math.sqrt(Math.pow(2, Integer.parseInt(precision))))
        : null;
  }

  /** True for a COUNT of plain columns, which shows none of their values. */
  public static boolean onlyCounts(String measure) {
    return measure.strip().matches("(?is)COUNT\\s*\\([\\w\\s.`*]*\\)");
  }
}
