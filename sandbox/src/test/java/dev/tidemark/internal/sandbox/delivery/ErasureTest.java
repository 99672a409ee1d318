package dev.tidemark.internal.sandbox.delivery;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Timelines;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@NeedsEngine
class ErasureTest extends Timelines {
  private static final String ERASE = "erase: {key: status, listed_in: raw.gone}\n";
  private static final String LIST =
      "---\n{table: raw.gone, columns: {name: status, type: STRING}}\n";
  private static final String LISTED =
      "- {at: 2025-05-01 12:00:00, table: raw.gone, insert: [{status: gone}, {status: null}]}\n";

  private static final String DELIVERED =
      """
      - at: 2025-05-01 10:00:00
        insert:
          - {id: a, status: stays, total: 10, paid_at: 2025-05-01 09:00:00}
          - {id: n, total: 1, paid_at: 2025-05-01 09:00:00}
          - {id: b, status: gone, total: 100, paid_at: 2025-05-01 09:00:00}
          - {id: z, status: gone, total: -7, paid_at: 2025-04-30 09:00:00}
      - {at: 2025-05-01 11:00:00, run: c}
      """;

  private static String noTraceIn(String... tables) {
    return Stream.of(tables)
        .map(
            table ->
                "- {query: \"SELECT 1 FROM mart."
                    + table
                    + " AS t WHERE TO_JSON_STRING(t) LIKE '%gone%'\", expect: []}\n")
        .collect(joining());
  }

