package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.load.ProjectLoader;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.profile.ExportReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExportReaderTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"50000, 0", "50001, 1", "50010, 1"})
  void anExportPastTheLimitIsRefusedOnce(int rows, int errors) throws IOException {
    Problems problems = new Problems();
    Path project = Path.of(System.getProperty("tidemark.root"), "samples/mobile/src/main/bigquery");
    Descriptor events =
        ProjectLoader.load(project, null, new Problems()).descriptors().stream()
            .filter(each -> each.name().isCalled("raw.events"))
            .findFirst()
            .orElseThrow();
    Path export = folder.resolve("rows.jsonl");
    Files.writeString(export, "{\"received_at\": \"2025-05-01T00:00:00Z\"}\n".repeat(rows));
    ExportReader.read(export, events, problems);
    assertThat(problems.all())
        .hasSize(errors)
        .allSatisfy(problem -> assertThat(problem.message()).contains("more than the 50,000 rows"));
  }
}
