package dev.tidemark.internal.sandbox.playback;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.output.Transcript;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.sandbox.LocalSandbox;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.task.RunTests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@NeedsEngine
class TimelineTest {
  @TempDir Path folder;
  private String zone = "UTC";
  private boolean ignoreFailures;
  private final Transcript console = new Transcript();

  private void run(String steps) {
    Sandboxes.build(
        folder,
        "table: raw.t\n"
            + "appends: {}\n"
            + "columns: [{name: id, type: STRING, mode: REQUIRED}, {name: n, type: INT64, default:"
            + " 7}]");
    StagedFiles.write(
        folder.resolve("tests/t.yaml"),
        "table: raw.t\ntests:\n- name: <a> & \"b\"\n  steps:\n" + steps.indent(2));
    run(folder);
  }

  private void run(Path project) {
    RunTests.run(
        Workspace.of(project, null, null),
        LocalSandbox::new,
        new RunTests.Options(zone, folder.resolve("report.xml"), ignoreFailures),
        console);
  }

  @Test
  void theExampleProjectPasses() {
    run(Sandboxes.corpus("example"));
    assertThat(console.messages()).last().isEqualTo("2 passed, 0 failed");
  }

  @Test
  void aFailureShowsTheMissingAndTheSurplusRows() throws Exception {
    assertThatThrownBy(
            () ->
                run(
                    """
                    - insert: [{id: a}, {id: a}, {id: b, n: null}]
                    - query: SELECT * FROM raw.t
                      expect: [{id: a, n: 7}, {id: b}, {id: c, n: 1}]
                    """))
        .hasMessage("0 passed, 1 failed");
    assertThat(console.toString())
        .contains(
            "tests/t.yaml:7:5: error: 1 row missing, 1 surplus",
            "missing: {\"id\":\"c\",\"n\":1}",
            "surplus: {\"id\":\"a\",\"n\":7}");
    var report =
        javax.xml.parsers.DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(folder.resolve("report.xml").toFile());
    var failure = report.getElementsByTagName("failure").item(0);
    assertThat(failure.getParentNode().getAttributes().getNamedItem("name").getNodeValue())
        .isEqualTo("<a> & \"b\"");
    assertThat(failure.getTextContent()).contains("surplus: ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{insert: {id: a}, expect_error: null value} | this step succeeded",
        "{insert: {n: 1}, expect_error: something else} | Required field id",
        "{query: SELECT SESSION_USER(), expect_error: session_user} | does not model",
        "{insert: {ids: a}} | did you mean 'id'?",
        "{query: SELECT 1 AS n, expect: {n: one}} | does not fit",
        "{query: SELECT 1 AS n, expect: []} | 1 surplus",
        "{query: SELECT 1 AS n UNION ALL SELECT 2 ORDER BY n, ordered: true, expect: [{n: 2}, {n:"
            + " 1}]} | another order"
      })
  void aStepThatDoesNotHoldFailsItsTest(String step, String message) {
    assertThatThrownBy(() -> run("- " + step)).isInstanceOf(Failure.class);
    assertThat(console.toString()).contains(message);
  }

  @Test
  void theWindowScriptIsHalfOpen() {
    run(
        """
        - {at: 2025-05-04 10:00:00, insert: {id: a}}
        - {at: 2025-05-04 11:00:00, insert: {id: b}}
        - script: t_appends_window
          parameters: {window_start: 2025-05-04 10:00:00, window_end: 2025-05-04 11:00:00}
          expect: {id: a, committed_at: 2025-05-04T19:00:00+09:00}
        """);
    assertThat(console.messages()).last().isEqualTo("1 passed, 0 failed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Pacific/Kiritimati", "America/Los_Angeles"})
  void theSamplesPassWhateverTheDefaultZoneIs(String defaultZone) throws IOException {
    zone = defaultZone;
    try (Stream<Path> samples =
        Files.list(Path.of(System.getProperty("tidemark.root"), "samples"))) {
      assertThat(samples.toList())
          .isNotEmpty()
          .allSatisfy(
              sample ->
                  assertThatCode(() -> run(Workspace.projectFolder(sample)))
                      .as(console::toString)
                      .doesNotThrowAnyException());
    }
  }

  @Test
  void theDefaultZoneAppliesToQueriesButNotToATestsOwnTimes() {
    zone = "Asia/Tokyo";
    run(
        """
        - query: SELECT TIMESTAMP '2025-05-01 09:00:00' AS time
          expect: {time: 2025-05-01 00:00:00}
        """);
    assertThat(console.messages()).last().isEqualTo("1 passed, 0 failed");
  }

  @Test
  void aFailureCanBeReportedWithoutFailingTheCommand() {
    ignoreFailures = true;
    run("- {query: SELECT 1 AS n, expect: {n: 2}}");
    assertThat(console.messages()).last().isEqualTo("0 passed, 1 failed");
  }
}
