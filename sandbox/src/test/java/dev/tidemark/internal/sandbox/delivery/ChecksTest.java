package dev.tidemark.internal.sandbox.delivery;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Timelines;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@NeedsEngine
class ChecksTest extends Timelines {
  private static final String CODE = "computed: {name: code, type: INT64, sql: status}\n";

  private static final String POISON =
      """
      - {at: 2025-05-01 09:00:00, run: c}
      - {at: 2025-05-01 10:00:00, insert: [{id: a, status: '1', total: 20}, {id: bad, status: n/a, total: 5}]}
      """;

  @Test
  void aBadRowIsSetAsideAndShadowsNoGoodCopyAndTheLogAccountsForEachRow() {
    play(
        pipeline(
                "{key: id}",
                "accept: rejected_rows, where: status != 'test', checks: [{name: has_total, sql:"
                    + " total >= 0}, {name: known, sql: status != '', else: keep}], "
                    + DAILY)
            + "health: {}\n",
        """
        - {at: 2025-05-01 09:00:00, run: c}
        - at: 2025-05-01 10:00:00
          insert: [{id: a, status: '', total: -1}, {id: b, status: paid}, {id: c, status: '', total: 5}, {id: c, status: '', total: 5}, {id: d, status: test, total: 1}]
        - {at: 2025-05-01 11:00:00, run: c}
        - query: SELECT failed_checks, JSON_VALUE(source_row.id) AS id, committed_at FROM mart.t_c_rejected
          expect: [{id: a, failed_checks: [has_total, known], committed_at: 2025-05-01 10:00:00}, {id: b, failed_checks: [has_total], committed_at: 2025-05-01 10:00:00}]
        - query: SELECT * FROM mart.t_c_runs WHERE rows_read > 0
          expect: {rows_read: 5, rows_written: 1, rows_rejected: 2, rows_duplicate: 1, rows_filtered: 1, rows_removed: 0, rows_flagged: 3}
        - {script: t_health, expect_error: '40.000% of the rows of the last day were set aside in mart.t_c_rejected'}
        - {at: 2025-05-01 12:00:00, insert: [{id: a, status: paid, total: 10}]}
        - {at: 2025-05-01 13:00:00, run: c, query: SELECT * FROM mart.daily, expect: {orders: 2, revenue: 15}}
        """
            + audit("")
            + replayAll("rows_written: 0, rows_removed: 0")
            + audit(""));
  }

  @Test
  void aValueThatDoesNotFitHoldsUpNoGoodRowAndIsReportedOnce() {
    play(
        pipeline("none", "rewrites: keep, " + DAILY) + CODE,
        POISON
            + """
            - {query: 'SELECT id, code FROM raw.t_corrected', expect: [{id: a, code: 1}, {id: bad, code: null}]}
            - {at: 2025-05-01 10:30:00, query: DELETE FROM raw.t WHERE id = 'bad'}
            - {at: 2025-05-01 11:00:00, run: c, expect_error: 'set others aside in mart.t_c_rejected: a value does not fit the type of the computed column code'}
            - {query: SELECT * FROM mart.daily, expect: {orders: 1, revenue: 20}}
            - {at: 2025-05-01 12:00:00, run: c}
            """
            + replayAll("rows_written: 0, rows_removed: 0")
            + """
            - {query: 'SELECT failed_checks, JSON_VALUE(source_row.status) AS status FROM mart.t_c_rejected', expect: {failed_checks: [code], status: n/a}}
            """);
  }

