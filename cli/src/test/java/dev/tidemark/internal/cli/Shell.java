package dev.tidemark.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;

/** Runs commands in this process, and keeps what the last one printed. */
final class Shell {
  StringWriter out = new StringWriter();
  StringWriter err = new StringWriter();

  int run(String... arguments) {
    out = new StringWriter();
    err = new StringWriter();
    return Main.run(
        new Terminal(new PrintWriter(out, true), new PrintWriter(err, true), false), arguments);
  }

  /** Returns the standard output. */
  String succeeds(String... arguments) {
    assertThat(run(arguments)).as(() -> out + "\n" + err).isZero();
    return out.toString();
  }
}
