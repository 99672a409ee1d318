package dev.tidemark.internal.sql;

import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.syntax.Literals;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;

/**
 * BigQuery's functions on times. A project can set a default time zone, so each one that depends on
 * a zone takes it as an argument, and every literal carries its offset.
 */
public final class Times {
  public static final Instant FIRST = Instant.parse("0001-01-01T00:00:00Z");
  public static final Instant LAST = Instant.parse("9999-12-31T23:59:59.999999Z");

  private Times() {}

  public static Expr now() {
    return Expr.of("CURRENT_TIMESTAMP()");
  }

  public static Expr unknown() {
    return Expr.of("CAST(NULL AS TIMESTAMP)");
  }

  public static Expr literal(Instant time) {
    return Expr.of(Literals.timestamp(time));
  }

  /** Midnight UTC of a day, as a TIMESTAMP, DATETIME or DATE. */
  public static Expr literal(LocalDate day, TypeKind kind) {
    return Expr.of(
        kind == TypeKind.TIMESTAMP
            ? Literals.timestamp(day.atStartOfDay(ZoneOffset.UTC).toInstant())
            : kind + " '" + day + "'");
  }

  public static Expr plus(Expr time, Duration length) {
    return shifted("TIMESTAMP_ADD", time, length);
  }

  public static Expr minus(Expr time, Duration length) {
    return shifted("TIMESTAMP_SUB", time, length);
  }

  /** NULL past the last year, where the plain form would fail the query. */
  public static Expr safePlus(Expr time, Duration length) {
    return shifted("SAFE.TIMESTAMP_ADD", time, length);
  }

  public static Expr safeMinus(Expr time, Duration length) {
    return shifted("SAFE.TIMESTAMP_SUB", time, length);
  }

  public static Expr safeMinusMicros(Expr time, Expr micros) {
    return Expr.call("SAFE.TIMESTAMP_SUB", time, Expr.of("INTERVAL ", micros, " MICROSECOND"));
  }

  public static Expr justBefore(Expr time) {
    return Expr.call("TIMESTAMP_SUB", time, "INTERVAL 1 MICROSECOND");
  }

  public static Expr justAfter(Expr time) {
    return Expr.call("TIMESTAMP_ADD", time, "INTERVAL 1 MICROSECOND");
  }

  private static Expr shifted(String function, Expr time, Duration length) {
    return length.isZero() ? time : Expr.call(function, time, Literals.interval(length));
  }

  public static Expr microsBetween(Expr later, Expr earlier) {
    return Expr.call("TIMESTAMP_DIFF", later, earlier, "MICROSECOND");
  }

  public static Expr millisBetween(Expr later, Expr earlier) {
    return Expr.call("TIMESTAMP_DIFF", later, earlier, "MILLISECOND");
  }

  /** A duration in microseconds, written so that its seconds can be read. */
  public static Expr micros(Duration length) {
    return Expr.of(length.isZero() ? "0" : length.toSeconds() + " * 1000000");
  }

  public static Expr startOf(Partition.Granularity unit, Expr time, Zone zone) {
    return Expr.call("TIMESTAMP_TRUNC", time, unit.name(), name(zone));
  }

  public static Expr date(Expr time, Zone zone) {
    return Expr.call("DATE", time, name(zone));
  }

  /** NULL where the date would lie outside the years 1 to 9999. */
  public static Expr safeDate(Expr time, Zone zone) {
    return Expr.call("SAFE.DATE", time, name(zone));
  }

  /** The instant as a value of a TIMESTAMP, DATETIME or DATE column in that zone. */
  public static Expr stored(Expr time, TypeKind kind, Zone zone) {
    return kind == TypeKind.TIMESTAMP ? time : Expr.call(kind.name(), time, name(zone));
  }

  /** The instant that a TIMESTAMP, DATETIME or DATE stands for in that zone. */
  public static Expr instant(Expr value, TypeKind kind, Zone zone) {
    // In a zone other than UTC, a time in the year 1 or 9999 can have a date that is out of range.
    return kind == TypeKind.TIMESTAMP
        ? value
        : Expr.call(zone.equals(Zone.UTC) ? "TIMESTAMP" : "SAFE.TIMESTAMP", value, name(zone));
  }

  /** The instant as a number since 1970, rounded down. Nanoseconds stop at what an INT64 holds. */
  public static Expr epoch(Expr time, Clock.Unit unit) {
    long most = Long.MAX_VALUE / 1000;
    return unit == Clock.Unit.NANOS
        ? Expr.of("1000 * LEAST(GREATEST(UNIX_MICROS(", time, "), " + -most + "), " + most + ")")
        : Expr.call("UNIX_" + unit, time);
  }

  static String name(Zone zone) {
    return Literals.string(zone.name());
  }

  /** NULL where that start would lie before the year 1. */
  public static Expr safeStartOf(Partition.Granularity unit, Expr time, Zone zone) {
    return Expr.call("SAFE.TIMESTAMP_TRUNC", time, unit.name(), name(zone));
  }

  /** How the name of a day's shard ends, after a prefix of letters, digits and underscores. */
  public static Expr suffix(String prefix, Expr day) {
    return Expr.call("FORMAT_DATE", Literals.string(prefix + "%E4Y%m%d"), day);
  }

