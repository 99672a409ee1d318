package dev.tidemark.internal.sandbox.delivery;

import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Timelines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Why a rollup's figure has changed, and what it was before. */
@NeedsEngine
class RevisionsTest extends Timelines {
  private static final String REVISED = DAILY.replace("measures:", "revisions: true, measures:");
  private static final String FIRST_CALL =
      """
      - {at: 2025-05-01 10:00:00, insert: [{id: a, status: gone, total: 20}, {id: b, status: stays, total: 5}]}
      - {at: 2025-05-01 11:00:00, run: c}
      """;

  private static String history(String expected) {
    return "- {query: \"SELECT STRING_AGG(FORMAT('%s %t', cause, revenue), ', ' ORDER BY"
        + " tidemark_revision) AS all_of FROM mart.daily_revisions\", expect: {all_of: '"
        + expected
        + "'}}\n";
  }

  @Test
  void aGroupThatDisappearsAndComesBackIsRevisedEachTimeAndNoOtherIs() {
    play(
        pipeline("{key: id, keep: last}", REVISED.replace("measures:", "by: status, measures:")),
        FIRST_CALL
            + """
            - {insert: [{id: a, status: other, total: 1}, {id: b, status: stays, total: 5}]}
            - {at: 2025-05-01 12:00:00, run: c}
            - {insert: {id: z, status: gone, total: 2}}
            - {at: 2025-05-01 13:00:00, run: c}
            - query: SELECT status, revenue, is_removed FROM mart.daily_revisions
              expect:
                - {status: gone, revenue: 20, is_removed: false}
                - {status: gone, revenue: null, is_removed: true}
                - {status: gone, revenue: 2, is_removed: false}
                - {status: stays, revenue: 5, is_removed: false}
                - {status: other, revenue: 1, is_removed: false}
            - {query: "SELECT status FROM mart.daily_as_of('2025-05-01 12:30:00Z')", expect: [{status: stays}, {status: other}]}
            - {query: "SELECT status FROM mart.daily_as_of('2025-05-01 10:30:00Z')", expect: []}
            """);
  }

  @Test
  void eachRevisionNamesItsCause() {
    play(
        pipeline("none", "rewrites: follow, " + REVISED)
            + "erase: {key: status, listed_in: raw.gone}\n"
            + "---\n"
            + "{table: raw.gone, columns: {name: status, type: STRING}}\n",
        FIRST_CALL
            + """
            - {insert: {id: c, total: 1}}
            - {table: raw.gone, insert: {status: nobody}}
            - {at: 2025-05-01 12:00:00, run: c}
            - {table: raw.gone, insert: {status: gone}}
            - {at: 2025-05-01 13:00:00, run: c}
            - {query: "DELETE raw.t WHERE id = 'c'"}
            - {at: 2025-05-01 14:00:00, run: c}
            - {query: "UPDATE mart.t SET total = 9 WHERE TRUE"}
            - {query: "DELETE mart.daily WHERE TRUE"}
            - {at: 2025-05-01 15:00:00, run: c}
            - {query: "DELETE mart.t WHERE TRUE"}
            """
            + replayAll("rows_written: 1")
            + history("backfill 25, append 26, erasure 6, rewrite 5, rebuild 9, replay 5"));
  }

  @Test
  void aFollowedLookupIsACause() {
    play(
        pipeline("none", "lookups: follow, " + REVISED.replace("SUM(total)", "SUM(worth)"))
            + """
            computed: {name: worth, type: NUMERIC, sql: "t.total * (SELECT MAX(rate) FROM ref('raw.rates'))"}
            ---
            {table: raw.rates, columns: {name: rate, type: INT64}}
            """,
        "- {at: 2025-05-01 09:00:00, table: raw.rates, insert: {rate: 1}}\n"
            + FIRST_CALL
            + """
            - {table: raw.rates, insert: {rate: 2}}
            - {at: 2025-05-01 12:00:00, run: c}
            """
            + history("backfill 25, lookup 50"));
  }

  @Test
  void aLateRowOfAnExpiredDayGivesOneRevision() {
    play(
        pipeline("none", REVISED)
            + """
            ---
            table: mart.t
            columns: [{name: total, type: NUMERIC}, {name: timestamp, type: TIMESTAMP}]
            partition: {by: timestamp, expire_after: 4d}
            """,
        FIRST_CALL
            + """
            - {at: 2025-05-07 10:00:00, insert: {id: c, total: 1, paid_at: 2025-05-01 09:00:00}}
            - {at: 2025-05-07 11:00:00, run: c}
            """
            + history("backfill 25, append 26"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "%s",
        "sessions: {into: mart.s, by: status, gap: 30m, measures: {name: total, type: NUMERIC, sql:"
            + " SUM(total)}, %s}"
      })
  void anErasedKeysGroupsLoseEveryRevision(String place) {
    play(
        pipeline(
                "none",
                "partition_by: event_time, "
                    + place.formatted(REVISED.replace("measures:", "by: status, measures:")))
            + "erase: {key: status, listed_in: raw.gone}\n"
            + "---\n"
            + "{table: raw.gone, columns: {name: status, type: STRING}}\n",
        FIRST_CALL
            + """
            - {table: raw.gone, insert: {status: gone}}
            - {at: 2025-05-01 12:00:00, run: c}
            - {at: 2025-05-01 13:00:00, run: c, query: SELECT status FROM mart.daily_revisions, expect: {status: stays}}
            - {insert: {id: c, status: stays, total: 1}}
            - {at: 2025-05-01 14:00:00, run: c, query: SELECT cause FROM mart.daily_revisions, expect: [{cause: backfill}, {cause: append}]}
            """);
  }
}
