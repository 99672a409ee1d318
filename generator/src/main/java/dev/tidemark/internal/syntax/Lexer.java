package dev.tidemark.internal.syntax;

import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Splits SQL into tokens, for the few jobs that need no grammar. Throws {@link BadValue}. */
public final class Lexer {
  private static final Pattern NUMBER =
      Pattern.compile("0[xX]\\p{XDigit}+|(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?");
  private static final Set<String> LITERAL_PREFIXES = Set.of("r", "b", "rb", "br");

  private final String sql;
  private final Matcher number;

  private Lexer(String sql) {
    this.sql = sql;
    this.number = NUMBER.matcher(sql);
  }

  public static List<Token> withComments(String sql) {
    Lexer lexer = new Lexer(sql);
    List<Token> tokens = new ArrayList<>();
    for (Token token = lexer.tokenFrom(0);
        token.kind() != Token.Kind.END;
        token = lexer.tokenFrom(token.end())) {
      tokens.add(token);
    }
    return tokens;
  }

  public static List<Token> tokens(String sql) {
    return withComments(sql).stream().filter(token -> token.kind() != Token.Kind.COMMENT).toList();
  }

  private boolean isQuote(int at) {
    return "'\"`".indexOf(sql.charAt(at)) >= 0;
  }

  /** The same tokens, one at a time. */
  public static Stream<Token> stream(String sql) {
    Lexer lexer = new Lexer(sql);
    return Stream.iterate(
            lexer.tokenFrom(0),
            token -> token.kind() != Token.Kind.END,
            token -> lexer.tokenFrom(token.end()))
        .filter(token -> token.kind() != Token.Kind.COMMENT);
  }

  private Token tokenFrom(int offset) {
    int at = offset;
    while (at < sql.length() && Character.isWhitespace(sql.charAt(at))) {
      at++;
    }
    return at < sql.length() ? locatedTokenAt(at) : new Token(Token.Kind.END, "", at, at);
  }

  private Token tokenAt(int start) {
    char c = sql.charAt(start);
    if (c == '#' || sql.startsWith("--", start)) {
      int end = sql.indexOf('\n', start);
      return slice(Token.Kind.COMMENT, start, end < 0 ? sql.length() : end);
    }
    if (sql.startsWith("/*", start)) {
      int end = sql.indexOf("*/", start + 2);
      if (end < 0) {
        throw new BadValue("a SQL comment is not closed", "end it with */");
      }
      return slice(Token.Kind.COMMENT, start, end + 2);
    }
    if (isQuote(start)) {
      return quoted(start, "", false);
    }
    if ((c == '.' || (c >= '0' && c <= '9')) && number.region(start, sql.length()).lookingAt()) {
      return slice(Token.Kind.NUMBER, start, number.end());
    }
    return Identifiers.isWordCharacter(c)
        ? word(start)
        : slice(Token.Kind.SYMBOL, start, start + 1);
  }

  private Token word(int start) {
    int end = start;
    while (end < sql.length() && Identifiers.isWordCharacter(sql.charAt(end))) {
      end++;
    }
    String word = end - start > 2 ? "" : Text.lower(sql.substring(start, end));
    boolean prefix =
        LITERAL_PREFIXES.contains(word) && (sql.startsWith("'", end) || sql.startsWith("\"", end));
    return prefix ? quoted(start, word, word.contains("r")) : slice(Token.Kind.WORD, start, end);
  }

  private Token quoted(int start, String prefix, boolean raw) {
    int open = start + prefix.length();
    String mark = sql.substring(open, open + 1);
    String quote =
        !mark.equals("`") && sql.startsWith(mark.repeat(3), open) ? mark.repeat(3) : mark;
    int close = open + quote.length();
    while (!sql.startsWith(quote, close)) {
      if (close >= sql.length() || (quote.length() == 1 && sql.charAt(close) == '\n')) {
        throw new BadValue(
            "a " + quote + " in this SQL is not closed",
            "close it; inside quotes, write a quote as \\" + mark);
      }
      close += sql.charAt(close) == '\\' ? 2 : 1;
    }
    String body = sql.substring(open + quote.length(), close);
    Token.Kind literal = prefix.contains("b") ? Token.Kind.BYTES : Token.Kind.STRING;
    return new Token(
        mark.equals("`") ? Token.Kind.QUOTED_NAME : literal,
        raw ? body : Literals.unescape(body),
        start,
        close + quote.length());
  }

  private Token slice(Token.Kind kind, int start, int end) {
    return new Token(kind, sql.substring(start, end), start, end);
  }

  private Token locatedTokenAt(int start) {
    try {
      return tokenAt(start);
    } catch (BadValue bad) {
      throw new BadValue(bad.getMessage(), bad.hint(), start);
    }
  }
}
