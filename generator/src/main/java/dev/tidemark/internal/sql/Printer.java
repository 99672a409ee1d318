package dev.tidemark.internal.sql;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Lays SQL out in lines. Whatever fits on one line stands on one. */
final class Printer {
  static final int WIDTH = 132;

  private static final List<String> INDENTS = IntStream.range(0, 32).mapToObj(" "::repeat).toList();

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
    Printer printer = new Printer(Math.min(doc.width, 4096), isDense);
    printer.write(doc, 0, 1);
    return printer.out.toString();
  }

  static boolean isWord(String closing) {
    return closing.isEmpty() || Character.isLetter(closing.charAt(0));
  }

  /** The tail is the width of what must follow on the same line. */
  private void write(Doc doc, int indent, int tail) {
    if (fits(doc, tail)) {
      flat(doc);
      return;
    }
    switch (doc.kind) {
      case TEXT -> verbatim(doc.text, indent);
      case JOINED -> joined(doc.parts, indent, tail);
      case ITEMS ->
          items(
              doc.style,
              isDense && doc.style == Doc.Style.CLAUSES
                  ? addClauses(doc, new ArrayList<>()).toArray(Doc[]::new)
                  : doc.parts,
              indent + doc.style.indent,
              tail);
      case NESTED -> nested(doc.parts[0], doc.parts[1], doc.text, indent, tail);
      case APART -> write(doc.parts[0], indent, tail);
      case NOTED -> {
        comment(doc.text);
        write(doc.parts[0], indent, tail);
      }
    }
  }

  private void joined(Doc[] pieces, int indent, int tail) {
    for (int i = 0; i < pieces.length; i++) {
      int next =
          i + 1 < pieces.length && pieces[i + 1].isText() ? pieces[i + 1].width % Doc.TOO_WIDE : 0;
      write(pieces[i], indent, next + (i + (next > 0 ? 2 : 1) == pieces.length ? tail : 0));
    }
  }

  /** The clauses of a statement, with those of its query among them. */
  private static List<Doc> addClauses(Doc doc, List<Doc> clauses) {
    if (doc.style == Doc.Style.CLAUSES) {
      for (Doc part : doc.parts) {
        addClauses(part, clauses);
      }
    } else {
      clauses.add(doc);
    }
    return clauses;
  }

  private void items(Doc.Style style, Doc[] items, int indent, int tail) {
    boolean mayShare = false;
    for (int i = 0; i < items.length; i++) {
      Doc item = items[i];
      int rest = i + 1 == items.length ? tail : style.after.length();
      boolean shares =
          style.fills
              && (isDense
                  ? item.kind != Doc.Kind.APART || item.width <= WIDTH / 2
                  : item.kind != Doc.Kind.APART && style != Doc.Style.CLAUSES);
      if (i > 0) {
        append(style.after);
        // A clause that says little may also end the last line of a long
        // clause.
        boolean trails =
            isDense
                && style == Doc.Style.CLAUSES
                && item.isText()
                && (item.text.startsWith("GROUP BY")
                    || item.text.equals("WHERE TRUE")
                    || (i + 1 == items.length && item.text.startsWith("FROM")));
        if ((mayShare || trails) && shares && fits(item, 1 + style.before.length() + rest)) {
          append(" ");
        } else {
          newLine(indent);
        }
        append(style.before);
      } else if (style == Doc.Style.LIST
          && !fits(item, rest)
          && column > WIDTH / 3
          && indent + item.width + rest <= WIDTH
          && out.charAt(out.length() - 1) == '(') {
        // An argument that fits on a line is not broken to start on this one.
        newLine(indent);
      }
      int before = lines;
      write(item, indent, rest);
      mayShare = shares && lines == before;
    }
  }

  /** The width of a query's first clause, or only of its first column if that is short. */
  private static int widthOfStart(Doc doc) {
    if (doc.style.indent == 0 && doc.style.after.isEmpty() && doc.style != Doc.Style.LINES) {
      return widthOfStart(doc.parts[0]);
    }
    if (doc.kind == Doc.Kind.JOINED && doc.parts[0].text.equals("WITH ")) {
      return WIDTH / 5;
    }
    return doc.kind == Doc.Kind.JOINED
            && doc.parts[1].kind == Doc.Kind.ITEMS
            && doc.parts[1].parts[0].width <= WIDTH / 3
        ? doc.parts[0].width + doc.parts[1].parts[0].width + 1
        : doc.width;
  }

  private void nested(Doc opening, Doc body, String closing, int indent, int tail) {
    boolean isWord = isWord(closing);
    int before = lines;
    write(opening, indent, 0);
    // In a script, a subquery whose first clause fits starts right after its bracket.
    int first = widthOfStart(body);
    if (!isDense || isWord || lines > before || first == body.width || column + first > WIDTH) {
      newLine(indent + 2);
    }
    write(body, indent + 2, isWord ? 0 : closing.length() + tail);
    if (isWord && !closing.isEmpty()) {
      // In a script, the indentation shows a block, so its end may follow what stands last in it.
      if (isDense
          && out.indexOf("; END", lineStart) < 0
          && column + 1 + closing.length() <= WIDTH) {
        append(" ");
      } else {
        newLine(indent);
      }
    }
    append(closing);
  }

  private void flat(Doc doc) {
    if (doc.isText()) {
      append(doc.text);
      return;
    }
    if (doc.kind == Doc.Kind.NOTED) {
      comment(doc.text);
    }
    boolean isSpaced = doc.kind == Doc.Kind.NESTED && isWord(doc.text);
    for (int i = 0; i < doc.parts.length; i++) {
      if (i > 0 && (isSpaced || doc.kind == Doc.Kind.ITEMS)) {
        append(doc.style.gap);
      }
      flat(doc.parts[i]);
    }
    if (doc.kind == Doc.Kind.NESTED) {
      append(isSpaced && !doc.text.isEmpty() ? " " + doc.text : doc.text);
    }
  }

  private boolean fits(Doc doc, int tail) {
    return column + doc.width + tail <= WIDTH;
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
    out.append(indent < INDENTS.size() ? INDENTS.get(indent) : " ".repeat(indent));
  }

  private void append(String text) {
    out.append(text);
    column += text.length();
  }
}
