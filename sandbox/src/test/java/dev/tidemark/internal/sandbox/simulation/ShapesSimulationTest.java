package dev.tidemark.internal.sandbox.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs sessions, elements, weeks and unions through histories. Set tidemark.histories for more of
 * them.
 */
@NeedsEngine
class ShapesSimulationTest {
  @TempDir Path folder;

  private Function<List<String>, Build> builds(
      Shapes shapes,
      String name,
      boolean asIfLarge,
      UnaryOperator<String> edit,
      UnaryOperator<Build> change) {
    Map<List<String>, Build> built = new HashMap<>();
    return members ->
        built.computeIfAbsent(
            members,
            unused ->
                change.apply(
                    Sandboxes.build(
                        folder.resolve(name), edit.apply(shapes.yaml(members)), asIfLarge)));
  }

  @Test
  void afterEveryCommitEachTableEqualsItsOracle() {
    Set<String> seen =
        Simulation.playAll(
            8,
            seed -> {
              Shapes shapes = Shapes.drawn(seed);
              return new ShapesSimulation(
                  shapes,
                  builds(
                      shapes,
                      "p" + seed,
                      seed % 5 == 4,
                      seed < 4 ? UnaryOperator.identity() : ShapesSimulationTest::revised,
                      UnaryOperator.identity()),
                  seed);
            });
    assertThat(seen)
        .containsExactlyInAnyOrder(
            "the release",
            "revisions",
            "a join",
            "a split",
            "exactly one gap",
            "midnight",
            "a clock change",
            "a return",
            "a return by a replay");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          rows exactly one gap apart | sessions | < 72000 * 1000000) IS NOT TRUE | <= 72000 * 1000000) IS NOT TRUE | sessions
          the start of a long session | sessions | day <= ended_on | FALSE | sessions
          the key of a row without elements | elements | LEFT JOIN UNNEST | CROSS JOIN UNNEST | target
          the first day of the week | elements | WEEK(MONDAY) | WEEK(SUNDAY) | weeks
          a merged sketch | elements | HLL_COUNT.MERGE_PARTIAL( | MAX( | weeks
          a member that comes back | union | MIN(tidemark_entry.watermark) | MAX(tidemark_entry.watermark) | target lacks
          """)
  void theSimulationCatchesAPlantedFault(
      String where, String shape, String right, String wrong, String symptom) {
    Shapes shapes =
        new Shapes(
            Shapes.Rows.FIRST,
            shape.equals("elements") ? Shapes.Elements.STORED : Shapes.Elements.NONE,
            shape.equals("sessions") ? Duration.ofHours(20) : null,
            DayOfWeek.MONDAY,
            shape.equals("union") ? Set.of(Shapes.Trait.UNION) : Set.of());
    Function<List<String>, Build> broken =
        builds(
            shapes,
            "p",
            false,
            Simulation::unguarded,
            build -> Sandboxes.withProcedureChanged(build, right, wrong));
    assertThat(
            Simulation.shows(
                symptom,
                seed -> {
                  ShapesSimulation simulation = new ShapesSimulation(shapes, broken, seed);
                  simulation.isDisturbed = false;
                  return simulation;
                }))
        .as(where)
        .isTrue();
  }

  /** Revisions may not keep a sketch of a key that can be erased. */
  private static String revised(String yaml) {
    return yaml.contains("erase:") && yaml.contains("HLL_COUNT") ? yaml : Simulation.revised(yaml);
  }
}
