package dev.tidemark.internal.sandbox.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The same rows give the same tables, in whatever order they come and however they are split into
 * calls.
 */
@NeedsEngine
class SplitTest {
  @TempDir Path folder;

  @Test
  void onRandomDescriptors() {
    IntStream.range(0, Integer.getInteger("tidemark.splits", 4))
        .parallel()
        .forEach(this::compareSplits);
  }

  private void compareSplits(int seed) {
    Random random = Sandboxes.random(1000L + seed);
    Pipeline pipeline = Pipeline.random(random);
    List<Event> rows = new ArrayList<>();
    while (rows.size() < 24) {
      rows.add(Event.random(random, rows, Sandboxes.START));
    }
    String yaml = pipeline.yaml();
    if (pipeline.copies() != null && random.nextBoolean()) {
      // Copies that tie in every time, which only their hash tells apart.
      yaml = yaml.replace("dedupe: {", "dedupe: {tie_break: row, ");
      List.copyOf(rows)
          .subList(0, 8)
          .forEach(
              row ->
                  rows.add(
                      new Event(
                          100 + row.n(),
                          row.id(),
                          row.version(),
                          row.status(),
                          7L,
                          row.happened(),
                          row.ingestedAt(),
                          null)));
    }
    Build build = Sandboxes.build(folder.resolve("p" + seed), yaml, seed % 2 == 1);
    List<List<String>> atOnce = deliver(build, pipeline, rows, () -> false);
    assertThat(atOnce.get(0)).isNotEmpty();
    for (int oneIn : List.of(3, 8)) {
      Collections.shuffle(rows, random);
      assertThat(deliver(build, pipeline, rows, () -> random.nextInt(oneIn) == 0))
          .as("seed %d%n%s", seed, yaml)
          .isEqualTo(atOnce);
    }
  }

  /** The rows of the target and of each rollup, sorted. */
  private static List<List<String>> deliver(
      Build build, Pipeline pipeline, List<Event> rows, BooleanSupplier endsACall) {
    Database database = new Database(new Blueprint(build), Sandboxes.START);
    int from = 0;
    for (int to = 1; to <= rows.size(); to++) {
      if (to == rows.size() || endsACall.getAsBoolean()) {
        database.run(Event.insert(rows.subList(from, to)));
        database.advanceTo(database.now().plus(Duration.ofHours(1)));
        database.run("CALL raw.t_copy()");
        from = to;
      }
    }
    List<List<String>> tables =
        new ArrayList<>(
            List.of(Oracle.cells(database, "mart.t", "n", "id", "status", "amount", "timestamp")));
    String[] columns =
        Stream.concat(
                Stream.of("period", "status"), Stream.of(Pipeline.Measure.values()).map(Enum::name))
            .toArray(String[]::new);
    IntStream.range(0, pipeline.rollups().size())
        .forEach(i -> tables.add(Oracle.cells(database, "mart.r" + i, columns)));
    return tables.stream().map(table -> table.stream().sorted().toList()).toList();
  }
}
