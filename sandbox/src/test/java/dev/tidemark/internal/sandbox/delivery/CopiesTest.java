package dev.tidemark.internal.sandbox.delivery;

import dev.tidemark.internal.sandbox.InBothZones;
import dev.tidemark.internal.sandbox.NeedsEngine;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which copy a target holds. The simulation covers crashes and races. */
@NeedsEngine
class CopiesTest extends InBothZones {
  private static String orders(String dedupe, String consumer) {
    return """
    table: raw.t
    columns: [{name: id, type: STRING}, {name: status, type: STRING}, {name: total, type: NUMERIC}, {name: score, type: FLOAT64}, {name: paid_at, type: TIMESTAMP}]
    ingestion_time: ingested_at
    partition: {by: ingested_at}
    event_time: {original: paid_at, sent: none, received: ingested_at}
    late_data: {}
    dedupe: {%s}
    appends: {consumers: {name: c, into: mart.t, %s rollups: {into: mart.r, measures: [{name: orders, type: INT64, sql: COUNT(*)}, {name: revenue, type: NUMERIC, sql: SUM(total)}]}}}
    """
        .formatted(dedupe, consumer);
  }

  @ParameterizedTest
  @CsvSource({
    "first, received, 20",
    "first, event_time, 20",
    "last, received, 5",
    "last, event_time, 5"
  })
  void aCopyIsFoundDaysLaterAndWithAMendedClock(String keep, String partitionBy, int revenue) {
    play(
        orders("key: id, keep: " + keep, "partition_by: " + partitionBy + ","),
        """
        - {at: 2025-05-01 10:00:00, insert: {id: a, total: 20, paid_at: 1970-01-01 00:00:00}}
        - {at: 2025-05-01 11:00:00, run: c, insert: {id: a, total: 10, paid_at: 2025-05-01 09:59:00}}
        - {at: 2025-05-05 11:00:00, run: c}
        - {at: 2025-05-10 12:00:00, run: c, insert: {id: a, total: 5, paid_at: 2025-05-01 09:59:00}}
        - {at: 2025-05-10 13:00:00, run: c, query: SELECT * FROM mart.r, expect: {orders: 1, revenue: %1$d}}
        - {query: SELECT total FROM mart.t, expect: {total: %1$d}}
        """
            .formatted(revenue));
  }

  @ParameterizedTest
  @CsvSource({
    "first, test, paid, 0",
    "first, paid, test, 1",
    "last, paid, test, 0",
    "last, test, paid, 1"
  })
  void theTargetHoldsWhatTheViewShowsUnderItsCondition(
      String keep, String earlier, String later, int rows) {
    play(
        orders("key: id, keep: " + keep, "where: status = 'paid',"),
        """
        - {at: 2025-05-01 10:00:00, insert: [{id: a, status: %1$s}, {id: b, status: %1$s}]}
        - {at: 2025-05-01 10:30:00, insert: {id: a, status: %2$s}}
        - {at: 2025-05-01 11:00:00, run: c, insert: {id: b, status: %2$s}}
        - {at: 2025-05-01 12:00:00, run: c, query: "SELECT COUNT(*) / 2 AS n FROM raw.t_recent WHERE status = 'paid'", expect: &rows {n: %3$d}}
        - {query: SELECT COUNT(*) / 2 AS n FROM mart.t, expect: *rows}
        - {query: SELECT COUNT(*) AS n FROM mart.r, expect: *rows}
        """
            .formatted(earlier, later, rows));
  }

  @ParameterizedTest
  @CsvSource({"first, 2", "last, 3"})
  void notANumberSortsAsInTheViews(String keep, int winner) {
    play(
        orders("key: id, order_by: score, keep: " + keep, ""),
        """
        - {at: 2025-05-01 10:00:00, insert: {id: a, total: 1}}
        - {at: 2025-05-01 11:00:00, run: c, insert: [{id: a, total: 3, score: 1}, {id: b, total: 2, score: nan}]}
        - {at: 2025-05-01 12:00:00, run: c, insert: [{id: a, total: 2, score: nan}, {id: b, total: 3, score: 1}]}
        - {at: 2025-05-01 13:00:00, run: c, query: SELECT total FROM raw.t_recent, expect: &winners [{total: %1$d}, {total: %1$d}]}
        - {query: SELECT total FROM mart.t, expect: *winners}
        """
            .formatted(winner));
  }

  @Test
  void aKeyOutlivesTheRowsOfItsSourceAndOfItsTarget() {
    play(
        orders("key: id", "").replace("{by: ingested_at}", "{by: ingested_at, expire_after: 3d}")
            + "---\n"
            + "{table: mart.t, columns: [{name: id, type: STRING}, {name: total, type: NUMERIC},"
            + " {name: timestamp, type: TIMESTAMP}], partition: {by: timestamp, expire_after: 3d}}",
        """
        - {at: 2025-05-01 10:00:00, insert: {id: a, total: 20}}
        - {at: 2025-05-01 11:00:00, run: c}
        - {at: 2025-05-07 11:00:00, run: c, insert: {id: a, total: 20}}
        - {at: 2025-05-07 12:00:00, run: c, query: SELECT * FROM mart.r, expect: {period: 2025-05-01, revenue: 20}}
        """);
  }

