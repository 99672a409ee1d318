package dev.tidemark.internal.sandbox.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs change logs through histories. Set tidemark.histories for more of them. */
@NeedsEngine
class LogSimulationTest {
  @TempDir Path folder;

  @Test
  void afterEveryCommitEachTableEqualsOneSortedPass() {
    assertThat(
            Simulation.playAll(
                6,
                seed -> {
                  LogPipeline pipeline =
                      LogPipeline.random(Sandboxes.random(-1L - seed), seed % 4 == 3);
                  return new LogSimulation(
                      Sandboxes.build(
                          folder.resolve("p" + seed),
                          Simulation.revised(pipeline.yaml()),
                          seed % 3 != 1),
                      pipeline,
                      seed);
                }))
        .contains("the release");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          the days of a key's changes | HISTORY | MIN(_PARTITIONDATE) | MAX(_PARTITIONDATE) | target
          a clock that runs backwards | HISTORY | MAX(IFNULL(batch.tidemark_time | MIN(IFNULL(batch.tidemark_time | history
          a value from before a delete | PARTIAL | COUNTIF(t.tidemark_deleted) | COUNTIF(FALSE) | target
          forgetting a value that counts | PARTIAL | = MAX(IF(NOT | = -MAX(IF(NOT | target
          """)
  void theSimulationCatchesAPlantedFault(
      String where, LogPipeline.Trait trait, String right, String wrong, String symptom) {
    LogPipeline pipeline = LogPipeline.of(trait);
    Build broken =
        Sandboxes.withProcedureChanged(Sandboxes.build(folder, pipeline.yaml()), right, wrong);
    assertThat(Simulation.shows(symptom, seed -> new LogSimulation(broken, pipeline, seed)))
        .as(where)
        .isTrue();
  }

  @Test
  void aHashNeverDecidesWhichKeyAChangeIsOf() {
    LogPipeline pipeline = LogPipeline.of(LogPipeline.Trait.HISTORY);
    Build build = Sandboxes.build(folder, pipeline.yaml());
    assertThat(
            new LogSimulation(
                    Sandboxes.withProcedureChanged(
                        build, "FARM_FINGERPRINT(", "0 * FARM_FINGERPRINT("),
                    pipeline,
                    1)
                .playCalls())
        .isEmpty();
  }
}
