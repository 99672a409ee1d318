package dev.tidemark.internal.sandbox.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.Timelines;
import dev.tidemark.internal.sandbox.script.Database;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A source that loses or changes rows stops its consumer, unless that follows or keeps them. */
@NeedsEngine
class RewritesTest extends Timelines {
  private static final String STOPS = "expect_error: its source has lost or changed rows";
  private static final String DELIVERED =
      """
      - {at: 2025-05-01 10:00:00, insert: [{id: a, total: 20, paid_at: 2025-05-01 09:00:00}, {total: 3, paid_at: 2025-05-01 09:30:00}]}
      - {at: 2025-05-02 10:00:00, insert: {id: b, total: 5, paid_at: 2025-05-02 09:00:00}}
      - {at: 2025-05-02 11:00:00, run: c}
      """;
  private static final String REVENUE = "query: SELECT SUM(revenue) AS n FROM mart.daily";

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a reload with other times | none      | TRUNCATE TABLE raw.t                      | {id: a, total: 20, paid_at: 2025-05-01 06:00:00} | 20
          a corrected row           | {key: id} | DELETE raw.t WHERE id = 'a'               | {id: a, total: 2, paid_at: 2025-05-01 09:00:00}  | 10
          a clean-up                | none      | DELETE raw.t WHERE id = 'b'               | {id: c, total: 1, paid_at: 2025-05-03 09:00:00}  | 24
          an update                 | none      | UPDATE raw.t SET total = 7 WHERE id = 'a' | {id: c, total: 1, paid_at: 2025-05-03 09:00:00}  | 16
          a row without a key       | {key: id} | UPDATE raw.t SET total = 4 WHERE total = 3 | {id: c, total: 1, paid_at: 2025-05-03 09:00:00} | 30
          """)
  void aRewriteStopsOrIsFollowed(
      String what, String dedupe, String change, String row, int revenue) {
    String steps =
        DELIVERED
            + "- {at: 2025-05-03 09:00:00, query: \"%s\"}\n- {insert: %s}\n".formatted(change, row);
    play(
        pipeline(dedupe, DAILY),
        steps
            + """
            - {at: 2025-05-03 10:00:00, run: c, %1$s}
            - {insert: {id: y, total: 0, ingested_at: 2025-05-01 11:00:00}}
            - {at: 2025-05-03 10:30:00, run: c, %1$s}
            - {%2$s, expect: {n: 28}}
            """
                .formatted(STOPS, REVENUE));
    play(
        pipeline(dedupe, "rewrites: follow, partition_by: event_time, " + DAILY),
        steps
            + "- {at: 2025-05-03 10:00:00, run: c, %s, expect: {n: %d}}\n"
                .formatted(REVENUE, revenue)
            + audit(""));
  }

  @Test
  void keepLeavesTheRowsAndTheAuditSaysWhatItCannotJudge() {
    play(
        pipeline("none", "rewrites: keep, " + DAILY),
        DELIVERED
            + """
            - {at: 2025-05-03 09:00:00, query: DELETE raw.t WHERE id = 'a'}
            - {at: 2025-05-03 10:00:00, run: c, %s, expect: {n: 28}}
            """
                .formatted(REVENUE)
            + audit(
                "{table_name: mart.t, missing: null, unjudged: 'The days on which it has rows that"
                    + " the source lacks, because the consumer has rewrites: keep.'}, "
                    + unjudged("mart.daily")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"partition: {}", "partition: none", "partition: {by: _PARTITIONTIME}"})
  void anUpdateOfAQuietTableStopsItUntilItIsUndone(String partition) {
    play(
        pipeline("none", DAILY).replace("partition: {by: ingested_at}", partition),
        DELIVERED
            + """
            - {at: 2025-05-02 12:00:00, query: UPDATE raw.t SET total = total WHERE TRUE}
            - {at: 2025-05-02 13:00:00, run: c, query: UPDATE raw.t SET total = total + 1 WHERE TRUE}
            - {at: 2025-05-02 14:00:00, run: c, %s}
            - {query: UPDATE raw.t SET total = total - 1 WHERE TRUE}
            - {insert: {id: c, total: 1}}
            - {at: 2025-05-02 15:00:00, run: c, %s, expect: {n: 29}}
            """
                .formatted(STOPS, REVENUE));
  }

  @ParameterizedTest
  @ValueSource(strings = {"partition: {}", "partition: none", "partition: {by: ingested_at}"})
  void aWriteWithinTheLagDoesNotHideAnEarlierUpdate(String partition) {
    String updates =
        DELIVERED
            + """
            - {at: 2025-05-02 11:30:00, query: UPDATE raw.t SET total = 7 WHERE id = 'a'}
            - {at: 2025-05-02 11:59:30, query: UPDATE raw.t SET total = 8 WHERE id = 'a'}
            """;
    play(
        pipeline("none", DAILY).replace("partition: {by: ingested_at}", partition),
        updates + "- {at: 2025-05-02 12:00:00, run: c, %s}\n".formatted(STOPS));
    play(
        pipeline("none", "rewrites: follow, " + DAILY)
            .replace("partition: {by: ingested_at}", partition),
        updates
            + """
            - {at: 2025-05-02 12:00:00, run: c, %1$s, expect: {n: 15}}
            - {at: 2025-05-02 13:00:00, run: c, %1$s, expect: {n: 16}}
            """
                .formatted(REVENUE));
  }

  @Test
  void anUpdateFromAJsonNullToNullIsARewrite() {
    play(
        """
        table: raw.t
        columns: [{name: id, type: STRING}, {name: p, type: JSON}]
        appends: {consumers: {name: c, into: mart.t, rewrites: follow}}
        """,
        """
        - {at: 2025-05-01 10:00:00, query: "INSERT raw.t (id, p) VALUES ('a', JSON 'null')"}
        - {at: 2025-05-01 11:00:00, run: c}
        - {at: 2025-05-01 12:00:00, query: UPDATE raw.t SET p = NULL WHERE TRUE}
        - {at: 2025-05-01 13:00:00, run: c, query: SELECT p IS NULL AS n FROM mart.t, expect: {n: true}}
        """);
  }

  @Test
  void aReplayGetsPastAStopAndACatchUpDoesNot() {
    play(
        pipeline("{key: id}", DAILY),
        DELIVERED
            + """
            - {at: 2025-05-03 09:00:00, query: UPDATE raw.t SET total = 7 WHERE id = 'a'}
            - {at: 2025-05-03 10:00:00, run: c, %s}
            - {script: t_c_catch_up, expect_error: A catch-up would keep}
            """
                .formatted(STOPS)
            + replayAll("rows_changed: 1")
            + "- {at: 2025-05-03 11:00:00, run: c, %s, expect: {n: 15}}\n".formatted(REVENUE));
  }

  @Test
  void aCatchUpFollowsWhatItHasMissed() {
    play(
        pipeline("{key: id}", "rewrites: follow, " + DAILY),
        DELIVERED.replace("{total: 3", "{id: k, total: 3")
            + """
            - {at: 2025-05-03 09:00:00, query: DELETE raw.t WHERE id = 'b'}
            - {at: 2025-05-20 10:00:00, script: t_c_catch_up}
            - {at: 2025-05-20 11:00:00, run: c, %s, expect: {n: 23}}
            """
                .formatted(REVENUE));
  }

  @ParameterizedTest
  @CsvSource({"ingested_at, stop", "ingested_at, follow", "_PARTITIONTIME, stop"})
  void anExpiryThatAnyoneHasSetIsNoRewrite(String column, String rule) {
    play(
        pipeline("none", "rewrites: " + rule + ", " + DAILY)
            .replace("by: ingested_at", "by: " + column),
        DELIVERED
            + """
            - {at: 2025-05-02 12:00:00, query: ALTER TABLE raw.t SET OPTIONS (partition_expiration_days = 1.5)}
            - {at: 2025-05-03 09:00:00, insert: {id: c, total: 1}}
            - {at: 2025-05-04 06:00:00, run: c, query: SELECT COUNT(*) AS n FROM raw.t, expect: {n: 2}}
            - {%s, expect: {n: 29}}
            - {query: DELETE raw.t WHERE id = 'c'}
            - {at: 2025-05-04 20:00:00, run: c, %s}
            """
                .formatted(REVENUE, rule.equals("stop") ? STOPS : REVENUE + ", expect: {n: 28}"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "owner"})
  void deletingAnErasedKeyIsNoRewrite(String key) {
    play(
        pipeline("none", DAILY)
            + """
            computed: [{name: owner, type: STRING, sql: LOWER(id)}]
            erase: {key: %1$s, listed_in: raw.gone}
            ---
            table: raw.gone
            columns: [{name: %1$s, type: STRING}]
            """
                .formatted(key),
        DELIVERED
            + """
            - {at: 2025-05-03 09:00:00, table: raw.gone, insert: {%s: a}}
            - {query: DELETE raw.t WHERE id = 'a'}
            - {at: 2025-05-03 10:00:00, run: c, %s, expect: {n: 8}}
            - {query: DELETE raw.t WHERE id = 'b'}
            - {at: 2025-05-03 11:00:00, run: c, %s}
            """
                .formatted(key, REVENUE, STOPS));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"log: true", "where: total < 20", "checks: [{name: small, sql: total < 50}]"})
  void aDeletedWinnerGivesWayToItsNextCopy(String more) {
    play(
        pipeline("{key: id}", "rewrites: follow, " + more + ", " + DAILY),
        DELIVERED
            + """
            - {insert: [{id: a, total: 7, paid_at: 2025-05-01 09:00:00}, {id: big, total: 99}]}
            - {at: 2025-05-03 08:00:00, run: c, query: DELETE raw.t WHERE total = 20}
            - {at: 2025-05-03 10:00:00, run: c, query: SELECT total FROM mart.t WHERE id = 'a', expect: {total: 7}}
            - {query: DELETE raw.t WHERE id = 'b'}
            - {at: 2025-05-03 11:00:00, run: c}
            """
            + audit(""));
  }

  @ParameterizedTest
  @ValueSource(strings = {"stop", "follow"})
  void aUnionsMembersAreJudgedApart(String rule) {
    String member = pipeline("{key: id}", "rewrites: " + rule + ", " + DAILY) + "union: raw.all\n";
    play(
        member + "---\n" + member.replace("raw.t", "raw.u"),
        DELIVERED
            + """
            - {table: raw.u, insert: {id: u, total: 100}}
            - {query: ALTER TABLE raw.t SET OPTIONS (partition_expiration_days = 1)}
            - {at: 2025-05-03 09:00:00, run: c, %1$s, expect: {n: 128}}
            - {table: raw.u, insert: {id: v, total: 200}}
            - {at: 2025-05-03 10:00:00, run: c, query: UPDATE raw.u SET total = 300 WHERE id = 'v'}
            - {insert: {id: c, total: 1}}
            - {at: 2025-05-03 11:00:00, run: c, %2$s}
            """
                .formatted(REVENUE, rule.equals("stop") ? STOPS : REVENUE + ", expect: {n: 429}"));
  }

  @Test
  void anIngestionTimeTableIsFollowedWholeUnlessItExpires() {
    play(
        pipeline("none", "rewrites: follow, " + DAILY).replace("{by: ingested_at}", "{}"),
        DELIVERED
            + """
            - {query: DELETE raw.t WHERE id = 'a'}
            - {at: 2025-05-02 12:00:00, run: c, %s, expect: {n: 8}}
            - {query: ALTER TABLE raw.t SET OPTIONS (partition_expiration_days = 1)}
            - {at: 2025-05-03 12:00:00, run: c, query: DELETE raw.t WHERE id = 'b'}
            - {at: 2025-05-03 13:00:00, run: c, expect_error: an expired row would look deleted}
            """
                .formatted(REVENUE));
  }

  @Test
  void aChainFollowsAChangeLogAndAReplayAtAnyDepth() {
    String columns = "columns: [{name: id, type: STRING}, {name: v, type: INT64}]\n";
    play(
        "table: raw.t\n"
            + columns
            + "change_log: {key: id, order_by: v, deleted_when: v > 8}\n"
            + "appends: {consumers: {name: c, into: mart.one}}\n"
            + "---\n"
            + "table: mart.one\n"
            + columns
            + "appends: {consumers: {name: d, into: mart.two}}\n---\ntable: mart.two\n"
            + columns
            + "appends: {consumers: {name: e, into: mart.three}}\n",
        """
        - {at: 2025-05-01 10:00:00, insert: [{id: a, v: 1}, {id: b, v: 1}]}
        - {at: 2025-05-01 11:00:00, run: c}
        - {at: 2025-05-01 12:00:00, run: d}
        - {at: 2025-05-01 13:00:00, run: e, insert: [{id: a, v: 2}, {id: b, v: 9}]}
        - {at: 2025-05-01 14:00:00, run: c}
        - {at: 2025-05-01 15:00:00, run: d}
        - {at: 2025-05-01 16:00:00, run: e, query: "SELECT id, v FROM mart.three", expect: [{id: a, v: 2}]}
        """);
  }

  @Test
  void aChainSeesAnUpdateBesideNewRows() {
    play(
        """
        table: raw.t
        columns: [{name: id, type: STRING}]
        appends:
          consumers: {name: c, into: mart.one, lookups: follow, select: {v: (SELECT MAX(v) FROM ref('raw.rates'))}}
        ---
        table: raw.rates
        columns: [{name: v, type: INT64}]
        ---
        table: mart.one
        columns: [{name: id, type: STRING}, {name: v, type: INT64}]
        appends: {consumers: {name: d, into: mart.two}}
        """,
        """
        - {at: 2025-05-01 10:00:00, insert: {id: a}}
        - {at: 2025-05-01 11:00:00, run: c}
        - {at: 2025-05-01 12:00:00, run: d}
        - {at: 2025-05-01 13:00:00, run: d}
        - {at: 2025-05-01 14:00:00, run: d, insert: {id: b}}
        - {table: raw.rates, insert: {v: 4}}
        - {at: 2025-05-01 15:00:00, run: c}
        - {at: 2025-05-01 16:00:00, run: d, query: SELECT SUM(v) AS v FROM mart.two, expect: {v: 8}}
        """);
  }

  @Test
  void aNewColumnIsNoRewriteEvenIfTheMetadataMoves() {
    Database database = Sandboxes.database(folder, pipeline("none", DAILY));
    database.run("ALTER TABLE raw.t DROP COLUMN status; INSERT raw.t (id) VALUES ('a')");
    database.advanceTo(database.now().plus(Duration.ofHours(1)));
    database.run("UPDATE mart.t_c_watermark SET watermark = CURRENT_TIMESTAMP() WHERE TRUE");
    database.advanceTo(database.now().plus(Duration.ofHours(1)));
    database.run("ALTER TABLE raw.t ADD COLUMN status STRING; UPDATE raw.t SET id = id WHERE TRUE");
    database.advanceTo(database.now().plus(Duration.ofHours(1)));
    List<String> statements = new ArrayList<>();
    database.meterWith((sql, scope) -> statements.add(sql));

    database.run("CALL raw.t_c()");

    assertThat(statements).anyMatch(sql -> sql.contains("REGEXP_REPLACE"));
  }

  @Test
  void aSourceThatOnlyGrowsIsOnlyCountedEvenIfItIsTooLargeForTheEngine() {
    Database database = Sandboxes.database(folder, pipeline("none", DAILY));
    List<String> statements = new ArrayList<>();
    database.meterWith((sql, scope) -> statements.add(sql));
    for (int round = 0; round < 5; round++) {
      database.run(
          "INSERT raw.t (id) SELECT REPEAT('x', 10000) FROM UNNEST(GENERATE_ARRAY(1, 100))");
      database.advanceTo(database.now().plus(Duration.ofHours(9)));
      database.run("CALL raw.t_c()");
    }
    assertThat(Sandboxes.strings(database, "SELECT FORMAT('%d', SUM(orders)) FROM mart.daily"))
        .containsExactly("500");
    assertThat(statements).noneMatch(sql -> sql.contains("tidemark_tally"));
  }
}
