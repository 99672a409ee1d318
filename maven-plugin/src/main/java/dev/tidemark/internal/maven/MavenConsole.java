package dev.tidemark.internal.maven;

import dev.tidemark.internal.engine.Flag;
import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.text.Text;
import java.util.regex.Pattern;
import org.apache.maven.plugin.logging.Log;

/** Writes to Maven's log. A message is one entry, so parallel modules can't split it. */
record MavenConsole(Log log) implements FrontEnd {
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

  @Override
  public String spell(Flag flag) {
    return "-Dtidemark."
        + Pattern.compile("_(.)")
            .matcher(Text.lower(flag.name()))
            .replaceAll(letter -> Text.upper(letter.group(1)));
  }
}
