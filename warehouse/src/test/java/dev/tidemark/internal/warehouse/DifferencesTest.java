package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.task.Deploy;
import dev.tidemark.internal.task.RunReplay;
import dev.tidemark.internal.testserver.Doc;
import dev.tidemark.internal.testserver.Recorder;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A difference that a call has found shows in every command, until its cause ends. */
class DifferencesTest extends DeploymentTest {
  private static final String ORDERS =
      """
      table: raw.t
      columns: [{name: id, type: STRING}, {name: total, type: INT64}]
      ingestion_time: ingested_at
      partition: {by: ingested_at}
      event_time: {original: none, sent: none, received: ingested_at}
      late_data: {completeness: 99%, buffer: 1d}
      health: {}
      appends: {consumers: {name: c, into: mart.t, rollups: {into: mart.daily, measures: {name: revenue, type: INT64, sql: SUM(total)}}}}
      """;

  private static String with(String keys) {
    return ORDERS.replace("into: mart.t,", "into: mart.t, " + keys + ",");
  }

  @BeforeEach
  void deliver() {
    deployment.describe(ORDERS).converge();
    deployment.sql("INSERT raw.t (id, total) VALUES ('a', 10), ('test', 1000)");
    server.state.rows.advanceTo(server.state.rows.now().plus(Duration.ofDays(3)));
    deployment.sql("INSERT raw.t (id, total) VALUES ('later', 0)");
    deployment.call("c");
    assertThat(deployment.status("2025-03-01", ReportFormat.TEXT)).doesNotContain("exit");
  }

  private void health() throws IOException {
    server.sql(Files.readString(folder.resolve("sql/raw/t_health.sql")));
  }

  private void drift() {
    Deploy.plan(
        deployment.workspace,
        deployment.service(),
        deployment.options(),
        new Deploy.PlanOutput(ReportFormat.TEXT, null, true, false, false),
        new Recorder());
  }

  private List<Doc> differences() {
    return Doc.parse(deployment.status(null, ReportFormat.JSON))
        .list("consumers")
        .get(0)
        .list("differences");
  }

  private void isReported(String cause, String message) {
    for (int call = 0; call < 2; call++) {
      assertThatThrownBy(() -> deployment.call("c")).hasMessageContaining(message);
    }
    assertThat(differences()).extracting(each -> each.text("cause")).containsExactly(cause);
    assertThat(deployment.status(null, ReportFormat.TEXT)).contains(message);
    assertThat(deployment.status("2025-03-01", ReportFormat.TEXT))
        .containsPattern("(?s)" + message + ".*" + message + ".*exit 1");
    assertThatThrownBy(this::health).hasMessageContaining(message);
    assertThatThrownBy(this::drift).hasMessageContaining(message);
  }

  private void isQuiet(String revenue) throws IOException {
    deployment.call("c");
    assertThat(differences()).isEmpty();
    health();
    drift();
    assertThat(deployment.sql("SELECT SUM(revenue) FROM mart.daily")).containsExactly(revenue);
  }

  @Test
  void aDueReplayIsReportedUntilItIsDone() throws IOException {
    deployment.describe(with("where: id != 'test'")).converge();
    isReported("definition", "its definition has changed");
    deployment.replay(new RunReplay.Request("c", null, null, true, false, true));
    isQuiet("10");
  }

  @Test
  void thePlanSaysWhatTheNextCallsReplayWillBill() throws IOException {
    assertThat(deployment.describe(with("where: id != 'test', old_rows: replay")).plan())
        .containsPattern(
            "Data: The next call replays all of mart.t \\(which bills about \\d+ MiB\\)");
    deployment.converge();
    isQuiet("10");
  }

  @ParameterizedTest
  @ValueSource(strings = {"follow", "stop"})
  void theRowsThatAConsumerHasKeptAreReportedOnceItKeepsNone(String rule) throws IOException {
    deployment.describe(with("rewrites: keep")).converge();
    deployment.sql("DELETE raw.t WHERE id = 'test'");
    isQuiet("1010");
    assertThat(deployment.describe(with("rewrites: " + rule)).plan())
        .contains("those that it has kept stay", "replay is due");
    deployment.converge();
    isReported("definition", "its definition has changed");
    deployment.replay(new RunReplay.Request("c", null, null, true, true, true));
    isQuiet("10");
  }

  @Test
  void keptRowsEndTheReport() throws IOException {
    deployment.describe(with("where: id != 'test'")).converge().callChanged("c");
    deployment.describe(with("where: id != 'test', old_rows: keep")).converge();
    isQuiet("1010");
  }

  @ParameterizedTest
  @CsvSource({"follow, 10", "keep, 1010"})
  void aRewriteIsReportedUntilTheConsumerSaysWhatItMeans(String rule, String revenue)
      throws IOException {
    deployment.sql("DELETE raw.t WHERE id = 'test'");
    isReported("rewrite", "its source has lost or changed rows");
    assertThat(deployment.describe(with("rewrites: " + rule)).plan())
        .doesNotContain("replay is due");
    deployment.converge();
    isQuiet(revenue);
  }

  @Test
  void aRollupInAnotherTimeZoneNeedsNoReplay() throws IOException {
    assertThat(
            deployment
                .describe(ORDERS.replace("sent: none", "sent: none, time_zone: Asia/Tokyo"))
                .plan())
        .doesNotContain("replay is due");
    deployment.converge();
    isQuiet("1010");
  }
}
