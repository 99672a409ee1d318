package dev.tidemark.internal.profile;

import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Delays in seconds, counted in buckets. Each bucket stands for its longest delay, so every answer
 * errs towards a longer delay and more missed rows.
 */
public record Histogram(NavigableMap<Double, Long> counts) {
  public static final Histogram EMPTY = new Histogram(Collections.emptyNavigableMap());

  static Histogram merge(Stream<Histogram> parts) {
    NavigableMap<Double, Long> counts = new TreeMap<>();
    parts.forEach(
        part -> part.counts.forEach((seconds, count) -> counts.merge(seconds, count, Long::sum)));
    return new Histogram(counts);
  }

  public long total() {
    return longerThan(Double.NEGATIVE_INFINITY);
  }

  public long longerThan(double seconds) {
    return counts.tailMap(seconds, false).values().stream().mapToLong(Long::longValue).sum();
  }

  /**
   * The shortest delay that at most this many rows exceed; null if no more rows than that were
   * measured.
   */
  public @Nullable Double exceededByAtMost(long rows) {
    long above = 0;
    for (Map.Entry<Double, Long> bucket : counts.descendingMap().entrySet()) {
      above += bucket.getValue();
      if (above > rows) {
        return bucket.getKey();
      }
    }
    return null;
  }

  /** 100 gives the maximum. */
  public @Nullable Double percentile(int percent) {
    return exceededByAtMost(total() * (100 - percent) / 100);
  }
}
