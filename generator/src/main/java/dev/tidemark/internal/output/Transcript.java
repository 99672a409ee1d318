package dev.tidemark.internal.output;

import java.util.ArrayList;
import java.util.List;

/** A console that keeps what it is told. */
public final class Transcript implements Console {
  private final List<String> messages = new ArrayList<>();

  public synchronized List<String> messages() {
    return List.copyOf(messages);
  }

  @Override
  public synchronized void info(String text) {
    messages.add(text);
  }

  @Override
  public void progress(String text) {
    info(text);
  }

  @Override
  public void warn(String text) {
    info(text);
  }

  @Override
  public void error(String text) {
    info(text);
  }

  @Override
  public String toString() {
    return String.join("\n", messages());
  }
}
