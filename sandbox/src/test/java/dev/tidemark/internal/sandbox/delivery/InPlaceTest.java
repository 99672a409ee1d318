package dev.tidemark.internal.sandbox.delivery;

import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Timelines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Consumers of a table that is updated in place. */
@NeedsEngine
class InPlaceTest extends Timelines {
  private static final String TABLE =
      """
      table: raw.t
      columns: [{name: id, type: STRING}, {name: n, type: INT64}]
      changes: {key: id, consumers: {name: c, into: mart.t, history: {into: mart.h}, checks: {name: positive, sql: n > 0}}}
      """;
  private static final String STARTED =
      """
      - {at: 2025-05-01 10:00:00, insert: [{id: a, n: 1}, {id: b, n: 1}]}
      - {at: 2025-05-01 11:01:00, run: c}
      """;
  private static final String AUDITED = audit("{table_name: mart.h, missing: null}");

  @Test
  void everyCommitOfSeveralDaysIsAVersionAndAKeyCanChange() {
    play(
        TABLE,
        STARTED
            + """
            - {at: 2025-05-02 10:00:00, query: UPDATE raw.t SET n = n WHERE TRUE}
            - {at: 2025-05-03 10:00:00, query: "UPDATE raw.t SET n = 2 WHERE id = 'a'"}
            - {at: 2025-05-04 10:00:00, query: "UPDATE raw.t SET id = 'c' WHERE id = 'a'; DELETE raw.t WHERE id = 'b'; INSERT raw.t VALUES ('d', 1); DELETE raw.t WHERE id = 'd'"}
            - {at: 2025-05-04 12:00:00, run: c, query: SELECT * FROM mart.t, expect: {id: c, n: 2}}
            - query: SELECT * FROM mart.h
              expect:
                - {id: a, n: 1, valid_from: 2025-05-01 10:59:59.999999, valid_to: 2025-05-03 10:00:00}
                - {id: a, n: 2, valid_from: 2025-05-03 10:00:00, valid_to: 2025-05-04 10:00:00}
                - {id: b, n: 1, valid_from: 2025-05-01 10:59:59.999999, valid_to: 2025-05-04 10:00:00}
                - {id: c, n: 2, valid_from: 2025-05-04 10:00:00, valid_to: null}
            - {script: t_c_replay, expect: {rows_removed: 0, rows_written: 0, versions_removed: 0, versions_written: 0}}
            - {at: 2025-05-04 13:00:00, query: TRUNCATE TABLE raw.t}
            - {at: 2025-05-04 14:00:00, run: c, query: SELECT * FROM mart.t, expect: []}
            """
            + AUDITED);
  }

  @Test
  void aRowIsSetAsideOnlyWhileItFails() {
    play(
        TABLE + "computed: {name: share, type: FLOAT64, sql: 1 / n}",
        STARTED
            + """
            - {at: 2025-05-01 12:00:00, query: "UPDATE raw.t SET n = 0 WHERE id = 'a'; INSERT raw.t VALUES ('b', -1)"}
            - {at: 2025-05-01 13:00:00, run: c, query: SELECT id FROM mart.t, expect: {id: b}}
            """
            + AUDITED
            + """
            - {query: "UPDATE raw.t SET n = 3 WHERE id = 'a'; DELETE raw.t WHERE n < 0"}
            - {at: 2025-05-01 14:00:00, run: c, query: SELECT * FROM mart.t, expect: [{id: a, n: 3}, {id: b, n: 1}]}
            - {query: SELECT * FROM mart.t_c_rejected, expect: []}
            """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BEGIN TRANSACTION; UPDATE raw.t SET n = 7 WHERE id = 'a'; COMMIT TRANSACTION | multi-statement transaction | replay
          INSERT raw.t VALUES ('a', 7) | two rows at once with the key | replay
          INSERT raw.t VALUES ('a', 7) | two rows at once with the key | catch_up
          """)
  void whatChangesCannotShowStopsTheConsumerUntilItCatchesUp(
      String harm, String error, String script) {
    play(
        TABLE,
        STARTED
            + """
            - {at: 2025-05-01 12:00:00, query: "%s"}
            - {at: 2025-05-01 13:00:00, run: c, expect_error: %s}
            - {query: DELETE raw.t WHERE n = 1}
            - {at: 2025-05-01 14:01:00, script: t_c_%s}
            - {at: 2025-05-01 15:00:00, run: c, query: SELECT * FROM mart.t, expect: {id: a, n: 7}}
            - {query: SELECT n FROM mart.h WHERE valid_to = '2025-05-01 13:59:59.999999Z', expect: [{n: 1}, {n: 1}]}
            """
                .formatted(harm, error, script)
            + AUDITED);
  }

  @Test
  void theSandboxHoldsChangesToOneDay() {
    play(
        TABLE,
        """
        - {at: 2025-05-01 10:00:00, insert: {id: a, n: 1}}
        - {at: 2025-05-03 10:00:00, query: UPDATE raw.t SET n = 2 WHERE TRUE}
        - {at: 2025-05-03 10:30:00, script: t_changes, expect: [{n: 1, change_type: DELETE, change_is_for_update: true}, {n: 2, change_type: UPDATE, change_is_for_update: false}]}
        - {query: "SELECT * FROM CHANGES(TABLE raw.t, '2025-05-02 10:00:00Z', '2025-05-03 10:00:01Z')", expect_error: at most one day}
        """);
  }
}
