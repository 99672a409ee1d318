package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.task.Import;
import dev.tidemark.internal.task.ImportRequest;
import dev.tidemark.internal.task.ProfileRequest;
import dev.tidemark.internal.task.RunProfile;
import dev.tidemark.internal.testserver.Doc;
import dev.tidemark.internal.testserver.Recorder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The commands that only read from BigQuery. */
class ImportAndProfileTest extends DeploymentTest {
  @Test
  void anImportedDatasetNeedsNoTableChange() {
    server.sql("CREATE SCHEMA `acme-prod.raw` OPTIONS (location = 'EU')");
    for (String name : List.of("types", "partitions")) {
      Build.of(Deployment.ROOT.resolve("generator/src/test/cases/" + name), null, new Problems())
          .artifacts()
          .stream()
          .filter(each -> each.kind() == Kind.TABLE)
          .forEach(
              each ->
                  server.sql(
                      each.sql().replace("`" + each.name().datasetName().project(), "`acme-prod")));
    }
    server.sql(
        """
        CREATE TABLE `acme-prod.raw.tracks` (id STRING, received_at TIMESTAMP, uuid_ts TIMESTAMP,
          original_timestamp STRING, sent_at TIMESTAMP, event STRING) PARTITION BY _PARTITIONDATE;
        CREATE VIEW `acme-prod.raw.tracks_view` AS SELECT id FROM `acme-prod.raw.tracks`
        """);
    server.pageSize(4);
    Path project = folder.resolve("imported");
    Recorder console = new Recorder();
    Import.run(
        new ImportRequest(List.of(), "acme-prod.raw", null, null, List.of(), project, false),
        deployment::service,
        console);
    assertThat(console.toString())
        .contains("Imported 11 tables", "with the preset segment", "Left raw.tracks_view alone")
        .doesNotContain("warning");

    deployment.workspace = Workspace.of(project, null, null);
    assertThat(deployment.plan("tables", "datasets"))
        .contains("No changes")
        .doesNotContain("warning");
    assertThat(deployment.plan())
        .endsWith("4 to create, 0 to alter, 0 to replace, 0 to drop.")
        .doesNotContain("tracks_view");
  }

  private String profile(String cap) {
    Recorder console = new Recorder();
    ProfileRequest request =
        new ProfileRequest(
            "raw.t",
            null,
            "2025-03-01",
            "2025-03-04",
            "100%",
            cap,
            ReportFormat.TEXT,
            folder.resolve("report.html"));
    server.takeRequests();
    try {
      RunProfile.run(deployment.workspace, request, deployment::service, null, console);
    } catch (Failure failure) {
      console.error(failure.getMessage());
    }
    return console.toString();
  }

  private List<Doc> jobs() {
    return server.takeRequests().stream()
        .filter(request -> request.route().equals("POST jobs"))
        .map(request -> Doc.parse(request.body()).child("configuration"))
        .toList();
  }

  @Test
  void aProfileDryRunsFirstAndCapsItsBytes() {
    deployment.describe("{table: raw.t, preset: snowplow}").converge("tables");
    server.sql(
        "INSERT `acme-prod.raw.t` (collector_tstamp, load_tstamp) VALUES ('2025-02-27 20:00:00',"
            + " '2025-03-02'), ('2025-03-01', '2025-03-01'), ('2025-03-03', '2025-03-03'),"
            + " ('2025-01-01', '2025-03-04')");
    server.pageSize(2);
    assertThat(profile("1GiB")).contains("reads 5.0 GiB; the cap is 1.0 GiB", "nothing was run");
    assertThat(jobs()).singleElement().matches(job -> job.text("dryRun").equals("true"));

    assertThat(profile("6GB"))
        .contains(
            "3 rows from BigQuery, 2025-03-01 to 2025-03-03",
            "100% of rows arrive within 2d 4h; the 7d buffer misses none; 3d would scan 4 fewer"
                + " partitions a query.");
    assertThat(jobs())
        .hasSize(2)
        .last()
        .matches(job -> job.child("query").text("maximumBytesBilled").equals("6000000000"));
    assertThat(folder.resolve("report.html")).content().contains("current 7d", "recommended 3d");
  }

  @Test
  void aVendorsNewTableIsMentionedWithoutDriftAndASecondImportPicksItUp() throws IOException {
    server.sql(
        """
        CREATE SCHEMA `acme-prod.ga` OPTIONS (location = 'EU');
        CREATE TABLE `acme-prod.ga.hits_20250101` (received_at TIMESTAMP);
        CREATE TABLE `acme-prod.ga.hits_20250102` (received_at TIMESTAMP);
        CREATE TABLE `acme-prod.ga.notes` (note STRING);
        CREATE TABLE `acme-prod.ga.pages` (id STRING, received_at TIMESTAMP, uuid_ts TIMESTAMP)
        """);
    deployment
        .describe(
            "{table: ga.hits_*, managed: false, views_in: mart, columns: {name: received_at, type:"
                + " TIMESTAMP}, partition: {by: _TABLE_SUFFIX}, event_time: {original: none, sent:"
                + " none}, late_data: {}}")
        .converge();
    assertThat(deployment.plan())
        .contains("No changes", "pages (segment)")
        .doesNotContain("notes", "hits_2025");
    Recorder console = new Recorder();
    Import.run(
        new ImportRequest(List.of(), "ga", "*s*", null, List.of(), folder, false),
        deployment::service,
        console);
    assertThat(console.toString()).contains("Left ga.hits_* alone", "Imported 2 tables");
    server.sql("CREATE VIEW `acme-prod.ga.hits_all` AS SELECT 1 AS one");
    assertThat(deployment.describe(Files.readString(folder.resolve("tables/t.yaml"))).plan())
        .contains("hits_all");
  }
}
