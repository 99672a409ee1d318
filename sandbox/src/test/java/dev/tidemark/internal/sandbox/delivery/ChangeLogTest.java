package dev.tidemark.internal.sandbox.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.Timelines;
import dev.tidemark.internal.sandbox.script.Database;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Current rows and history from a log of changes. */
@NeedsEngine
class ChangeLogTest extends Timelines {
  private static final String COLUMNS =
      "columns: [{name: id, type: STRING}, {name: lsn, type: INT64}, {name: op, type: STRING},"
          + " {name: v, type: STRING}, {name: w, type: INT64}]\n";

  private static String log(String keys, String consumer) {
    return "table: raw.t\n"
        + COLUMNS
        + "change_log: {key: id, order_by: lsn, deleted_when: op = 'd'"
        + keys
        + "}\nappends: {consumers: {name: c, into: mart.t"
        + consumer
        + "}}\n";
  }

  private static final String WITH_HISTORY = log("", ", history: {into: mart.h}");
  private static final String REPLAY = "script: t_c_replay";

  /**
   * Each line has batches of changes, and then the versions that they must give in any order of
   * those batches.
   */
  private static final String VECTORS =
      """
      a@4 | del@2                     = a[4,)
      del@5 | a@4                     = a[4,5)
      del@20 | x@10                   = x[10,20)
      a@10 b@20 del@30 c@40           = a[10,20) b[20,30) c[40,)
      a@10 b@30 | del@20              = a[10,20) b[30,)
      a@5 a@10 a@15 | c@20 | b@12     = a[5,12) b[12,15) a[15,20) c[20,)
      a@10 | b@5                      = b[5,10) a[10,)
      a@1 a@1 | a@1                   = a[1,)
      del@7 | a@7                     = a[7,)
      a@7 | b@7                       = b[7,)
      """;

  @Test
  void thePublishedVectorsHoldInEitherOrderOfTheirBatches() {
    Database database = Sandboxes.database(folder, WITH_HISTORY);
    Map<Integer, List<String>> batches = new TreeMap<>();
    Map<String, String> expected = new TreeMap<>();
    for (String vector : VECTORS.lines().toList()) {
      List<String> given =
          new ArrayList<>(List.of(vector.split("=", -1)[0].strip().split(" \\| ", -1)));
      for (int turn = 0; turn < 2; turn++, Collections.reverse(given)) {
        String key = "k" + expected.size();
        expected.put(key, vector.split("= ", -1)[1]);
        for (int i = 0; i < given.size(); i++) {
          batches
              .computeIfAbsent(i, unused -> new ArrayList<>())
              .add(
                  given
                      .get(i)
                      .replaceAll("del@(\\d+)", "('" + key + "',$1,'d',NULL)")
                      .replaceAll("(\\w)@(\\d+)", "('" + key + "',$2,'u','$1')")
                      .replace(' ', ','));
        }
      }
    }
    for (List<String> batch : batches.values()) {
      database.run("INSERT raw.t (id, lsn, op, v) VALUES " + String.join(", ", batch));
      database.advanceTo(database.now().plusSeconds(3600));
      database.run("CALL raw.t_c()");
    }
    assertThat(
            Sandboxes.strings(
                database,
                "SELECT STRING_AGG(FORMAT('%s[%d,%s)', v, valid_from, IFNULL(CAST(valid_to AS"
                    + " STRING), '')), ' ' ORDER BY valid_from) FROM mart.h GROUP BY id ORDER BY"
                    + " id"))
        .containsExactlyElementsOf(expected.values());
    assertThat(Sandboxes.strings(database, "SELECT id || v FROM mart.h WHERE valid_to IS NULL"))
        .hasSize(16)
        .containsExactlyInAnyOrderElementsOf(
            Sandboxes.strings(database, "SELECT id || v FROM mart.t"))
        .containsExactlyInAnyOrderElementsOf(
            Sandboxes.strings(database, "SELECT id || v FROM raw.t_current"));
    assertThat(
            Sandboxes.strings(database, "SELECT CAST(SUM(rows_tied) AS STRING) FROM mart.t_c_runs"))
        .containsExactly("4");
  }

