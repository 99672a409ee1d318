package dev.tidemark.internal.sql;

import dev.tidemark.internal.syntax.Literals;
import java.util.List;
import java.util.stream.Stream;

/** BigQuery's functions on text. */
public final class Texts {
  public static final Expr UNKNOWN = of(Sql.NULL);

  private Texts() {}

  public static Expr of(Expr value) {
    return Expr.of("CAST(", value, " AS STRING)");
  }

  /** Pieces of text as one. Each is an expression, or else a text that is quoted here. */
  public static Expr joined(Object... pieces) {
    List<Doc> docs =
        Stream.of(pieces)
            .map(each -> each instanceof Expr value ? value : Sql.string((String) each))
            .map(each -> each.beside(Expr.Binding.SUM))
            .toList();
    return new Expr(Doc.items(Doc.Style.between("||"), docs), Expr.Binding.PRODUCT);
  }

  public static Expr joined(List<Expr> pieces) {
    return joined(pieces.toArray());
  }

  public static Condition matches(Expr text, String pattern) {
    return Expr.call("REGEXP_CONTAINS", text, Literals.string(pattern)).holds();
  }

  public static Expr firstCharacters(Expr text, int count) {
    return Expr.call("LEFT", text, count);
  }

  public static Expr lastCharacters(Expr text, int count) {
    return Expr.call("RIGHT", text, count);
  }

  public static Expr hex(Expr bytes) {
    return Expr.call("TO_HEX", bytes);
  }

  public static Expr replaced(Expr text, String part, String by) {
    return Expr.call("REPLACE", text, Literals.string(part), Literals.string(by));
  }

  public static Expr lowerCase(Expr text) {
    return Expr.call("LOWER", text);
  }

  /** A hash of 64 bits, which can narrow a search but must not decide one. */
  public static Expr fingerprint(Expr text) {
    return Expr.call("FARM_FINGERPRINT", text);
  }

  /** The first match of the pattern. */
  public static Expr extract(Expr text, String pattern) {
    return Expr.call("REGEXP_EXTRACT", text, Literals.string(pattern));
  }

  public static Condition startsWith(Expr text, String prefix) {
    return Expr.call("STARTS_WITH", text, Literals.string(prefix)).holds();
  }

  /** What follows a prefix that the text starts with. */
  public static Expr after(Expr text, String prefix) {
    return Expr.call("SUBSTR", text, Sql.number(prefix.codePointCount(0, prefix.length()) + 1L));
  }
}
