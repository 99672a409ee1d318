package dev.tidemark.internal.document;

import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problem;
import dev.tidemark.internal.problem.Problems;

/** A fault after which the rest of a file can't be trusted. */
final class Unreadable extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient Problem problem;

  Unreadable(Location at, String message, String hint) {
    super(message, null, false, false);
    this.problem = new Problem(Problem.Severity.ERROR, at, message, hint);
  }

  void report(Problems problems) {
    problems.add(problem);
  }
}
