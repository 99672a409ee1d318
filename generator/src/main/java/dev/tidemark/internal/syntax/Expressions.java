package dev.tidemark.internal.syntax;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.files.TextFiles;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.text.Text;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Checks and compares SQL text that Tidemark did not write. */
public final class Expressions {
  private static final int MAX_NESTING = 100;
  private static final int MAX_CHAIN = 500;

  /** What stands before a bracket, and fails on no value. */
  private static final Set<String> HARMLESS =
      Set.of(
          "AND",
          "OR",
          "NOT",
          "IN",
          "IF",
          "IFNULL",
          "COALESCE",
          "NULLIF",
          "LENGTH",
          "ARRAY_LENGTH",
          "LOWER",
          "UPPER",
          "TRIM",
          "STARTS_WITH",
          "ENDS_WITH",
          "REGEXP_CONTAINS",
          "SAFE_CAST",
          "JSON_VALUE");

  private static final Pattern CONVERTS =
      Pattern.compile(
          "(?i)PARSE_\\w+|FROM_(BASE64|HEX)|TIMESTAMP(_SECONDS|_MILLIS|_MICROS)?|DATE(TIME|_FROM_UNIX_DATE)?|INT64|STRING|REGEXP_EXTRACT|SUBSTR|CONCAT|[LR]PAD");

  private Expressions() {}