  @Test
  void anUntrackedChangeUpdatesTheVersionAndAChangeWithoutAKeyOrOrderIsSetAside() {
    play(
        log("", ", history: {into: mart.h, track: v}, checks: {name: has_w, sql: w > 0}"),
        """
        - at: 2025-05-01 10:00:00
          insert: [{id: a, lsn: 1, v: x, w: 1}, {id: a, lsn: 2, v: x, w: 2}, {id: a, lsn: 3, v: y}, {lsn: 4, w: 1}, {id: a, w: 1}, {id: b, lsn: 1, op: d}]
        - {at: 2025-05-01 11:00:00, run: c, query: SELECT * FROM mart.h, expect: {v: x, w: 2, valid_from: 1, valid_to: 3}}
        - {query: SELECT failed_checks FROM mart.t_c_rejected, expect: [{failed_checks: [has_w]}, {failed_checks: [change_key]}, {failed_checks: [change_order]}]}
        - {query: SELECT * FROM mart.t_c_runs, expect: {rows_read: 6, rows_written: 0, rows_rejected: 3, rows_duplicate: 1, rows_filtered: 2, rows_tied: 0}}
        """
            + audit(""));
  }

  @Test
  void aValueThatAChangeLeavesOutIsKeptInAnyOrderAndWhatIsMadeFromItFollows() {
    play(
        log(
                ", unchanged_when: {v: v IS NULL, w: w IS NULL}",
                ", checks: {name: has_v, sql: both != ''}")
            + "computed: {name: both, type: STRING, sql: v || w}\n",
        """
        - {at: 2025-05-01 10:00:00, insert: [{id: late, lsn: 3, v: '1'}, {id: soon, lsn: 1, v: a long text, w: 1}, {id: once, lsn: 2, w: 5}, {id: once, lsn: 1, v: p, w: 4}]}
        - {at: 2025-05-01 11:00:00, run: c}
        - {insert: [{id: late, lsn: 2, v: '2', w: 7}, {id: soon, lsn: 2, w: 2}]}
        - {at: 2025-05-01 12:00:00, run: c, query: SELECT both FROM mart.t, expect: &all [{both: '17'}, {both: a long text2}, {both: p5}]}
        - {query: SELECT both FROM raw.t_current, expect: *all}
        - {insert: [{id: once, lsn: 4, v: q}, {id: once, lsn: 3, op: d}]}
        - {at: 2025-05-01 13:00:00, run: c, query: "SELECT v, w FROM mart.t WHERE id = 'once'", expect: {v: q, w: null}}
        - {query: "SELECT lsn FROM mart.t_c_changes WHERE id = 'once'", expect: [{lsn: 3}, {lsn: 4}]}
        """);
  }

  @Test
  void aRowWaitsForItsRequiredValuesAndADeleteNeedsNone() {
    play(
        log(
                ", unchanged_when: {v: v IS NULL}",
                ", accept: remembered_changes, select: {twice: \"IF(op = 'd', ERROR('a delete'), 2"
                    + " * w)\"}, history: {into: mart.h}")
            + "---\n"
            + "{table: mart.t, columns: [{name: id, type: STRING, mode: REQUIRED}, {name: v, type:"
            + " STRING, mode: REQUIRED}, {name: twice, type: NUMERIC, mode: REQUIRED}]}",
        """
        - {at: 2025-05-01 10:00:00, insert: [{id: a, lsn: 2, w: 2}, {id: b, lsn: 1, v: y, w: 1}]}
        - {at: 2025-05-01 11:00:00, run: c, query: SELECT id FROM mart.t, expect: {id: b}}
        - {insert: [{id: a, lsn: 1, v: x, w: 1}, {id: b, lsn: 2, op: d}]}
        - {at: 2025-05-01 12:00:00, run: c, query: SELECT * FROM mart.t, expect: {id: a, v: x, twice: 4}}
        """
            + audit(""));
  }

  @Test
  void aRefundWeeksLaterShowsInTheViewAndLowersItsDay() {
    play(
        ORDERS.replace("columns: [", "columns: [{name: lsn, type: INT64}, ")
            + "change_log: {key: id, order_by: lsn}\n"
            + "appends: {consumers: {name: c, into: mart.t, where: status = 'paid', accept:"
            + " remembered_changes, partition_by: event_time, "
            + DAILY
            + "}}",
        """
        - {at: 2025-05-01 10:00:00, insert: [{id: a, lsn: 1, status: paid, total: 9, paid_at: 2025-05-01 09:00:00}, {id: b, lsn: 1, status: paid, total: 5, paid_at: 2025-05-01 09:00:00}]}
        - {at: 2025-05-06 10:00:00, run: c}
        - {at: 2025-05-11 10:00:00, insert: {id: a, lsn: 2, status: refunded, total: 9, paid_at: 2025-05-01 09:00:00}}
        - {query: "SELECT status FROM raw.t_current WHERE id = 'a'", expect: {status: refunded}}
        - {at: 2025-05-11 11:00:00, run: c, query: SELECT * FROM mart.daily, expect: {period: 2025-05-01, orders: 1, revenue: 5}}
        - {insert: {id: b, lsn: 2, status: refunded}}
        - {at: 2025-05-11 12:00:00, run: c, query: SELECT * FROM mart.daily, expect: []}
        """);
  }

