package dev.tidemark.internal.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A consumer's target and the views agree on which rows exist, or generate says why they may not.
 */
@NeedsEngine
class AgreementTest {
  @TempDir Path folder;

  private static String any(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static String descriptors(Random random) {
    String received = any(random, "TIMESTAMP", "TIMESTAMP", "DATETIME", "STRING");
    String source =
        """
        table: raw.t
        columns: [{name: n, type: INT64}, {name: id, type: INT64}, {name: device, type: STRING}, {name: timestamp, type: TIMESTAMP}, {name: sent_at, type: TIMESTAMP}, {name: received_at, type: %s}]
        ingestion_time: ingested_at
        partition: {by: %s, granularity: %s}
        event_time: {%s, time_zone: %s}
        late_data: {buffer: %s}
        dedupe: {key: %s, nulls: %s, keep: %s, %s within: %s, tie_break: %s}
        appends: {consumers: {name: c, into: mart.t, max_window: %s, start: %s}}
        """
            .formatted(
                received,
                any(random, "_PARTITIONTIME", "ingested_at"),
                any(random, "day", "month"),
                any(
                    random,
                    "original: timestamp",
                    "original: none, prefer: timestamp",
                    "original: timestamp, as: happened, max_future: 1m"),
                any(random, "UTC", "Pacific/Auckland", "America/St_Johns"),
                any(random, "3d", "3d", "3d", "9d"),
                any(random, "id", "[id, device]", "[device, timestamp]"),
                any(random, "distinct", "equal"),
                any(random, "first", "last", "last"),
                any(random, "", "", "order_by: timestamp,", "order_by: device,"),
                any(random, "3d", "none"),
                any(random, "time", "row"),
                any(random, "1d", "12h"),
                any(random, "backfill", "now"));
    return random.nextBoolean()
        ? source
        : source
            + """
            ---
            table: mart.t
            columns: [{name: n, type: INT64}, {name: id, type: %s}, {name: device, type: STRING}, {name: timestamp, type: TIMESTAMP}, {name: event_date, type: DATE},
              {name: received_at, type: %s}, {name: committed_at, type: TIMESTAMP}%s]
            partition: %s
            """
                .formatted(
                    any(random, "INT64", "INT64", "NUMERIC", "FLOAT64"),
                    received,
                    any(random, "", ", {name: timestamp_stored, type: TIMESTAMP}"),
                    any(
                        random,
                        "none",
                        "{}",
                        "{by: event_date}",
                        "{by: event_date, granularity: month, require_filter: true}",
                        "{by: committed_at}",
                        "{by: timestamp}"));
  }

  @Test
  void onRandomDescriptors() {
    int cases = Integer.getInteger("tidemark.descriptors", 16);
    long compared = IntStream.range(0, cases).parallel().filter(this::agreesUnlessWarned).count();
    assertThat(compared).isGreaterThan(cases / 3);
  }

  /** True if the rows were compared. */
  private boolean agreesUnlessWarned(int seed) {
    Random random = Sandboxes.random(seed);
    String descriptors = descriptors(random);
    Path project = folder.resolve("p" + seed);
    StagedFiles.write(
        Map.of(
            project.resolve("tidemark.yaml"),
            "project: acme-prod",
            project.resolve("tables/t.yaml"),
            descriptors),
        List.of());
    Problems problems = new Problems();
    Build build = Build.of(project, null, problems);
    if (!problems.all().isEmpty()) {
      return false;
    }
    Database database =
        new Database(
            new Blueprint(build, new Zone(any(random, "Asia/Kolkata", "America/Los_Angeles"))),
            Sandboxes.START);
    Descriptor source = build.project().descriptors().get(0);
    TypeKind received = source.table().column("received_at").kind();
    for (int n = 0; n < 14; n++) {
      // Copies straddle midnight in each of the zones, and come in the same batch and in later
      // ones.
      database.advanceTo(database.now().plus(Duration.ofMinutes(2 + random.nextInt(3) * 150L)));
      String now = Sandboxes.literal(database.now());
      String original =
          random.nextInt(5) == 0
              ? "NULL"
              : Sandboxes.literal(
                  Sandboxes.START.plus(Duration.ofHours(random.nextInt(3) * 6L)).minusSeconds(1));
      database.run(
          "INSERT raw.t (n, id, device, timestamp, sent_at, received_at) VALUES (%d, %s, %s, %s, %s, %s)"
              .formatted(
                  n,
                  any(random, "NULL", "0", "1234567890123456789", "1234567890123456790"),
                  any(random, "NULL", "''", "'b'"),
                  original,
                  Sandboxes.literal(database.now().minusSeconds(random.nextInt(3))),
                  received == TypeKind.TIMESTAMP ? now : received + "(" + now + ", 'UTC')"));
      if (random.nextBoolean()) {
        database.run("CALL raw.t_c()");
      }
    }
    database.advanceTo(database.now().plus(Duration.ofHours(1)));
    database.run("CALL raw.t_c()");
    // Copies that tie in a user's order may be told apart by values that a declared target lacks.
    boolean sameCopy =
        build.project().consumers().get(0).targetIsGenerated() || !descriptors.contains("order_by");
    String rows = "SELECT " + (sameCopy ? "CAST(n AS STRING)" : "'row'") + " FROM ";
    assertThat(
            Sandboxes.strings(
                database,
                rows
                    + "mart.t WHERE "
                    + (descriptors.contains("require_filter")
                        ? "event_date > '2000-01-01'"
                        : "TRUE")))
        .as("seed %d%n%s", seed, descriptors)
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(Sandboxes.strings(database, rows + "raw.t_recent"));
    return true;
  }
}
