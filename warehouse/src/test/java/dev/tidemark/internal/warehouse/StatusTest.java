package dev.tidemark.internal.warehouse;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.testserver.Doc;
import java.nio.file.Files;
import java.time.Instant;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The status command, through the real client. */
class StatusTest extends DeploymentTest {
  private static final String TABLES =
      """
      {table: raw.t, columns: [{name: happened, type: TIMESTAMP}], ingestion_time: ingested_at, partition: {}, event_time: {original: happened, sent: none, received: ingested_at},
       late_data: {buffer: 1d, completeness: 99%}, health: {max_lag: 2h}, appends: {consumers: {name: c, into: mart.t, schedule: 15m}}}
      ---
      {table: mart.t, columns: [{name: timestamp, type: TIMESTAMP}], appends: {consumers: {name: next, into: mart.u}}}
      """;

  @BeforeEach
  void declareSchedules() {
    StagedFiles.write(folder.resolve("tidemark.yaml"), ScheduleTest.PROJECT);
  }

  private String status(String day) {
    return deployment.status(day, ReportFormat.TEXT);
  }

  private void at(String time, String sql) {
    server.state.rows.advanceTo(Instant.parse("2025-03-" + time + ":00:00Z"));
    server.sql(sql.replaceAll("(raw|mart)\\.\\w+", "`acme-prod.$0`"));
  }

  @Test
  void itShowsLagRowsTimeLeftAndAFailedRunsError() {
    deployment.describe(TABLES);
    assertThat(status(null)).containsPattern("raw.t:c +not deployed .* every 15m, missing");
    deployment.converge();
    assertThat(status(null)).containsPattern("raw.t:c +never run");
    at("01T01", "INSERT raw.t (happened) VALUES (NULL), (NULL)");
    at("01T02", "CALL raw.t_c()");
    at("01T05", "SELECT 1");
    Doc schedule = server.state.schedules.values().iterator().next();
    schedule.putAll(
        Doc.of(
            "state",
            "FAILED",
            "runs",
            Stream.of("03", "04", "02")
                .map(
                    hour ->
                        Doc.of(
                            "state",
                            "FAILED",
                            "runTime",
                            "2025-03-01T" + hour + ":00:00Z",
                            "errorStatus",
                            Doc.of("message", "Quota exceeded at " + hour)))
                .toList()));
    server.pageSize(1);
    assertThat(status(null))
        .containsPattern("raw.t:c +3h 1m +3h ago +2 +110 MiB +6d 20h +every 15m, failed")
        .contains("failed: Quota exceeded at 04");
    assertThat(Doc.parse(deployment.status(null, ReportFormat.JSON)).list("consumers").get(0))
        .containsEntry("lag_s", "10860")
        .containsEntry("rows_last_day", "2")
        .containsEntry("watermark", "2025-03-01T01:59:00Z");
    assertThat(deployment.status(null, "1MB", ReportFormat.TEXT))
        .contains("exit 2", "raise the cap");
    assertThatThrownBy(() -> server.sql(Files.readString(folder.resolve("sql/raw/t_health.sql"))))
        .hasMessageContaining("The consumer c is more than 2 hours behind.");
  }

  @Test
  void aDayIsReadyOnlyOnceItIsCompleteAndHasReachedEveryTarget() {
    deployment.describe(TABLES).converge();
    at(
        "01T02",
        "CALL raw.t_c(); CALL mart.t_next(); INSERT raw.t (happened) VALUES (CURRENT_TIMESTAMP())");
    at("03T12", "SELECT 1");
    assertThat(status("2025-03-01")).contains("not yet gone on arriving", "exit 1");
    at("03T12", "INSERT raw.t (happened) VALUES (CURRENT_TIMESTAMP())");
    at("03T13", "SELECT 1");
    assertThat(status("2025-03-01")).contains("raw.t:c has yet to deliver 1 row", "exit 1");
    at("03T13", "CALL raw.t_c()");
    at("03T14", "INSERT raw.t (happened) VALUES (CURRENT_TIMESTAMP())");
    assertThat(status("2025-03-01")).contains("mart.t:next has yet to deliver 1 row", "exit 1");
    at("03T15", "CALL mart.t_next()");
    assertThat(status("2025-03-01"))
        .contains("2025-03-01 in raw.t is complete and delivered, with 1 row.")
        .doesNotContain("exit");
    assertThat(status("2025-04-01")).contains("no row for that day", "exit 1");
    assertThat(status("yesterday")).contains("exit 2");
  }

  @Test
  void fiveHundredConsumersTakeFiveQueries() {
    deployment
        .describe(
            "{table: raw.t, columns: {name: n, type: INT64}, appends: {consumers: ["
                + IntStream.range(0, 500)
                    .mapToObj(i -> "{name: c" + i + ", into: mart.t" + i + ", log: none}")
                    .collect(joining(", "))
                + "]}}")
        .converge("datasets");
    IntStream.range(0, 500)
        .forEach(
            i ->
                server.sql(
                    "CREATE TABLE `acme-prod.mart.t_c"
                        + i
                        + "_watermark` AS SELECT CURRENT_TIMESTAMP() AS watermark,"
                        + " CURRENT_TIMESTAMP() AS created_at"));
    int before = server.statements().size();
    assertThat(status(null).lines()).filteredOn(line -> line.contains(" 7d ")).hasSize(500);
    assertThat(server.statements()).hasSize(before + 5);
  }
}
