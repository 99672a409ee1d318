package dev.tidemark.internal.sandbox.playback;

import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.timeline.TestResult;
import java.util.List;

/** A test's file does not agree with what happened. */
final class Mismatch extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient TestResult.Fault fault;

  Mismatch(Location at, String message, List<String> details) {
    super(message, null, false, false);
    this.fault = new TestResult.Fault(at, message, details);
  }

  TestResult.Fault fault() {
    return fault;
  }
}
