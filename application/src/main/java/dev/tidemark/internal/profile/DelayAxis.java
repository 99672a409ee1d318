package dev.tidemark.internal.profile;

import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A logarithmic axis of delays between two positions. A delay off either end is drawn on it. */
record DelayAxis(List<Duration> ticks, double from, double to) {
  private static final List<Duration> TICKS =
      Stream.of("1s", "10s", "1m", "10m", "1h", "6h", "1d", "7d", "30d", "365d")
          .map(Durations::parse)
          .toList();

  /** The ticks from the shortest delay to the first that is longer than the longest. */
  static DelayAxis of(Duration shortest, double longestSeconds, double from, double to) {
    List<Duration> ticks = new ArrayList<>();
    for (Duration tick : TICKS) {
      boolean covered =
          ticks.size() >= 2 && ticks.get(ticks.size() - 1).toSeconds() > longestSeconds;
      if (tick.compareTo(shortest) >= 0 && !covered) {
        ticks.add(tick);
      }
    }
    return new DelayAxis(ticks, from, to);
  }

  double at(Duration delay) {
    return at((double) delay.toSeconds());
  }

  double at(double seconds) {
    double low = Math.log((double) ticks.get(0).toSeconds());
    double high = Math.log((double) ticks.get(ticks.size() - 1).toSeconds());
    double share = (Math.log(Math.max(seconds, 0.001)) - low) / (high - low);
    return from + (to - from) * Math.max(0, Math.min(1, share));
  }
}