  @Test
  void theViewsAndScriptsLeaveAListedKeyOutAtOnceEvenIfItIsHidden() {
    play(
        pipeline("{key: id}", "") + ERASE + "late_data: {}\nexpose: {except: status}\n" + LIST,
        DELIVERED
            + LISTED
            + """
            - {query: SELECT id FROM raw.t_corrected, expect: &left [{id: a}, {id: n}]}
            - {query: SELECT id FROM raw.t_recent, expect: *left}
            - {query: "SELECT id FROM raw.t_between('2025-04-01', '2025-06-01')", expect: *left}
            - {script: t_appends_window, parameters: {window_start: 2025-05-01, window_end: 2025-05-01 11:00:00}, expect: *left}
            """);
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "{key: id}"})
  void noReplayAndNoLateRowBringsADeletedUserBack(String dedupe) {
    play(
        pipeline(
                dedupe,
                "partition_by: event_time, checks: {name: positive, sql: total > 0}, " + DAILY)
            + ERASE
            + LIST,
        DELIVERED
            + "- {at: 2025-05-01 11:30:00, insert: [{id: c, status: gone, total: 5}]}\n"
            + LISTED
            + """
            - {query: DELETE raw.t WHERE status = 'gone'; DELETE mart.t WHERE id = 'b'}
            - {at: 2025-05-01 12:05:00, script: t_c_replay, parameters: {replay_start: 2025-05-01, replay_end: 2025-05-02}}
            - {query: SELECT id FROM mart.t, expect: [{id: a}, {id: n}]}
            - {at: 2025-05-01 12:30:00, insert: [{id: b, status: gone, total: 100, paid_at: 2025-05-01 09:00:00}]}
            - {at: 2025-05-01 13:00:00, run: c, query: SELECT * FROM mart.daily, expect: {orders: 2, revenue: 11}}
            """
            + noTraceIn("t", "t_c_rejected", "t_c_watermark", "t_c_runs")
            + audit(""));
  }

  @Test
  void aKeyInsideJsonIsErasedFromTheTargetTheKeysTheGroupsAndTheRejectedRows() {
    play(
        pipeline(
                "{key: id}",
                "checks: {name: positive, sql: total > 0}, rollups: {into: mart.r, by: who,"
                    + " measures: {name: n, type: INT64, sql: COUNT(*)}}")
            + """
            computed: {name: who, type: STRING, sql: "JSON_VALUE(TO_JSON_STRING(STRUCT(status)), '$.status')"}
            erase: {key: who, listed_in: raw.gone}
            ---
            {table: raw.gone, columns: {name: who, type: STRING}}
            """,
        DELIVERED
            + LISTED.replace("status", "who")
            + "- {at: 2025-05-01 13:00:00, run: c}\n"
            + noTraceIn("t", "r", "t_c_rejected", "t_c_keys", "t_c_r_parts")
            + audit(""));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "where: total > 0"})
  void aCopyThatLostToAnErasedRowWins(String where) {
    play(
        pipeline("{key: id}", where) + ERASE + LIST,
        DELIVERED
            + """
            - {at: 2025-05-01 11:10:00, insert: [{id: b, status: other, total: 3}, {id: z, total: 4}]}
            - {at: 2025-05-01 11:30:00, run: c}
            """
            + LISTED
            + """
            - {at: 2025-05-01 13:00:00, run: c, query: SELECT total FROM mart.t, expect: [{total: 10}, {total: 1}, {total: 3}, {total: 4}]}
            """
            + audit(""));
  }

  @Test
  void aConsumerFurtherDownErasesTooAndTakesThatForNoReload() {
    play(
        pipeline("none", "")
            + ERASE
            + LIST
            + """
            ---
            table: mart.t
            columns: [{name: id, type: STRING}, {name: status, type: STRING}]
            appends: {consumers: {name: d, into: mart.u}}
            """
            + ERASE,
        DELIVERED
            + "- {at: 2025-05-01 11:30:00, run: d}\n"
            + LISTED
            + """
            - {insert: [{id: new, status: stays}]}
            - {at: 2025-05-01 13:00:00, run: c}
            - {at: 2025-05-01 14:00:00, run: d, query: SELECT id FROM mart.u, expect: [{id: a}, {id: n}, {id: new}]}
            """);
  }

  @Test
  void aKeysOwnGroupsGoEvenWhenItsRowsHaveExpired() {
    play(
        pipeline(
                "none",
                "select: {buyer: status}, rollups: {into: mart.r, by: buyer, measures: {name: n,"
                    + " type: INT64, sql: COUNT(*)}}")
            + ERASE
            + LIST
            + """
            ---
            table: mart.t
            columns: [{name: status, type: STRING}, {name: buyer, type: STRING}, {name: timestamp, type: TIMESTAMP}]
            partition: {by: timestamp, expire_after: 3d}
            """,
        DELIVERED
            + LISTED.replace("05-01", "05-07")
            + """
            - {at: 2025-05-07 13:00:00, run: c, query: SELECT buyer FROM mart.r, expect: [{buyer: stays}, {buyer: null}]}
            """
            + noTraceIn("t_c_r_parts"));
  }

  @Test
  void aKeyThatLeavesTheListIsReportedIfTheSourceStillHasItsRows() {
    play(
        pipeline("none", "") + ERASE + LIST,
        DELIVERED
            + LISTED
            + """
            - {at: 2025-05-01 13:00:00, run: c}
            - {at: 2025-05-01 13:30:00, query: UPDATE raw.gone SET status = 'other' WHERE TRUE}
            - {at: 2025-05-01 13:45:00, script: t_c_replay, parameters: {replay_start: 2025-01-01, replay_end: 2025-01-02}, expect_error: outside the range}
            - {at: 2025-05-01 14:00:00, run: c, expect_error: a key has left raw.gone}
            - {at: 2025-05-01 15:00:00, run: c, expect_error: a key has left raw.gone}
            """
            + replayAll("rows_written: 2")
            + audit("")
            + """
            - {at: 2025-05-01 15:30:00, query: DELETE raw.gone WHERE TRUE}
            - {at: 2025-05-01 16:00:00, run: c}
            """);
  }

  @Test
  void refillingTheKeysDuringAnErasureCountsNoExpiredRowAgain() {
    play(
        pipeline("{key: id}", "where: total > 0, " + DAILY)
            + ERASE
            + LIST
            + """
            ---
            table: mart.t
            columns: [{name: id, type: STRING}, {name: status, type: STRING}, {name: total, type: NUMERIC}, {name: timestamp, type: TIMESTAMP}]
            partition: {by: timestamp, expire_after: 3d}
            """,
        DELIVERED
            + LISTED.replace("05-01", "05-07")
            + """
            - {query: TRUNCATE TABLE mart.t_c_keys}
            - {at: 2025-05-07 13:00:00, run: c, query: SELECT revenue FROM mart.daily, expect: {revenue: 111}}
            """);
  }

  @Test
  void theAuditSaysThatAnErasureIsStillToCome() {
    play(
        pipeline("none", "") + ERASE + LIST,
        DELIVERED
            + LISTED
            + audit("{table_name: mart.t, missing: null}")
            + "- {at: 2025-05-01 13:00:00, run: c}\n"
            + audit(""));
  }
}
