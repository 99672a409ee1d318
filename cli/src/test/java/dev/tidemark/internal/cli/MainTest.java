package dev.tidemark.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.internal.engine.Platform;
import dev.tidemark.internal.testserver.Doc;
import dev.tidemark.internal.testserver.TestServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command line's wiring: options, streams and exit statuses. */
class MainTest {
  @TempDir Path folder;
  private StringWriter out;
  private StringWriter err;

  private int run(String... arguments) {
    out = new StringWriter();
    err = new StringWriter();
    String[] filled =
        Arrays.stream(arguments)
            .map(each -> each.replace("DIR", folder.toString()))
            .toArray(String[]::new);
    return Main.run(
        new Terminal(new PrintWriter(out, true), new PrintWriter(err, true), false), filled);
  }

  @Test
  void somethingToFixIsOneAndWrongUsageIsTwo() throws IOException {
    assertThat(run("check", "DIR")).isEqualTo(2);
    assertThat(run("init", "DIR")).isZero();
    assertThat(run("check", "DIR")).isZero();
    Files.delete(folder.resolve("sql/raw/events.sql"));
    assertThat(run("check", "DIR")).isEqualTo(1);
    assertThat(err.toString()).contains("run: tidemark generate " + folder);
    Files.writeString(folder.resolve("tables/bad.yaml"), "tabel: raw.a");
    assertThat(run("generate", "DIR")).isEqualTo(1);
    assertThat(err.toString())
        .contains("tables/bad.yaml:1:1: error:")
        .doesNotContain("\tat ", "\033");
    assertThat(out.toString()).isEmpty();
    assertThat(run("generate", "DIR", "--debug")).isEqualTo(1);
    assertThat(err.toString()).contains("\tat ");
    assertThat(run("generate", "--nonsense")).isEqualTo(2);
    assertThat(run()).isEqualTo(2);
  }

  @Test
  void theCommandThatAFailedCheckNamesRepairsIt() throws IOException {
    run("init", "DIR");
    run("generate", "DIR", "--env", "dev");
    for (String file : List.of("sql/raw/events.sql", "sql-dev/raw_dev/events.sql")) {
      Files.delete(folder.resolve(file));
      assertThat(run("check", "DIR", "--env", "dev")).isEqualTo(1);
      String hint = err.toString().split("run: tidemark ", -1)[1].strip();
      assertThat(run(hint.split(" ", -1))).isZero();
      assertThat(run("check", "DIR", "--env", "dev")).isZero();
    }
    assertThat(run("check", "DIR/tables")).isEqualTo(2);
    assertThat(err.toString()).contains("The folder above it has one.");
  }

  @Test
  void versionHelpAndCompletionKnowEveryCommand() {
    assertThat(run("--version")).isZero();
    assertThat(out.toString()).startsWith("tidemark ");
    assertThat(run("completion")).isZero();
    assertThat(out.toString())
        .contains("complete -F", "--allow-widen", "--completeness", "markdown")
        .doesNotContain("generate-completion", "MARKDOWN");
    assertThat(run("help", "profile")).isZero();
    assertThat(out.toString()).contains("99.9%");
  }

  @Test
  void everyOptionIsInTheReference() throws IOException {
    run("completion");
    String reference =
        Files.readString(Path.of(System.getProperty("tidemark.root"), "docs/commands.md"));
    List<String> options =
        out.toString()
            .lines()
            .filter(line -> line.contains("_opts="))
            .flatMap(line -> Pattern.compile("--[a-z-]+").matcher(line).results())
            .map(MatchResult::group)
            .distinct()
            .toList();
    assertThat(options)
        .hasSizeGreaterThan(25)
        .allSatisfy(option -> assertThat(reference).contains("`" + option));
  }

  @Test
  void aProjectGoesFromInitToARunningConsumer() throws IOException {
    assumeTrue(Platform.hasEngine(), "there is no Java here that can run the SQL engine");
    assertThat(run("init", "DIR", "--project", "acme-prod")).isZero();
    assertThat(run("test", "DIR")).isZero();
    assertThat(folder.resolve("target/tidemark/TEST-tidemark.xml")).exists();
    try (TestServer server = new TestServer()) {
      server.pollsUntilDone(0);
      Function<String, Integer> remote =
          words ->
              run(
                  (words + " DIR --env dev --no-credentials --endpoint " + server.endpoint())
                      .split(" ", -1));
      assertThat(remote.apply("plan --format json --fail-on-drift")).isEqualTo(1);
      assertThat(Doc.parse(out.toString()).list("steps")).hasSize(14);
      assertThat(remote.apply("apply")).isZero();
      assertThat(out.toString())
          .startsWith("Applying to BigQuery project acme-prod (environment dev).");
      assertThat(remote.apply("plan --fail-on-drift")).isZero();
      assertThat(remote.apply("run hourly")).isZero();
      assertThat(server.statements())
          .last()
          .asString()
          .contains("CALL `acme-prod.raw_dev.events_hourly`();");
      assertThat(remote.apply("profile --format json")).isZero();
      assertThat(Doc.parse(out.toString())).containsEntry("table", "acme-prod.raw_dev.events");
    }
  }

  @Test
  void thePlainFormsMeanWhatPicocliMakesOfThem() {
    assertThat(run("init", "DIR")).isZero();
    assertThat(run("generate", "--env", "dev", "DIR", "--output", "DIR/out")).isZero();
    assertThat(run("check", "--output=DIR/out", "DIR")).isEqualTo(1);
    assertThat(run("generate", "--env=dev", "--output=DIR/out", "DIR")).isZero();
    assertThat(out.toString()).startsWith("out-dev: 0 files written");
    assertThat(run("check", "DIR", "DIR")).isEqualTo(2);
    assertThat(run("check", "DIR", "--env")).isEqualTo(2);
    assertThat(run("check", "DIR", "--env", "dev", "--env", "dev")).isEqualTo(2);
  }

  @Test
  void theDoctorDropsItsDatasetWhenItIsStopped() throws Exception {
    assumeTrue(Platform.hasEngine(), "there is no SQL engine here");
    try (TestServer server = new TestServer()) {
      server.pollsUntilDone(0);
      CountDownLatch asking = new CountDownLatch(1);
      server.inject(
          request -> {
            if (!server.state.tables.isEmpty()) {
              asking.countDown();
            }
            return TestServer.Fault.NONE;
          });
      Process doctor =
          new ProcessBuilder(
                  ProcessHandle.current().info().command().orElseThrow(),
                  "-XX:TieredStopAtLevel=1",
                  "-cp",
                  System.getProperty("java.class.path"),
                  Main.class.getName(),
                  "doctor",
                  "--project",
                  "acme-prod",
                  "--yes",
                  "--no-credentials",
                  "--endpoint",
                  server.endpoint())
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .start();
      try {
        assertThat(asking.await(1, TimeUnit.MINUTES)).isTrue();
        doctor.destroy();
        assertThat(doctor.waitFor(1, TimeUnit.MINUTES)).isTrue();
      } finally {
        doctor.destroyForcibly();
      }
      assertThat(server.statements()).anyMatch(sql -> sql.startsWith("DROP SCHEMA"));
      assertThat(server.state.datasets).isEmpty();
    }
  }
}
