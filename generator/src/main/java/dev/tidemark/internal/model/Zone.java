package dev.tidemark.internal.model;

import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.text.Suggestions;
import java.time.ZoneId;
import java.util.TreeSet;

/** A time zone as BigQuery names it: {@code Asia/Tokyo} or {@code +09:00}. */
public record Zone(String name) {
  public static final Zone UTC = new Zone("UTC");

  /** Throws {@link BadValue} for a zone that does not exist. */
  public static Zone parse(String name) {
    if (name.matches("UTC|[-+](0\\d|1[0-4])(:[0-5]\\d)?")) {
      return new Zone(name);
    }
    String closest = Suggestions.closest(name, new TreeSet<>(ZoneId.getAvailableZoneIds()));
    if (closest == null || !closest.equalsIgnoreCase(name)) {
      throw new BadValue(
          "'" + name + "' is not a time zone",
          closest == null || !name.contains("/")
              ? "write one such as Asia/Tokyo or +09:00"
              : "did you mean '" + closest + "'?");
    }
    return new Zone(closest);
  }

  /**
   * True if its clocks have been set back over midnight or by part of an hour, so that a day or an
   * hour comes back after the next has begun.
   */
  public boolean returnsToPeriods() {
    return !isOffset()
        && ZoneId.of(name).getRules().getTransitions().stream()
            .anyMatch(
                change ->
                    change.isOverlap()
                        && change.getDateTimeBefore().getYear() >= 1960
                        && (change.getDuration().toMinutesPart() != 0
                            || change
                                .getDateTimeAfter()
                                .toLocalDate()
                                .isBefore(
                                    change.getDateTimeBefore().minusSeconds(1).toLocalDate())));
  }

  public boolean isOffset() {
    return name.startsWith("+") || name.startsWith("-");
  }

  @Override
  public String toString() {
    return name;
  }
}