  /** Each of these is a name that the generated SQL uses for something of its own. */
  @Test
  void aColumnMayHaveTheNameOfAnAliasAndTheWholeRowShowsNoHelper() {
    play(
        """
        table: raw.t
        columns: [{name: known, type: STRING}, {name: batch, type: INT64}, {name: target, type: INT64}, {name: rival, type: INT64}, {name: old, type: INT64}, {name: part, type: TIMESTAMP}]
        event_time: {original: none, sent: none, received: part, names: none}
        dedupe: {key: [known, batch], keep: last, order_by: rival}
        appends: {consumers: {name: c, into: mart.t, where: target > 0, select: {winner: TO_JSON_STRING(t)},
          rollups: {into: mart.r, by: batch, measures: {name: old, type: INT64, sql: SUM(old)}}}}
        ---
        table: mart.t
        columns: [{name: known, type: STRING}, {name: batch, type: INT64}, {name: rival, type: INT64}, {name: old, type: INT64}, {name: winner, type: STRING}, {name: timestamp, type: TIMESTAMP}]
        partition: {by: timestamp}
        """,
        """
        - {at: 2025-05-01 10:00:00, insert: &row {known: a, batch: 1, target: 1, rival: 1, old: 1, part: 2025-05-01 10:00:00}}
        - {at: 2025-05-01 11:00:00, run: c, insert: {<<: *row, rival: 2, old: 5}}
        - {at: 2025-05-01 12:00:00, run: c}
        - {at: 2025-05-01 13:00:00, script: t_c_catch_up}
        - {script: t_c_replay, parameters: {replay_start: 2025-05-01, replay_end: 2025-05-02}, expect: {rows_removed: 0, rows_written: 0}}
        - {query: SELECT * FROM mart.r, expect: {batch: 1, old: 5}}
        - {query: "SELECT winner LIKE '%known%' AND winner NOT LIKE '%tidemark%' AS clean FROM mart.t", expect: {clean: true}}
        """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          INT64      | 1                   | 2
          NUMERIC    | -1.5                | 2
          BIGNUMERIC | -1.5                | 2
          FLOAT64    | 1                   | 2
          BOOL       | false               | true
          STRING     | a                   | b
          DATE       | 2025-01-01          | 2025-01-02
          DATETIME   | 2025-01-01 00:00:00 | 2025-01-02 00:00:00
          TIME       | "01:00:00"          | "02:00:00"
          INTERVAL   | 0-0 1 0:0:0         | 0-0 2 0:0:0
          """)
  void aRefillFromATargetThatLacksTheOrderKeepsTheDeliveredCopy(
      String type, String low, String high) {
    play(
        "{table: raw.t, columns: [{name: key, type: STRUCT<id INT64>}, {name: n, type: INT64},"
            + " {name: v, type: "
            + type
            + "}], dedupe: {key: key.id, order_by: v}, appends: {consumers: {name: c, into: mart.t,"
            + " accept: remembered_keys}}}\n"
            + "---\n"
            + "{table: mart.t, columns: [{name: key, type: STRUCT<id INT64>}, {name: n, type:"
            + " INT64}]}",
        """
        - {at: 2025-05-01 10:00:00, insert: {key: {id: 1}, n: 1, v: %2$s}}
        - {at: 2025-05-01 11:00:00, run: c, insert: {key: {id: 1}, n: 2, v: %1$s}}
        - {at: 2025-05-01 12:00:00, run: c, query: SELECT n FROM mart.t, expect: {n: 2}}
        - {query: TRUNCATE TABLE mart.t_c_keys, insert: {key: {id: 1}, n: 3, v: %2$s}}
        - {at: 2025-05-01 13:00:00, run: c, query: SELECT n FROM mart.t, expect: {n: 2}}
        """
            .formatted(low, high));
  }

  @Test
  void aBackfillStopsAtCopiesThatOnlyTheirCommitsCouldPutInOrder() {
    String table =
        "{table: raw.t, columns: [{name: id, type: STRING}, {name: n, type: INT64}], dedupe: {key:"
            + " id, keep: last}, appends: {consumers: {name: c, into: mart.t}}}";
    String steps =
        """
        - {at: 2025-05-01 10:00:00, insert: [{id: a, n: 1}, {id: a, n: 1}]}
        - {at: 2025-05-01 11:00:00, run: c, insert: {id: a, n: 2}}
        - {at: 2025-05-01 12:00:00, run: c, query: SELECT n FROM mart.t, expect: {n: 2}}
        - {query: "TRUNCATE TABLE mart.t; UPDATE mart.t_c_watermark SET watermark = NULL, created_at = CURRENT_TIMESTAMP() WHERE TRUE"}
        """;
    play(
        table,
        steps + "- {at: 2025-05-01 13:00:00, run: c, expect_error: Give dedupe an order_by}");
    play(
        table.replace("dedupe:", "accept: unordered_copies, dedupe:"),
        steps
            + "- {at: 2025-05-01 13:00:00, run: c, query: SELECT id FROM mart.t, expect: {id: a}}");
  }

  @Test
  void aCatchUpDeliversARowThatTheTargetHasLost() {
    play(
        orders("key: id", "where: status = 'paid',"),
        """
        - {at: 2025-05-01 10:00:00, insert: [{id: a, status: paid}, {id: b, status: test}, {id: c, status: paid}]}
        - {at: 2025-05-01 11:00:00, run: c, query: DELETE mart.t WHERE id = 'a'}
        - {at: 2025-05-01 12:00:00, script: t_c_catch_up}
        - {query: SELECT id FROM mart.t, expect: [{id: a}, {id: c}]}
        - {query: "SELECT rows_read, rows_written FROM mart.t_c_runs WHERE kind = 'catch_up'", expect: {rows_read: 3, rows_written: 1}}
        """);
  }

  private static final String UPDATED_IN_PLACE =
      """
      table: raw.t
      columns: [{name: id, type: STRING}, {name: status, type: STRING}, {name: created_at, type: TIMESTAMP}]
      event_time: {original: none, sent: none, received: created_at}
      dedupe: {key: id, keep: last}
      appends: {consumers: {name: c, into: mart.t}}
      """;

  @Test
  void aSnapshotStopsWhereAnUpdateTiesWithTheRowBeforeIt() {
    play(
        UPDATED_IN_PLACE,
        """
        - {at: 2025-05-01 09:00:00, insert: [&paid {id: a, status: paid, created_at: 2025-05-01 00:00:00}, *paid]}
        - {at: 2025-05-01 10:00:00, run: c, insert: {<<: *paid, status: refunded}}
        - {at: 2025-05-01 11:00:00, run: c, query: SELECT status FROM mart.t, expect: {status: refunded}}
        - {script: t_c_replay, parameters: &day {replay_start: 2025-05-01, replay_end: 2025-05-02}, expect_error: which is the last}
        - {at: 2025-05-01 12:00:00, script: t_c_catch_up, expect_error: which is the last}
        - {insert: {id: a, status: closed, created_at: 2025-05-01 00:00:01}}
        - {at: 2025-05-01 13:00:00, run: c, script: t_c_replay, parameters: *day}
        - {query: SELECT status FROM mart.t, expect: {status: closed}}
        """);
  }

  @Test
  void aCatchUpTakesAnUpdateThatTiesWithARowThatTheSourceHasLost() {
    play(
        UPDATED_IN_PLACE,
        """
        - {at: 2025-05-01 09:00:00, insert: &paid {id: a, status: paid, created_at: 2025-05-01 00:00:00}}
        - {at: 2025-05-01 10:00:00, run: c, query: TRUNCATE TABLE raw.t}
        - {at: 2025-05-01 11:00:00, insert: {<<: *paid, status: refunded}}
        - {at: 2025-05-20 12:00:00, script: t_c_catch_up}
        - {query: SELECT status FROM mart.t, expect: {status: refunded}}
        """);
  }

  @Test
  void aReplayDeliversNoCopyFromBeforeTheStartUnlessItsRangeHoldsIt() {
    play(
        orders("key: id", "start: now,"),
        """
        - {at: 2025-05-01 10:00:00, insert: {id: a, total: 1}}
        - {at: 2025-05-03 09:00:00, query: "UPDATE mart.t_c_watermark SET created_at = CURRENT_TIMESTAMP() WHERE TRUE"}
        - {at: 2025-05-03 10:00:00, insert: {id: a, total: 7}}
        - {at: 2025-05-03 11:00:00, run: c, query: SELECT total FROM mart.t, expect: {total: 7}}
        - {script: t_c_replay, parameters: {replay_start: 2025-05-03, replay_end: 2025-05-04}, expect_error: widen the range}
        - {script: t_c_replay, parameters: {replay_start: 2025-05-01, replay_end: 2025-05-04}}
        - {query: SELECT * FROM mart.r, expect: {period: 2025-05-01, revenue: 1}}
        """);
  }

  @Test
  void keysThatExpireAreFilledAgain() {
    play(
        orders("key: id", ""),
        """
        - {at: 2025-05-01 10:00:00, insert: {id: a, total: 20}}
        - {at: 2025-05-01 11:00:00, run: c, insert: {id: a, total: 20}}
        - query: ALTER TABLE mart.t_c_keys SET OPTIONS (partition_expiration_days = 1)
        - {at: 2025-05-04 12:00:00, run: c, query: SELECT id FROM mart.t, expect: {id: a}}
        """);
  }
}