  @Test
  void aDeleteIsRememberedAfterItHasExpiredFromTheLog() {
    play(
        WITH_HISTORY + "partition: {expire_after: 2d}\n",
        """
        - {at: 2025-05-01 10:00:00, insert: [{id: a, lsn: 5, op: d}, {id: b, lsn: 1, v: x}]}
        - {at: 2025-05-01 11:00:00, run: c}
        - {at: 2025-05-06 10:00:00, insert: {id: a, lsn: 4, v: stale}}
        - {at: 2025-05-06 11:00:00, run: c, query: SELECT id FROM mart.t, expect: {id: b}}
        - {%s, expect: {rows_removed: 0, rows_written: 0, versions_removed: 0}}
        - {query: SELECT * FROM raw.t_current, expect_error: not found}
        """
                .formatted(REPLAY)
            + audit(
                "{table_name: mart.t, missing: null}, {table_name: mart.h, missing: null},"
                    + " {table_name: mart.t_c_rejected, missing: null}"));
  }

  @Test
  void theAuditFindsEachEditAndAReplayUndoesIt() {
    play(
        WITH_HISTORY,
        """
        - {at: 2025-05-01 10:00:00, insert: [{id: a, lsn: 1, v: x}, {id: a, lsn: 2, v: y}, {id: b, lsn: 1, v: x}]}
        - {at: 2025-05-01 11:00:00, run: c, query: "UPDATE mart.h SET valid_to = 9 WHERE valid_to = 2; DELETE mart.t WHERE id = 'b'; INSERT mart.t SELECT * FROM mart.t"}
        """
            + audit(
                "{table_name: mart.h, missing: 1, surplus: 1}, {table_name: mart.t, missing: 1,"
                    + " surplus: 1}")
            + "- {"
            + REPLAY
            + ", expect: {rows_removed: 2, rows_written: 2, versions_removed: 1, versions_written:"
            + " 1}}\n"
            + audit("")
            + """
            - {query: DELETE mart.h WHERE TRUE}
            - {at: 2025-05-01 12:00:00, run: c, query: SELECT COUNT(*) AS n FROM mart.h, expect: {n: 3}}
            """);
  }

  @Test
  void whatNeitherTheLogNorTheConsumerStillHasIsNeverDroppedInSilence() {
    play(
        WITH_HISTORY.replace("name: c,", "name: c, rewrites: keep,"),
        """
        - {at: 2025-05-01 10:00:00, insert: [{id: a, lsn: 2, v: x}, {id: b, lsn: 1, v: x}]}
        - {at: 2025-05-01 11:00:00, run: c, query: "DELETE raw.t WHERE id = 'a'"}
        - {at: 2025-05-01 12:00:00, run: c, %1$s, expect_error: the source no longer has 1 of the changes}
        - {at: 2025-05-01 13:00:00, script: t_c_catch_up}
        - {query: TRUNCATE TABLE mart.t_c_changes}
        - {at: 2025-05-01 14:00:00, run: c, expect_error: mart.t_c_changes is new or was changed}
        - {%1$s, expect_error: accounts for some rows of mart.t}
        - {query: SELECT id FROM mart.t, expect: [{id: a}, {id: b}]}
        - {insert: {id: a, lsn: 2, v: x}}
        - {at: 2025-05-01 15:00:00, %1$s, expect: {rows_removed: 0, rows_written: 0}}
        - {at: 2025-05-01 16:00:00, run: c}
        """
            .formatted(REPLAY));
  }

