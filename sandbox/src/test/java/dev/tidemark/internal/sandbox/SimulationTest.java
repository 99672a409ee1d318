package dev.tidemark.internal.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.artifact.SqlFile;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the generated procedure through histories. Set tidemark.histories for more of them. */
@NeedsEngine
class SimulationTest {
  @TempDir Path folder;

  private Build build(String start, String keep) {
    return Sandboxes.build(folder, Simulation.descriptor(start, keep));
  }

  @Test
  void noHistoryLosesOrDoublesARow() {
    List<Build> builds =
        Stream.of("backfill", "now")
            .flatMap(start -> Stream.of("none", "first", "last").map(keep -> build(start, keep)))
            .toList();
    IntStream.range(0, Integer.getInteger("tidemark.histories", 12))
        .parallel()
        .forEach(
            seed ->
                assertThat(
                        new Simulation(builds.get(seed % builds.size()), seed).playRandomHistory())
                    .as("seed %d", seed)
                    .isEmpty());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFailureAfterAnyStatementIsRepairedByTheNextCall(boolean first) {
    Build build = build("backfill", first ? "none" : "last");
    int statement = 0;
    for (boolean reached = true; reached; statement++) {
      Simulation simulation = new Simulation(build, 1).prepared(first);
      reached = simulation.failAfter(statement, false);
      assertThat(simulation.finish()).as("after statement %d", statement).isEmpty();
    }
    assertThat(statement).isGreaterThan(15);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSecondCallAtAnyStatementDoublesNothing(boolean first) {
    Build build = build("backfill", first ? "none" : "last");
    int statement = 0;
    for (boolean reached = true; reached; statement++) {
      Simulation simulation = new Simulation(build, 1).prepared(first);
      // The second call runs to its end, and then one stops inside its transaction.
      reached = simulation.race(statement, Integer.MAX_VALUE);
      simulation.race(statement, 25);
      assertThat(simulation.finish()).as("at statement %d", statement).isEmpty();
    }
    assertThat(statement).isGreaterThan(15);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
            none | tidemark_start, tidemark_end) AS t | tidemark_start, TIMESTAMP_ADD(tidemark_end, INTERVAL 1 MICROSECOND)) AS t | doubled
            none | WHERE watermark IS NOT DISTINCT FROM tidemark_watermark | WHERE TRUE | doubled
            none | APPENDS(TABLE `acme-prod.raw.t`, tidemark_start, tidemark_end) | (SELECT *, ingested_at AS _CHANGE_TIMESTAMP FROM raw.t WHERE ingested_at >= tidemark_start AND ingested_at < tidemark_end) | lost
            last | tidemark_batch.n > tidemark_target.n | tidemark_batch.n < tidemark_target.n | lost
            none | SUM(tidemark_totals.a) | MAX(tidemark_totals.a) | in sums
          first | DATE(t.timestamp, 'UTC') IN UNNEST(tidemark_days) | DATE(t.timestamp, '-12') IN UNNEST(tidemark_days) | in keys
          last | FROM tidemark_changed AS t | FROM tidemark_batch AS t | in keys
          first | tidemark_target.id = tidemark_batch.id | tidemark_target.n = tidemark_batch.n | doubled
          """)
  void theSimulationCatchesABrokenProcedure(
      String keep, String right, String wrong, String symptom) {
    Build build = build("now", keep);
    assertThat(build.artifacts())
        .anyMatch(each -> each.kind() == Kind.PROCEDURE && each.sql().contains(right));
    Build broken =
        new Build(
            build.project(),
            build.artifacts().stream()
                .map(
                    each ->
                        each instanceof Artifact.Procedure procedure
                            ? new Artifact.Procedure(
                                procedure.consumer(),
                                new SqlFile(
                                    each.path(),
                                    each.sql().replace(right, wrong),
                                    each.file().at(),
                                    null))
                            : each)
                .toList());
    assertThat(
            IntStream.range(0, 30)
                .anyMatch(
                    seed ->
                        new Simulation(broken, seed)
                            .playRandomHistory().stream()
                                .anyMatch(fault -> fault.endsWith(symptom))))
        .isTrue();
  }
}
