package dev.tidemark.internal.text;

import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Counts the items of a piece of work, and says how far it has got every few seconds. Short work
 * says nothing.
 */
public final class ProgressCount {
  private static final Duration PAUSE = Duration.ofSeconds(2);

  private final String doing;
  private final int total;
  private final String noun;
  private final Consumer<String> out;
  private final LongSupplier nanos;
  private long lastSaid;
  private int count;

  public ProgressCount(String doing, int total, String noun, Consumer<String> out) {
    this(doing, total, noun, out, System::nanoTime);
  }

  public ProgressCount(
      String doing, int total, String noun, Consumer<String> out, LongSupplier nanos) {
    this.doing = doing;
    this.total = total;
    this.noun = noun;
    this.out = out;
    this.nanos = nanos;
    this.lastSaid = nanos.getAsLong();
  }

  /** Returns the item, so that it can stand in a stream. */
  public synchronized <T> T count(T item) {
    count++;
    if (nanos.getAsLong() - lastSaid >= PAUSE.toNanos()) {
      lastSaid = nanos.getAsLong();
      out.accept(doing + " " + Text.number(count) + " of " + Text.count(total, noun) + "...");
    }
    return item;
  }
}
