package dev.tidemark.internal.sandbox.delivery;

import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Timelines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A replay is right or refuses. An edit of the target stands in for an earlier descriptor. */
@NeedsEngine
class ReplayTest extends Timelines {
  private static final String BY_EVENT = "partition_by: event_time, " + DAILY;
  private static final String MAY_2 =
      "script: t_c_replay, parameters: {replay_start: 2025-05-02, replay_end: 2025-05-03}";
  private static final String ALL =
      "script: t_c_replay, parameters: {replay_start: 0001-01-01, replay_end: 9999-12-31}";

  @ParameterizedTest
  @ValueSource(strings = {"none", "{key: id}"})
  void rowsThatMoveAcrossTheEdgeAreNeitherLostNorDoubledAndOthersStay(String dedupe) {
    play(
        pipeline(dedupe, BY_EVENT),
        """
        - at: 2025-05-05 10:00:00
          insert:
            - {id: stay, total: 1, paid_at: 2025-05-02 09:00:00}
            - {id: out, total: 2, paid_at: 2025-05-01 23:50:00}
            - {id: in, total: 4, paid_at: 2025-05-02 23:50:00}
            - {total: 8, paid_at: 2025-05-02 23:50:00}
            - {id: far, total: 16, paid_at: 2025-05-04 09:00:00}
        - {at: 2025-05-05 11:00:00, run: c, query: "UPDATE mart.t SET timestamp = TIMESTAMP_ADD(paid_at, INTERVAL 20 MINUTE) WHERE total > 1; TRUNCATE TABLE mart.daily"}
        - {at: 2025-05-05 12:00:00, run: c}
        - {%s, expect: {rows_changed: 3, rows_written: 3, rows_removed: 3}}
        - {query: SELECT total FROM mart.t WHERE timestamp != paid_at, expect: {total: 16}}
        - query: SELECT period, revenue FROM mart.daily
          expect: [{period: 2025-05-01, revenue: 2}, {period: 2025-05-02, revenue: 13}, {period: 2025-05-04, revenue: 16}]
        """
            .formatted(MAY_2));
  }

