package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.task.RunReplay;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A consumer of daily shards, through every command and the real client. */
class ShardsDeploymentTest extends DeploymentTest {
  private static final String EVENTS =
      """
      table: raw.e_*
      managed: false
      views_in: mart
      columns: [{name: id, type: STRING}, {name: seen, type: TIMESTAMP}]
      partition: {by: _TABLE_SUFFIX, day_of: event, time_zone: UTC, fallback: intraday_}
      event_time: {original: none, sent: none, received: seen}
      late_data: {completeness: 99%, buffer: 1d}
      appends:
        consumers: {name: c, into: mart.flat, schedule: 1h, rollups: {into: mart.daily, measures: {name: n, type: INT64, sql: COUNT(*)}}}
      """;

  private void export(String suffix, String ids) {
    deployment.sql(
        "CREATE OR REPLACE TABLE raw.e_%s AS SELECT id, PARSE_TIMESTAMP('%%Y%%m%%d', RIGHT('%1$s', 8), 'UTC') AS seen FROM UNNEST(SPLIT('%s')) AS id"
            .formatted(suffix, ids));
  }

  private List<String> counts() {
    return deployment.sql("SELECT n FROM mart.daily ORDER BY period");
  }

  @BeforeEach
  void deliver() {
    server.sql("CREATE SCHEMA `acme-prod.raw` OPTIONS (location = 'EU')");
    export("20250220", "a,b");
    export("20250225", "c");
    export("intraday_20250228", "d");
    deployment.as(ScheduleTest.PROJECT).describe(EVENTS).converge();
    deployment.call("c");
  }

  @Test
  void aDayThatIsExportedAgainIsNotReadyUntilItIsDeliveredAgain() {
    assertThat(server.state.schedules).hasSize(1);
    assertThat(counts()).containsExactly("2", "1", "1");
    assertThat(deployment.status("2025-02-20", ReportFormat.TEXT))
        .contains("complete and delivered");

    export("20250220", "a,x,y");
    export("20250228", "d,e");
    deployment.sql("DROP TABLE raw.e_20250225");
    assertThat(deployment.status("2025-02-20", ReportFormat.TEXT))
        .contains("has yet to deliver 1 shard", "exit 1");
    deployment.call("c");

    assertThat(counts()).containsExactly("3", "1", "2");
    assertThat(deployment.status("2025-02-20", ReportFormat.TEXT)).doesNotContain("exit");
    assertThat(deployment.audit("c", false)).doesNotContain("differs");
  }

  @Test
  void anEmptyShardDoesNotHideTheIntradayOne() {
    export("20250228", "e,f");
    deployment.sql("TRUNCATE TABLE raw.e_20250228");
    deployment.call("c");
    assertThat(counts()).containsExactly("2", "1", "1");
    assertThat(deployment.sql("SELECT COUNT(*) FROM mart.e_corrected")).containsExactly("4");
  }

  @Test
  void theAuditFindsAnEditAndItsRepairMendsIt() {
    deployment.sql("UPDATE mart.flat SET id = 'edited' WHERE id = 'a'");
    assertThatThrownBy(() -> deployment.audit("c", false)).hasMessageContaining("Rows differ");
    deployment.replay(new RunReplay.Request("c", null, null, true, true, true));
    assertThat(deployment.audit("c", false)).contains("mart.flat equals its definition");
  }

  @Test
  void aChangedDefinitionIsReplayedByTheNextCall() {
    deployment
        .describe(EVENTS.replace("name: c,", "name: c, where: id != 'a', old_rows: replay,"))
        .converge();
    deployment.call("c");
    assertThat(counts()).containsExactly("1", "1", "1");
  }
}