  @Test
  void aFollowedLookupReachesCurrentRowsAndSurvivesALateChange() {
    play(
        log("", ", lookups: follow")
            + """
            computed: {name: worth, type: INT64, sql: "t.w * (SELECT MAX(r.rate) FROM ref('raw.rates') AS r WHERE r.v = t.v)"}
            ---
            {table: raw.rates, columns: [{name: v, type: STRING}, {name: rate, type: INT64}]}
            """,
        """
        - {at: 2025-05-01 10:00:00, insert: {id: a, lsn: 2, v: x, w: 10}}
        - {at: 2025-05-01 11:00:00, run: c}
        - {at: 2025-05-01 11:30:00, table: raw.rates, insert: {v: x, rate: 3}}
        - {at: 2025-05-01 12:00:00, run: c, query: SELECT worth FROM mart.t, expect: {worth: 30}}
        - {insert: {id: a, lsn: 1, v: x, w: 1}}
        - {at: 2025-05-01 13:00:00, run: c, query: SELECT worth FROM mart.t, expect: {worth: 30}}
        """
            + audit(""));
  }

  @Test
  void anErasedDeleteStillCountsButSaysNothingOfItsOwner() {
    play(
        WITH_HISTORY
            + "erase: {key: v, listed_in: raw.erased}\n"
            + "---\n"
            + "{table: raw.erased, columns: {name: v, type: STRING}}",
        """
        - {at: 2025-05-01 10:00:00, insert: [{id: a, lsn: 1, w: 1}, {id: a, lsn: 2, v: u1, w: 2}, {id: a, lsn: 3, op: d, v: u1, w: 2}, {id: b, lsn: 1}]}
        - {at: 2025-05-01 11:00:00, run: c}
        - {at: 2025-05-01 11:30:00, table: raw.erased, insert: {v: u1}}
        - {insert: {id: b, lsn: 2, op: d, v: u1}}
        - {at: 2025-05-01 12:00:00, run: c, query: SELECT * FROM mart.t, expect: []}
        - {query: SELECT * FROM raw.t_current, expect: []}
        - {query: "SELECT lsn, v, w FROM mart.t_c_changes WHERE id = 'a'", expect: {lsn: 1, v: null, w: 1}}
        - {query: "SELECT * FROM mart.t_c_changes AS t WHERE TO_JSON_STRING(t) LIKE '%u1%'", expect: []}
        - {script: t_c_replay, expect: {rows_written: 0, versions_written: 0}}
        """
            + audit(""));
  }

  @Test
  void aValueThatIsLeftOutExcusesNoOtherPartOfACheck() {
    play(
        log(
            ", unchanged_when: {v: v IS NULL, w: w IS NULL}",
            ", checks: {name: sound, sql: w BETWEEN 1 AND 9 AND v IS NOT NULL}"),
        """
        - {at: 2025-05-01 10:00:00, insert: [{id: a, lsn: 1, v: x, w: 1}, {id: a, lsn: 2, w: 2}, {id: b, lsn: 1, v: x, w: 1}, {id: b, lsn: 2, w: -5}]}
        - {at: 2025-05-01 11:00:00, run: c, query: SELECT * FROM mart.t, expect: {id: a, v: x, w: 2}}
        """);
  }

  @Test
  void ofDeletesAtOnePositionTheTimeDecidesInAnyOrderOfArrival() {
    play(
        """
        table: raw.t
        columns: [{name: id, type: STRING}, {name: lsn, type: INT64}, {name: op, type: STRING}, {name: made, type: TIMESTAMP}]
        change_log: {key: id, order_by: lsn, changed_at: made, deleted_when: op = 'd'}
        appends: {consumers: {name: c, into: mart.t, history: {into: mart.h}}}
        """,
        """
        - {at: 2025-05-01 10:00:00, query: "INSERT raw.t (id, lsn, op, made) VALUES ('a', 1, 'u', '2025-04-01 00:00:00Z'), ('b', 1, 'u', '2025-04-01 00:00:00Z'), ('a', 2, 'd', '2025-04-02 00:00:00Z'), ('b', 2, 'd', '2025-04-03 00:00:00Z')"}
        - {at: 2025-05-01 11:00:00, run: c}
        - {query: "INSERT raw.t (id, lsn, op, made) VALUES ('a', 2, 'd', '2025-04-03 00:00:00Z'), ('b', 2, 'd', '2025-04-02 00:00:00Z')"}
        - {at: 2025-05-01 12:00:00, run: c, query: "SELECT id, valid_to FROM mart.h", expect: [{id: a, valid_to: 2025-04-02 00:00:00}, {id: b, valid_to: 2025-04-02 00:00:00}]}
        """);
  }
}
