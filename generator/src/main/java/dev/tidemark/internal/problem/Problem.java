package dev.tidemark.internal.problem;

import dev.tidemark.internal.text.Text;

/** Something the user should know about a place in a file. The hint may be empty. */
public record Problem(Severity severity, Location at, String message, String hint) {
  private static final int EXCERPT_WIDTH = 120;
  private static final int MESSAGE_WIDTH = 1000;

  /** An error stops the command; a warning does not. */
  public enum Severity {
    ERROR,
    WARNING
  }

  /** The position and message, then the source line with a caret, then the hint. */
  public String render() {
    StringBuilder out = new StringBuilder(Text.oneLine(at.toString()));
    out.append(": ").append(Text.lower(severity.name())).append(": ");
    out.append(Text.oneLine(Text.abbreviate(message, MESSAGE_WIDTH)));
    CharSequence line = at.source().line(at.line());
    if (!line.isEmpty()) {
      int caret = Math.max(0, Math.min(at.column() - 1, line.length()));
      int from = Math.max(0, caret - EXCERPT_WIDTH + 20);
      CharSequence excerpt = line.subSequence(from, Math.min(line.length(), from + EXCERPT_WIDTH));
      out.append("\n    ").append(Text.oneLine(excerpt.toString()));
      out.append("\n    ").append(" ".repeat(caret - from)).append('^');
    }
    if (!hint.isEmpty()) {
      out.append("\n  hint: ").append(Text.oneLine(Text.abbreviate(hint, MESSAGE_WIDTH)));
    }
    return out.toString();
  }
}
