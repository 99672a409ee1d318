package dev.tidemark.internal.sandbox.views;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.profile.HtmlReport;
import dev.tidemark.internal.profile.Profile;
import dev.tidemark.internal.sandbox.InBothZones;
import dev.tidemark.internal.sandbox.LocalSandbox;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Recorder;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.task.ProfileRequest;
import dev.tidemark.internal.task.RunProfile;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The lateness SQL and the profile, on seeded rows whose delays are known. */
@NeedsEngine
class LatenessTest extends InBothZones {
  private static final String TABLE =
      """
      table: raw.t
      columns:
        - {name: id, type: STRING}
        - {name: original_timestamp, type: TIMESTAMP}
        - {name: sent_at, type: TIMESTAMP}
        - {name: received_at, type: TIMESTAMP}
      ingestion_time: ingested_at
      event_time: {}
      """;
  private static final String BY_RECEIPT =
      TABLE
          + "partition: {by: received_at, require_filter: true}\n"
          + "late_data: {buffer: 1h, early: 0s}\n"
          + "dedupe: {key: id}\n";
  private static final String EVERYTHING = "('2025-01-01 00:00:00Z', '2026-01-01 00:00:00Z')";

  private final List<SyntheticEvent> events = SyntheticEvent.generate(7, 1500);

  private Database load(String descriptor, List<SyntheticEvent> rows) {
    Database database = newDatabase(descriptor);
    boolean pseudo = descriptor.contains("_PARTITIONTIME");
    String values =
        rows.stream()
            .map(
                row ->
                    Stream.of(
                            row.original(),
                            row.sent(),
                            row.received(),
                            row.ingested(),
                            row.ingested())
                        .limit(pseudo ? 5 : 4)
                        .map(Sandboxes::literal)
                        .collect(joining(", ", "('" + row.id() + "', ", ")")))
            .collect(joining(", "));
    database.run(
        "INSERT raw.t (id, original_timestamp, sent_at, received_at, ingested_at"
            + (pseudo ? ", _PARTITIONTIME" : "")
            + ") VALUES "
            + values);
    return database;
  }

  private String profile(String rows, String completeness, ReportFormat format) {
    StagedFiles.write(folder.resolve("rows.jsonl"), rows);
    Recorder console = new Recorder();
    ProfileRequest request =
        new ProfileRequest(
            null,
            folder.resolve("rows.jsonl"),
            null,
            null,
            completeness,
            "1GB",
            format,
            folder.resolve("report.html"));
    try {
      RunProfile.run(Workspace.of(folder, null, null), request, null, LocalSandbox::new, console);
    } catch (Failure failure) {
      return console.toString();
    }
    return console.messages().get(console.messages().size() - 2);
  }

  private static void assertPercentiles(
      Node row, String leg, List<SyntheticEvent> rows, Function<SyntheticEvent, Duration> delay) {
    List<Long> sorted =
        rows.stream()
            .map(delay)
            .filter(Objects::nonNull)
            .map(Duration::toSeconds)
            .sorted()
            .toList();
    for (int percent : List.of(50, 95, 99, 100)) {
      double exact = sorted.get((sorted.size() * percent + 99) / 100 - 1);
      String column = leg + (percent == 100 ? "_max_s" : "_p" + percent + "_s");
      assertThat(Double.valueOf(row.text(column)))
          .as(column)
          .isBetween(exact, percent == 100 ? exact : exact + Math.abs(exact) * 0.02);
    }
  }

  private static void assertFigures(Node row, List<SyntheticEvent> rows) {
    assertThat(row.text("row_count")).isEqualTo(Integer.toString(rows.size()));
    assertThat(Long.valueOf(row.text("rows_beyond_buffer")))
        .isEqualTo(
            rows.stream()
                .filter(each -> each.received().isAfter(each.happened().plusSeconds(3600)))
                .count());
    assertThat(Long.valueOf(row.text("rows_without_ingestion_time")))
        .isEqualTo(rows.stream().filter(each -> each.ingested() == null).count());
    assertPercentiles(row, "device", rows, each -> Duration.between(each.original(), each.sent()));
    assertPercentiles(
        row, "skew", rows, each -> Duration.between(each.sent(), each.received()).abs());
    assertPercentiles(
        row, "receipt", rows, each -> Duration.between(each.happened(), each.received()));
    assertPercentiles(
        row, "arrival", rows, each -> Duration.between(each.happened(), each.received()));
    assertPercentiles(
        row,
        "ingestion",
        rows,
        each ->
            each.ingested() == null ? null : Duration.between(each.received(), each.ingested()));
  }

