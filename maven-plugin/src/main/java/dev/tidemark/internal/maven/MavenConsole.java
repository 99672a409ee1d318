package dev.tidemark.internal.maven;

import dev.tidemark.internal.output.Console;
import org.apache.maven.plugin.logging.Log;

/** Writes to Maven's log. A message is one entry, so parallel modules can't split it. */
record MavenConsole(Log log) implements Console {
  @Override
  public void info(String text) {
    log.info(text);
  }

  @Override
  public void failingResult(String text) {
    log.error(text);
  }

  @Override
  public void progress(String text) {
    log.info(text);
  }

  @Override
  public void warn(String text) {
    log.warn(text);
  }

  @Override
  public void error(String text) {
    log.error(text);
  }
}
