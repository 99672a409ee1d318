package dev.tidemark.internal.sandbox.delivery;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.Timelines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One odd row neither blocks the others nor is lost in silence. */
@NeedsEngine
class OddRowsTest extends Timelines {
  private static final String TABLE =
      """
      table: raw.t
      columns: [{name: id, type: STRING}, {name: n, type: INT64}, {name: doc, type: JSON}, {name: seen, type: TIMESTAMP}]
      """;
  private static final String REJECTED = "SELECT failed_checks FROM mart.t_c_rejected";

  private static String consumer(String keys) {
    return "appends: {consumers: {name: c, into: mart.t, " + keys + "}}\n";
  }

  @Test
  void anArrayWithANullElementIsSetAside() {
    play(
        TABLE
            + "computed: {name: tags, type: ARRAY<STRING>, sql: JSON_VALUE_ARRAY(doc.tags)}\n"
            + consumer(""),
        """
        - {at: 2025-05-01 09:00:00, insert: [{id: a, doc: {tags: [x]}}, {id: b, doc: {tags: [null]}}]}
        - {at: 2025-05-01 10:00:00, run: c, query: SELECT id FROM mart.t, expect: {id: a}}
        - {query: %s, expect: {failed_checks: [no_null_in_tags]}}
        """
                .formatted(REJECTED)
            + audit(""));
  }

  @Test
  void aRowThatTheTargetCannotStoreIsSetAsideAndReported() {
    play(
        TABLE
            + consumer("")
            + "---\n{table: mart.t, columns: [{name: id, type: STRING(2)}, {name: n, type: INT64,"
            + " mode: REQUIRED}]}\n",
        """
        - {at: 2025-05-01 09:00:00, insert: [{id: a, n: 1}, {id: long, n: 1}, {id: b}]}
        - {at: 2025-05-01 10:00:00, run: c, expect_error: mart.t_c_rejected}
        - {query: SELECT id FROM mart.t, expect: {id: a}}
        - {query: %s, expect: [{failed_checks: [fits_id]}, {failed_checks: [fits_n]}]}
        - {at: 2025-05-01 11:00:00, run: c}
        """
                .formatted(REJECTED)
            + audit(""));
  }

  @Test
  void theHealthCheckOutlivesARowOnWhichAGuardedColumnFails() {
    play(
        TABLE
            + """
            ingestion_time: ingested_at
            partition: {by: ingested_at}
            computed:
              - {name: happened, type: TIMESTAMP, sql: TIMESTAMP_SECONDS(n)}
              - {name: share, type: INT64, sql: 'DIV(1, n - 1746090000)'}
            event_time: {original: happened, sent: none, received: ingested_at}
            late_data: {}
            health: {max_unreadable: none}
            """,
        """
        - {at: 2025-05-01 09:00:00, insert: [{n: 1746090000}, {n: 9000000000000000000}]}
        - {at: 2025-05-01 09:05:00, script: t_health}
        - {at: 2025-06-01 00:00:00, script: t_health, expect_error: raw.t}
        """);
  }

  @Test
  void theLeastIntegerCanLeaveATotal() {
    play(
        TABLE
            + "dedupe: {key: id, keep: last, order_by: seen}\n"
            + consumer(
                "rollups: {into: mart.total, every: none, measures: {name: total, type: INT64, sql:"
                    + " SUM(n)}}"),
        """
        - {at: 2025-05-01 09:00:00, insert: {id: a, n: -9223372036854775808, seen: 2025-04-01}}
        - {at: 2025-05-01 10:00:00, run: c}
        - {insert: {id: a, n: 3, seen: 2025-04-02}}
        - {at: 2025-05-01 11:00:00, run: c, query: SELECT * FROM mart.total, expect: {total: 3}}
        """);
  }

