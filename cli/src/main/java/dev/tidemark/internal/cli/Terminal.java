package dev.tidemark.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.engine.Flag;
import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.text.Text;
import java.io.PrintWriter;

/** Results go to standard output, and everything else to standard error. Both are UTF-8. */
record Terminal(PrintWriter out, PrintWriter err, boolean coloured) implements FrontEnd {
  private static final String RED = "\033[31m";
  private static final String YELLOW = "\033[33m";
  private static final String PLAIN = "\033[0m";

  /** The start script says whether both streams are a terminal; Java 17 can't tell. */
  static Terminal standard() {
    boolean coloured =
        Boolean.getBoolean("tidemark.terminal")
            && requireNonNullElse(System.getenv("NO_COLOR"), "").isEmpty()
            && !"dumb".equals(System.getenv("TERM"));
    return new Terminal(
        new PrintWriter(System.out, true, UTF_8),
        new PrintWriter(System.err, true, UTF_8),
        coloured);
  }

  @Override
  public void info(String text) {
    out.println(text);
  }

  @Override
  public void progress(String text) {
    err.println(text);
  }

  @Override
  public void activity(String text) {
    if (Boolean.getBoolean("tidemark.terminal")) {
      err.println(text);
    }
  }

  @Override
  public void warn(String text) {
    err.println(headline(YELLOW, text));
  }

  @Override
  public void error(String text) {
    err.println(headline(RED, text));
  }

  private String headline(String colour, String text) {
    int end = text.contains("\n") ? text.indexOf('\n') : text.length();
    return coloured ? colour + text.substring(0, end) + PLAIN + text.substring(end) : text;
  }

  @Override
  public String spell(Flag flag) {
    return "--" + Text.lower(flag.name()).replace('_', '-');
  }
}