  @Test
  void theFunctionAndTheProfileMatchPlainArithmetic() {
    Database database = load(BY_RECEIPT, events);
    List<String> days =
        database
            .run("SELECT * FROM raw.t_lateness('2025-05-03 00:00:00Z', '2025-05-10 00:00:00Z')")
            .json();
    assertThat(days).hasSize(7);
    for (String json : days) {
      Node day = Documents.json("day", json);
      assertFigures(
          day,
          events.stream()
              .filter(each -> each.received().toString().startsWith(day.text("day")))
              .toList());
    }
    Node total =
        Documents.json(
                "profile", profile(SyntheticEvent.jsonLines(events), "99%", ReportFormat.JSON))
            .get("total");
    assertFigures(total, events);
    assertThat(Long.valueOf(total.text("duplicates")))
        .isPositive()
        .isEqualTo(events.size() - events.stream().map(SyntheticEvent::id).distinct().count());
  }

  @ParameterizedTest
  @CsvSource({
    "_PARTITIONTIME, day, 99.5",
    "_PARTITIONTIME, hour, 95",
    "_PARTITIONTIME, month, 100",
    "received_at, hour, 99",
    "ingested_at, day, 99"
  })
  void theRecommendedMarginsReachTheCompletenessAskedFor(
      String by, String granularity, double percent) {
    // Some events are stamped days after they arrive, so the early margin matters too.
    List<SyntheticEvent> rows =
        IntStream.range(0, 200)
            .mapToObj(
                i -> {
                  SyntheticEvent row = events.get(i * 7);
                  Duration ahead = Duration.ofHours(i % 20 == 0 ? i / 2 : 0);
                  return new SyntheticEvent(
                      "r" + i,
                      row.happened().plus(ahead),
                      row.original().plus(ahead),
                      row.sent(),
                      row.received(),
                      row.ingested());
                })
            .toList();
    String table =
        TABLE
            + "partition: {by: "
            + by
            + ", granularity: "
            + granularity
            + ", expire_after: none}\n";
    Sandboxes.build(folder, table + "late_data: {buffer: 0s}");
    Node advice =
        Documents.json(
                "profile",
                profile(SyntheticEvent.jsonLines(rows), percent + "%", ReportFormat.JSON))
            .get("recommendation");
    Database database =
        load(
            table
                + "late_data: {buffer: "
                + advice.text("buffer_s")
                + "s, early: "
                + advice.text("early_s")
                + "s}",
            rows);
    // The hardest range for a row is the microsecond of its own event.
    String ranges =
        rows.stream()
            .map(
                row ->
                    "SELECT id FROM raw.t_between("
                        + Sandboxes.literal(row.happened())
                        + ", "
                        + Sandboxes.literal(row.happened().plusNanos(1000))
                        + ") WHERE id = '"
                        + row.id()
                        + "'")
            .collect(joining(" UNION ALL "));
    int found = Sandboxes.strings(database, ranges).size();
    assertThat(100.0 * found / rows.size())
        .isGreaterThanOrEqualTo(percent)
        .isGreaterThanOrEqualTo(100 * Double.parseDouble(advice.text("completeness")) - 1e-9);
    assertThat(Long.valueOf(advice.text("buffer_s"))).isLessThan(Duration.ofDays(10).toSeconds());
  }

  @ParameterizedTest
  @CsvSource({
    "segment, received_at",
    "rudderstack, received_at",
    "snowplow, collector_tstamp",
    "amplitude, server_received_time",
    "pubsub, publish_time"
  })
  void everyPresetIsProfiled(String preset, String received) {
    Database database =
        newDatabase("{table: raw.t, preset: " + preset + ", partition: {require_filter: true}}");
    database.run("INSERT raw.t (" + received + ") VALUES (CURRENT_TIMESTAMP())");
    assertThat(
            database
                .run("SELECT day, row_count, receipt_max_s FROM raw.t_lateness" + EVERYTHING)
                .json())
        .containsExactly("{\"day\":\"2025-03-01\",\"row_count\":1,\"receipt_max_s\":0}");
    assertThat(
            profile("{\"" + received + "\": \"2025-03-01 10:00:00 UTC\"}", "99", ReportFormat.TEXT))
        .contains("1 row from rows.jsonl");
  }

