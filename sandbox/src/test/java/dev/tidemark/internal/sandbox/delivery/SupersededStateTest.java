package dev.tidemark.internal.sandbox.delivery;

import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Timelines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A key of a change log never shows a state that a later change has replaced. */
@NeedsEngine
class SupersededStateTest extends Timelines {
  private static final String LOG =
      """
      table: raw.t
      columns:
        - {name: id, type: STRING}
        - {name: lsn, type: INT64}
        - {name: op, type: STRING}
        - {name: owner, type: STRING}
        - {name: n, type: INT64}
        - {name: happened, type: TIMESTAMP}
      change_log: {key: id, order_by: lsn, deleted_when: op = 'd'}
      appends: {consumers: {name: c, into: mart.t, history: {into: mart.h}}}
      """;
  private static final String ERASING =
      LOG
          + """
          erase: {key: owner, listed_in: raw.gone}
          ---
          {table: raw.gone, columns: {name: owner, type: STRING}}
          """;
  private static final String NO_ROW =
      """
      - {query: SELECT * FROM mart.t, expect: []}
      - {query: SELECT * FROM mart.h WHERE valid_to IS NULL, expect: []}
      """;

  /** Delivers an older and a newer change, each in a call of its own. */
  private static String deliver(String older, String newer, boolean inOrder) {
    return """
    - {at: 2025-05-01 08:00:00, insert: %s}
    - {at: 2025-05-01 09:00:00, run: c}
    - {insert: %s}
    - {at: 2025-05-01 10:00:00, run: c}
    """
        .formatted(inOrder ? older : newer, inOrder ? newer : older);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void erasingTheLatestChangeEndsTheVersionBeforeIt(boolean inOrder) {
    play(
        ERASING,
        deliver("{id: a, lsn: 1, op: c, owner: ann}", "{id: a, lsn: 2, op: u, owner: bob}", inOrder)
            + """
            - {table: raw.gone, insert: {owner: bob}}
            - {query: SELECT * FROM raw.t_current, expect: []}
            - {at: 2025-05-01 11:00:00, run: c, query: SELECT * FROM mart.h, expect: [{owner: ann, valid_to: 2}]}
            - {query: "SELECT 1 FROM mart.t_c_changes AS t WHERE TO_JSON_STRING(t) LIKE '%bob%'", expect: []}
            """
            + NO_ROW
            + audit(""));
  }

  @Test
  void anErasedChangeStillCountsAfterTheLogHasLostIt() {
    play(
        ERASING,
        """
        - {at: 2025-05-01 09:00:00, insert: [{id: a, lsn: 1, op: c}, {id: a, lsn: 5, op: u, owner: bob}, {id: b, lsn: 1, op: c}, {id: b, lsn: 2, op: u, owner: bob}, {id: b, lsn: 3, op: d, owner: bob}]}
        - {at: 2025-05-01 10:00:00, run: c}
        - {table: raw.gone, insert: {owner: bob}}
        - {query: "DELETE raw.t WHERE owner = 'bob'"}
        - {at: 2025-05-01 11:00:00, run: c}
        - {insert: {id: a, lsn: 4, op: u}}
        - {at: 2025-05-01 12:00:00, run: c}
        """
            + NO_ROW
            + audit("")
            + replayAll("rows_written: 0")
            + NO_ROW);
  }

  @Test
  void aReplayWorksAfterAllChangesOfAnErasedOwnerWereDeleted() {
    play(
        ERASING,
        deliver("{id: a, lsn: 1, op: c, owner: bob}", "{id: a, lsn: 2, op: d, owner: bob}", true)
            + """
            - {table: raw.gone, insert: {owner: bob}}
            - {query: "DELETE raw.t WHERE owner = 'bob'"}
            - {at: 2025-05-01 11:00:00, run: c}
            """
            + replayAll("rows_written: 0")
            + NO_ROW);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aChangeThatIsSetAsideLeavesItsKeyWithoutARowUntilAGoodOneComes(boolean inOrder) {
    play(
        LOG.replace(
            "name: c,",
            "name: c, checks: {name: positive, sql: n > 0}, rollups: {into: mart.total, every:"
                + " none, measures: {name: total, type: INT64, sql: SUM(n)}},"),
        deliver("{id: a, lsn: 1, op: c, n: 70}", "{id: a, lsn: 2, op: u, n: 0}", inOrder)
            + NO_ROW
            + "- {query: SELECT * FROM mart.total, expect: []}\n"
            + audit("")
            + """
            - {insert: {id: a, lsn: 3, op: u, n: 8}}
            - {at: 2025-05-01 11:00:00, run: c, query: SELECT * FROM mart.total, expect: {total: 8}}
            - {query: SELECT * FROM mart.h, expect: [{n: 70, valid_to: 2}, {n: 8, valid_to: null}]}
            """
            + audit(""));
  }

  @Test
  void theDeleteOfARowThatACheckGuardsBlocksNothing() {
    play(
        LOG.replace("name: c,", "name: c, checks: {name: not_zero, sql: n != 0},")
            + "computed: {name: share, type: INT64, sql: 'DIV(10, n)'}\n",
        deliver(
                "{id: a, lsn: 1, op: c, n: 0}",
                "[{id: a, lsn: 2, op: d, n: 0}, {id: b, lsn: 3, op: c, n: 5}]",
                true)
            + "- {query: SELECT * FROM mart.t, expect: {id: b, share: 2}}\n"
            + audit(""));
  }

  @Test
  void aDeleteThatTiesWithAWriteEndsItsVersionAtItsOwnTime() {
    play(
        LOG.replace("order_by: lsn", "order_by: lsn, changed_at: happened"),
        deliver(
                "[{id: a, lsn: 1, op: c, n: 1, happened: 2025-04-01}, {id: a, lsn: 2, op: c, n: 2,"
                    + " happened: 2025-04-09}]",
                "{id: a, lsn: 2, op: d, happened: 2025-04-03}",
                true)
            + "- {query: SELECT * FROM mart.h, expect: [{n: 1, valid_from: 2025-04-01, valid_to:"
            + " 2025-04-03}, {n: 2, valid_from: 2025-04-09, valid_to: null}]}\n"
            + audit(""));
  }

  @Test
  void anUpdateFromAJsonNullToNullIsAChangeForACallAndForTheAudit() {
    play(
        """
        table: raw.t
        columns: [{name: id, type: STRING}, {name: doc, type: JSON}]
        changes: {key: id, consumers: {name: c, into: mart.t}}
        """,
        """
        - {at: 2025-05-01 09:00:00, query: "INSERT raw.t VALUES ('a', JSON 'null')"}
        - {at: 2025-05-01 10:00:00, run: c}
        - {at: 2025-05-01 11:00:00, query: UPDATE raw.t SET doc = NULL WHERE TRUE}
        - {at: 2025-05-01 12:00:00, run: c, query: SELECT id FROM mart.t WHERE doc IS NULL, expect: {id: a}}
        """
            + audit("")
            + "- {query: \"UPDATE mart.t SET doc = JSON 'null' WHERE TRUE\"}\n"
            + audit("{missing: 1, surplus: 1}"));
  }

  @Test
  void aValueIsTakenOverFromAChangeThatWasSetAsideOnlyIfItPassesItsOwnChecks() {
    play(
        LOG.replace("order_by: lsn", "order_by: lsn, unchanged_when: {owner: owner IS NULL}")
            .replace(
                "name: c,", "name: c, checks: {name: sound, sql: \"n > 0 AND owner != 'bad'\"},"),
        deliver(
                "[{id: a, lsn: 1, n: 1, owner: ann}, {id: a, lsn: 2, n: 0, owner: bob}, {id: b,"
                    + " lsn: 1, n: 1, owner: ann}, {id: b, lsn: 2, n: 1, owner: bad}]",
                "[{id: a, lsn: 3, n: 3}, {id: b, lsn: 3, n: 3}]",
                true)
            + """
            - {query: SELECT * FROM mart.t, expect: &left {id: a, n: 3, owner: bob}}
            - {query: SELECT * FROM mart.h WHERE valid_to IS NULL, expect: *left}
            - {insert: {id: b, lsn: 4, n: 4, owner: cy}}
            - {at: 2025-05-01 11:00:00, run: c, query: SELECT owner FROM mart.t, expect: [{owner: bob}, {owner: cy}]}
            """
            + audit(""));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void ofTwoDeletesThatTieTheEarlierEndsTheVersion(boolean inOrder) {
    play(
        LOG.replace(
            "order_by: lsn",
            "order_by: lsn, changed_at: happened, metadata: happened, clock_tolerance: none"),
        deliver(
                "[{id: a, lsn: 1, happened: 2025-04-01}, {id: a, lsn: 2, op: d, n: 9, happened:"
                    + " 2025-04-02}]",
                "{id: a, lsn: 2, op: d, n: 1, happened: 2025-04-03}",
                inOrder)
            + "- {query: SELECT valid_to FROM mart.h, expect: {valid_to: 2025-04-02}}\n"
            + audit(""));
  }

  @ParameterizedTest
  @ValueSource(strings = {"ann", "bob"})
  void aChangeThatTiesWithAnErasedOneTakesItsPlaceWithoutAHistoryToo(String erased) {
    play(
        ERASING.replace(", history: {into: mart.h}", ""),
        deliver("{id: a, lsn: 1, owner: ann}", "{id: a, lsn: 1, owner: bob}", true)
            + """
            - {table: raw.gone, insert: {owner: %s}}
            - {at: 2025-05-01 11:00:00, run: c, query: SELECT id FROM mart.t, expect: {id: a}}
            """
                .formatted(erased)
            + audit(""));
  }

  @Test
  void aDeleteWithoutATimeBringsNoSnapshotBackAndATargetCanRequireAFilter() {
    play(
        """
        table: raw.t
        columns: [{name: id, type: INT64}, {name: lsn, type: INT64}, {name: op, type: STRING}, {name: at_db, type: TIMESTAMP}, {name: made, type: TIMESTAMP}]
        change_log: {key: id, order_by: lsn, deleted_when: op = 'd', no_position_when: op = 'r', changed_at: at_db}
        appends: {consumers: {name: c, into: raw.o}}
        ---
        table: raw.o
        partition: {by: made, require_filter: true}
        columns: [{name: id, type: INT64}, {name: made, type: TIMESTAMP}]
        """,
        """
        - at: 2025-05-06 11:00:00
          insert: [{id: 1, op: r, at_db: 2025-05-06 10:00:00}, {id: 1, op: u, lsn: 300, at_db: 2025-05-06 10:50:00}]
        - {at: 2025-05-06 11:10:00, run: c, insert: {id: 1, op: d, lsn: 301}}
        - {at: 2025-05-06 11:20:00, run: c, query: SELECT id FROM raw.o WHERE made IS NULL, expect: []}
        """
            + audit(""));
  }
}
