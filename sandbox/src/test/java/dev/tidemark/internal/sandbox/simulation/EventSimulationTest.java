package dev.tidemark.internal.sandbox.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the generated scripts through histories. Set tidemark.histories for more of them. */
@NeedsEngine
class EventSimulationTest {
  private static final List<Pipeline.Totals> TOTALS =
      List.of(
          new Pipeline.Totals(
              "day",
              true,
              false,
              List.of(
                  Pipeline.Measure.TOTAL,
                  Pipeline.Measure.MEAN,
                  Pipeline.Measure.NEWEST,
                  Pipeline.Measure.IDS)));
  private static final Map<String, Pipeline.Copies> COPIES =
      Map.of(
          "first", Pipeline.Copies.DEFAULT,
          "last", new Pipeline.Copies(List.of("id"), false, true, false, null),
          "timed", new Pipeline.Copies(List.of("id", "happened"), false, false, false, null));

  @TempDir Path folder;

  private static Pipeline pipeline(String copies, boolean startsNow) {
    return new Pipeline(
        startsNow, "2d", COPIES.get(copies), false, Pipeline.Layout.BY_EVENT_TIME, TOTALS);
  }

  @Test
  void afterEveryCommitOfAnyHistoryEachTableEqualsItsOracle() {
    assertThat(
            Simulation.playAll(
                7,
                seed -> {
                  Random random = Sandboxes.random(-1L - seed);
                  Pipeline pipeline =
                      seed % 3 == 0
                          ? Pipeline.random(random).withExtras(random)
                          : Pipeline.random(random);
                  EventSimulation simulation =
                      new EventSimulation(
                          Sandboxes.build(
                              folder.resolve("p" + seed),
                              Simulation.revised(pipeline.yaml()),
                              seed % 4 >= 2),
                          pipeline,
                          seed);
                  simulation.audits = seed % 3 == 0 || seed % 6 == 1;
                  return simulation;
                }))
        .contains("target", "rollup", "rejected", "the release", "revisions");
  }

  /** Tries each statement in turn, two at a time, until the call ends before that one. */
  private void atEachStatement(boolean first, BiPredicate<EventSimulation, Integer> disturb) {
    Pipeline pipeline = pipeline(first ? "none" : "last", false);
    Build build = Sandboxes.build(folder, pipeline.yaml());
    int statement = 0;
    for (boolean reached = true; reached; statement += 2) {
      reached =
          !IntStream.of(statement, statement + 1)
              .parallel()
              .mapToObj(
                  position -> {
                    EventSimulation simulation =
                        new EventSimulation(build, pipeline, 1).prepared(first);
                    boolean disturbed = disturb.test(simulation, position);
                    assertThat(simulation.finish()).as("at statement %d", position).isEmpty();
                    return disturbed;
                  })
              .toList()
              .contains(false);
    }
    assertThat(statement).isGreaterThan(30);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFailureAfterAnyStatementIsRepairedByTheNextCall(boolean first) {
    atEachStatement(
        first,
        (simulation, statement) ->
            simulation.fail(simulation.nextCall(), Map.of(), statement, false));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSecondCallAtAnyStatementDoublesNothing(boolean first) {
    atEachStatement(
        first,
        (simulation, statement) -> {
          // The second call runs to its end, and then one stops inside its transaction.
          boolean reached =
              simulation.race(
                  simulation.nextCall(), statement, simulation.nextCall(), Integer.MAX_VALUE);
          simulation.race(simulation.nextCall(), statement, simulation.nextCall(), 25);
          return reached;
        });
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          the edge of a window | none | tidemark_start, tidemark_end) AS t | tidemark_start, TIMESTAMP_ADD(tidemark_end, INTERVAL 1 MICROSECOND)) AS t | target has too much
          the claim | none | WHERE watermark IS NOT DISTINCT FROM tidemark_watermark | WHERE TRUE | target has too much
          reading by a stamp | none | APPENDS(TABLE `acme-prod.raw.t`, tidemark_start, tidemark_end) | (SELECT *, ingested_at AS _CHANGE_TIMESTAMP FROM raw.t WHERE ingested_at >= tidemark_start AND ingested_at < tidemark_end) | target lacks
          adding | none | SUM(tidemark_sign * total) | MAX(tidemark_sign * total) | rollup
          merging | none | MAX(newest) | MIN(newest) | rollup
          subtracting | last | SELECT -1, FALSE | SELECT 0, FALSE | rollup
          a group that empties | last | part.tidemark_rows) > 0 | part.tidemark_rows) >= 0 | rollup has too much
          a sum of no value | last | tidemark_count_total) > 0 | tidemark_count_total) >= 0 | rollup
          the days of a period | none | DATE(t.timestamp, 'UTC') IN UNNEST(tidemark_partitions) | DATE(t.timestamp, '+12') IN UNNEST(tidemark_partitions) | rollup
          the slot of a tail | first | 12 * tidemark_slot + 1 | 12 * 0 + 1 | target has too much
          a copy after its bucket | last | pack.ingested_at[tidemark_slot].value > | pack.ingested_at[tidemark_slot].value < | target lacks
          the search by the time in a key | timed | DATE(batch.happened, 'UTC') | DATE(batch.ingested_at, 'UTC') | target has too much
          the order of copies | last | known.ingested_at > batch.ingested_at | known.ingested_at < batch.ingested_at | target lacks
          the place of a loser | last | DATE(timestamp, 'UTC') IN UNNEST(tidemark_places) | DATE(timestamp, '+12') IN UNNEST(tidemark_places) | target has too much
          """)
  void theSimulationCatchesAPlantedFault(
      String where, String copies, String right, String wrong, String symptom) {
    Pipeline pipeline = pipeline(copies, true);
    Build broken =
        Sandboxes.withProcedureChanged(
            Sandboxes.build(folder, Simulation.unguarded(pipeline.yaml()), true), right, wrong);
    assertThat(Simulation.shows(symptom, seed -> new EventSimulation(broken, pipeline, seed)))
        .as(where)
        .isTrue();
  }
}
