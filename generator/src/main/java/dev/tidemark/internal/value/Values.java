package dev.tidemark.internal.value;

import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.text.Suggestions;
import dev.tidemark.internal.text.Text;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parsers of single values. Each throws {@link BadValue} rather than guess. */
public final class Values {
  private static final Pattern INSTANT =
      Pattern.compile(
          "(\\d{4})-(\\d\\d?)-(\\d\\d?)(?:[T ](\\d\\d?):(\\d\\d)(?::(\\d\\d)(\\.\\d{1,12})?)?)?"
              + " ?(Z|UTC|[-+]\\d\\d(?::?\\d\\d)?)?",
          Pattern.CASE_INSENSITIVE);

  private Values() {}

  public static boolean flag(String text) {
    return switch (Text.lower(text)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw new BadValue("'" + text + "' is not true or false", "write true or false");
    };
  }

  public static long integer(String text) {
    if (text.matches("[-+]?0\\d+")) {
      throw new BadValue("'" + text + "' could be decimal or octal", "drop the leading zero");
    }
    try {
      return Long.parseLong(text.replace("_", ""));
    } catch (NumberFormatException e) {
      throw new BadValue("'" + text + "' is not a whole number", "write digits only, such as 1000");
    }
  }

  public static <E extends Enum<E>> E keyword(String text, Class<E> type, String what) {
    for (E constant : type.getEnumConstants()) {
      if (constant.name().equalsIgnoreCase(text.strip())) {
        return constant;
      }
    }
    List<String> known =
        Arrays.stream(type.getEnumConstants())
            .map(constant -> Text.lower(constant.name()))
            .toList();
    throw new BadValue(
        "'" + text + "' is not a value of '" + what + "'", Suggestions.hint(text, known));
  }

  /** A percentage such as "0.1%", as a share between 0 and 1. */
  public static BigDecimal share(String text) {
    if (!text.matches("\\d{1,3}(\\.\\d{1,12})? ?%")) {
      throw new BadValue(
          "'" + text + "' is not a percentage", "write it with its sign, such as 0.1% or 99.9%");
    }
    BigDecimal share = new BigDecimal(text.replace("%", "").strip()).movePointLeft(2);
    if (share.compareTo(BigDecimal.ONE) > 0) {
      throw new BadValue("'" + text + "' is more than 100%", "write a value from 0% to 100%");
    }
    return share;
  }

  /** A date or time to the microsecond, in UTC unless it has an offset. */
  public static Instant instant(String text) {
    Matcher parts = INSTANT.matcher(text.strip());
    String hint = "write it as 2025-05-04 10:00:00, which is UTC unless an offset follows";
    if (!parts.matches()) {
      throw new BadValue("'" + text + "' is not a time", hint);
    }
    IntUnaryOperator part =
        group -> parts.group(group) == null ? 0 : Integer.parseInt(parts.group(group));
    int micros =
        parts.group(7) == null ? 0 : new BigDecimal(parts.group(7)).movePointRight(6).intValue();
    String zone = parts.group(8);
    try {
      return LocalDateTime.of(
              part.applyAsInt(1),
              part.applyAsInt(2),
              part.applyAsInt(3),
              part.applyAsInt(4),
              part.applyAsInt(5),
              part.applyAsInt(6),
              micros * 1000)
          .toInstant(
              zone == null || Character.isLetter(zone.charAt(0))
                  ? ZoneOffset.UTC
                  : ZoneOffset.of(zone));
    } catch (DateTimeException e) {
      throw new BadValue("'" + text + "' is not a time on the calendar", hint);
    }
  }
}
