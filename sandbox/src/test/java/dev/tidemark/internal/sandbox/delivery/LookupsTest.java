package dev.tidemark.internal.sandbox.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.Timelines;
import dev.tidemark.internal.sandbox.script.Database;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@NeedsEngine
class LookupsTest extends Timelines {
  private static final String USD =
      """
      computed:
        name: usd
        type: NUMERIC
        sql: t.total * (SELECT ARRAY_AGG(fx.rate ORDER BY fx.since DESC LIMIT 1)[SAFE_OFFSET(0)] FROM ref('raw.fx') fx WHERE fx.status = t.status AND fx.since <= t.paid_at)
      """;

  private static final String FX =
      "---\n"
          + "{table: raw.fx, columns: [{name: status, type: STRING}, {name: since, type:"
          + " TIMESTAMP}, {name: rate, type: NUMERIC}]}\n";
  private static final String REVENUE =
      "partition_by: event_time, rollups: {into: mart.r, measures: {name: usd, type: NUMERIC, sql:"
          + " SUM(usd)}}";

  private static final String LATE_RATE =
      """
      - {at: 2025-05-01 08:00:00, table: raw.fx, insert: [{status: EUR, since: 2025-04-30, rate: 1}]}
      - {at: 2025-05-01 10:00:00, insert: [{id: a, status: EUR, total: 100, paid_at: 2025-05-01 09:00:00}, {id: b, status: GBP, total: 100, paid_at: 2025-05-01 09:00:00}]}
      - {at: 2025-05-01 11:00:00, run: c}
      - {at: 2025-05-01 12:00:00, table: raw.fx, insert: [{status: EUR, since: 2025-05-01, rate: 1.1}, {status: GBP, since: 2025-05-01, rate: 1.3}]}
      """;

  @ParameterizedTest
  @ValueSource(strings = {"none", "{key: id}"})
  void aRateThatComesChangesOrGoesCorrectsTheTotalEvenIfTheSourceHasLostTheOrders(String dedupe) {
    play(
        pipeline(dedupe, "lookups: follow, rewrites: keep, " + REVENUE) + USD + FX,
        LATE_RATE
            + audit("")
            + """
            - {at: 2025-05-01 13:00:00, run: c, query: SELECT usd FROM mart.r, expect: {usd: 240}}
            """
            + audit("")
            + """
            - {query: DELETE raw.t WHERE TRUE; UPDATE raw.fx SET rate = 2 WHERE status = 'GBP'}
            - {at: 2025-05-01 14:00:00, run: c, query: SELECT usd FROM mart.r, expect: {usd: 310}}
            - {query: DELETE raw.fx WHERE rate = 1.1}
            - {at: 2025-05-01 15:00:00, run: c, query: SELECT usd FROM mart.r, expect: {usd: 300}}
            """);
  }

  @Test
  void aFrozenLookupStaysAndTheAuditSaysThatItCannotJudgeIt() {
    play(
        pipeline("none", "lookups: frozen, " + REVENUE) + USD + FX,
        LATE_RATE
            + """
            - {at: 2025-05-01 13:00:00, run: c, query: SELECT usd FROM mart.r, expect: {usd: 100}}
            """
            + audit(
                "{table_name: mart.t, missing: null, unjudged: 'The values of usd, which depend on"
                    + " a frozen lookup.'}, "
                    + unjudged("mart.r")));
  }

  @Test
  void aLookupInSelectIsFollowedIntoARoundedColumnFromTheStartOn() {
    play(
        pipeline(
                "none",
                "start: now, lookups: follow, select: {usd: \"total / 3 * (SELECT MAX(rate) FROM"
                    + " ref('raw.fx') WHERE fx.status = t.status AND since < timestamp)\"}")
            + FX
            + """
            ---
            table: mart.t
            columns: [{name: status, type: STRING}, {name: total, type: NUMERIC}, {name: timestamp, type: TIMESTAMP}, {name: usd, type: 'NUMERIC(6, 2)'}]
            partition: {by: timestamp, require_filter: true}
            """,
        LATE_RATE
            + """
            - {at: 2025-05-01 13:00:00, run: c, query: "SELECT usd FROM mart.t WHERE timestamp > '2025-01-01'", expect: [{usd: 36.67}, {usd: 43.33}]}
            - {query: UPDATE raw.fx SET rate = rate WHERE TRUE}
            - {at: 2025-05-01 14:00:00, run: c, query: SELECT rows_written FROM mart.t_c_runs ORDER BY window_end DESC LIMIT 1, expect: {rows_written: 0}}
            """);
  }

  @Test
  void whileTheOtherTablesAreUnchangedAnIdleCallReadsNoRowOfThemOrOfTheTarget() {
    Database database =
        Sandboxes.database(
            folder,
            pipeline("none", "lookups: follow")
                + USD
                + "erase: {key: status, listed_in: raw.fx}\n"
                + FX);
    database.run("INSERT raw.fx (status) VALUES ('gone'); INSERT raw.t (id) VALUES ('a')");
    List<String> statements = new ArrayList<>();
    for (int call = 0; call < 2; call++) {
      statements.clear();
      database.meterWith((sql, scope) -> statements.add(sql));
      database.advanceTo(database.now().plusSeconds(3600));
      database.run("CALL raw.t_c()");
      assertThat(
              statements.stream()
                  .anyMatch(sql -> sql.contains("raw.fx") || sql.contains("mart.t`")))
          .isEqualTo(call == 0);
    }
  }

  @Test
  void aLookedUpValueThatDoesNotFitHoldsUpNoRowAndIsCorrectedOnceItIsMended() {
    play(
        pipeline("none", "lookups: follow, " + REVENUE)
            + """
            computed: {name: usd, type: NUMERIC, sql: "(SELECT MAX(price) FROM ref('raw.prices') AS p WHERE p.id = t.id)"}
            ---
            {table: raw.prices, columns: [{name: id, type: STRING}, {name: price, type: STRING}]}
            """,
        """
        - {at: 2025-05-01 08:00:00, table: raw.prices, insert: [{id: a, price: '1'}, {id: b, price: n/a}]}
        - {at: 2025-05-01 10:00:00, insert: [{id: a}, {id: b}]}
        - {at: 2025-05-01 11:00:00, run: c, expect_error: computed column usd}
        - {at: 2025-05-01 11:30:00, query: "UPDATE raw.prices SET price = IF(id = 'a', 'n/a', '2') WHERE TRUE"}
        - {at: 2025-05-01 12:00:00, run: c, expect_error: computed column usd}
        - {query: SELECT usd FROM mart.r, expect: {usd: 2}}
        - {at: 2025-05-01 12:30:00, query: "CREATE OR REPLACE TABLE raw.prices AS SELECT id, '4' AS price FROM raw.prices"}
        """
            + audit("")
            + "- {at: 2025-05-01 13:00:00, run: c, query: SELECT usd FROM mart.r, expect: {usd:"
            + " 8}}\n"
            + audit(""));
  }
}
