package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tidemark.internal.task.RunConsumer;
import dev.tidemark.internal.testserver.Recorder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code run} says when the user's SQL fails on a row. */
class FailedCallTest extends DeploymentTest {
  private static final String TABLE =
      """
      table: raw.t
      columns: [{name: id, type: STRING}, {name: n, type: INT64}, {name: secret, type: STRING}]
      %s
      appends: {consumers: {name: c, into: mart.t, %s}}
      ---
      {table: raw.other, columns: [{name: id, type: STRING}, {name: n, type: INT64}]}
      """;
  private static final String DIVIDES = "computed: {name: share, type: FLOAT64, sql: 1 / n}";

  private void deliverAndSpoil(String ofTable, String ofConsumer) {
    String target =
        "---\n"
            + "{table: mart.t, columns: [{name: id, type: STRING}, {name: n, type: INT64}, {name:"
            + " a, type: FLOAT64}, {name: b, type: FLOAT64}]}";
    deployment
        .describe(
            TABLE.formatted(ofTable, ofConsumer) + (ofConsumer.contains("select:") ? target : ""))
        .converge();
    deployment.sql("INSERT raw.t VALUES ('first', 1, 'hush')");
    deployment.call("c");
    deployment.sql(
        "INSERT raw.t SELECT IF(i = 0, 'bad', CAST(i AS STRING)), i, 'hush' FROM"
            + " UNNEST(GENERATE_ARRAY(0, 9)) AS i");
  }

  private String failure() {
    return catchThrowable(() -> deployment.call("c")).getMessage();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          computed: [{name: a, type: INT64, sql: n + 1}, {name: b, type: FLOAT64, sql: 1 / (a - 1)}] | log: true | 3 | the computed column b
          dedupe: {key: id} | checks: [{name: j, sql: n + 1 > 0}, {name: k, sql: 1 / n > 0}] | 4 | the check k
          ~~ | where: 1 / n > 0 | 4 | the consumer's 'where'
          ~~ | where: n <> 5, select: {a: 1 / (n - 5), b: 1 / n} | 4 | the column b of 'select'
          change_log: {key: id, order_by: n} | accept: remembered_changes, select: {a: n, b: 1 / n} | 4 | the column b of 'select'
          ~~ | rollups: {into: mart.r, every: none, measures: {name: m, type: FLOAT64, sql: SUM(1 / n)}} | 4 | the measure m of mart.r
          """)
  void itNamesTheKeyItsLineAndARow(String ofTable, String ofConsumer, int line, String key) {
    deliverAndSpoil(ofTable, ofConsumer);
    assertThat(failure())
        .contains("division by zero", key + " fails on this row of raw.t:", "\"id\":\"bad\"")
        .containsPattern("tables/t.yaml:" + line + ":\\d+: " + key);
  }

  @Test
  void aLookupThatGivesTwoRowsForADeliveredRowNamesItsTable() {
    deliverAndSpoil(
        "computed: {name: m, type: INT64, sql: \"(SELECT o.n FROM ref('raw.other') AS o WHERE o.id"
            + " = t.id)\"}",
        "lookups: follow");
    deployment.call("c");
    deployment.sql("INSERT raw.other VALUES ('first', 1), ('first', 2)");
    assertThat(failure())
        .contains(
            "the computed column m fails",
            "\"id\":\"first\"",
            "more than one row of acme-prod.raw.other");
  }

  @Test
  void theExampleHasNoHiddenColumn() {
    deliverAndSpoil(DIVIDES + "\nexpose: {except: secret}", "log: true");
    assertThat(failure()).contains("\"id\":\"bad\"").doesNotContain("hush");
  }

  @Test
  void anErasedRowIsNoExample() {
    deliverAndSpoil(DIVIDES + "\nerase: {key: id, listed_in: raw.other}", "log: true");
    deployment.sql("INSERT raw.t VALUES ('kept', 0, 'hush'); INSERT raw.other VALUES ('bad', 0)");
    assertThat(failure()).contains("the computed column share fails").doesNotContain("\"bad\"");
  }

  @Test
  void pastTheCapItListsTheSqlThatCanFail() {
    deliverAndSpoil(DIVIDES, "log: true");
    deployment.server.state.rows.advanceTo(deployment.server.state.rows.now().plusSeconds(3600));
    assertThatThrownBy(
            () ->
                RunConsumer.run(
                    deployment.workspace, deployment.service(), "c", "1MiB", new Recorder()))
        .hasMessageContainingAll("would bill more than", "the computed column share");
  }

  private static final String SHARES =
      "rollups: {into: mart.r, every: none, by: secret, measures: {name: m, type: FLOAT64, sql:"
          + " %s}}";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "dedupe: {key: id, keep: last, order_by: n}",
        "change_log: {key: id, order_by: n}"
      })
  void aRowThatAnotherReplacesIsNotBlamed(String rule) {
    deliverAndSpoil(rule, SHARES.formatted("SUM(1 / n)"));
    deployment.sql(
        "INSERT raw.t SELECT CAST(i AS STRING), 0, 'hush' FROM UNNEST(GENERATE_ARRAY(1, 9)) AS i");
    assertThat(failure()).contains("the measure m of mart.r fails on this row", "\"id\":\"bad\"");
  }

  @Test
  void noRowIsBlamedForARatioOfTotals() {
    deliverAndSpoil("", SHARES.formatted("COUNT(*) / SUM(n)"));
    deployment.sql("INSERT raw.t VALUES ('alone', 0, 'other')");
    assertThat(failure())
        .contains("the measure m of mart.r fails on the rows or the totals of a group")
        .doesNotContain("\"id\"");
  }

  @Test
  void theErrorQuotesNoHiddenValue() {
    deployment
        .describe(TABLE.formatted("expose: {except: secret}", "where: CAST(secret AS INT64) > 0"))
        .converge();
    deployment.sql("INSERT raw.t VALUES ('bad', 1, 'hush')");
    assertThat(failure())
        .contains("Bad int64 value", "the consumer's 'where' fails")
        .doesNotContain("hush");
  }

  @Test
  void aCheckGetsPastTheRowWhichIsCountedOnceThoughAReplayFollows() {
    deliverAndSpoil(DIVIDES, "old_rows: replay");
    assertThat(failure()).contains("add a check on stored columns");
    deployment
        .describe(TABLE.formatted(DIVIDES, "old_rows: replay, checks: {name: k, sql: n <> 0}"))
        .converge();
    assertThat(deployment.call("c")).contains("replay", "The call set 1 row aside");
  }
}