  /** In St. John's, the clocks went back from 00:01 on 7 November 2010 to 23:01 on the 6th. */
  @Test
  void aDayThatAClockChangeReturnsToKeepsItsLastHour() {
    play(
        TABLE
            + "event_time: {original: none, sent: none, received: seen, time_zone:"
            + " America/St_Johns}\n"
            + consumer(
                "partition_by: event_time, rollups: {into: mart.daily, measures: {name: ids, type:"
                    + " INT64, sql: COUNT(DISTINCT id)}}"),
        """
        - {at: 2025-05-01 09:00:00, insert: {id: a, seen: 2010-11-07 02:45:00}}
        - {at: 2025-05-01 10:00:00, run: c}
        - {insert: {id: b, seen: 2010-11-06 12:00:00}}
        - {at: 2025-05-01 11:00:00, run: c, query: SELECT * FROM mart.daily, expect: {period: 2010-11-06, ids: 2}}
        """);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "where: seen < CURRENT_TIMESTAMP()",
        "where: RAND() < 0.1",
        "checks: {name: past, sql: DATE(seen) <= CURRENT_DATE()}"
      })
  void neitherTheClockNorChanceMayDecideWhichRowsThereAre(String keys) {
    assertThatThrownBy(() -> Sandboxes.build(folder, TABLE + consumer(keys)))
        .hasMessageContaining("would depend on when a call ran");
  }

  @ParameterizedTest
  @ValueSource(strings = {"mart.t", "mart.daily", "mart.visits"})
  void aCallStopsBeforeItEmptiesAColumnThatWasAddedByHand(String table) {
    play(
        TABLE
            + """
            event_time: {original: none, sent: none, received: seen}
            dedupe: {key: id, keep: last, order_by: n}
            """
            + consumer(
                "rollups: {into: mart.daily, measures: &sum {name: total, type: INT64, sql:"
                    + " SUM(n)}}, sessions: {into: mart.visits, by: id, measures: *sum}"),
        """
        - {at: 2025-05-01 09:00:00, insert: {id: a, n: 1, seen: 2025-04-01}}
        - {at: 2025-05-01 10:00:00, run: c}
        - {query: "ALTER TABLE %1$s ADD COLUMN memo STRING; UPDATE %1$s SET memo = 'mine' WHERE TRUE"}
        - {insert: {id: a, n: 2, seen: 2025-04-01}}
        - {at: 2025-05-01 11:00:00, run: c, expect_error: %1$s}
        - {query: SELECT memo FROM %1$s, expect: {memo: mine}}
        - {query: ALTER TABLE %1$s DROP COLUMN memo}
        - {at: 2025-05-01 12:00:00, run: c, query: SELECT total FROM mart.daily, expect: {total: 2}}
        """
            .formatted(table));
  }

  @Test
  void onlyARowThatPassesTheChecksAndWhereMustFitTheTarget() {
    play(
        TABLE
            + "dedupe: {key: id}\n"
            + consumer(
                "checks: {name: not_one, sql: n != 1}, where: 'DIV(9, n - 1) >= 0 AND n != 2',"
                    + " select: {part: \"CAST(DIV(900, n - 2) AS STRING)\"}, accept: rejected_rows")
            + "---\n"
            + "{table: mart.t, columns: [{name: id, type: STRING}, {name: part, type:"
            + " STRING(2)}]}\n",
        """
        - {at: 2025-05-01 09:00:00, insert: [{id: a, n: 1}, {id: b, n: 2}, {id: c, n: 3}, {id: d, n: 12}]}
        - {at: 2025-05-01 10:00:00, run: c, expect_error: fits_part}
        - {query: SELECT * FROM mart.t, expect: {id: d, part: '90'}}
        - {query: %s, expect: [{failed_checks: [not_one]}, {failed_checks: [fits_part]}]}
        """
                .formatted(REJECTED)
            + audit("")
            + replayAll("rows_written: 0"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "change_log: {key: seen, order_by: n}"})
  void aCheckGuardsTheKeyToEraseByAndARejectedRowIsStillErased(String kind) {
    play(
        TABLE
            + kind
            + "\n"
            + consumer("checks: {name: sound, sql: \"id != 'bad' AND n > 0\"}")
            + """
            computed: {name: who, type: INT64, sql: "CAST(SPLIT(id, 'bad')[OFFSET(0)] AS INT64) + LENGTH(REGEXP_EXTRACT_ALL(id, '[0-9]')[OFFSET(0)])"}
            erase: {key: who, listed_in: raw.gone}
            ---
            {table: raw.gone, columns: {name: who, type: INT64}}
            """,
        """
        - {at: 2025-05-01 09:00:00, insert: [{id: bad, n: 1, seen: 2025-04-01}, {id: '1', n: 0, seen: 2025-04-02}, {id: '5', n: 1, seen: 2025-04-03}]}
        - {at: 2025-05-01 10:00:00, run: c, query: SELECT who FROM mart.t, expect: {who: 6}}
        - {table: raw.gone, insert: {who: 2}}
        - {at: 2025-05-01 11:00:00, run: c, query: SELECT STRING(source_row.id) AS id FROM mart.t_c_rejected, expect: {id: bad}}
        """
            + audit(""));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          unnest: {column: items, as: item} | {name: item, type: "STRUCT<code STRING(2)>"}, {name: item_offset, type: INT64}
          unnest: {column: items, as: item}, select: {code: "NULLIF(t.item.code, 'long')"} | {name: code, type: STRING, mode: REQUIRED}, {name: item_offset, type: INT64}
          where: id IS NOT NULL | {name: items, type: "ARRAY<STRUCT<code STRING(2)>>"}
          """)
  void anElementThatTheTargetCannotStoreSetsItsRowAside(String keys, String columns) {
    play(
        "table: raw.t\n"
            + "columns: [{name: id, type: STRING}, {name: items, type: ARRAY<STRUCT<code"
            + " STRING>>}]\n"
            + consumer(keys)
            + "---\n{table: mart.t, columns: [{name: id, type: STRING}, "
            + columns
            + "]}\n",
        """
        - {at: 2025-05-01 09:00:00, insert: [{id: a, items: [{code: ok}]}, {id: b, items: [{code: ok}, {code: long}]}]}
        - {at: 2025-05-01 10:00:00, run: c, expect_error: under fits_}
        - {query: SELECT id FROM mart.t, expect: {id: a}}
        """
            + audit(""));
  }

  @Test
  void aRollupMayNotRequireAValueThatARowCanLack() {
    assertThatThrownBy(
            () ->
                Sandboxes.build(
                    folder,
                    TABLE
                        + consumer(
                            "rollups: {into: mart.r, every: none, by: id, measures: {name: total,"
                                + " type: INT64, sql: SUM(n)}}")
                        + "---\n"
                        + "{table: mart.r, columns: [{name: id, type: STRING, mode: REQUIRED},"
                        + " {name: total, type: INT64}]}"))
        .hasMessageContaining("'id' can't be REQUIRED");
  }
}
