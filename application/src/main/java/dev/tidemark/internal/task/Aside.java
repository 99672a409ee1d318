package dev.tidemark.internal.task;

import dev.tidemark.internal.engine.Flag;
import dev.tidemark.internal.engine.FrontEnd;
import java.util.function.Consumer;

/**
 * Sends a command's running commentary to a quieter channel. Warnings and errors stay where they
 * are.
 */
record Aside(FrontEnd console, Consumer<String> commentary) implements FrontEnd {
  @Override
  public void info(String text) {
    commentary.accept(text);
  }

  @Override
  public void progress(String text) {
    commentary.accept(text);
  }

  @Override
  public void warn(String text) {
    console.warn(text);
  }

  @Override
  public void error(String text) {
    console.error(text);
  }

  @Override
  public String spell(Flag flag) {
    return console.spell(flag);
  }
}
