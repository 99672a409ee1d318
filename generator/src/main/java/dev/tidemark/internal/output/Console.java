package dev.tidemark.internal.output;

import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.problem.Problem;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;

/** Where a command talks to the user: a terminal, Maven's log, or a test. */
public interface Console {
  /** The command's result, such as a plan or a summary. */
  void info(String text);

  /** A result that says why the command is about to fail, so that even a quiet log needs it. */
  default void failingResult(String text) {
    info(text);
  }

  /** What a long run is doing. A terminal keeps it out of piped output. */
  void progress(String text);

  /** How far slow work has got. Only someone who is watching wants this, so a log leaves it out. */
  default void activity(String text) {}

  void warn(String text);

  void error(String text);

  /** Prints every problem, and fails if any is an error. */
  default void report(Problems problems) {
    int errors = 0;
    for (Problem problem : problems.all()) {
      problem(problem);
      errors += problem.severity() == Problem.Severity.ERROR ? 1 : 0;
    }
    if (errors > 0) {
      throw Failure.toFix(Text.count(errors, "error") + " to fix. Nothing was changed.");
    }
  }

  default void problem(Problem problem) {
    if (problem.severity() == Problem.Severity.ERROR) {
      error(problem.render());
    } else {
      warn(problem.render());
    }
  }
}
