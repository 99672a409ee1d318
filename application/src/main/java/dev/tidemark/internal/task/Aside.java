package dev.tidemark.internal.task;

import dev.tidemark.internal.engine.Flag;
import dev.tidemark.internal.engine.FrontEnd;

/** Keeps a command's running commentary out of its result, where that is JSON. */
record Aside(FrontEnd console) implements FrontEnd {
  @Override
  public void info(String text) {
    console.progress(text);
  }

  @Override
  public void progress(String text) {
    console.progress(text);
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
