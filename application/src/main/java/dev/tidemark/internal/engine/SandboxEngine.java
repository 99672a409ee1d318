package dev.tidemark.internal.engine;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.timeline.TestResult;
import dev.tidemark.internal.timeline.Timeline;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Analyses and runs generated SQL offline. */
public interface SandboxEngine {
  /** Starts the engine there, unless it is running already. */
  void start(EngineLaunch launch);

  /** Analyses every statement, and reports what is wrong with any. */
  void analyse(Build build, Problems problems, Consumer<String> activity);

  /** Runs one timeline on a fresh copy of the project's objects. */
  TestResult run(Build build, Timeline timeline, Zone defaultZone);

  /**
   * The values of a query with one STRING column. It reads the table {@code tidemark_input}, whose
   * STRING columns are {@code c0}, {@code c1} and so on.
   */
  List<String> query(String sql, int columns, List<List<@Nullable String>> input);
}
