package dev.tidemark.internal.task;

import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Failure;
import java.util.function.Function;

/** Reads the values of command-line options and goal parameters. */
public final class Inputs {
  private Inputs() {}

  /** A value that the parser refuses is wrong usage. */
  public static <T> T parse(String option, String value, Function<String, T> parser) {
    try {
      return parser.apply(value);
    } catch (BadValue bad) {
      throw Failure.cannotRun("Wrong " + option + ": " + bad.getMessage() + "; " + bad.hint());
    }
  }
}
