package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.task.RunReplay;
import org.junit.jupiter.api.Test;

/** An erasure reaches every environment, and no table escapes it unnoticed. */
class ErasureDeploymentTest extends DeploymentTest {
  private static final String ERASING =
      """
      table: raw.t
      columns: [{name: who, type: STRING}]
      erase: {key: who, listed_in: raw.gone}
      appends:
        consumers:
          name: c
          into: mart.t
          rollups:
            - {into: mart.ever, every: none, measures: &n {name: n, type: INT64, sql: COUNT(*)}}
            - {into: mart.by_user, every: none, by: who, measures: *n}
      ---
      {table: raw.gone, columns: {name: who, type: STRING}}
      """;

  @Test
  void anEnvironmentThatReadsProductionsRowsObeysProductionsListAndItsOwn() {
    deployment.sql("CREATE SCHEMA `acme-prod.vendor` OPTIONS (location = 'EU')");
    deployment.sql("CREATE TABLE `acme-prod.vendor.t` (who STRING)");
    deployment.as(Deployment.PROJECT + "environments: {dev: {dataset_suffix: _dev}}\n");
    String vendors =
        ERASING.replace("table: raw.t", "table: vendor.t\nmanaged: false\nviews_in: mart");
    deployment.describe(vendors).converge();
    deployment.sql("INSERT `acme-prod.vendor.t` VALUES ('ann'), ('bob'), ('cy'), ('di')");
    deployment.sql("INSERT raw.gone VALUES ('ann')");

    deployment.workspace = Workspace.of(deployment.folder, null, "dev");
    deployment.describe(vendors).converge().call("c");
    String delivered = "SELECT who FROM `acme-prod.mart_dev.t`";
    assertThat(deployment.sql(delivered)).containsExactlyInAnyOrder("bob", "cy", "di");
    deployment.sql("INSERT raw.gone VALUES ('bob')");
    deployment.sql("INSERT `acme-prod.raw_dev.gone` VALUES ('cy')");
    deployment.call("c");
    assertThat(deployment.sql(delivered)).containsExactly("di");
  }

  @Test
  void aFormerRollupThatCanNameAUserIsDriftUntilItIsDropped() {
    deployment.describe(ERASING).converge();
    deployment.sql("INSERT raw.t VALUES ('ann')");
    deployment.call("c");
    deployment.describe(ERASING.replaceAll(".*mart.by_user.*\n", "")).converge();
    assertThat(deployment.plan()).contains("DROP TABLE `acme-prod.mart.by_user`");
    assertThat(deployment.plan(ReportFormat.JSON)).containsPattern("\"drift\" ?: ?true");
    deployment.sql("DROP TABLE mart.by_user; DROP TABLE mart.t_c_by_user_parts");
    assertThat(deployment.plan(ReportFormat.JSON)).containsPattern("\"drift\" ?: ?false");
  }

  private static final String NARROW =
      """
      table: raw.t
      columns: [{name: id, type: STRING}, {name: who, type: STRING}, {name: n, type: INT64}]
      appends: {consumers: {name: c, into: raw.u, old_rows: keep, checks: {name: positive, sql: n > 0}}}
      ---
      {table: raw.u, columns: [{name: id, type: STRING}]}
      ---
      {table: raw.gone, columns: {name: who, type: STRING}}
      """;
  private static final String WIDE =
      NARROW.replace(
          "{name: id, type: STRING}]", "{name: id, type: STRING}, {name: who, type: STRING}]");

  private void deliverAndWiden() {
    deployment.describe(NARROW).converge();
    deployment.sql("INSERT raw.t VALUES ('a', 'ann', 1), ('b', 'bob', 1), ('c', 'cy', 0)");
    deployment.call("c");
    deployment.describe(WIDE).converge();
  }

  @Test
  void keptRowsThatLackTheKeyAreReportedUntilAReplay() {
    deliverAndWiden();
    deployment.describe("erase: {key: who, listed_in: raw.gone}\n" + WIDE).converge();
    deployment.sql("INSERT raw.gone VALUES ('ann')");
    assertThatThrownBy(() -> deployment.call("c")).hasMessageContaining("an erasure misses them");
    assertThat(deployment.status(null, ReportFormat.TEXT)).contains("an erasure misses them");
    deployment.replay(new RunReplay.Request("c", null, null, true, true, true));
    deployment.call("c");
    assertThat(deployment.sql("SELECT id || who FROM raw.u")).containsExactly("bbob");
  }

  @Test
  void aReplayReplacesARejectedEntryFromBeforeTheConsumerReadAColumn() {
    deliverAndWiden();
    deployment.replay(new RunReplay.Request("c", null, null, true, false, true));
    assertThat(deployment.sql("SELECT STRING(source_row.who) FROM raw.t_c_rejected"))
        .containsExactly("cy");
    assertThat(deployment.audit("c", false)).contains("raw.t_c_rejected equals");
  }
}