  @Test
  void emptyRangesNullsAndNegativeDelaysAreSensible() {
    Instant noon = Instant.parse("2025-05-04T12:00:00Z");
    List<SyntheticEvent> odd =
        List.of(
            new SyntheticEvent("ahead", null, noon.plus(Duration.ofDays(2)), null, noon, null),
            new SyntheticEvent("blank", null, null, null, null, noon));
    Database database = load(BY_RECEIPT, odd);
    assertThat(
            database
                .run("SELECT * FROM raw.t_lateness('2024-01-01 00:00:00Z', '2024-02-01 00:00:00Z')")
                .values())
        .isEmpty();
    assertThat(
            database
                .run(
                    "SELECT row_count, rows_too_early, rows_without_event_time, receipt_p50_s,"
                        + " device_max_s FROM raw.t_lateness"
                        + EVERYTHING)
                .json())
        .containsExactly(
            "{\"row_count\":2,\"rows_too_early\":1,\"rows_without_event_time\":1,\"receipt_p50_s\":-172800,\"device_max_s\":null}");
    assertThat(profile(SyntheticEvent.jsonLines(odd), "99", ReportFormat.TEXT))
        .contains("-2d", "late_data: {buffer: 0s, early: 2d}");
    assertThat(profile("\n", "99", ReportFormat.TEXT)).contains("0 rows", "nothing to recommend");
    assertThat(folder.resolve("report.html"))
        .content()
        .contains("nothing to recommend")
        .doesNotContain("NaN");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{\"received_at\": \"04/05/2025\"} | rows.jsonl:2:1: error: in received_at, '04/05/2025' is"
            + " not a time",
        "{\"received_at\": 1746352800000} | 2025-05-04",
        "{\"received_at\": | rows.jsonl:2:1: error: this is not valid JSON",
        "some text | neither JSON nor CSV",
        "{\"other\": 1} | is this an export of raw.t?",
        "{\"RECEIVED_AT\": \"1.7463528E9\"} | 2025-05-04",
        "[{\"received_at\": \"2025-05-04T19:00:00+09:00\"}] | 2025-05-04"
      })
  void anExportIsReadOrRefusedByLine(String line, String output) {
    Sandboxes.build(folder, BY_RECEIPT);
    assertThat(profile("\uFEFF\r\n" + line + "\r\n", "99", ReportFormat.TEXT)).contains(output);
  }

  @Test
  void theReportLoadsNothingAndEscapesWhatItIsGiven() {
    Descriptor descriptor = Sandboxes.build(folder, BY_RECEIPT).project().descriptors().get(0);
    List<String> days =
        load(BY_RECEIPT, events).run("SELECT * FROM raw.t_lateness" + EVERYTHING).json();
    assertThat(
            HtmlReport.of(
                Profile.of(descriptor, "<script>{{title}}$1", days, new BigDecimal("0.99"))))
        .contains("&lt;script&gt;{{title}}$1", "current 1h", "default-src 'none'")
        .doesNotContain("<script", "://", "src=", "NaN", "Infinity");
  }

  @Test
  void commitDelayAndHealthSeeWhatWasCommitted() {
    String descriptor = BY_RECEIPT + "appends: {}\nhealth: {max_beyond_buffer: 30%}";
    Map<String, String> scripts =
        Sandboxes.build(folder, descriptor).artifacts().stream()
            .collect(Collectors.toMap(Artifact::path, Artifact::sql));
    Instant now = Sandboxes.START;
    Database database =
        load(
            descriptor,
            Stream.of(5, 480, 7200)
                .map(
                    age ->
                        new SyntheticEvent(
                            "r" + age,
                            null,
                            now.minusSeconds(age),
                            now,
                            now,
                            age > 480 ? null : now.minusSeconds(age)))
                .toList());
    database.advanceTo(now.plusSeconds(60));
    assertThat(database.run(scripts.get("raw/t_commit_delay.sql")).json().get(0))
        .contains(
            "\"row_count\":3,\"rows_without_ingestion_time\":1,\"commit_delay_p50_s\":5,",
            "\"commit_delay_max_s\":480");
    assertThatThrownBy(() -> database.run(scripts.get("raw/t_health.sql")))
        .hasMessage(
            "acme-prod.raw.t is unhealthy. 33.333% of the rows of the last day arrived beyond the"
                + " buffer of 1 hour; 30% is allowed.");
  }

  @Test
  void monthlyPartitionsStillGetTheBufferThatAMonthsEdgeNeeds() {
    Sandboxes.build(folder, TABLE + "partition: {granularity: month}\nlate_data: {}");
    assertThat(
            profile(
                "{\"original_timestamp\": \"2025-05-10\", \"received_at\": \"2025-05-13\"}",
                "99",
                ReportFormat.TEXT))
        .contains("buffer: 3d");
  }

  @Test
  void aRowWithoutItsOnlyArrivalTimeIsStillCounted() {
    Database database =
        newDatabase(
            TABLE.replace(
                "event_time: {}",
                """
                event_time: {sent: none, received: ingested_at}
                partition: {by: ingested_at}
                late_data: {}\
                """));
    database.run(
        "INSERT raw.t (original_timestamp, ingested_at) VALUES ('2025-03-01 00:00:00Z', NULL)");
    assertThat(
            database
                .run("SELECT rows_without_ingestion_time AS n FROM raw.t_lateness" + EVERYTHING)
                .json())
        .containsExactly("{\"n\":1}");
  }