  @ParameterizedTest
  @CsvSource({"set_aside, 1", "keep, 2"})
  void aCheckOnThatColumnCoversIt(String otherwise, int delivered) {
    play(
        pipeline("none", "checks: {name: has_code, sql: code IS NOT NULL, else: " + otherwise + "}")
            + CODE,
        POISON
            + "- {at: 2025-05-01 11:00:00, run: c, query: SELECT COUNT(*) AS n FROM mart.t, expect:"
            + " {n: "
            + delivered
            + "}}\n"
            + audit(""));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          STRING(2) | status | n/a
          NUMERIC(3, 1) | total | 99.95
          BOOL | status | n/a
          """)
  void aValuePastItsTypesBoundsDoesNotFitEither(String type, String column, String value) {
    play(
        pipeline("none", "")
            + "computed: {name: small, type: '"
            + type
            + "', sql: "
            + column
            + "}\n",
        "- {at: 2025-05-01 10:00:00, insert: [{id: a, total: 99.94}, {id: bad, "
            + column
            + ": "
            + value
            + "}]}\n"
            + """
            - {at: 2025-05-01 11:00:00, run: c, expect_error: computed column small}
            - {query: SELECT id FROM mart.t, expect: {id: a}}
            """
            + audit(""));
  }

  @Test
  void aCheckThatStopsNamesTheRowAndWritesNothing() {
    play(
        pipeline("none", "checks: {name: paid, sql: status = '1', else: stop}"),
        POISON
            + """
            - {at: 2025-05-01 11:00:00, run: c, expect_error: 'a row fails the check paid: {"id":"bad"'}
            - {query: SELECT id FROM mart.t, expect: []}
            """);
  }

  /** The second consumer is the first with the check that its error asks for. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "into: mart.NAME, where: 1 / (total - 5) > 0, accept: rejected_rows",
        "into: mart.NAME, rollups: {into: mart.NAME_r, measures: {name: m, type: NUMERIC, sql:"
            + " SUM(1 / (total - 5))}}",
        "into: mart.NAME COMPUTED"
      })
  void sqlThatFailsOnARowSaysHowACheckGetsPastIt(String consumer) {
    String keys = consumer.replace(" COMPUTED", "");
    play(
        ORDERS
            + (keys.equals(consumer)
                ? ""
                : "computed: {name: ratio, type: NUMERIC, sql: 1 / (total - 5)}\n")
            + "appends: {consumers: [{name: b, "
            + keys.replace("NAME", "b")
            + "}, {name: c, checks: {name: not_five, sql: total != 5}, "
            + keys.replace("NAME", "t")
            + "}]}\n",
        POISON
            + """
            - {at: 2025-05-01 11:00:00, run: b, expect_error: add a check on stored columns}
            - {run: c, query: SELECT id FROM mart.t, expect: {id: a}}
            - {query: SELECT JSON_VALUE(source_row.id) AS id FROM mart.t_c_rejected, expect: {id: bad}}
            """
            + audit(""));
  }

  @Test
  void aReplayTakesARowBackOnceItPassesAndSetsAsideOneThatNoLongerDoes() {
    play(
        pipeline(
                "{key: id}",
                "lookups: frozen, checks: {name: allowed, sql: \"status IN (SELECT status FROM"
                    + " ref('raw.allowed'))\"}, "
                    + DAILY)
            + "---\n{table: raw.allowed, columns: {name: status, type: STRING}}\n",
        "- {at: 2025-05-01 08:00:00, table: raw.allowed, insert: [{status: '1'}]}\n"
            + POISON
            + """
            - {at: 2025-05-01 11:00:00, run: c, query: UPDATE raw.allowed SET status = 'n/a' WHERE TRUE}
            - {script: t_c_replay, parameters: {replay_start: 2025-05-01, replay_end: 2025-05-02}, expect: {rows_written: 1, rows_removed: 1}}
            - {query: SELECT JSON_VALUE(source_row.id) AS id FROM mart.t_c_rejected, expect: {id: a}}
            - {query: SELECT * FROM mart.daily, expect: {orders: 1, revenue: 5}}
            """);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", CODE})
  void aCheckKeepsARowFromALaterCheckThatWouldFailOnIt(String computed) {
    play(
        pipeline(
                "none",
                "checks: [{name: not_five, sql: total != 5}, {name: ratio, sql: 1 / (total - 5) >"
                    + " 0}, {name: named, sql: id = 'a'}]")
            + computed,
        POISON
            + """
            - {at: 2025-05-01 11:00:00, run: c, query: SELECT failed_checks FROM mart.t_c_rejected, expect: {failed_checks: [not_five, named]}}
            """);
  }

  /** Past eight, the flags that guard a check or a computed column are joined into one. */
  @ParameterizedTest
  @ValueSource(strings = {"total", "twice / 2"})
  void eachOfManyChecksGuardsAllThatComesAfterIt(String value) {
    String checks =
        IntStream.rangeClosed(1, 20)
            .mapToObj(
                n ->
                    "{name: not_%d, sql: '%s != %d AND 1 / ((%s - %d) * (%s - 1) + IF(%d = 1, 0.5, 0)) != 0'}"
                        .formatted(n, value, n, value, n - 1, value, n))
            .collect(joining(", "));
    play(
        pipeline("{key: id}", "accept: rejected_rows, checks: [" + checks + "], " + DAILY)
            + "computed: {name: twice, type: NUMERIC, sql: '%s'}\n"
                .formatted(
                    value.equals("total") ? "2 * total * (total - 9) / (total - 9)" : "2 * total"),
        """
        - {at: 2025-05-01 10:00:00, insert: [{id: a, total: 1}, {id: b, total: 9}, {id: c, total: 19}, {id: d, total: 20}, {id: e, total: 21}]}
        - {at: 2025-05-01 11:00:00, run: c, query: SELECT * FROM mart.daily, expect: {orders: 1, revenue: 21}}
        - query: SELECT failed_checks FROM mart.t_c_rejected
          expect: [{failed_checks: [not_1]}, {failed_checks: [not_9]}, {failed_checks: [not_19]}, {failed_checks: [not_20]}]
        """
            + replayAll("rows_written: 0, rows_removed: 0")
            + audit(""));
  }
}
