package dev.tidemark.internal.rows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Projects;
import dev.tidemark.internal.load.ProjectLoader;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.problem.Problem;
import dev.tidemark.internal.problem.Problems;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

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
    Files.writeString(
        export,
        "{\"original_timestamp\": \"2025-05-01\", \"received_at\": \"2025-05-01\"}\n".repeat(rows));
    ExportReader.read(export, events, problems);
    assertThat(problems.all())
        .hasSize(errors)
        .allSatisfy(problem -> assertThat(problem.message()).contains("more than the 50,000 rows"));
  }

  private List<List<String>> read(String descriptor, String content, Problems problems)
      throws IOException {
    Descriptor table =
        ProjectLoader.load(Projects.of(folder, descriptor), null, new Problems())
            .descriptors()
            .get(0);
    return ExportReader.read(Files.writeString(folder.resolve("export"), content), table, problems)
        .rows();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,original_timestamp,received_at\na,2025-01-01 10:00:00 UTC,2025-01-03 10:00:00 UTC\n",
"""
\uFEFFExport of events

ID;Original Timestamp;Received_At;\r
;;;\r
"a";2025-01-01T11:00+01:00;2025-01-03 10:00;\r
\r
""",
"""
sep=|
note|id|original_timestamp|received_at
"two
lines, | too"|a|1735725600000|1735898400.0
""",
        "id\toriginal_timestamp\tsent_at\treceived_at\n"
            + " a \t2025-01-01 10:00:00+00\tNULL\t1.7358984E9",
        "{\"id\":\"a\",\"original_timestamp\":\"1735725600000000\",\"received_at\":1735898400000000000}",
        "{\"messageId\":\"a\",\"originalTimestamp\":\"2025-01-01T10:00:00.000Z\",\"receivedAt\":{\"value\":\"2025-01-03T10:00:00.000Z\"}}"
      })
  void oneRowIsReadHoweverItWasSaved(String content) throws IOException {
    Problems problems = new Problems();
    List<List<String>> rows = read("{table: raw.t, preset: segment}", content, problems);
    assertThat(problems.all()).isEmpty();
    assertThat(rows)
        .singleElement()
        .satisfies(
            row ->
                assertThat(row)
                    .filteredOn(Objects::nonNull)
                    .containsExactlyInAnyOrder(
                        "a", "2025-01-01T10:00:00Z", "2025-01-03T10:00:00Z"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          id,received_at/a,01-02-2025 10:00 | 2 | is not a time
          id,received_at//a,b,2025-01-01 | 3 | this row has 3 fields
          id,received_at/"a,2025-01-01/b,2025-01-01 | 2 | this row has 1 field
          id,received_at/a,1.73573E+12 | 2 | a spreadsheet has rounded
          id,received_at/a,45658.4166 | 2 | no plausible count
          id,received_at,Received At/a,, | 1 | names a column twice
          a,2025-01-01 | 1 | neither JSON nor CSV
          id,received_at/a,2025-01-01 | 1 | every row counts as on time
          """)
  void whatCouldBeMisreadIsNamedWithItsLine(String content, int line, String message)
      throws IOException {
    Problems problems = new Problems();
    read("{table: raw.t, preset: segment}", content.replace('/', '\n'), problems);
    assertThat(problems.all())
        .singleElement()
        .satisfies(
            problem -> {
              assertThat(problem.at().line()).isEqualTo(line);
              assertThat(problem.message()).contains(message);
            });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          id,received_at | %s,2025-01-01 | 0
          id,received_at | %s,2025-01-01 | 2000
          {"id": "a", "received_at": "2025-01-01"} | {"id": "%s", "received_at": "2025-01-01"} | 2000
          """)
  void aLegacyEncodingIsNamedWithItsLine(String first, String row, int cleanRows)
      throws IOException {
    Descriptor table =
        ProjectLoader.load(
                Projects.of(folder, "{table: raw.t, preset: segment}"), null, new Problems())
            .descriptors()
            .get(0);
    Path export =
        Files.writeString(
            folder.resolve("export"),
            first + "\n" + (row.formatted("a") + "\n").repeat(cleanRows) + row.formatted("é"),
            StandardCharsets.ISO_8859_1);
    Problems problems = new Problems();
    ExportReader.read(export, table, problems);
    assertThat(problems.all())
        .singleElement()
        .extracting(Problem::render)
        .asString()
        .contains("export:" + (cleanRows + 2) + ":", "not valid UTF-8", "Latin-1");
  }
}
