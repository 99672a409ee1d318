package dev.tidemark.internal.sandbox.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs consumers through histories of rewrites. Set tidemark.histories for more of them. */
@NeedsEngine
class RewriteSimulationTest {
  private static final String BY_COLUMN = "{by: ingested_at}";

  @TempDir Path folder;

  /** Only a backfilling consumer whose target has the partition's column can follow. */
  private static Pipeline drawn(int seed) {
    Random random = Sandboxes.random(seed);
    Pipeline any = Pipeline.random(random);
    return new Pipeline(
        false,
        any.maxWindow(),
        any.copies(),
        any.filters(),
        random.nextBoolean() ? Pipeline.Layout.BY_ARRIVAL : Pipeline.Layout.BY_EVENT_TIME,
        any.rollups(),
        seed % 4 < 2 ? Set.of() : Set.of(Pipeline.Extra.CHECKS, Pipeline.Extra.ERASES));
  }

  private Build build(int seed, String yaml) {
    return Sandboxes.build(folder.resolve("p" + seed), Simulation.revised(yaml), seed % 5 == 4);
  }

  private static String yaml(Pipeline pipeline, String rule, String partition) {
    return pipeline
        .yaml()
        .replace("into: mart.t,", "into: mart.t, rewrites: " + rule + ",")
        .replace("partition: {}", "partition: " + partition);
  }

  @Test
  void aRewrittenSourceIsFollowedOrStopsItsConsumer() {
    assertThat(
            Simulation.playAll(
                8,
                seed -> {
                  Pipeline pipeline = drawn(seed);
                  return new RewriteSimulation(
                      build(
                          seed,
                          yaml(
                              pipeline,
                              seed % 3 == 0 ? "stop" : "follow",
                              seed % 7 == 5 ? "{}" : BY_COLUMN)),
                      pipeline,
                      seed);
                }))
        .contains(
            "a delete",
            "an update",
            "a truncate",
            "an overwritten day",
            "an expiry",
            "an erasure",
            "a rewrite during a call",
            "a stop");
  }

  @Test
  void replacedShardsAreDeliveredAgain() {
    assertThat(
            Simulation.playAll(
                4,
                seed ->
                    new ShardSimulation(
                        build(seed, ShardSimulation.yaml(drawn(seed))), drawn(seed), seed)))
        .contains(
            "an export", "an export again", "a shard that goes", "a replacement during a call");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          the next copy of a key | IF tidemark_found > 0     | IF FALSE | 10
          the suspects           | tidemark_suspected > 0    | FALSE    | 0
          """)
  void theSimulationCatchesAPlantedFault(String where, String right, String wrong, int firstSeed) {
    Pipeline pipeline =
        new Pipeline(
            false, null, Pipeline.Copies.DEFAULT, false, Pipeline.Layout.BY_ARRIVAL, List.of());
    Build broken =
        Sandboxes.withProcedureChanged(build(0, yaml(pipeline, "follow", BY_COLUMN)), right, wrong);
    assertThat(
            Simulation.shows(
                "target lacks", seed -> new RewriteSimulation(broken, pipeline, firstSeed + seed)))
        .as(where)
        .isTrue();
  }
}
