package dev.tidemark.internal.warehouse;

import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.warehouse.client.Ticker;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps changes to one table, routine or dataset under BigQuery's limit of 5 in 10 seconds. */
final class Pacer {
  private static final int LIMIT = 5;
  private static final Duration WINDOW = Duration.ofSeconds(10);

  private final Ticker ticker;
  private final Map<Name, Deque<Duration>> recent = new ConcurrentHashMap<>();

  Pacer(Ticker ticker) {
    this.ticker = ticker;
  }

  /** Makes a change once the object has room for one. A change counts from when it ended. */
  void pace(Name object, Runnable change) {
    Deque<Duration> ends = recent.computeIfAbsent(object, unused -> new ArrayDeque<>());
    synchronized (ends) {
      if (ends.size() == LIMIT) {
        Duration wait = ends.removeFirst().plus(WINDOW).minus(ticker.elapsed());
        if (!wait.isNegative()) {
          ticker.sleep(wait.plusMillis(1));
        }
      }
      try {
        change.run();
      } finally {
        ends.addLast(ticker.elapsed());
      }
    }
  }
}