  public static Expr dateOfSuffix(Expr suffix) {
    return Expr.call("SAFE.PARSE_DATE", "'%Y%m%d'", suffix);
  }

  /** The first day of the month. */
  public static Expr month(Expr day) {
    return Expr.call("DATE_TRUNC", day, "MONTH");
  }

  /** The first day of the week; NULL before the year 1. */
  public static Expr week(Expr day, DayOfWeek start) {
    return Expr.call("SAFE.DATE_TRUNC", day, "WEEK(" + start + ")");
  }

  /** One DAY, WEEK or MONTH later; NULL past the year 9999. */
  public static Expr next(String unit, Expr day) {
    return Expr.call("SAFE.DATE_ADD", day, "INTERVAL 1 " + unit);
  }

  /** Every day from the first through the last. */
  public static Expr days(Expr first, Expr last) {
    return Expr.call("GENERATE_DATE_ARRAY", first, last);
  }

  /** The whole minutes from one time to another, rounded down even when they are negative. */
  public static Expr minutesBetween(Expr later, Expr earlier) {
    return Expr.of("CAST(FLOOR(", millisBetween(later, earlier), " / 60000) AS INT64)");
  }

  /** NULL for the last day of the year 9999. */
  public static Expr endOfDay(Expr day, Zone zone) {
    return instant(next("DAY", day), TypeKind.DATE, zone);
  }

  /** The time cut to a whole millisecond. */
  public static Expr wholeMillis(Expr time) {
    return Expr.call("TIMESTAMP_TRUNC", time, "MILLISECOND", name(Zone.UTC));
  }

  /** NULL before the year 1. */
  public static Expr safeJustBefore(Expr time) {
    return Expr.call("SAFE.TIMESTAMP_SUB", time, "INTERVAL 1 MICROSECOND");
  }

  /** The UTC day of a time, counted from 1970. */
  public static Expr dayNumber(Expr value, TypeKind kind) {
    return Expr.call("UNIX_DATE", day(value, kind));
  }

  /** The day that a value of a partition column falls on. */
  public static Expr day(Expr value, TypeKind kind) {
    return switch (kind) {
      case TIMESTAMP -> Expr.call("DATE", value, name(Zone.UTC));
      case DATETIME -> Expr.call("DATE", value);
      default -> value;
    };
  }

  /** Maps any day's number, and NULL, to one of so many days from 1970 on. */
  public static Expr folded(Expr dayNumber, int days) {
    return Expr.of("DATE_FROM_UNIX_DATE(IFNULL(MOD(ABS(", dayNumber, "), " + days + "), 0))");
  }

  /** The last value that a TIMESTAMP, DATETIME or DATE can have. */
  public static Expr last(TypeKind kind) {
    return kind == TypeKind.TIMESTAMP
        ? literal(LAST)
        : Expr.of(kind + " '9999-12-31" + (kind == TypeKind.DATE ? "'" : " 23:59:59.999999'"));
  }

  /** The value of that type which comes before this one. */
  public static Expr previous(Expr value, TypeKind kind) {
    return Expr.call(
        kind + "_SUB", value, kind == TypeKind.DATE ? "INTERVAL 1 DAY" : "INTERVAL 1 MICROSECOND");
  }

  public static Expr unknownDay() {
    return Expr.of("CAST(NULL AS DATE)");
  }

  /** The time in words, to the minute. */
  public static Expr inUtc(Expr time) {
    return Expr.call("FORMAT_TIMESTAMP", "'%F %R UTC'", time, name(Zone.UTC));
  }

  /** The start of the partition that holds a value of a TIMESTAMP, DATETIME or DATE column. */
  public static Expr partitionOf(Expr value, TypeKind kind, Partition.Granularity unit) {
    return kind == TypeKind.TIMESTAMP
        ? startOf(unit, value, Zone.UTC)
        : kind == TypeKind.DATE && unit == Partition.Granularity.DAY
            ? value
            : Expr.call(kind + "_TRUNC", value, unit.name());
  }

  /** The start of the partition with this id; NULL for those that have no time. */
  public static Expr ofPartitionId(Expr id, Partition.Granularity unit) {
    return Expr.call("SAFE.PARSE_TIMESTAMP", formatOfId(unit), id, name(Zone.UTC));
  }

  public static Expr partitionId(Expr time, Partition.Granularity unit) {
    return Expr.call("FORMAT_TIMESTAMP", formatOfId(unit), time, name(Zone.UTC));
  }

  private static String formatOfId(Partition.Granularity unit) {
    return Literals.string(
        switch (unit) {
          case HOUR -> "%Y%m%d%H";
          case DAY -> "%Y%m%d";
          case MONTH -> "%Y%m";
          case YEAR -> "%Y";
        });
  }

  /** The time that lies so many days back, which needn't be whole; NULL before the year 1. */
  public static Expr daysAgo(Expr days) {
    return Expr.call(
        "SAFE.TIMESTAMP_SUB",
        now(),
        Expr.of("INTERVAL CAST(CAST(", days, " AS FLOAT64) * 86400 AS INT64) SECOND"));
  }

  /** The opposite of {@link #dayNumber}. */
  public static Expr ofDayNumber(Expr number) {
    return Expr.call("DATE_FROM_UNIX_DATE", number);
  }
}
