package dev.tidemark.internal.sql;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * SQL whose line breaks are still open. The {@link Printer} chooses them. A project makes millions
 * of these before Java has optimised anything, so it is one final class over arrays.
 */
final class Doc {
  /** The width of whatever can't stand on one line. */
  static final int TOO_WIDE = 1 << 20;

  private static final Doc[] NO_PARTS = {};
  private static final Doc BRACKET = text("(");

  enum Kind {
    /** The text is SQL as it stands. A line break in it is kept. */
    TEXT,
    /** The parts stand side by side, with no break between them. */
    JOINED,
    /** A line may end between the parts. */
    ITEMS,
    /** An opening, and a body that goes below it unless all fits on a line. The text closes it. */
    NESTED,
    /** The one part shares its line with no other item, unless all of them fit on one. */
    APART,
    /** The text is a comment, which goes above the line on which the one part starts. */
    NOTED
  }

  /** How items are parted. */
  static final class Style {
    static final Style LIST = new Style(",", "", true, 2);
    static final Style WORDS = new Style("", "", true, 2);
    static final Style LINES = new Style("", "", false, 0);

    /** They share lines only in a script. */
    static final Style CLAUSES = new Style("", "", true, 0);

    private static final Map<String, Style> OPERATORS = new ConcurrentHashMap<>();

    /** What ends each item but the last, and what starts each but the first. */
    final String after;

    final String before;

    /** True to put as many on a line as fit, and false to give each its own. */
    final boolean fills;

    final int indent;

    /** What stands between two items on one line. */
    final String gap;

    Style(String after, String before, boolean fills, int indent) {
      this.after = after;
      this.before = before;
      this.fills = fills;
      this.indent = indent;
      this.gap = after + " " + before;
    }

    static Style between(String operator) {
      Style known = OPERATORS.get(operator);
      return known != null
          ? known
          : OPERATORS.computeIfAbsent(operator, word -> new Style("", word + " ", true, 2));
    }
  }

  final Kind kind;
  final String text;
  final Style style;
  final Doc[] parts;

  /** How long it is on one line. */
  final int width;

  private Doc(Kind kind, String text, Style style, Doc[] parts, int width) {
    this.kind = kind;
    this.text = text;
    this.style = style;
    this.parts = parts;
    this.width = Math.min(TOO_WIDE, width);
  }

  static Doc text(String sql) {
    return text(sql, sql.indexOf('\n') < 0 ? sql.length() : TOO_WIDE);
  }

  static Doc text(String sql, int width) {
    return new Doc(Kind.TEXT, sql, Style.WORDS, NO_PARTS, width);
  }

  private static Doc word(String sql) {
    return text(sql, sql.length());
  }

  boolean isText() {
    return kind == Kind.TEXT;
  }

  /**
   * Each piece is a part of a query, or else SQL without a line break. Neighbouring texts become
   * one.
   */
  static Doc of(Object... pieces) {
    if (pieces.length == 1) {
      return one(pieces[0]);
    }
    Doc[] parts = new Doc[pieces.length];
    int count = 0;
    for (Object piece : pieces) {
      Doc doc = one(piece);
      if (count > 0 && doc.isText() && parts[count - 1].isText()) {
        Doc last = parts[count - 1];
        parts[count - 1] = text(last.text.concat(doc.text), last.width + doc.width);
      } else if (doc.width > 0) {
        parts[count++] = doc;
      }
    }
    if (count <= 1) {
      return count == 0 ? text("") : parts[0];
    }
    Doc[] joined = count == parts.length ? parts : Arrays.copyOf(parts, count);
    return new Doc(Kind.JOINED, "", Style.WORDS, joined, widthOf(joined, 0));
  }

  private static Doc one(Object piece) {
    return piece instanceof Doc own
        ? own
        : piece instanceof Part part ? part.doc() : word(piece.toString());
  }

  static Doc list(List<?> items) {
    return items(Style.LIST, items.toArray());
  }

  static Doc items(Style style, List<?> items) {
    return items(style, items.toArray());
  }

  static Doc items(Style style, Object... items) {
    if (items.length <= 1) {
      return items.length == 0 ? text("") : one(items[0]);
    }
    Doc[] parts = new Doc[items.length];
    boolean plain = true;
    for (int i = 0; i < items.length; i++) {
      parts[i] = one(items[i]);
      plain &= parts[i].isText();
    }
    int width = widthOf(parts, style.gap.length());
    if (!plain || width > 48) {
      return new Doc(Kind.ITEMS, "", style, parts, width);
    }
    // A break inside so short a phrase would only make it harder to read.
    StringBuilder phrase = new StringBuilder(width).append(parts[0].text);
    for (int i = 1; i < parts.length; i++) {
      phrase.append(style.gap).append(parts[i].text);
    }
    return text(phrase.toString(), width);
  }

  /** Each item has a line of its own, however short they are. */
  static Doc lines(List<Doc> items) {
    return new Doc(Kind.ITEMS, "", Style.LINES, items.toArray(NO_PARTS), TOO_WIDE);
  }

  /** A closing word gets a line of its own, and a closing bracket ends the body's last. */
  static Doc nested(Doc opening, Doc body, String closing) {
    int width = opening.width + body.width + closing.length() + (Printer.isWord(closing) ? 2 : 0);
    return new Doc(Kind.NESTED, closing, Style.WORDS, new Doc[] {opening, body}, width);
  }

  static Doc bracketed(Part query) {
    return nested(BRACKET, query.doc(), ")");
  }

  Doc apart() {
    return new Doc(Kind.APART, "", Style.WORDS, new Doc[] {this}, width);
  }

  Doc noted(String comment) {
    return new Doc(Kind.NOTED, comment, Style.WORDS, new Doc[] {this}, width);
  }

  private static int widthOf(Doc[] parts, int gap) {
    int width = -gap;
    for (Doc part : parts) {
      width = Math.min(TOO_WIDE, width + gap + part.width);
    }
    return width;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Doc doc
        && width == doc.width
        && kind == doc.kind
        && text.equals(doc.text)
        && style.gap.equals(doc.style.gap)
        && Arrays.equals(parts, doc.parts);
  }

  @Override
  public int hashCode() {
    return 31 * width + text.hashCode();
  }
}
