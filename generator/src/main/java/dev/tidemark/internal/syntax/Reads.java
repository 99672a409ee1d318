package dev.tidemark.internal.syntax;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.text.Text;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the tokens of the user's SQL tell of the columns and tables that it reads. */
public final class Reads {
  private static final Set<String> ROW_ALIASES = Set.of("t", "tidemark_row");

  private Reads() {}

  /**
   * The names that may be the row's columns, in lower case. A function's is none, and nor is one
   * that follows another alias.
   */
  public static Set<String> namesInRow(UserSql sql) {
    List<Token> tokens = Lexer.tokens(sql.text());
    return IntStream.range(0, tokens.size())
        .filter(i -> mayBeColumn(tokens, i))
        .mapToObj(i -> Text.lower(tokens.get(i).value()))
        .collect(Collectors.toSet());
  }

  /**
   * The tables that it selects from, as they are written. A path that starts with a column or an
   * alias is an array.
   */
  public static Set<String> tables(UserSql sql, List<Column> columns) {
    List<Token> tokens = Lexer.tokens(sql.text());
    Set<String> tables = new LinkedHashSet<>();
    Deque<Boolean> enclosing = new ArrayDeque<>();
    boolean inFrom = false;
    boolean inQuery = false;
    Deque<Boolean> queries = new ArrayDeque<>();
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      if (token.nesting() > 0) {
        enclosing.push(inFrom);
        queries.push(inQuery);
        inFrom = false;
        inQuery = is(tokens, i + 1, "FROM");
      } else if (token.nesting() < 0) {
        inFrom = enclosing.pop();
        inQuery = queries.pop();
      } else if (token.is("SELECT")) {
        inQuery = true;
        inFrom = false;
      } else if (Stream.of("WHERE", "GROUP", "ORDER", "HAVING", "QUALIFY", "WINDOW")
          .anyMatch(token::is)) {
        inFrom = false;
      } else if (token.is("JOIN")
          || (inFrom && token.is(","))
          || (inQuery && token.is("FROM") && !is(tokens, i - 1, "DISTINCT"))) {
        inFrom = true;
        String path = pathAt(tokens, i + 1);
        String first = path.split("\\.", -1)[0];
        if (path.contains(".")
            && !ROW_ALIASES.contains(Text.lower(first))
            && Column.find(columns, first) == null
            && !isAlias(tokens, first)) {
          tables.add(path);
        }
      }
    }
    return tables;
  }

  private static String pathAt(List<Token> tokens, int start) {
    StringBuilder path = new StringBuilder();
    for (int i = start;
        i < tokens.size()
            && tokens.get(i).nesting() == 0
            && !tokens.get(i).is(",")
            && (i == start || tokens.get(i).start() == tokens.get(i - 1).end());
        i++) {
      path.append(tokens.get(i).value());
    }
    return path.toString();
  }

  private static boolean isAlias(List<Token> tokens, String name) {
    return IntStream.range(0, tokens.size())
        .anyMatch(
            i ->
                tokens.get(i).isName()
                    && tokens.get(i).value().equalsIgnoreCase(name)
                    && !is(tokens, i + 1, "."));
  }

  /**
   * The same SQL, but where {@code ref} named one of these tables, it reads it as it was at the
   * variable's time.
   */
  public static UserSql asOf(UserSql sql, List<ObjectName> pinned, String variable) {
    Set<String> tables = pinned.stream().map(ObjectName::toString).collect(Collectors.toSet());
    List<Token> tokens = Lexer.tokens(sql.text());
    StringBuilder text = new StringBuilder(sql.text());
    for (int i = tokens.size() - 1; i >= 0; i--) {
      if (tokens.get(i).kind() == Token.Kind.QUOTED_NAME
          && tables.contains(tokens.get(i).value())) {
        int last =
            is(tokens, i + 1, "AS")
                ? i + 2
                : i + 1 < tokens.size() && canBeAlias(tokens.get(i + 1)) ? i + 1 : i;
        if (last < tokens.size() && !is(tokens, last + 1, "FOR")) {
          text.insert(tokens.get(last).end(), " FOR SYSTEM_TIME AS OF " + variable);
        }
      }
    }
    return new UserSql(text.toString(), sql.names(), sql.readsWholeRow(), sql.lookups(), sql.at());
  }

  public static boolean canBeAlias(Token token) {
    return token.kind() == Token.Kind.QUOTED_NAME
        || (token.kind() == Token.Kind.WORD && !Identifiers.isReserved(token.value()));
  }

  private static boolean is(List<Token> tokens, int i, String text) {
    return i >= 0 && i < tokens.size() && tokens.get(i).is(text);
  }

  /** The text with other names for the row's columns. */
  public static String renamed(UserSql sql, UnaryOperator<String> names) {
    List<Token> tokens = Lexer.tokens(sql.text());
    StringBuilder text = new StringBuilder(sql.text());
    for (int i = tokens.size() - 1; i >= 0; i--) {
      Token token = tokens.get(i);
      if (mayBeColumn(tokens, i) && !names.apply(token.value()).equals(token.value())) {
        text.replace(token.start(), token.end(), Identifiers.quote(names.apply(token.value())));
      }
    }
    return text.toString();
  }

  /** The text with another alias for the row. */
  static String underAlias(UserSql sql, String alias) {
    List<Token> tokens = Lexer.tokens(sql.text());
    StringBuilder text = new StringBuilder(sql.text());
    for (int i = tokens.size() - 1; i >= 0; i--) {
      if (tokens.get(i).isName()
          && ROW_ALIASES.contains(Text.lower(tokens.get(i).value()))
          && is(tokens, i + 1, ".")
          && !is(tokens, i - 1, ".")) {
        text.replace(tokens.get(i).start(), tokens.get(i).end(), alias);
      }
    }
    return text.toString();
  }

  private static boolean mayBeColumn(List<Token> tokens, int i) {
    return tokens.get(i).isName()
        && !is(tokens, i + 1, "(")
        && (!is(tokens, i - 1, ".")
            || (i >= 2 && ROW_ALIASES.contains(Text.lower(tokens.get(i - 2).value()))));
  }

  /**
   * The row's columns that it may read, each with the one field that follows it, if any. They are
   * in lower case.
   */
  public static Set<List<String>> fieldsInRow(UserSql sql) {
    List<Token> tokens = Lexer.tokens(sql.text());
    return IntStream.range(0, tokens.size())
        .filter(i -> mayBeColumn(tokens, i))
        .mapToObj(
            i ->
                (is(tokens, i + 1, ".") && i + 2 < tokens.size() && tokens.get(i + 2).isName()
                        ? Stream.of(i, i + 2)
                        : Stream.of(i))
                    .map(at -> Text.lower(tokens.get(at).value()))
                    .toList())
        .collect(Collectors.toSet());
  }

  /** True if the value is that column, or may be made from it. */
  public static boolean column(BoundConsumer.Assignment assignment, Column column) {
    return assignment instanceof BoundConsumer.Computed computed
        ? namesInRow(computed.sql()).contains(Text.lower(column.name()))
        : ((BoundConsumer.Copied) assignment).from().isNamed(column.name());
  }
}
