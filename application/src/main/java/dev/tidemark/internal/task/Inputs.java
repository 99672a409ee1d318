package dev.tidemark.internal.task;

import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.text.Text;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the values of command-line options and goal parameters. */
public final class Inputs {
  private static final Pattern BYTES =
      Pattern.compile("(?i)(\\d{1,15}(?:\\.\\d{1,6})?) ?(?:([KMGT])(i?))?B?");

  private Inputs() {}

  /** A value that the parser refuses is wrong usage. */
  public static <T> T parse(String option, String value, Function<String, T> parser) {
    try {
      return parser.apply(value);
    } catch (BadValue bad) {
      throw Failure.cannotRun("Wrong " + option + ": " + bad.getMessage() + "; " + bad.hint());
    }
  }

  /** A cap such as 500MB or 100GiB. */
  static long bytes(String maxBytes) {
    Matcher parts = BYTES.matcher(maxBytes);
    if (!parts.matches()) {
      throw Failure.cannotRun("Wrong cap on bytes: write it like 500MB, 100GiB or 2TiB.");
    }
    int power = parts.group(2) == null ? 0 : 1 + "KMGT".indexOf(Text.upper(parts.group(2)));
    return (long)
        (Double.parseDouble(parts.group(1))
            * Math.pow(power > 0 && parts.group(3).isEmpty() ? 1000 : 1024, power));
  }
}
