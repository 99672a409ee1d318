package dev.tidemark.internal.syntax;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Durations;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Map;

/** The one writer of literals. Each is one line, whatever its text holds. */
public final class Literals {
  private static final String CONTROL_LETTERS = "abfnrtv";
  private static final String CONTROLS = "\007\b\f\n\r\t\013";

  private Literals() {}

  public static String string(String text) {
    return enclose(text, '\'');
  }

  /** The zone is always written, since BigQuery reads some times as Pacific time without one. */
  public static String timestamp(Instant instant) {
    return "TIMESTAMP '" + instant.toString().replace('T', ' ').replace("Z", "+00") + "'";
  }

  public static String interval(Duration duration) {
    Durations.Unit unit = Durations.Unit.of(duration);
    return "INTERVAL " + unit.in(duration) + " " + unit;
  }

  /** A number of days, exact enough to give the same millisecond back. */
  public static String days(Duration duration) {
    return BigDecimal.valueOf(duration.toSeconds())
        .divide(BigDecimal.valueOf(86_400), 12, RoundingMode.CEILING)
        .stripTrailingZeros()
        .toPlainString();
  }

  public static String labels(Map<String, String> labels) {
    return labels.entrySet().stream()
        .map(label -> "(" + string(label.getKey()) + ", " + string(label.getValue()) + ")")
        .collect(joining(", ", "[", "]"));
  }

  static String enclose(String text, char quote) {
    int plain = 0;
    while (plain < text.length() && isPlain(text.charAt(plain), quote)) {
      plain++;
    }
    if (plain == text.length()) {
      return quote + text + quote;
    }
    StringBuilder out = new StringBuilder(text.length() + 8).append(quote);
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == quote || c == '\\') {
        out.append('\\').append(c);
      } else if (c == '\n' || c == '\r' || c == '\t') {
        out.append('\\').append(CONTROL_LETTERS.charAt(CONTROLS.indexOf(c)));
      } else if (Text.isLayoutControl(c) || c == '\uFEFF') {
        out.append("\\u").append(HexFormat.of().toHexDigits(c));
      } else {
        out.append(c);
      }
    }
    return out.append(quote).toString();
  }

  /** The text that the inside of a quoted literal or name stands for. */
  static String unescape(String body) {
    StringBuilder out = new StringBuilder(body.length());
    int i = 0;
    while (i < body.length()) {
      char c = body.charAt(i++);
      if (c != '\\') {
        out.append(c);
        continue;
      }
      char escape = body.charAt(i++);
      if (CONTROL_LETTERS.indexOf(escape) >= 0) {
        out.append(CONTROLS.charAt(CONTROL_LETTERS.indexOf(escape)));
      } else if ("\\?\"'`".indexOf(escape) >= 0) {
        out.append(escape);
      } else {
        boolean octal = escape >= '0' && escape <= '3';
        int digits =
            switch (escape) {
              case 'x', 'X' -> 2;
              case 'u' -> 4;
              case 'U' -> 8;
              default -> octal ? 2 : 0;
            };
        try {
          out.appendCodePoint(
              Integer.parseInt(body, octal ? i - 1 : i, i + digits, octal ? 8 : 16));
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
          throw new BadValue(
              "\\" + escape + " is not a valid escape in SQL",
              "double the backslash, or write a raw string: r'...'");
        }
        i += digits;
      }
    }
    return out.toString();
  }

  private static boolean isPlain(char c, char quote) {
    return c >= ' ' && c <= '~' && c != quote && c != '\\';
  }
}
