package dev.tidemark.internal.sql;

import java.util.ArrayList;
import java.util.List;

/** SQL whose line breaks are still open. The {@link Printer} chooses them. */
sealed interface Doc {
  /** The width of whatever can't stand on one line. */
  int TOO_WIDE = 1 << 20;

  /** How long it is on one line. */
  int width();

  /** SQL as it stands. A line break in it is kept. */
  record Text(String sql, int width) implements Doc {}

  /** Pieces side by side, with no break between them. */
  record Joined(List<Doc> pieces, int width) implements Doc {}

  /** Items between which a line may end. */
  record Items(Style style, List<Doc> items, int width) implements Doc {}

  /** A body that goes below its opening if the whole does not fit on one line. */
  record Nested(Doc opening, Doc body, String closing, int width) implements Doc {}

  /** An item that shares its line with no other, unless all of them fit on one. */
  record Apart(Doc doc, int width) implements Doc {}

  /** A comment, which goes above the line on which the SQL starts. */
  record Noted(String comment, Doc doc, int width) implements Doc {}

  /**
   * How items are parted.
   *
   * @param after ends each item but the last
   * @param before starts each item but the first
   * @param fills true to put as many on a line as fit, and false to give each its own
   */
  record Style(String after, String before, boolean fills, int indent) {
    static final Style LIST = new Style(",", "", true, 2);
    static final Style WORDS = new Style("", "", true, 2);
    static final Style LINES = new Style("", "", false, 0);

    /** They share lines only in a script. */
    static final Style CLAUSES = new Style("", "", true, 0);

    static Style between(String operator) {
      return new Style("", operator + " ", true, 2);
    }
  }

  static Text text(String sql) {
    return new Text(sql, sql.indexOf('\n') < 0 ? sql.length() : TOO_WIDE);
  }

  /** Each piece is a part of a query, or else SQL as its text says. */
  static Doc of(Object... pieces) {
    List<Doc> joined = new ArrayList<>(pieces.length);
    StringBuilder run = new StringBuilder();
    for (Object piece : pieces) {
      Doc doc = piece instanceof Part part ? part.doc() : piece instanceof Doc own ? own : null;
      if (doc == null || doc instanceof Text) {
        run.append(doc instanceof Text text ? text.sql() : piece);
        continue;
      }
      if (!run.isEmpty()) {
        joined.add(text(run.toString()));
        run.setLength(0);
      }
      joined.add(doc);
    }
    if (!run.isEmpty() || joined.isEmpty()) {
      joined.add(text(run.toString()));
    }
    return joined.size() == 1 ? joined.get(0) : new Joined(joined, widthOf(joined, 0));
  }

  static Doc list(List<?> items) {
    return items(Style.LIST, items);
  }

  static Doc items(Style style, List<?> items) {
    List<Doc> docs = new ArrayList<>(items.size());
    boolean plain = true;
    for (Object item : items) {
      Doc doc =
          item instanceof Part part
              ? part.doc()
              : item instanceof Doc own ? own : text(item.toString());
      plain &= doc instanceof Text;
      docs.add(doc);
    }
    if (docs.size() <= 1) {
      return docs.isEmpty() ? text("") : docs.get(0);
    }
    int gap = style.after().length() + 1 + style.before().length();
    Items all = new Items(style, docs, widthOf(docs, gap));
    // A break inside so short a phrase would only make it harder to read.
    return plain && all.width() <= 48 ? text(Printer.oneLine(all)) : all;
  }

  /** Each item has a line of its own, however short they are. */
  static Doc lines(List<Doc> items) {
    return new Items(Style.LINES, items, TOO_WIDE);
  }

  /** A closing word gets a line of its own, and a closing bracket ends the body's last. */
  static Doc nested(Doc opening, Doc body, String closing) {
    int spaces = Printer.isWord(closing) ? 2 : 0;
    return new Nested(
        opening,
        body,
        closing,
        Math.min(TOO_WIDE, opening.width() + body.width() + closing.length() + spaces));
  }

  static Doc bracketed(Part query) {
    return nested(text("("), query.doc(), ")");
  }

  private static int widthOf(List<Doc> docs, int gap) {
    int width = -gap;
    for (Doc doc : docs) {
      width = Math.min(TOO_WIDE, width + gap + doc.width());
    }
    return width;
  }
}
