package dev.tidemark.internal.model;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.util.Comparator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * An interval in the words of BigQuery's scheduler, in UTC.
 *
 * @param anchor what an interval of over a day counts from; a shorter one starts anew each day
 */
public record Cron(String text, @Nullable Instant anchor) {
  public static final Duration SHORTEST = Duration.ofMinutes(5);
  private static final int DAY = 24 * 60;

  /**
   * A run on the full hour may fire twice, so the minute is another one. The seed spreads schedules
   * over the hour.
   */
  public static Cron of(Duration every, String seed) {
    long length = every.toMinutes();
    int choices = (int) Math.max(1, Math.min(length, 60) - 1);
    int minute =
        IntStream.range(0, choices)
            .map(i -> 1 + Math.floorMod((long) seed.hashCode() + i, choices))
            .boxed()
            .min(
                Comparator.comparing(
                        (Integer first) ->
                            runs(first, length).filter(time -> time % 60 == 0).count())
                    .thenComparing(first -> skipsARunAtMidnight(first, length)))
            .orElseThrow();
    String interval =
        length % 60 == 0 ? "every " + length / 60 + " hours" : "every " + length + " minutes";
    if (length > DAY) {
      return new Cron(interval, Instant.parse("2020-01-01T00:00:00Z").plusSeconds(60L * minute));
    }
    long last = runs(minute, length).max().orElseThrow();
    return new Cron(
        last == minute
            ? "every day " + clock(minute)
            : interval + " from " + clock(minute) + " to " + clock(Math.min(DAY - 1, last + 1)),
        null);
  }

  /** The minutes of a day at which it runs. The last is not too near the next day's first. */
  private static LongStream runs(int first, long length) {
    return LongStream.iterate(
        first,
        time -> time < DAY && time + SHORTEST.toMinutes() <= DAY + first,
        time -> time + Math.max(1, length));
  }

  /**
   * An interval that doesn't divide the day starts anew at midnight, and a late first run then
   * leaves a long gap.
   */
  private static boolean skipsARunAtMidnight(int first, long length) {
    return DAY + first - runs(first, length).max().orElseThrow() >= length + SHORTEST.toMinutes();
  }

  private static String clock(long minutes) {
    return LocalTime.MIDNIGHT.plusMinutes(minutes).toString();
  }
}
