package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.testserver.Doc;
import org.junit.jupiter.api.Test;

/** What a plan tells its reviewer first. */
class OutlookTest extends DeploymentTest {
  private static final String TABLE =
      """
      table: raw.t
      columns: [{name: id, type: STRING}, {name: total, type: NUMERIC}, {name: seen, type: TIMESTAMP}]
      partition: {by: seen}
      event_time: {original: none, sent: none, received: seen}
      appends: {consumers: {name: c, into: mart.t, rollups: {into: mart.daily, measures: {name: n, type: INT64, sql: COUNT(*)}}}}
      """;

  /** A table of 100 days, each with 24 GiB and rows of 64 bytes. */
  private void fill(String name) {
    Doc table = deployment.table(name);
    table.put("numBytes", Long.toString(2400L << 30));
    table.put("numPartitions", "100");
  }

  @Test
  void aComputedColumnIsToldInAFewSentencesAndShownAsDifferences() {
    deployment.describe(TABLE).converge();
    deployment.describe(TABLE + "computed: {name: twice, type: NUMERIC, sql: total * 2}");

    String plan = deployment.plan();
    assertThat(plan.lines().limit(7).filter(line -> !line.isEmpty()))
        .containsExactly(
            "Plan for acme-prod",
            "Data: The rows already in mart.t may not match the new definition, and then calls end"
                + " with an error until a replay. It adds mart.t.twice, with no value in the rows"
                + " that are there.",
            "Access: No authorisation changes.",
            "Cost: If raw.t:c is called every 1h, each call bills about 130 MiB, which does not"
                + " grow with history. Late rows and duplicates add to such an estimate.");
    assertThat(plan)
        .contains("total * 2", "--show-sql")
        .doesNotContain("CREATE OR REPLACE PROCEDURE");
    assertThat(plan.lines()).hasSizeLessThan(150);
    assertThat(deployment.plan(ReportFormat.JSON))
        .contains("CREATE OR REPLACE PROCEDURE", "\"estimated_bytes\": 136314880");
    assertThat(deployment.plan(ReportFormat.MARKDOWN))
        .contains("**Data:**", "```mermaid", "[(\"mart.t\")]:::changes", "[(\"mart.daily\")]\n")
        .doesNotContain("CREATE OR REPLACE PROCEDURE");

    deployment.showSql = true;
    assertThat(deployment.plan())
        .contains("CREATE OR REPLACE PROCEDURE")
        .doesNotContain("--show-sql");
  }

  @Test
  void aCostThatStartsToGrowIsSaidToAndIsEstimatedFromTheSizes() {
    deployment.describe(TABLE).converge();
    fill("raw.t");
    deployment.describe(TABLE.replace("name: c,", "name: c, lag: 2m,"));
    // An hour has 1 GiB, which is read twice, and the minimums add 120 MiB.
    assertThat(deployment.plan()).contains("bills about 2.1 GiB, which does not grow");

    String distinct = TABLE.replace("COUNT(*)", "COUNT(DISTINCT id)");
    deployment.describe(distinct);
    assertThat(deployment.plan())
        .contains(
            "The next call builds all of mart.daily anew.",
            "From now on it grows with history, because it works figures out from every row in"
                + " mart.t");

    deployment.converge().describe(distinct.replace("name: c,", "name: c, lag: 2m,"));
    assertThat(deployment.plan()).contains(". It grows with history").doesNotContain("From now on");
  }

  @Test
  void anExpiryAndAnAuthorisationAreNamed() {
    String table = TABLE.substring(0, TABLE.indexOf("appends")) + "views_in: mart\n";
    deployment.describe(table).converge();
    deployment.describe(
        table.replace("by: seen", "by: seen, expire_after: 30d") + "authorize: true");
    assertThat(deployment.plan("EXPIRY"))
        .contains(
            "Data: An expiry deletes rows of raw.t.",
            "Access: It authorises mart.t_corrected",
            "Cost: What one call of a consumer bills stays the same.");
  }

  @Test
  void anErasureAPrunedConsumerAndARefusalAreNamed() {
    String listed = "\n---\n{table: raw.gone, columns: {name: id, type: STRING}}";
    deployment.describe(TABLE + listed).converge();
    assertThat(deployment.describe(TABLE + "erase: {key: id, listed_in: raw.gone}" + listed).plan())
        .contains("Data: The next call removes the rows of the listed keys from mart.t");
    assertThat(deployment.describe(TABLE.substring(0, TABLE.indexOf("appends"))).plan("PRUNE"))
        .contains("Data: Nothing keeps up mart.t and mart.daily any more.");
    assertThat(
            deployment
                .describe(TABLE.replace("name: c,", "name: c, partition_by: event_time,"))
                .plan())
        .contains("\nRefused: Nothing can be applied, because of acme-prod.mart.t.");
  }

  @Test
  void aTableThatRequiresAFilterMakesItsCountGrow() {
    assertThat(
            deployment.describe(TABLE.replace("by: seen", "by: seen, require_filter: true")).plan())
        .contains("grows with history, because it counts every row in raw.t");
  }

  @Test
  void aColumnThatReadersGainAndAViewThatTheyLoseAreNamed() {
    String table =
        TABLE.substring(0, TABLE.indexOf("appends")) + "views_in: mart\nauthorize: true\n";
    deployment.describe(table + "expose: {except: total}").converge();
    assertThat(deployment.describe(table).plan())
        .contains("Readers of authorised views newly see total.");
    assertThat(deployment.describe(TABLE.substring(0, TABLE.indexOf("event_time"))).plan("PRUNE"))
        .contains("Access: It drops mart.t_corrected");
  }
}