  @Test
  void aFreshLoadIntoYesterdaysPartitionIsNotQuiet() {
    Build build =
        Sandboxes.build(folder, "{table: raw.t, preset: segment, health: {quiet_for: 6h}}");
    Database database =
        new Database(
            new Blueprint(build, new Zone(defaultZone)), Sandboxes.START.plus(Duration.ofHours(7)));
    database.run(
        "INSERT raw.t (_PARTITIONTIME, received_at, loaded_at) VALUES ('2025-02-28 00:00:00Z',"
            + " '2025-02-28 23:00:00Z', CURRENT_TIMESTAMP())");
    String health =
        build.artifacts().stream()
            .filter(each -> each.path().endsWith("health.sql"))
            .findFirst()
            .orElseThrow()
            .sql();
    assertThat(database.run(health).values()).isEmpty();
  }

  @Test
  void anExportLargerThanOneCallOfTheEngineAddsUp() {
    Sandboxes.build(folder, BY_RECEIPT);
    List<SyntheticEvent> bulky =
        events.stream()
            .map(
                each ->
                    new SyntheticEvent(
                        each.id() + "x".repeat(3000),
                        each.happened(),
                        each.original(),
                        each.sent(),
                        each.received(),
                        each.ingested()))
            .toList();
    Node total =
        Documents.json(
                "profile", profile(SyntheticEvent.jsonLines(bulky), "99%", ReportFormat.JSON))
            .get("total");
    assertFigures(total, events);
    assertThat(Long.valueOf(total.text("duplicates")))
        .isEqualTo(events.size() - events.stream().map(SyntheticEvent::id).distinct().count());
  }

  @Test
  void theSampleFileIsWhatItsSeedGives() {
    String wanted = SyntheticEvent.jsonLines(SyntheticEvent.generate(1, 3000));
    StagedFiles.write(Path.of("target/synthetic-events.jsonl"), wanted);
    assertThat(
            Path.of(System.getProperty("tidemark.root"), "samples/mobile/synthetic-events.jsonl"))
        .as("copy it from target/")
        .hasContent(wanted);
  }

  @Test
  void aProfileSaysHowFarApartCopiesLieAndWhatAWithinWouldMiss() {
    Instant noon = Instant.parse("2025-05-01T12:00:00Z");
    List<SyntheticEvent> rows = new ArrayList<>();
    // The hours from a key's first copy to its second: in arrival, and in event time.
    Map.of(
            "same",
            List.of(0, 0),
            "hour",
            List.of(1, 0),
            "retry",
            List.of(192, 0),
            "mended",
            List.of(1, -30),
            "soon",
            List.of(5, 5))
        .forEach(
            (id, hours) -> {
              Instant received = noon.plus(Duration.ofHours(hours.get(0)));
              Instant happened = noon.plus(Duration.ofHours(hours.get(1)));
              rows.add(new SyntheticEvent(id, noon, noon, noon, noon, noon));
              rows.add(new SyntheticEvent(id, happened, happened, received, received, received));
            });
    rows.add(new SyntheticEvent("alone", noon, noon, noon, noon, noon));
    String exported = SyntheticEvent.jsonLines(rows);

    load(BY_RECEIPT.replace("{key: id}", "{key: id, within: 6h}"), rows);
    assertThat(profile(exported, "99%", ReportFormat.TEXT))
        .contains(
            "5 keys come more than once, with copies up to 8d apart in arrival and 1d 6h in event"
                + " time.",
            "3 at 1h, 2 at 6h (as written), 2 at 1d, 1 at 7d.");
    Node copies =
        Documents.json("profile", profile(exported, "99%", ReportFormat.JSON)).get("copies");
    assertThat(Double.valueOf(copies.text("apart_in_arrival_s"))).isEqualTo(192 * 3600);
    assertThat(
            copies.get("within").asList().stream()
                .map(each -> each.text("within_s") + ":" + each.text("keys_missed")))
        .containsExactly("3600:3", "21600:2", "86400:2", "604800:1");

    load(BY_RECEIPT.replace("{key: id}", "{key: [id, original_timestamp]}"), rows);
    assertThat(profile(exported, "99%", ReportFormat.TEXT))
        .contains("3 keys come")
        .doesNotContain("dedupe.within");
    assertThat(profile(SyntheticEvent.jsonLines(rows.subList(0, 1)), "99%", ReportFormat.TEXT))
        .contains("No key comes twice");
  }
}
