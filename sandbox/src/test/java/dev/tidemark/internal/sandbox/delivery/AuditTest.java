package dev.tidemark.internal.sandbox.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.Timelines;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.sandbox.simulation.Oracle;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What the simulation's audits don't reach: the gaps, ties, ranges, and values that are hard to
 * compare.
 */
@NeedsEngine
class AuditTest extends Timelines {
  private static final String THREE_DAYS =
      """
      - {at: 2025-05-01 10:00:00, insert: [{id: a, total: 1, paid_at: 2025-05-01 09:00:00}]}
      - {at: 2025-05-03 10:00:00, insert: [{id: b, total: 2, paid_at: 2025-05-03 09:00:00}]}
      - {at: 2025-05-05 10:00:00, insert: [{id: c, total: 4, paid_at: 2025-05-05 09:00:00}, {id: a, total: 8, paid_at: 2025-05-05 09:00:00}]}
      - {at: 2025-05-05 11:00:00, run: c}
      """;

  private static String auditOf(String from, String to, String expected) {
    return audit(expected).replace("0001-01-01", from).replace("9999-12-31", to);
  }

  @Test
  void aRangeIsJudgedAloneWithItsCopiesElsewhereAndWithTheRowsThatHaveNoTime() {
    play(
        pipeline("{key: id}", "partition_by: event_time, " + DAILY),
        THREE_DAYS
            + auditOf("2025-05-05", "2025-05-06", "")
            + """
            - {query: DELETE mart.t WHERE id = 'b'; INSERT mart.t (id) VALUES ('stray')}
            """
            + auditOf(
                "2025-05-05",
                "2025-05-06",
                "{table_name: mart.t, day: null, missing: 0, surplus: 1}"));
  }

  @Test
  void anyOfTheCopiesThatTieIsRightButNoOtherIs() {
    play(
        pipeline("{key: id}", "where: total < 3"),
        """
        - {at: 2025-05-01 10:00:00, insert: [{id: a, total: 1}, {id: a, total: 2}, {id: a, total: 3}]}
        - {at: 2025-05-01 11:00:00, run: c}
        - {query: DELETE mart.t WHERE TRUE}
        """
            + audit("")
            + """
            - {query: "INSERT mart.t (id, total, ingested_at, timestamp) VALUES ('a', 2, '2025-05-01 10:00:00Z', '2025-05-01 10:00:00Z')"}
            """
            + audit("")
            + "- {query: UPDATE mart.t SET total = 1 WHERE TRUE}\n"
            + audit("")
            + "- {query: UPDATE mart.t SET total = 3 WHERE TRUE}\n"
            + audit("{table_name: mart.t, surplus: 1}"));
  }

  @Test
  void theDaysBeforeAStartAreNotCalledEqualAndTheLaterOnesAreJudged() {
    play(
        pipeline("{key: id}", "start: now, partition_by: event_time, " + DAILY),
        """
        - {at: 2025-04-29 00:00:00, insert: [{id: c, total: 16}, {id: ahead, paid_at: 2025-05-03 09:00:00}]}
        - {at: 2025-05-01 00:00:00, query: UPDATE mart.t_c_watermark SET created_at = CURRENT_TIMESTAMP() WHERE TRUE}
        """
            + THREE_DAYS
            + audit(
                "{table_name: mart.t, missing: null, unjudged: 'The rows from before 2025-05-02"
                    + " 00:00 UTC, because the consumer has start: now.'}, "
                    + unjudged("mart.daily"))
            + auditOf("2025-05-02", "2025-06-01", "")
            + "- {query: DELETE mart.t WHERE id = 'b'}\n"
            + auditOf(
                "2025-05-02", "2025-06-01", "{table_name: mart.t, day: 2025-05-03, missing: 1}"));
  }

  @Test
  void expiredDaysAreNotCalledEqual() {
    play(
        pipeline("none", DAILY)
            + """
            ---
            table: mart.t
            columns: [{name: id, type: STRING}, {name: total, type: NUMERIC}, {name: timestamp, type: TIMESTAMP}]
            partition: {by: timestamp, expire_after: 3d}
            """,
        THREE_DAYS
            + audit(
"""
                {table_name: mart.t, missing: null, unjudged: "The rows from before 2025-05-03 11:00 UTC, because the target's partitions expire."}, \
                {table_name: mart.daily, missing: null, unjudged: 'The periods before 2025-05-04, because their rows expire.'}, \
"""
                    + unjudged("mart.daily")));
  }

