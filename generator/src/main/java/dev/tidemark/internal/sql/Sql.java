package dev.tidemark.internal.sql;

import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Literals;
import dev.tidemark.internal.text.Text;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.IntStream;

/** Names, literals and the user's own SQL. */
public final class Sql {
  public static final Expr STAR = Expr.of("*");

  /** A NULL whose type its place gives. */
  public static final Expr NULL = Expr.of("NULL");

  public static final Expr ZERO = number(0);
  public static final Expr ONE = number(1);

  /** In a handler, the error that it has caught. */
  public static final Expr ERROR_MESSAGE = Expr.of("@@error.message");

  /** The rows that the statement before wrote or removed. */
  public static final Expr ROW_COUNT = Expr.of("@@row_count");

  /** What the script has billed so far. */
  public static final Expr BYTES_BILLED = Expr.of("@@script.bytes_billed");

  private Sql() {}

  /** A column of the step before, or a script's variable. */
  public static Expr name(String name) {
    return Expr.of(Identifiers.quote(name));
  }

  /** The same for a BOOL. */
  public static Condition flag(String name) {
    return name(name).holds();
  }

  public static List<Expr> names(List<String> names) {
    return names.stream().map(Sql::name).toList();
  }

  /** Fails the statement that evaluates it. */
  public static Expr error(Expr message) {
    return Expr.call("ERROR", message);
  }

  /** A query parameter, without its {@code @}. */
  public static Expr parameter(String name) {
    return Expr.of("@", Identifiers.quote(name));
  }

  public static Expr number(long value) {
    return Expr.of(value);
  }

  public static Expr number(BigDecimal value) {
    return Expr.of(value.stripTrailingZeros().toPlainString());
  }

  public static Expr string(String text) {
    return Expr.of(Literals.string(text));
  }

  /** The first columns of a query, for a GROUP BY or an ORDER BY. */
  public static List<Expr> positions(int count) {
    return IntStream.rangeClosed(1, count).mapToObj(Sql::number).toList();
  }

  /** The user's expression, in brackets if a line break or a comment in it needs them. */
  public static Expr value(UserSql sql) {
    return Expressions.isOneLine(sql.text())
        ? new Expr(Doc.text(sql.text()), Expr.Binding.UNKNOWN)
        : condition(sql);
  }

  public static Condition condition(UserSql sql) {
    return Expr.of(Doc.text(Expressions.bracketed(sql.text()))).holds();
  }

  /** Each row of a query as JSON text. */
  public static String asJson(String query) {
    return "SELECT TO_JSON_STRING(t)\nFROM (" + Text.indent("\n" + query, 2) + "\n) AS t";
  }
}