  @Test
  void rowsThatCannotBeToldApartAcrossTheEdgeNeedAllOfHistory() {
    play(
        pipeline("none", "where: total > 1")
            + "---\n"
            + "{table: mart.t, columns: [{name: status, type: STRING}, {name: timestamp, type:"
            + " TIMESTAMP}], partition: {by: timestamp}}",
        """
        - {at: 2025-05-05 10:00:00, insert: [{total: 1, paid_at: 2025-05-04 09:00:00}, {total: 2, paid_at: 2025-05-02 09:00:00}]}
        - {at: 2025-05-05 11:00:00, run: c, query: "TRUNCATE TABLE mart.t; INSERT mart.t (timestamp) VALUES ('2025-05-03 12:00:00Z'), ('2025-05-04 12:00:00Z')"}
        - {%s, expect_error: Replay with --all}
        - {%s}
        - {query: SELECT timestamp FROM mart.t, expect: {timestamp: 2025-05-02 09:00:00}}
        """
            .formatted(MAY_2, ALL));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "none | DELETE raw.t WHERE id = 'a'",
        "{key: id} | DELETE raw.t WHERE total = 20",
        "none | TRUNCATE TABLE raw.t"
      })
  void rowsThatTheSourceHasLostStay(String dedupe, String cleanUp) {
    play(
        pipeline(dedupe, BY_EVENT + ", rewrites: keep, where: status IS NULL"),
        """
        - {at: 2025-05-02 10:00:00, insert: [{id: a, total: 20}, {id: b, total: 5}, {id: c, status: test}]}
        - {at: 2025-05-02 10:30:00, insert: {id: a, total: 21, status: retry}}
        - {at: 2025-05-02 11:00:00, run: c, query: "%s"}
        - {at: 2025-05-02 12:00:00, run: c}
        - {%s, expect_error: --allow-fewer}
        - {%s, expect_error: --allow-fewer}
        - {query: SELECT revenue FROM mart.daily, expect: {revenue: 25}}
        """
            .formatted(cleanUp, MAY_2, ALL));
  }

  @Test
  void onlyAllOfHistoryHasTheRowsWithoutATime() {
    play(
        pipeline("none", "where: status != 'test', " + DAILY),
        """
        - {at: 2025-05-02 10:00:00, query: "INSERT raw.t (id, status, total, ingested_at) VALUES ('t', 'test', 300, NULL)"}
        - {at: 2025-05-02 11:00:00, run: c, query: "INSERT mart.t (id, status, total) VALUES ('t', 'test', 300)"}
        - {%s, expect: {rows_removed: 0}}
        - {%s, expect: {rows_removed: 1}}
        - {query: SELECT * FROM mart.daily, expect: []}
        """
            .formatted(MAY_2, ALL));
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "{key: id}"})
  void aChangedRowKeepsItsCommitTimeAndTheColumnsThatTheConsumerDoesNotWrite(String dedupe) {
    play(
        pipeline(dedupe, BY_EVENT),
        """
        - {at: 2025-05-02 09:00:00, run: c, insert: {id: a, total: 10}}
        - {at: 2025-05-02 11:00:00, run: c, query: "ALTER TABLE mart.t ADD COLUMN amount NUMERIC; UPDATE mart.t SET amount = total, total = NULL WHERE TRUE"}
        - {%s, expect: {rows_changed: 1}}
        - {query: "SELECT total, amount, committed_at FROM mart.t", expect: {total: 10, amount: 10, committed_at: 2025-05-02 09:00:00}}
        """
            .formatted(MAY_2));
  }

  @Test
  void rowsThatCannotBePairedAreWrittenAgainUnlessThatEmptiesAColumn() {
    play(
        pipeline("none", BY_EVENT),
        """
        - {at: 2025-05-02 09:00:00, insert: [{id: a, total: 10}, {id: b, total: 5}]}
        - {at: 2025-05-02 11:00:00, run: c, query: "ALTER TABLE mart.t ADD COLUMN amount NUMERIC; UPDATE mart.t SET amount = total, total = NULL WHERE TRUE"}
        - {%1$s, expect_error: it would empty columns}
        - {query: UPDATE mart.t SET amount = NULL WHERE TRUE}
        - {%1$s, expect: {rows_changed: 2}}
        - {query: "SELECT id, total FROM mart.t", expect: [{id: a, total: 10}, {id: b, total: 5}]}
        """
            .formatted(MAY_2));
  }

  @Test
  void equalRowsAreCountedAndARoundedValueIsNoDifference() {
    play(
        pipeline("none", "select: {third: total / 3}")
            + "---\n"
            + "{table: mart.t, columns: [{name: id, type: STRING}, {name: third, type: 'NUMERIC(9,"
            + " 2)'}]}",
        """
        - {at: 2025-05-02 09:00:00, insert: [&row {id: a, total: 10}, *row, *row]}
        - {at: 2025-05-02 11:00:00, run: c}
        - {script: t_c_replay, expect: {rows_written: 0, rows_removed: 0}}
        - {query: "TRUNCATE TABLE mart.t; INSERT mart.t (id, third) VALUES ('a', 3.33)"}
        - {script: t_c_replay, expect: {rows_written: 2, rows_removed: 0}}
        - {query: UPDATE mart.t SET third = 0 WHERE TRUE}
        - {script: t_c_replay, expect: {rows_changed: 3}}
        - {query: SELECT SUM(third) AS n FROM mart.t, expect: {n: 9.99}}
        """);
  }

  @Test
  void aRowThatHasExpiredFromTheTargetIsNotCountedAgain() {
    play(
        pipeline("none", DAILY)
            + "---\n"
            + "{table: mart.t, columns: [{name: total, type: NUMERIC}, {name: timestamp, type:"
            + " TIMESTAMP}], partition: {by: timestamp, expire_after: 4d}}",
        """
        - {at: 2025-05-02 09:00:00, insert: {total: 10, paid_at: 2025-01-01 09:00:00}}
        - {at: 2025-05-02 11:00:00, run: c}
        - {%s, expect: {rows_written: 0}}
        - {query: SELECT revenue FROM mart.daily, expect: {revenue: 10}}
        """
            .formatted(ALL));
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "{key: id}"})
  void allOfHistoryStartsAStoppedConsumerAgain(String dedupe) {
    play(
        pipeline(dedupe, BY_EVENT),
        """
        - {at: 2025-05-02 09:00:00, insert: {id: a, total: 1}}
        - {at: 2025-05-02 11:00:00, run: c, insert: {total: 2}}
        - {at: 2025-05-12 11:00:00, run: c, expect_error: "tidemark replay raw.t:c --all"}
        - {%s, expect_error: replay with --all}
        - {%s, expect: {rows_written: 1, rows_removed: 0}}
        - {insert: [{id: b, total: 4}, {total: 8}]}
        - {at: 2025-05-12 12:00:00, run: c, query: SELECT SUM(revenue) AS n FROM mart.daily, expect: {n: 15}}
        """
            .formatted(MAY_2, ALL));
  }

  @Test
  void aConsumerFurtherDownNeverDoublesAReplayedRow() {
    play(
        pipeline("{key: id}", "start: backfill")
            + """
            ---
            table: mart.t
            columns: [{name: id, type: STRING}, {name: total, type: NUMERIC}, {name: timestamp, type: TIMESTAMP}]
            partition: {by: timestamp}
            appends: {consumers: {name: d, into: mart.u}}
            """,
        """
        - {at: 2025-05-02 09:00:00, insert: {id: a, total: 20}}
        - {at: 2025-05-02 10:00:00, run: c}
        - {at: 2025-05-02 10:10:00, run: d}
        - {%1$s, expect: {rows_written: 0}}
        - {at: 2025-05-02 11:00:00, run: d, query: SELECT total FROM mart.u, expect: {total: 20}}
        - {query: "INSERT raw.t (id, total, ingested_at) VALUES ('a', 7, '2025-05-02 08:00:00Z')"}
        - {at: 2025-05-02 12:00:00, run: c}
        - {at: 2025-05-02 13:00:00, run: d, query: SELECT total FROM mart.u, expect: {total: 7}}
        """
            .formatted(MAY_2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "{key: status}"})
  void aLostRowIsNotTakenForAnotherOfItsLoad(String dedupe) {
    play(
        pipeline(dedupe, BY_EVENT + ", rewrites: keep"),
        """
        - {at: 2025-05-02 09:00:00, insert: [{id: a, total: 10}, {id: 'b"', total: 10}]}
        - {at: 2025-05-02 10:00:00, run: c, query: "DELETE mart.t WHERE id = 'a'; DELETE raw.t WHERE id != 'a'"}
        - {at: 2025-05-02 11:00:00, run: c}
        - {%s, expect_error: --allow-fewer}
        """
            .formatted(ALL));
  }
}
