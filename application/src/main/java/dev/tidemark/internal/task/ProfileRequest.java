package dev.tidemark.internal.task;

import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.value.Values;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * What to profile, as the user typed it.
 *
 * @param rows an export to profile offline, instead of the table
 * @param report where the HTML page goes
 */
public record ProfileRequest(
    @Nullable String table,
    @Nullable Path rows,
    @Nullable String from,
    @Nullable String to,
    String completeness,
    String maxBytes,
    ReportFormat format,
    Path report) {
  public static final String DEFAULT_COMPLETENESS = "99.9%";
  public static final String DEFAULT_MAX_BYTES = "100GiB";

  private static final int DEFAULT_DAYS = 14;

  /** By default the end of today, or no end for an export. */
  Instant end() {
    if (to != null) {
      return Inputs.parse("end", to, Values::instant);
    }
    return rows != null
        ? Instant.parse("9999-12-31T23:59:59Z")
        : Instant.now().truncatedTo(ChronoUnit.DAYS).plus(Duration.ofDays(1));
  }

  Instant start() {
    Instant end = end();
    Instant fallback =
        rows != null
            ? Instant.parse("0001-01-01T00:00:00Z")
            : end.minus(Duration.ofDays(DEFAULT_DAYS));
    Instant start = from == null ? fallback : Inputs.parse("start", from, Values::instant);
    if (start.isAfter(end)) {
      throw Failure.cannotRun(
          "Wrong range: it starts at " + start + ", after its end at " + end + ".");
    }
    return start;
  }

  /** A bare number up to 1 is a share, and above that a percentage. */
  BigDecimal wantedShare() {
    return Inputs.parse(
        "completeness",
        completeness,
        text ->
            text.matches("0?\\.\\d{1,12}|1(\\.0*)?")
                ? new BigDecimal(text)
                : Values.share(text.endsWith("%") ? text : text + "%"));
  }

  long byteCap() {
    return Inputs.bytes(maxBytes);
  }
}
