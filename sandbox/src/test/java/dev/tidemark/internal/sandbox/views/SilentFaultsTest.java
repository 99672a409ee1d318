package dev.tidemark.internal.sandbox.views;

import dev.tidemark.internal.sandbox.InBothZones;
import dev.tidemark.internal.sandbox.NeedsEngine;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ordinary combinations of keys that must not lose, double or hide a row. */
@NeedsEngine
class SilentFaultsTest extends InBothZones {
  private static final String CLOCKS =
      "{name: sent_at, type: TIMESTAMP}, {name: received_at, type: TIMESTAMP}";

  @Test
  void anOnTimeRowIsFoundWithoutAnyEarlyMargin() {
    play(
        """
        {table: raw.t, columns: {name: measured_at, type: TIMESTAMP}, ingestion_time: ingested_at, partition: {},
         event_time: {original: measured_at, sent: none, received: ingested_at}, late_data: {buffer: 3d, early: 0s}}
        """,
        """
        - {at: 2025-05-04 10:00:00, insert: {measured_at: 2025-05-04 10:00:00}}
        - {query: "SELECT COUNT(*) AS n FROM raw.t_between('2025-05-04 09:00:00Z', '2025-05-04 11:00:00Z')", expect: {n: 1}}
        """);
  }

  @Test
  void aControlCharacterInTheUsersSqlIsKept() {
    play(
        """
        {table: raw.t, columns: {name: line, type: STRING}, appends: {consumers: {name: c, into: mart.t, select: {first: "SPLIT(line, '\\x01')[OFFSET(0)]"}}}}
        ---
        {table: mart.t, columns: {name: first, type: STRING}}
        """,
        """
        - {at: 2025-05-04 10:00:00, insert: {line: "tat\\x01b"}}
        - {at: 2025-05-04 11:00:00, run: c, query: SELECT * FROM mart.t, expect: {first: tat}}
        """);
  }

  @Test
  void aKeyMeansTheStoredColumnEvenWhereTheEventTimeTakesItsName() {
    play(
        "{table: raw.t, columns: [{name: timestamp, type: TIMESTAMP}, "
            + CLOCKS
            + "], partition: {by: received_at}, event_time: {original: timestamp}, late_data: {},"
            + " dedupe: {key: timestamp}, appends: {consumers: {name: c, into: mart.t}}}",
        """
        - at: 2025-05-01 10:06:00
          insert:
            - {timestamp: 2025-05-01 10:00:00, sent_at: 2025-05-01 10:00:01, received_at: 2025-05-01 10:00:02}
            - {timestamp: 2025-05-01 10:00:00, sent_at: 2025-05-01 10:05:00, received_at: 2025-05-01 10:05:03}
        - {at: 2025-05-01 11:00:00, run: c, insert: {timestamp: 2025-05-01 10:00:00, sent_at: 2025-05-01 10:55:00, received_at: 2025-05-01 10:55:09}}
        - {at: 2025-05-01 12:00:00, run: c, query: SELECT * FROM mart.t, expect: {timestamp: 2025-05-01 10:00:01, timestamp_stored: 2025-05-01 10:00:00}}
        - {query: SELECT * FROM raw.t_recent, expect: {timestamp: 2025-05-01 10:00:01}}
        """);
  }

  @Test
  void aCopyJustAcrossMidnightIsFoundInATargetThatIsPartitionedByDate() {
    play(
        "{table: raw.t, columns: [{name: id, type: STRING}, {name: original_timestamp, type:"
            + " TIMESTAMP}, "
            + CLOCKS
            + "], event_time: {time_zone: UTC}, dedupe: {key: id, within: 12h}, appends:"
            + " {consumers: {name: c, into: mart.t}}}\n"
            + "---\n"
            + "{table: mart.t, columns: [{name: id, type: STRING}, {name: event_date, type: DATE}],"
            + " partition: {by: event_date}}",
        """
        - {at: 2025-05-02 00:00:10, insert: {id: x, original_timestamp: 2025-05-01 23:59:59, sent_at: 2025-05-02 00:00:00, received_at: 2025-05-02 00:00:02}}
        - {at: 2025-05-02 00:05:00, run: c, insert: {id: x, original_timestamp: 2025-05-01 23:59:59, sent_at: 2025-05-02 00:05:00, received_at: 2025-05-02 00:05:00}}
        - {at: 2025-05-02 00:10:00, run: c, query: SELECT * FROM mart.t, expect: {event_date: 2025-05-02}}
        """);
  }

  @Test
  void withDedupeARowThatIsReplacedUpstreamReachesTheNextTargetOnce() {
    String table =
        "columns: [{name: id, type: STRING}, {name: v, type: INT64}], dedupe: {key: id, keep: last,"
            + " order_by: v}";
    play(
        "{table: raw.t, "
            + table
            + ", appends: {consumers: {name: c, into: mart.t}}}\n---\n{table: mart.t, "
            + table
            + ", appends: {consumers: {name: d, into: mart.u}}}",
        """
        - {at: 2025-05-01 10:00:00, insert: {id: x, v: 1}}
        - {at: 2025-05-01 11:00:00, run: c, insert: {id: x, v: 2}}
        - {at: 2025-05-01 12:00:00, run: [d, c]}
        - {at: 2025-05-01 13:00:00, run: d, query: SELECT * FROM mart.u, expect: {v: 2}}
        """);
  }

  @Test
  void aCopyThatComesWeeksLaterIsFoundInATargetThatIsPartitionedByEventTime() {
    play(
        """
        {table: raw.t, columns: [{name: id, type: STRING}, {name: happened_at, type: TIMESTAMP}], ingestion_time: ingested_at, partition: {},
         event_time: {original: happened_at, sent: none, received: ingested_at}, dedupe: {key: id}, appends: {consumers: {name: c, into: mart.t, partition_by: event_time}}}
        """,
        """
        - {at: 2025-01-01 10:00:00, insert: &row {id: a, happened_at: 2025-01-01 10:00:00}}
        - {at: 2025-01-01 11:00:00, run: c}
        - {at: 2025-01-07 11:00:00, run: c}
        - {at: 2025-01-13 11:00:00, run: c}
        - {at: 2025-01-17 10:00:00, insert: *row}
        - {at: 2025-01-17 11:00:00, run: c, query: SELECT id FROM mart.t, expect: {id: a}}
        """);
  }

  @ParameterizedTest
  @ValueSource(strings = {"backfill", "now"})
  void healthNoticesAConsumerThatHasNeverRun(String start) {
    play(
        "{table: raw.t, columns: {name: id, type: STRING}, ingestion_time: ingested_at, health:"
            + " {watermark_margin: none}, appends: {consumers: {name: facts, into: mart.t, start: "
            + start
            + "}}}",
        """
        - {at: 2025-05-01 08:00:00, insert: {id: a}, script: t_health}
        - {at: 2025-05-03 08:00:00, insert: {id: b}, script: t_health, expect_error: The consumer facts has not run}
        - {run: facts, script: t_health}
        """);
  }

  @Test
  void theLongestExpressionThatGenerateAllowsCanBeTested() {
    play(
        "{table: raw.t, columns: {name: n, type: INT64}, appends: {consumers: {name: c, into:"
            + " mart.t, where: n"
            + " + 1".repeat(498)
            + " > 498}}}",
        """
        - {at: 2025-05-01 08:00:00, insert: [{n: 0}, {n: 1}]}
        - {at: 2025-05-01 09:00:00, run: c, query: SELECT n FROM mart.t, expect: {n: 1}}
        """);
  }
}
