package dev.tidemark.internal.sandbox.delivery;

import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Timelines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rollups beside hand edits, rows of other writers, and a target that expires. */
@NeedsEngine
class StaleRollupsTest extends Timelines {
  private static final String EXPIRING =
      """
      health: {quiet_for: none}
      ---
      table: mart.t
      columns: [{name: id, type: STRING}, {name: total, type: NUMERIC}, {name: ingested_at, type: TIMESTAMP}, {name: timestamp, type: TIMESTAMP}]
      partition: {by: timestamp, expire_after: 4d}
      """;
  private static final String MIXED =
      "rollups: {into: mart.daily, measures: [{name: revenue, type: NUMERIC, sql: SUM(total)},"
          + " {name: most, type: NUMERIC, sql: MAX(total)}, {name: ids, type: INT64, sql:"
          + " COUNT(DISTINCT id)}]}";

  @ParameterizedTest
  @ValueSource(strings = {"none", "{key: id}"})
  void rowsThatAreAddedToOrRemovedFromATargetByHandReachItsRollup(String dedupe) {
    play(
        pipeline(dedupe, DAILY),
        """
        - {at: 2025-05-01 10:00:00, insert: [{id: a, total: 20}, {id: b, total: 5}]}
        - {at: 2025-05-01 11:00:00, run: c, query: "DELETE FROM mart.t WHERE id = 'a'"}
        - {at: 2025-05-01 12:00:00, run: c, query: SELECT * FROM mart.daily, expect: {orders: 1, revenue: 5}}
        - {query: "INSERT INTO mart.t (id, total, timestamp) VALUES ('z', 2, '2025-05-01 10:00:00Z')", insert: {id: c, total: 1}}
        - {at: 2025-05-01 13:00:00, run: c, query: SELECT * FROM mart.daily, expect: {orders: 3, revenue: 8}}
        """);
  }

  @ParameterizedTest
  @ValueSource(strings = {"query: SELECT 1", "run: c"})
  void aCallDeletesNoRowOfARollupThatItHasNoRecordOf(String before) {
    play(
        pipeline("{key: id}", DAILY),
        """
        - {at: 2025-05-01 09:00:00, %s}
        - {query: "INSERT INTO mart.daily (period, orders, revenue) VALUES ('2019-01-01', 900, 12345)", insert: {id: a, total: 20}}
        - {at: 2025-05-01 11:00:00, run: c, expect_error: mart.daily has rows that it did not write}
        - {query: SELECT revenue FROM mart.daily, expect: {revenue: 12345}}
        - query: INSERT INTO `acme-prod.mart.t_c_rollups` (rollup_table) VALUES ('acme-prod.mart.daily');
        - {run: c, query: SELECT revenue FROM mart.daily, expect: {revenue: 20}}
        """
            .formatted(before));
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "{key: id}"})
  void aSumCountsTheBackfillsHistoryAndRowsOfExpiredDays(String dedupe) {
    play(
        pipeline(dedupe, DAILY) + EXPIRING,
        """
        - {at: 2025-05-01 10:00:00, insert: [{id: old, total: 7, paid_at: 2025-01-01 09:00:00}, {id: a, total: 20}]}
        - {at: 2025-05-01 11:00:00, run: c}
        - {at: 2025-05-04 11:00:00, insert: {id: b, total: 5, paid_at: 2025-05-01 09:00:00}}
        - {at: 2025-05-04 12:00:00, run: c}
        - {at: 2025-05-08 11:00:00, insert: [{id: c, total: 1, paid_at: 2025-05-01 09:00:00}, {id: d, total: 1, paid_at: 2025-01-01 09:00:00}]}
        - at: 2025-05-08 12:00:00
          run: c
          query: SELECT * FROM mart.daily
          expect: [{period: 2025-01-01, orders: 2, revenue: 8}, {period: 2025-05-01, orders: 3, revenue: 26}]
        - {query: SELECT COUNT(*) AS n FROM mart.t, expect: {n: 0}}
        - {script: t_health}
        """);
  }

  @Test
  void aMeasureThatNeedsExpiredRowsIsLoggedAndRaised() {
    play(
        pipeline("{key: id}", MIXED) + EXPIRING,
        """
        - {at: 2025-05-01 10:00:00, insert: [{id: a, total: 7, paid_at: 2025-01-01 09:00:00}, {id: b, total: 1, paid_at: 2025-01-01 09:00:00}]}
        - {at: 2025-05-01 11:00:00, run: c, query: SELECT * FROM mart.daily, expect: {revenue: 8, most: 7, ids: 2}}
        - {script: t_health, insert: {id: c, total: 9, paid_at: 2025-01-01 09:00:00}}
        - {at: 2025-05-01 12:00:00, run: c, query: SELECT * FROM mart.daily, expect: {revenue: 17, most: 9, ids: 2}}
        - {query: SELECT SUM(rows_uncounted) AS n FROM mart.t_c_runs, expect: {n: 1}}
        - {script: t_health, expect_error: a rollup can't count}
        """);
  }

  @Test
  void aCopyOfAnExpiredRowIsNotAddedToItsTotalNorIsTheRowByACatchUpOrAReplay() {
    play(
        pipeline("{key: id, keep: last}", DAILY) + EXPIRING,
        """
        - {at: 2025-05-01 10:00:00, insert: &row {id: a, total: 7, paid_at: 2025-01-01 09:00:00}}
        - {at: 2025-05-01 11:00:00, run: c, insert: *row}
        - {at: 2025-05-01 12:00:00, run: c, query: SELECT * FROM mart.daily, expect: &once {orders: 1, revenue: 7}}
        - {query: SELECT SUM(rows_uncounted) AS n FROM mart.t_c_runs, expect: {n: 1}}
        - {at: 2025-05-01 13:00:00, script: t_c_catch_up}
        - {query: SELECT * FROM mart.daily, expect: *once}
        """);
  }

  @Test
  void aRollupThatMissedTheRowsOfAPeriodGivesItNoPartialTotal() {
    play(
        pipeline("none", DAILY) + EXPIRING,
        """
        - {at: 2025-05-01 10:00:00, insert: &row {total: 7, paid_at: 2025-01-01 09:00:00}}
        - {at: 2025-05-01 11:00:00, run: c, query: TRUNCATE TABLE mart.daily}
        - {at: 2025-05-01 12:00:00, run: c, insert: *row}
        - {at: 2025-05-01 13:00:00, run: c, query: SELECT * FROM mart.daily, expect: []}
        - {script: t_health, expect_error: a rollup can't count}
        """);
  }

  @Test
  void healthNoticesAStuckConsumerWithNoKeySet() {
    play(
        pipeline("none", "start: backfill") + "health: {quiet_for: none}",
        """
        - {at: 2025-05-01 09:00:00, run: c}
        - {at: 2025-05-03 08:00:00, script: t_health}
        - {at: 2025-05-03 10:00:00, script: t_health, expect_error: c is more than 2 days behind}
        """);
  }
}
