package dev.tidemark.internal.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Projects;
import dev.tidemark.Recorder;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.task.Export;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExportTest {
  @TempDir Path folder;

  @Test
  void theSourcesFileIsAsApproved() throws IOException {
    Recorder console = new Recorder();
    Export.run(
        Workspace.of(Projects.ROOT.resolve("generator/src/test/cases/operations"), null, "dev"),
        "dbt",
        folder.resolve("sources.yml"),
        console);
    Projects.requireCurrent(
        "application/src/test/cases/sources.approved.yml",
        Files.readString(folder.resolve("sources.yml")));
    assertThat(folder.resolve("sources.yml"))
        .content()
        .contains("- name: raw\n    database: acme-prod\n    schema: raw_dev")
        .doesNotContain("{{ secret");
  }

  @Test
  void aChangeLogsTargetAndHistoryAreAsFreshAsTheWatermark() {
    Export.run(
        Workspace.of(Projects.ROOT.resolve("samples/orders/src/main/bigquery"), null, null),
        "dbt",
        folder.resolve("sources.yml"),
        new Recorder());
    assertThat(folder.resolve("sources.yml"))
        .content()
        .contains("name: orders_current", "name: valid_to")
        .containsPattern("The current row of each key.*\n.*MAX\\(watermark\\)")
        .containsPattern("Every version.*\n.*MAX\\(watermark\\)");
  }
}
