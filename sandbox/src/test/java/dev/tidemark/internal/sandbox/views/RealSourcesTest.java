package dev.tidemark.internal.sandbox.views;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.sandbox.InBothZones;
import dev.tidemark.internal.sandbox.LocalSandbox;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Recorder;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.task.ProfileRequest;
import dev.tidemark.internal.task.RunProfile;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables as vendors and devices fill them: odd times, shards, unions and computed columns. */
@NeedsEngine
class RealSourcesTest extends InBothZones {
  private static final String TEXT_TIMES =
      """
      {table: raw.t, columns: [{name: original_timestamp, type: STRING}, {name: received_at, type: TIMESTAMP}],
       partition: {by: received_at}, event_time: {sent: none}, late_data: {}, health: {max_beyond_buffer: none}}
      """;

  private String profile(String rows) {
    StagedFiles.write(folder.resolve("rows"), rows);
    Recorder console = new Recorder();
    RunProfile.run(
        Workspace.of(folder, null, null),
        new ProfileRequest(
            null,
            folder.resolve("rows"),
            null,
            null,
            "99.9%",
            "1GB",
            ReportFormat.TEXT,
            folder.resolve("report.html")),
        null,
        LocalSandbox::new,
        console);
    return console.toString();
  }

  @Test
  void anUnreadableTimeIsCountedRaisesAndStopsTheAdvice() {
    play(
        TEXT_TIMES,
        """
        - at: 2025-06-21 12:00:00
          insert:
            - {original_timestamp: "2025-06-01 12:00:00 +00:00", received_at: 2025-06-21 12:00:00}
            - {original_timestamp: "", received_at: 2025-06-21 12:00:00}
          script: t_health
        - insert: {original_timestamp: "1748779200000", received_at: 2025-06-21 12:00:00}
          query: SELECT rows_with_unreadable_time AS n, receipt_max_s FROM raw.t_lateness('2025-06-21 00:00:00Z', '2025-06-22 00:00:00Z')
          expect: {n: 1, receipt_max_s: 1728000}
        - {at: 2025-06-21 12:01:00, script: t_health, expect_error: a time that is unreadable}
        """);
    assertThat(profile("original_timestamp,received_at\n1748779200000,2025-06-21 12:00:00"))
        .contains("1 row has a time that can't be read", "no advice")
        .doesNotContain("buffer: ");
    assertThat(folder.resolve("report.html")).content().contains("1 row has a time that can");
  }

  @Test
  void aCountInTheWrongUnitIsCountedToo() {
    Sandboxes.build(
        folder, TEXT_TIMES.replace("sent: none", "sent: none, original: {unit: millis}"));
    assertThat(profile("original_timestamp,received_at\n1748779200,2025-06-21 12:00:00"))
        .contains("1 row has a time before 1971")
        .doesNotContain("buffer: ");
  }

  @Test
  void aPreferredTimeInTheFutureIsCappedOnRequest() {
    play(
        "{table: raw.t, preset: segment, event_time: {max_future: 1h, cap_preferred: true}}",
        """
        - at: 2025-05-01 16:00:00
          insert: {id: a, timestamp: 2025-05-20 09:00:00, received_at: 2025-05-01 15:00:01}
          query: SELECT timestamp FROM raw.t_between('2025-05-01 00:00:00Z', '2025-05-02 00:00:00Z')
          expect: {timestamp: 2025-05-01 15:00:01}
        """);
  }

