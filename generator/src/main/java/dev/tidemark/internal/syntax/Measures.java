package dev.tidemark.internal.syntax;

import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.Set;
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
    List<Token> tokens = Lexer.tokens(sql);
    for (int i = 0; i < tokens.size(); i++) {
      String word = Text.upper(tokens.get(i).value());
      boolean called =
          (i + 1 < tokens.size() && tokens.get(i + 1).is("("))
              || (word.startsWith("CURRENT_") && (i == 0 || !tokens.get(i - 1).is(".")));
      if (tokens.get(i).kind() == Token.Kind.WORD && UNREPEATABLE.contains(word) && called) {
        throw new BadValue(
            word + " would make a period's figures depend on when it was last touched",
            "apply it in a query on the rollup instead");
      }
    }
    return sql;
  }

  /**
   * How two totals of this measure make one; null unless it is one plain SUM, COUNT, COUNTIF, MIN
   * or MAX.
   */
  public static Rollup.@Nullable Merge merge(String sql) {
    List<Token> tokens = Lexer.tokens(sql);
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
    return switch (Text.upper(tokens.get(0).value())) {
      case "SUM", "COUNT", "COUNTIF" -> Rollup.Merge.SUM;
      case "MIN" -> Rollup.Merge.MIN;
      case "MAX" -> Rollup.Merge.MAX;
      default -> null;
    };
  }
}