  @Test
  void aSourceThatExpiresIsJudgedWhereItIsWhole() {
    play(
        pipeline("{key: id}", "checks: {name: positive, sql: total > 0}, " + DAILY)
            .replace("{by: ingested_at}", "{by: ingested_at, expire_after: 3d}"),
        THREE_DAYS.replace(
                "- {at: 2025-05-03 10", "- {at: 2025-05-01 11:00:00, run: c}\n- {at: 2025-05-03 10")
            + auditOf("2025-05-04", "2025-06-01", unjudged("mart.daily"))
            + audit(
"""
{table_name: mart.t, missing: null, unjudged: &why "The rows from before 2025-05-03 11:00 UTC, because the source's partitions expire."}, \
{table_name: mart.t_c_rejected, missing: null, unjudged: *why}, \
"""
                    + unjudged("mart.daily")));
  }

  @Test
  void floatsArraysRoundingAndEstimatesRaiseNoFalseAlarm() {
    play(
        pipeline(
                "none",
                """
                select: {tags: "IF(id = 'a', NULL, [id])", third: total / 3, seen: CURRENT_TIMESTAMP()}, rollups: {into: mart.r, every: month, measures: [\
                {name: f, type: FLOAT64, sql: SUM(CAST(total AS FLOAT64) / 10)}, {name: mean, type: 'NUMERIC(5, 1)', sql: AVG(third)}, \
                {name: none, type: ARRAY<STRING>, sql: "ARRAY_AGG(NULLIF(id, id) IGNORE NULLS ORDER BY id)"}, {name: some, type: STRING, sql: ANY_VALUE(id)}]}\
                """)
            + """
            ---
            table: mart.t
            columns: [{name: id, type: STRING}, {name: total, type: NUMERIC}, {name: timestamp, type: TIMESTAMP}, {name: tags, type: ARRAY<STRING>}, {name: third, type: 'NUMERIC(5, 2)'}, {name: seen, type: TIMESTAMP}]
            partition: {by: timestamp}
            """,
        THREE_DAYS
            + "- {query: UPDATE mart.r SET f = f + 1e-12 WHERE TRUE}\n"
            + audit(
                """
                {missing: null, unjudged: 'The values of seen, which depend on the clock or chance.'}, \
                {missing: null, unjudged: 'The values of some, which another run may work out differently.'}\
                """)
            + "- {query: UPDATE mart.r SET f = f + 1e-6 WHERE TRUE}\n"
            + audit(
                "{table_name: mart.t, missing: null}, {table_name: mart.r, missing: null},"
                    + " {table_name: mart.r, missing: 1}"));
  }

  @Test
  void aReplayOfARowThatWasEditedByHandLeavesTheSumsRight() {
    play(
        pipeline("{key: id}", DAILY),
        THREE_DAYS
            + "- {query: UPDATE mart.t SET total = 50 WHERE id = 'b'}\n"
            + replayAll("rows_changed: 1")
            + audit(""));
  }

  @Test
  void aCallThatCommitsAfterAnyOfItsStatementsChangesNoVerdict() {
    Build build = Sandboxes.build(folder, pipeline("{key: id}", DAILY));
    Database database = new Database(new Blueprint(build), Sandboxes.START);
    Runnable deliver =
        () -> {
          database.run("INSERT raw.t (id, total) VALUES (GENERATE_UUID(), 1)");
          database.advanceTo(database.now().plusSeconds(120));
          database.run("CALL raw.t_c()");
        };
    deliver.run();
    String audit = Sandboxes.script(build, "raw/t_c_audit");
    assertThat(
            database
                .run(
                    audit,
                    Map.of("audit_start", Replay.START_OF_ALL, "audit_end", Replay.END_OF_ALL),
                    statement -> deliver.run())
                .values())
        .isEmpty();
    assertThat(Oracle.rows(database, "mart.t")).hasSizeGreaterThan(10);
  }

  @Test
  void theSumsBehindARollupAreComparedToo() {
    play(
        pipeline("{key: id}", DAILY),
        THREE_DAYS
            + "- {query: UPDATE mart.t_c_daily_parts SET revenue = 99 WHERE period ="
            + " '2025-05-03'}\n"
            + audit("{table_name: mart.t_c_daily_parts, day: 2025-05-03, missing: 1, surplus: 1}"));
  }

