package dev.tidemark.internal.value;

import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.text.Text;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes lengths of time such as {@code 90s}, {@code 7 days} or {@code 2d 4h}. */
public final class Durations {
  public static final Duration LONGEST = Duration.ofDays(36_500);

  private static final Pattern PART =
      Pattern.compile("\\G\\s*(\\d{1,12}(?:\\.\\d{1,6})?)\\s*([A-Za-z]+)\\s*");
  private static final String HINT = "write a number and its unit, such as 90s, 5m, 12h or 7d";

  /** The units of a duration, longest first. */
  public enum Unit {
    DAY(86_400),
    HOUR(3_600),
    MINUTE(60),
    SECOND(1);

    private final long seconds;

    Unit(long seconds) {
      this.seconds = seconds;
    }

    /** The longest unit that holds the duration a whole number of times. */
    public static Unit of(Duration duration) {
      for (Unit unit : values()) {
        if (duration.toSeconds() % unit.seconds == 0) {
          return unit;
        }
      }
      return SECOND;
    }

    public long in(Duration duration) {
      return duration.toSeconds() / seconds;
    }

    public Duration times(long count) {
      return Duration.ofSeconds(count * seconds);
    }
  }

  private Durations() {}

  public static Duration parse(String text) {
    if (text.matches("[\\d.]+")) {
      throw new BadValue("'" + text + "' has no unit", HINT);
    }
    Matcher part = PART.matcher(text);
    BigDecimal seconds = BigDecimal.ZERO;
    int end = 0;
    while (part.find()) {
      seconds =
          seconds.add(
              new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(secondsIn(part.group(2)))));
      end = part.end();
    }
    if (end == 0 || end < text.length() || seconds.stripTrailingZeros().scale() > 0) {
      throw new BadValue("'" + text + "' is not a duration in whole seconds", HINT);
    }
    if (seconds.compareTo(BigDecimal.valueOf(LONGEST.toSeconds())) > 0) {
      throw new BadValue(
          "'" + text + "' is longer than 100 years", "use a shorter duration, or none");
    }
    return Duration.ofSeconds(seconds.longValueExact());
  }

  public static Duration parsePositive(String text) {
    Duration duration = parse(text);
    if (duration.isZero()) {
      throw new BadValue("this duration must be longer than zero", HINT);
    }
    return duration;
  }

  private static long secondsIn(String unit) {
    if (unit.equals("M")) {
      throw new BadValue(
          "the unit M could mean minutes or months", "write m for minutes, or a number of days");
    }
    return switch (Text.lower(unit)) {
      case "s", "sec", "secs", "second", "seconds" -> 1;
      case "m", "min", "mins", "minute", "minutes" -> 60;
      case "h", "hr", "hrs", "hour", "hours" -> 3_600;
      case "d", "day", "days" -> 86_400;
      case "w", "week", "weeks" -> 7 * 86_400;
      default -> throw new BadValue("'" + unit + "' is not a unit of a fixed length", HINT);
    };
  }

  /** As a descriptor would have it: "2d 4h". */
  public static String brief(Duration duration) {
    List<String> parts = new ArrayList<>();
    Duration left = duration;
    for (Unit unit : Unit.values()) {
      long count = unit.in(left);
      if (count != 0) {
        parts.add(count + Text.lower(unit.name().substring(0, 1)));
        left = left.minus(unit.times(count));
      }
    }
    return parts.isEmpty() ? "0s" : String.join(" ", parts);
  }

  /** For a sentence: "36 hours". */
  public static String words(Duration duration) {
    Unit unit = Unit.of(duration);
    return Text.count(unit.in(duration), Text.lower(unit.name()));
  }
}