  /**
   * Makes sure that the user's expression can't reach outside the place it is put in, and returns
   * it without surrounding space and with LF line ends. Whether it is right is for the sandbox to
   * say.
   */
  public static String contained(String written) {
    String sql = TextFiles.normalise(written);
    if (Text.hasLoneSurrogate(sql)) {
      throw new BadValue(
          "this SQL holds half of a surrogate pair",
          "write the character itself instead of its \\u escapes");
    }
    List<Token> tokens = Lexer.tokens(sql);
    int depth = 0;
    int typeDepth = 0;
    int deepest = 0;
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      depth += token.nesting();
      deepest = Math.max(deepest, depth);
      boolean opensType =
          token.is("<")
              && i > 0
              && Stream.of("STRUCT", "ARRAY", "RANGE").anyMatch(tokens.get(i - 1)::is);
      typeDepth += opensType ? 1 : typeDepth > 0 && token.is(">") ? -1 : 0;
      if (token.is(";")) {
        throw new BadValue(
            "a SQL expression can't hold a semicolon", "write one expression, not a statement");
      }
      if (depth < 0 || (depth == 0 && typeDepth == 0 && token.is(","))) {
        throw new BadValue("this is more than one SQL expression", "check its brackets and commas");
      }
      if (sql.substring(token.start(), token.end()).contains("\n")) {
        throw new BadValue(
            "a string in this SQL spans lines, so indenting it would change it",
            "write its line breaks as \\n");
      }
    }
    if (depth != 0 || tokens.isEmpty()) {
      throw new BadValue(
          depth == 0 ? "this SQL expression is empty" : "a bracket in this SQL is not closed",
          "inside { }, quote an expression that holds a comma");
    }
    if (deepest > MAX_NESTING || longestChain(tokens) > MAX_CHAIN) {
      throw new BadValue(
          "this SQL is too long for a SQL engine: it may have "
              + MAX_NESTING
              + " levels of brackets, and "
              + MAX_CHAIN
              + " operators in one value",
          "use IN with a list, a CASE, or a table to look values up in");
    }
    return sql.strip();
  }

  /** Each operator in a run makes the parse tree one level deeper. AND, OR and lists do not. */
  private static int longestChain(List<Token> tokens) {
    Deque<Integer> enclosing = new ArrayDeque<>();
    int run = 0;
    int longest = 0;
    for (Token token : tokens) {
      if (token.nesting() > 0) {
        enclosing.push(run);
      } else if (token.nesting() < 0) {
        run = enclosing.pop();
      } else if (Stream.of(",", "AND", "OR", "WHEN").anyMatch(token::is)) {
        run = requireNonNullElse(enclosing.peek(), 0);
      } else if (token.kind() == Token.Kind.SYMBOL || token.is("NOT")) {
        longest = Math.max(longest, ++run);
      }
    }
    return longest;
  }

  /** The expression with brackets round it, on lines of their own if it has lines or comments. */
  public static String bracketed(String sql) {
    return isOneLine(sql) ? "(" + sql + ")" : "(" + Text.indent("\n" + sql, 2) + "\n)";
  }

  /** False if it has a line break or a comment, so that nothing may follow on its line. */
  public static boolean isOneLine(String sql) {
    boolean mayHaveComment = sql.contains("--") || sql.contains("#") || sql.contains("/*");
    return !sql.contains("\n")
        && (!mayHaveComment || Lexer.withComments(sql).size() == Lexer.tokens(sql).size());
  }

  /** The text on one line and without comments. */
  public static String compact(String sql) {
    StringBuilder out = new StringBuilder();
    int previous = 0;
    for (Token token : Lexer.tokens(sql)) {
      if (token.start() > previous && !out.isEmpty()) {
        out.append(' ');
      }
      out.append(sql, token.start(), token.end());
      previous = token.end();
    }
    return out.toString();
  }

  /** True if two texts differ at most in layout, comments and outer brackets. */
  public static boolean equivalent(String one, String other) {
    return equivalent(one, other, word -> word);
  }

  /** The same, ignoring the case of words. Not for queries, where JSON keys and tables have one. */
  public static boolean equivalentIgnoringCase(String one, String other) {
    return equivalent(one, other, Text::upper);
  }

  private static boolean equivalent(String one, String other, UnaryOperator<String> fold) {
    try {
      return one.equals(other) || essence(one, fold).equals(essence(other, fold));
    } catch (BadValue e) {
      return false;
    }
  }

  private static List<String> essence(String sql, UnaryOperator<String> fold) {
    List<Token> tokens = Lexer.tokens(sql);
    while (!tokens.isEmpty() && tokens.get(tokens.size() - 1).is(";")) {
      tokens = tokens.subList(0, tokens.size() - 1);
    }
    while (!tokens.isEmpty() && tokens.get(0).is("(") && closing(tokens, 0) == tokens.size() - 1) {
      tokens = tokens.subList(1, tokens.size() - 1);
    }
    return tokens.stream()
        .map(
            token ->
                token.kind()
                    + (token.kind() == Token.Kind.WORD ? fold.apply(token.value()) : token.value()))
        .toList();
  }

  /** The index of the bracket that closes the one at {@code open}, or the list's size. */
  public static int closing(List<Token> tokens, int open) {
    int depth = 0;
    for (int i = open; i < tokens.size(); i++) {
      depth += tokens.get(i).nesting();
      if (depth == 0) {
        return i;
      }
    }
    return tokens.size();
  }

  /** The expression with the names that it uses. */
  public static UserSql userSql(String sql, List<ObjectName> lookups, Location at) {
    List<Token> tokens = Lexer.tokens(sql);
    Set<String> names =
        tokens.stream()
            .filter(Token::isName)
            .map(token -> Text.lower(token.value()))
            .collect(Collectors.toUnmodifiableSet());
    boolean wholeRow =
        IntStream.range(0, tokens.size())
            .anyMatch(
                i ->
                    tokens.get(i).isName()
                        && tokens.get(i).value().equalsIgnoreCase("t")
                        && !(i + 2 < tokens.size()
                            && tokens.get(i + 1).is(".")
                            && tokens.get(i + 2).isName()));
    return new UserSql(sql, names, wholeRow, lookups, at);
  }

  /** True if the whole expression is one CAST or SAFE_CAST to a type of that kind. */
  public static boolean isCastTo(String sql, TypeKind kind) {
    List<Token> tokens = Lexer.tokens(sql);
    int last = tokens.size() - 1;
    return last > 4
        && (tokens.get(0).is("CAST") || tokens.get(0).is("SAFE_CAST"))
        && closing(tokens, 1) == last
        && tokens.get(last - 2).is("AS")
        && TypeKind.named(tokens.get(last - 1).value()) == kind;
  }

  /** False if it only compares values, which no value can make fail. */
  public static boolean canFail(String sql) {
    List<Token> tokens = Lexer.tokens(sql);
    return IntStream.range(0, tokens.size())
        .anyMatch(
            i ->
                Stream.of("/", "*", "+", "[", "SELECT").anyMatch(tokens.get(i)::is)
                    || (i + 1 < tokens.size()
                        && tokens.get(i).isName()
                        && tokens.get(i + 1).is("(")
                        && !HARMLESS.contains(Text.upper(tokens.get(i).value()))
                        && !(i >= 2 && tokens.get(i - 2).is("SAFE"))));
  }

  /**
   * The same SQL, but its casts, its subscripts and its functions that convert a value give NULL
   * where they would fail.
   */
  public static String safely(String sql) {
    List<Token> tokens = Lexer.tokens(sql);
    StringBuilder text = new StringBuilder(sql);
    for (int i = tokens.size() - 2; i >= 0; i--) {
      Token token = tokens.get(i);
      if (token.kind() == Token.Kind.WORD
          && tokens.get(i + 1).is("(")
          && (i == 0 || !tokens.get(i - 1).is("."))) {
        text.insert(
            token.start(),
            token.is("CAST")
                    || (i > 0
                        && tokens.get(i - 1).is("[")
                        && (token.is("OFFSET") || token.is("ORDINAL")))
                ? "SAFE_"
                : CONVERTS.matcher(token.value()).matches() ? "SAFE." : "");
      }
    }
    return text.toString();
  }

  /** The conditions that the whole of this one joins with AND; itself if it is no such list. */
  public static List<String> conjuncts(String sql) {
    List<String> parts = new ArrayList<>();
    int start = 0;
    int depth = 0;
    boolean inBetween = false;
    for (Token token : Lexer.tokens(sql)) {
      depth += token.is("CASE") ? 1 : token.is("END") ? -1 : token.nesting();
      if (depth == 0 && token.is("OR")) {
        return List.of(sql);
      }
      if (depth == 0 && token.is("AND") && !inBetween) {
        parts.add(sql.substring(start, token.start()).strip());
        start = token.end();
      } else if (depth == 0 && (token.is("AND") || token.is("BETWEEN"))) {
        inBetween = token.is("BETWEEN");
      }
    }
    parts.add(sql.substring(start).strip());
    return parts;
  }

  /** The same, but not for an aggregate of a plain column, which no single row can make fail. */
  public static boolean canFailOnARow(String sql) {
    return canFail(sql)
        && !sql.matches(
            "(?i)(COUNT|COUNTIF|SUM|AVG|MIN|MAX|ANY_VALUE|APPROX_COUNT_DISTINCT|LOGICAL_OR|LOGICAL_AND)\\((DISTINCT"
                + " )?[\\w.*]+\\)");
  }
}