  @Test
  void copiesThatOnlyTheirCommitsOrderAreNotCalledEqual() {
    play(
        "{table: raw.t, columns: [{name: id, type: STRING}, {name: n, type: INT64}], dedupe: {key:"
            + " id, keep: last}, appends: {consumers: {name: c, into: mart.t}}}",
        """
        - {at: 2025-05-01 10:00:00, insert: [{id: a, n: 1}, {id: a, n: 1}]}
        - {at: 2025-05-01 11:00:00, run: c}
        """
            + audit("")
            + """
            - {insert: [{id: a, n: 2}]}
            - {at: 2025-05-01 12:00:00, run: c}
            """
            + audit("{table_name: mart.t, missing: null}"));
  }

  @Test
  void aRangeFindsTheRowsThatArrivedBeforeAndLongAfterTheirEvents() {
    play(
        pipeline("none", "partition_by: event_time")
            .replace("sent: none", "sent: none, max_future: 2d"),
        """
        - {at: 2025-05-01 10:00:00, insert: {id: early, paid_at: 2025-05-03 09:00:00}}
        - {at: 2025-05-20 10:00:00, insert: [{id: late, paid_at: 2025-05-03 09:00:00}, {id: other}]}
        - {at: 2025-05-20 11:00:00, run: c}
        - {script: t_c_audit, parameters: &range {audit_start: 2025-05-03, audit_end: 2025-05-04}, expect: []}
        - {query: DELETE FROM mart.t WHERE TRUE}
        - {script: t_c_audit, parameters: *range, expect: {table_name: mart.t, day: 2025-05-03, missing: 2, surplus: 0}}
        """);
  }

  private static final String SUMMED =
      """
      table: raw.t
      columns: [{name: id, type: STRING}, {name: x, type: FLOAT64}, {name: seen, type: TIMESTAMP}]
      event_time: {original: none, sent: none, received: seen}
      appends:
        consumers:
          name: c
          into: mart.t
          partition_by: event_time
          rollups: {into: mart.summed, every: %s, measures: {name: total, type: %s}}
      """;
  private static final String TWO_ROWS =
      """
      - {at: 2025-05-20 09:00:00, insert: [{id: a, x: 1e-12, seen: 2025-05-02}, {id: b, x: 2e-12, seen: 2025-05-19}]}
      - {at: 2025-05-20 10:00:00, run: c}
      """;

  @ParameterizedTest
  @ValueSource(strings = {"month", "none"})
  void aPeriodThatReachesBeyondTheRangeIsNotCalledEqual(String every) {
    play(
        SUMMED.formatted(every, "INT64, sql: COUNT(*)"),
        TWO_ROWS
            + """
            - {query: "DELETE mart.t WHERE id = 'a'"}
            - {at: 2025-05-20 11:00:00, run: c, query: SELECT total FROM mart.summed, expect: {total: 1}}
            - {script: t_c_audit, parameters: {audit_start: 2025-05-18, audit_end: 2025-05-21}, expect: {table_name: mart.summed}}
            """);
  }

  @Test
  void aTinyTotalIsHeldToItsOwnDigits() {
    play(
        SUMMED.formatted("none", "FLOAT64, sql: SUM(x)"),
        TWO_ROWS
            + audit("")
            + "- {query: UPDATE mart.summed SET total = 4e-12 WHERE TRUE}\n"
            + audit("{table_name: mart.summed, missing: 1, surplus: 1}"));
  }

  @Test
  void aSketchOfAsManyOtherValuesDiffers() {
    play(
        SUMMED.formatted("none", "BYTES, sql: HLL_COUNT.INIT(id)"),
        TWO_ROWS
            + "- {query: \"UPDATE mart.summed SET total = (SELECT HLL_COUNT.INIT(id) FROM"
            + " UNNEST(['y', 'z']) AS id) WHERE TRUE\"}\n"
            + audit("{missing: 1, surplus: 1}"));
  }

  @Test
  void aConsumerThatHasDeliveredNothingIsNotCalledEqual() {
    play(
        pipeline("none", ""),
        "- {at: 2025-05-01 08:00:00}\n"
            + audit("").replace("expect: []", "expect_error: has not delivered yet")
            + "- {at: 2025-05-01 09:00:00, run: c}\n"
            + audit("{table_name: mart.t, missing: null}"));
  }
}
