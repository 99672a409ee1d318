package dev.tidemark.internal.rows;

import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.value.Values;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Reads the value of a time column as BigQuery's clients and the vendors' raw events write it. */
final class ExportedTimes {
  private static final BigDecimal YEAR_5138 = BigDecimal.TEN.pow(11);

  private ExportedTimes() {}

  /**
   * A number counts from 1970. Seconds, millis, micros and nanos each have sizes of their own for
   * the years 1973 to 5138, and the column is known to be a time, so its size tells the unit.
   */
  static Instant read(String text) {
    if (!text.matches("-?\\d{1,20}(\\.\\d{1,20})?([eE]\\+?1?\\d)?")) {
      return Values.instant(text.replaceFirst("\\[[\\w/+-]+]$", ""));
    }
    BigDecimal seconds = new BigDecimal(text);
    for (int smaller = 0; smaller < 3 && seconds.abs().compareTo(YEAR_5138) >= 0; smaller++) {
      seconds = seconds.movePointLeft(3);
    }
    if (seconds.compareTo(YEAR_5138) >= 0
        || seconds.longValue() < Times.FIRST.getEpochSecond()
        || text.matches("\\d{5}([.,]\\d+)?|(19|20)\\d{6}(\\d{6})?")) {
      throw new BadValue(
          text + " is no plausible count since 1970",
          "export times as text, such as 2025-05-04 10:00:00");
    }
    return Instant.EPOCH.plus(seconds.movePointRight(6).longValue(), ChronoUnit.MICROS);
  }
}
