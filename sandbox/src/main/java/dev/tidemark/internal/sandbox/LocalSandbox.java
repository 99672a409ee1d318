package dev.tidemark.internal.sandbox;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.engine.EngineLaunch;
import dev.tidemark.internal.engine.SandboxEngine;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.sandbox.playback.TimelineRun;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.zeta.NotModelled;
import dev.tidemark.internal.sandbox.zeta.Rows;
import dev.tidemark.internal.sandbox.zeta.Scope;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.sandbox.zeta.Types;
import dev.tidemark.internal.sandbox.zeta.Zeta;
import dev.tidemark.internal.timeline.TestResult;
import dev.tidemark.internal.timeline.Timeline;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The sandbox as the front ends see it. */
public final class LocalSandbox implements SandboxEngine {
  @Override
  public void start(EngineLaunch launch) {
    Zeta.start(launch);
  }

  @Override
  public void analyse(Build build, Problems problems, Consumer<String> activity) {
    new ProjectAnalysis(build, new Blueprint(build), problems).run(activity);
  }

  @Override
  public TestResult run(Build build, Timeline timeline, Zone defaultZone) {
    return new TimelineRun(new Blueprint(build, defaultZone), timeline).play();
  }

  @Override
  public List<String> query(String sql, int columns, List<List<@Nullable String>> input) {
    List<Rows.Heading> headings =
        IntStream.range(0, columns).mapToObj(i -> new Rows.Heading("c" + i, Types.STRING)).toList();
    Scope scope = new Scope();
    scope.add(
        "tidemark_input",
        new Rows(
            headings,
            input.stream()
                .map(
                    row ->
                        row.stream()
                            .map(cell -> cell == null ? Types.NULL : Types.of(cell))
                            .toList())
                .toList()));
    try {
      return Zeta.query(sql, scope).values().stream()
          .map(row -> row.get(0).getStringValue())
          .toList();
    } catch (SqlError | NotModelled e) {
      throw Failure.cannotRun(
          "The SQL engine could not work through these rows: " + e.getMessage(), e);
    }
  }
}
