package dev.tidemark.internal.timeline;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.problem.Location;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One test: steps in time, each of which may set the clock, act, and expect something. */
public record Timeline(String name, List<Step> steps, Location at) {

  /**
   * One step. Its actions happen in order, after the clock is set.
   *
   * @param expectedError part of the message that one of the actions must fail with
   */
  public record Step(
      @Nullable Instant time,
      List<Action> actions,
      @Nullable Expected expected,
      @Nullable String expectedError,
      Location at) {}

  /** The rows that the last action must return. */
  public record Expected(List<Node.Mapping> rows, boolean ordered, Location at) {}

  /** Something that a step does. */
  public sealed interface Action {
    Location at();
  }

  /** Commits rows at the step's time. */
  public record Insert(ObjectName table, List<Node.Mapping> rows, boolean streaming, Location at)
      implements Action {}

  /** Runs a script: the user's own, a generated one, or the call of a consumer. */
  public record Execute(String sql, Map<String, Instant> parameters, Location at)
      implements Action {}
}
