package dev.tidemark.internal.sql;

import java.util.List;
import java.util.Map;

/** BigQuery's functions on arrays. */
public final class Lists {
  public static final Expr EMPTY = Expr.of("[]");

  private static final Doc.Style ONE_EACH = new Doc.Style(",", "", false, 0);

  private Lists() {}

  public static Expr of(List<? extends Expr> elements) {
    return Expr.of("[", Doc.list(elements), "]");
  }

  /** The same with a line for each element, so that one more changes no other line. */
  public static Expr onLines(List<? extends Expr> elements) {
    return Expr.of(Doc.nested(Doc.text("["), Doc.items(ONE_EACH, elements), "]"));
  }

  /** The element at this position, from 0. */
  public static Expr at(Expr array, Expr position) {
    return Expr.of(array, "[", position, "]");
  }

  /** The same, but NULL past the end. */
  public static Expr safeAt(Expr array, Expr position) {
    return at(array, Expr.call("SAFE_OFFSET", position));
  }

  public static Expr orEmpty(Expr array) {
    return Choices.ifNull(array, EMPTY);
  }

  public static Expr length(Expr array) {
    return Expr.call("ARRAY_LENGTH", array);
  }

  public static Expr joined(Expr texts) {
    return Expr.call("ARRAY_TO_STRING", texts, "', '");
  }

  /** The whole numbers from the first through the last. */
  public static Expr range(Expr first, Expr last) {
    return Expr.call("GENERATE_ARRAY", first, last);
  }

  /** The number of an ordered array's elements that are not above the value. */
  public static Expr bucket(Expr value, Expr bounds) {
    return Expr.call("RANGE_BUCKET", value, bounds);
  }

  /** The words whose tests hold. */
  public static Expr wordsThatHold(Map<Condition, String> words) {
    return Expr.call(
        "ARRAY_CONCAT",
        words.entrySet().stream()
            .map(
                each ->
                    Choices.choose(each.getKey(), of(List.of(Sql.string(each.getValue()))), EMPTY))
            .toArray());
  }

  public static Expr joinedTo(Expr first, Expr second) {
    return Expr.call("ARRAY_CONCAT", first, second);
  }

  /** The words of a text. */
  public static Expr words(Expr text) {
    return Expr.call("SPLIT", text, "' '");
  }

  /** The type is stated, so that it may be empty, and its elements may have a bare NULL. */
  public static Expr typed(String elementType, List<? extends Expr> elements) {
    return Expr.of("ARRAY<" + elementType + ">", of(elements));
  }
}
