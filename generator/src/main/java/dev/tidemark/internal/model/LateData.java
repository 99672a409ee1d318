package dev.tidemark.internal.model;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.problem.Location;
import java.math.BigDecimal;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How far from its event time a row may arrive. Without a buffer, every partition is read. */
public record LateData(
    @Nullable Duration buffer,
    Duration early,
    @Nullable Duration recent,
    boolean lateness,
    @Nullable BigDecimal completeness,
    Location at) {
  /** How long completeness waits for a day when it has nothing to learn from. */
  public Duration bufferOrUsual() {
    return requireNonNullElse(buffer, Duration.ofDays(7));
  }

  public Duration recentOrUsual() {
    return requireNonNullElse(recent, Duration.ofDays(30));
  }
}
