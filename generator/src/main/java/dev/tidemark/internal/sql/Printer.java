package dev.tidemark.internal.sql;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Lays SQL out in lines. Whatever fits on one line stands on one. */
final class Printer {
  static final int WIDTH = 130;

  private final StringBuilder out;

  /** An oddity is explained where it first stands. */
  private final Set<String> comments = new HashSet<>();

  private int lineStart;
  private int lineIndent;
  private int column;
  private int lines;

  /**
   * True for a script, whose clauses and short items share lines. A view or a definition is read
   * more closely, and gives each its own.
   */
  private final boolean isDense;

  private Printer(int capacity, boolean isDense) {
    this.isDense = isDense;
    out = new StringBuilder(capacity);
  }

  static String print(Doc doc, boolean isDense) {
    Printer printer = new Printer(Math.min(doc.width(), 4096), isDense);
    printer.write(doc, 0, 1);
    return printer.out.toString();
  }

  static String oneLine(Doc doc) {
    Printer printer = new Printer(doc.width(), false);
    printer.flat(doc);
    return printer.out.toString();
  }

  static boolean isWord(String closing) {
    return closing.isEmpty() || Character.isLetter(closing.charAt(0));
  }

  /** The tail is the width of what must follow on the same line. */
  private void write(Doc doc, int indent, int tail) {
    if (fits(doc, tail)) {
      flat(doc);
    } else if (doc instanceof Doc.Text text) {
      verbatim(text.sql(), indent);
    } else if (doc instanceof Doc.Joined joined) {
      List<Doc> pieces = joined.pieces();
      for (int i = 0; i < pieces.size(); i++) {
        int next =
            i + 1 < pieces.size() && pieces.get(i + 1) instanceof Doc.Text text
                ? text.width() % Doc.TOO_WIDE
                : 0;
        write(pieces.get(i), indent, next + (i + (next > 0 ? 2 : 1) == pieces.size() ? tail : 0));
      }
    } else if (doc instanceof Doc.Items items) {
      items(
          isDense && items.style().equals(Doc.Style.CLAUSES)
              ? new Doc.Items(items.style(), clausesOf(items), items.width())
              : items,
          indent + items.style().indent(),
          tail);
    } else if (doc instanceof Doc.Nested nested) {
      nested(nested, indent, tail);
    } else if (doc instanceof Doc.Noted noted) {
      comment(noted.comment());
      write(noted.doc(), indent, tail);
    } else {
      write(((Doc.Apart) doc).doc(), indent, tail);
    }
  }

  /** The clauses of a statement, with those of its query among them. */
  private static List<Doc> clausesOf(Doc doc) {
    return doc instanceof Doc.Items items && items.style().equals(Doc.Style.CLAUSES)
        ? items.items().stream().flatMap(each -> clausesOf(each).stream()).toList()
        : List.of(doc);
  }

  private void items(Doc.Items list, int indent, int tail) {
    Doc.Style style = list.style();
    boolean mayShare = false;
    for (int i = 0; i < list.items().size(); i++) {
      Doc item = list.items().get(i);
      int rest = i + 1 == list.items().size() ? tail : style.after().length();
      boolean shares =
          style.fills()
              && (isDense
                  ? !(item instanceof Doc.Apart) || item.width() <= WIDTH / 2
                  : !(item instanceof Doc.Apart) && !style.equals(Doc.Style.CLAUSES));
      if (i > 0) {
        append(style.after());
        // A plain GROUP BY may also end the last line of a long clause.
        boolean trails =
            isDense
                && style.equals(Doc.Style.CLAUSES)
                && item instanceof Doc.Text text
                && text.sql().startsWith("GROUP BY");
        if ((mayShare || trails) && shares && fits(item, 1 + style.before().length() + rest)) {
          append(" ");
        } else {
          newLine(indent);
        }
        append(style.before());
      } else if (style.equals(Doc.Style.LIST)
          && !fits(item, rest)
          && column > WIDTH / 3
          && indent + item.width() + rest <= WIDTH
          && out.charAt(out.length() - 1) == '(') {
        // An argument that fits on a line is not broken to start on this one.
        newLine(indent);
      }
      int before = lines;
      write(item, indent, rest);
      mayShare = shares && lines == before;
    }
  }

  /** The width of a query's first clause, or only of its first column if that is a mere name. */
  private static int widthOfStart(Doc doc) {
    if (doc instanceof Doc.Items items
        && items.style().indent() == 0
        && items.style().after().isEmpty()
        && !items.style().equals(Doc.Style.LINES)) {
      return widthOfStart(items.items().get(0));
    }
    return doc instanceof Doc.Joined joined
            && joined.pieces().get(1) instanceof Doc.Items list
            && list.items().get(0).width() <= 8
        ? joined.pieces().get(0).width() + 9
        : doc.width();
  }

  private void nested(Doc.Nested nested, int indent, int tail) {
    boolean isWord = isWord(nested.closing());
    int before = lines;
    write(nested.opening(), indent, 0);
    // In a script, a subquery whose first clause fits starts right after its bracket.
    int first = widthOfStart(nested.body());
    if (!isDense
        || isWord
        || lines > before
        || first == nested.body().width()
        || column + first > WIDTH) {
      newLine(indent + 2);
    }
    write(nested.body(), indent + 2, isWord ? 0 : nested.closing().length() + tail);
    if (isWord && !nested.closing().isEmpty()) {
      newLine(indent);
    }
    append(nested.closing());
  }

  private void flat(Doc doc) {
    if (doc instanceof Doc.Text text) {
      append(text.sql());
    } else if (doc instanceof Doc.Joined joined) {
      joined.pieces().forEach(this::flat);
    } else if (doc instanceof Doc.Items list) {
      for (int i = 0; i < list.items().size(); i++) {
        if (i > 0) {
          append(list.style().after());
          append(" ");
          append(list.style().before());
        }
        flat(list.items().get(i));
      }
    } else if (doc instanceof Doc.Nested nested) {
      flat(nested.opening());
      append(isWord(nested.closing()) ? " " : "");
      flat(nested.body());
      append(isWord(nested.closing()) && !nested.closing().isEmpty() ? " " : "");
      append(nested.closing());
    } else if (doc instanceof Doc.Noted noted) {
      comment(noted.comment());
      flat(noted.doc());
    } else {
      flat(((Doc.Apart) doc).doc());
    }
  }

  private boolean fits(Doc doc, int tail) {
    return column + doc.width() + tail <= WIDTH;
  }

  /** These lines may be inside a comment of the user's, so none of ours goes between them. */
  private void verbatim(String sql, int indent) {
    int start = 0;
    for (int end = sql.indexOf('\n'); end >= 0; end = sql.indexOf('\n', start)) {
      out.append(sql, start, end + 1).append(" ".repeat(indent));
      column = indent;
      lines++;
      start = end + 1;
    }
    append(sql.substring(start));
  }

  private void comment(String text) {
    if (comments.add(text)) {
      String line = " ".repeat(lineIndent) + "-- " + text + "\n";
      out.insert(lineStart, line);
      lineStart += line.length();
    }
  }

  private void newLine(int indent) {
    // An empty line keeps no indentation.
    if (out.length() == lineStart + lineIndent) {
      out.setLength(lineStart);
    }
    out.append('\n');
    lines++;
    startLine(indent);
  }

  private void startLine(int indent) {
    lineStart = out.length();
    lineIndent = indent;
    column = indent;
    out.append(" ".repeat(indent));
  }

  private void append(String text) {
    out.append(text);
    column += text.length();
  }
}