  @ParameterizedTest
  @ValueSource(strings = {"first", "last"})
  void aComputedColumnServesAsATimeAKeyAndAFilterWithANullInTheKey(String keep) {
    play(
        """
        table: raw.t
        columns: [{name: body, type: JSON}, {name: device, type: STRING}]
        ingestion_time: ingested_at
        partition: {}
        computed:
          - {name: ad, type: STRING, sql: "JSON_VALUE(body, '$.ad')"}
          - {name: loud_ad, type: STRING, sql: UPPER(ad)}
          - {name: seconds, type: INT64, sql: LAX_INT64(body.at)}
        event_time: {original: {column: seconds, unit: seconds}, sent: none, received: ingested_at}
        late_data: {}
        appends: {consumers: {name: c, into: mart.t, where: "IFNULL(ad, '') != 'test'", accept: rejected_rows}}
        dedupe: {key: [loud_ad, device], nulls: equal, keep: KEEP}
        """
            .replace("KEEP", keep),
        """
        - {at: 2025-01-01 10:00:00, insert: [{body: {ad: a, at: 1735722000}}, {body: {ad: test}}, {body: {}}]}
        - {at: 2025-01-01 11:00:00, run: c, insert: [{body: {ad: A, at: 1735722000}}, {body: {}}]}
        - at: 2025-01-01 12:00:00
          run: c
          query: SELECT loud_ad, timestamp FROM mart.t
          expect: &rows
            - {loud_ad: A, timestamp: 2025-01-01 09:00:00}
            - {loud_ad: null, timestamp: 2025-01-01 10:00:00}
            - {loud_ad: null, timestamp: 2025-01-01 11:00:00}
        - {query: "SELECT loud_ad, timestamp FROM raw.t_recent WHERE ad IS DISTINCT FROM 'test'", expect: *rows}
        """);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Pacific/Kiritimati", "America/Los_Angeles", "none"})
  void everyRangeOfGa4FindsItsEventsOnceWhateverThePropertysZone(String zone) {
    ZoneId property = ZoneId.of(zone.equals("none") ? "Pacific/Pago_Pago" : zone);
    List<Instant> events =
        IntStream.range(0, 48)
            .mapToObj(i -> Instant.parse("2025-03-05T00:00:00Z").plus(Duration.ofHours(5L * i)))
            .toList();
    StringBuilder steps = new StringBuilder("- {at: 2025-03-20 00:00:00}\n");
    for (Instant event : events) {
      LocalDate day = event.atZone(property).toLocalDate();
      // Even days have their daily shard, and a left-over copy that must not be read.
      for (String family :
          day.getDayOfMonth() % 2 == 0 ? List.of("", "intraday_") : List.of("intraday_")) {
        steps.append(
            "- {table: ga.events_"
                + family
                + day.format(DateTimeFormatter.BASIC_ISO_DATE)
                + ", insert: {event_name: e"
                + family
                + ", event_timestamp: "
                + event.toEpochMilli() * 1000
                + "}}\n");
      }
    }
    Random random = new Random(3);
    for (int i = 0; i < 12; i++) {
      int first = random.nextInt(events.size() - 6);
      int count = 1 + random.nextInt(5);
      steps.append(
          "- {query: \"SELECT COUNT(*) AS n FROM mart.events_between('"
              + events.get(first)
              + "', '"
              + events.get(first + count)
              + "')\", expect: {n: "
              + count
              + "}}\n");
    }
    play(
        "{table: ga.events_*, preset: ga4, views_in: mart, late_data: {buffer: 0s, early: 0s},"
            + " event_time: {time_zone: "
            + zone
            + "}}",
        steps + "- {query: SELECT COUNT(*) AS n FROM mart.events_corrected, expect: {n: 48}}\n");
  }

  @ParameterizedTest
  @CsvSource({"logs.run, logs.run", "logs.run_*, logs.run_20250501"})
  void bothKindsOfLogSinkAreRead(String table, String written) {
    play(
        "{table: " + table + ", preset: cloud_logging, views_in: mart}",
        """
        - at: 2025-05-03 00:00:00
          table: TABLE
          insert: [&entry {logName: l, insertId: a, timestamp: 2025-05-01 23:59:59, receiveTimestamp: 2025-05-03 00:00:00}, *entry]
        - {query: "SELECT insertId FROM mart.run_between('2025-05-01 23:00:00Z', '2025-05-02 00:00:00Z')", expect: {insertId: a}}
        """
            .replace("TABLE", written));
    assertThat(
            profile(
                "logName,insertId,timestamp,receiveTimestamp\n"
                    + "l,a,2025-05-01 00:00:00,2025-05-03 00:00:00"))
        .contains("1 row from rows", "2d");
  }

  @Test
  void eachMemberOfAUnionKeepsItsRuleAndItsKey() {
    play(
        """
        {table: raw.t, columns: [{name: id, type: STRING}, {name: place, type: "STRUCT<city STRING>"}], ingestion_time: ingested_at,
         partition: {}, event_time: {original: none, sent: none, received: ingested_at}, late_data: {}, dedupe: {key: id}, union: mart.all}
        ---
        {table: raw.u, columns: [{name: ms, type: INT64}, {name: place, type: "STRUCT<zip STRING, city STRING>"}], ingestion_time: ingested_at,
         partition: {}, event_time: {original: {column: ms, unit: millis}, sent: none, received: ingested_at}, late_data: {}, union: mart.all}
        """,
        """
        - {at: 2025-01-02 10:00:00, insert: [&a {id: a, place: {city: Oslo}}, *a]}
        - {table: raw.u, insert: [&b {ms: 1735722000000, place: {zip: "1", city: Bern}}, *b]}
        - query: SELECT source_table, id, place.city, timestamp FROM mart.all_between('2025-01-01 00:00:00Z', '2025-01-03 00:00:00Z')
          expect:
            - {source_table: raw.t, id: a, city: Oslo, timestamp: 2025-01-02 10:00:00}
            - &row {source_table: raw.u, id: null, city: Bern, timestamp: 2025-01-01 09:00:00}
            - *row
        - {query: "SELECT (SELECT COUNT(*) FROM mart.all_corrected) AS stored, (SELECT COUNT(*) FROM mart.all_recent) AS recent", expect: {stored: 4, recent: 3}}
        """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT TIMESTAMP '2025-01-01 00:00:00.1234567Z' | Invalid
          SELECT MAX_BY(a, a) FROM UNNEST([1]) AS a       | not model
          SELECT MAX_OF(1)                                | not found
          """)
  void theSandboxRefusesWhatBigQueryDoesAndOwnsUpToWhatItLacks(String query, String message) {
    assertThatThrownBy(() -> newDatabase(TEXT_TIMES).run(query)).hasMessageContaining(message);
  }

  @Test
  void aPathThatNoRowHasRaisesAndStopsTheAdvice() {
    play(
        """
        {table: raw.t, columns: [{name: data, type: JSON}, {name: received_at, type: TIMESTAMP}],
         partition: {by: received_at}, event_time: {original: data.seen_at, sent: none}, late_data: {}, health: {}}
        """,
        """
        - {at: 2025-06-21 12:00:00, insert: {data: {seenAt: "2025-06-01T12:00:00Z"}, received_at: 2025-06-21 12:00:00}}
        - {at: 2025-06-21 12:01:00, script: t_health, expect_error: No row of the last day has data.seen_at}
        - {insert: {data: {seen_at: "2025-06-21T11:00:00Z"}, received_at: 2025-06-21 12:00:00}, script: t_health}
        """);
    assertThat(
            profile(
                "{\"data\": {\"seenAt\": \"2025-06-01T12:00:00Z\"}, \"received_at\": \"2025-06-21"
                    + " 12:00:00\"}"))
        .contains("Check that the rows have data.seen_at", "no advice")
        .doesNotContain("buffer: ");
  }

  @Test
  void rowsWithoutAPartitionTimeLeaveNoAdviceThatTheyCouldOverturn() {
    Sandboxes.build(folder, "{table: raw.t, preset: snowplow, managed: false}");
    assertThat(
            profile(
                """
                event_id,dvce_created_tstamp,dvce_sent_tstamp,collector_tstamp,load_tstamp
                a,2025-03-05 10:00:00,2025-03-05 10:00:01,2025-03-05 10:00:01,2025-03-05 10:00:02
                b,2025-03-01 10:00:00,2025-03-05 10:00:00,2025-03-05 10:00:00,
                c,2025-03-01 11:00:00,2025-03-05 11:00:00,2025-03-05 11:00:00,
                """))
        .contains("2 rows have no time of arrival", "no advice")
        .doesNotContain("buffer: ", "arrive within");
  }
}
