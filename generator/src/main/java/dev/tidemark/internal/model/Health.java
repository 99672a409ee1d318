package dev.tidemark.internal.model;

import dev.tidemark.internal.problem.Location;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The thresholds of the health script; null switches a check off. */
public record Health(
    @Nullable Duration quietFor,
    @Nullable BigDecimal maxBeyondBuffer,
    @Nullable BigDecimal maxUnreadable,
    @Nullable BigDecimal maxRejected,
    @Nullable Duration watermarkMargin,
    Setting<Duration> maxLag,
    @Nullable Duration schedule,
    Location at) {
  private static final Duration SHORTEST_LAG = Duration.ofHours(1);

  /** Unless it is stated, a consumer may miss two runs of its schedule, or else wait two days. */
  public @Nullable Duration maxLagOf(ConsumerSpec consumer) {
    Duration every = consumer.schedule();
    if (maxLag.stated()) {
      return maxLag.value();
    }
    return every == null
        ? Duration.ofDays(2 + consumer.lag().toDays())
        : Collections.max(List.of(SHORTEST_LAG, every.multipliedBy(3).plus(consumer.lag())));
  }
}
