package dev.tidemark.internal.cli;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.api.Tidemark;
import dev.tidemark.internal.engine.Platform;
import dev.tidemark.internal.files.FileNames;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.sandbox.zeta.Zeta;
import dev.tidemark.internal.testserver.TestServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What was written against an earlier release, and deployed by it, keeps working. */
class ReleaseTest {
  private static final Path RELEASE =
      Path.of(System.getProperty("tidemark.root"), "compatibility/0.1.0");
  private static final List<String> CREATION_ORDER =
      List.of(
          "CREATE SCHEMA",
          "CREATE TABLE",
          "CREATE OR REPLACE VIEW",
          "CREATE OR REPLACE TABLE FUNCTION",
          "CREATE OR REPLACE PROCEDURE");

  @TempDir Path folder;
  private final Shell shell = new Shell();

  static Stream<String> projects() {
    return Stream.of("mobile", "segment", "sensors", "starter", "orders");
  }

  @ParameterizedTest
  @MethodSource("projects")
  void itsProjectsGenerateAndPass(String project) throws IOException {
    copy(RELEASE.resolve("projects/" + project), folder);
    generateAndTest();
    assertThat(FileNames.list(folder.resolve("sql"), Set.of(), ".sql").keySet())
        .containsAll(releasedFiles(project).keySet());
  }

  @ParameterizedTest
  @CsvSource({"mobile, true", "orders, true", "orders, false"})
  void itsTemplatesWorkAsOverrides(String project, boolean withItsParts) throws IOException {
    copy(RELEASE.resolve("projects/" + project), folder);
    copy(RELEASE.resolve("templates"), folder.resolve("templates"));
    if (!withItsParts) {
      Files.delete(folder.resolve("templates/_parts.ftl"));
    }
    generateAndTest();
  }

  @Test
  void itsTemplateVariablesExist() throws IOException {
    copy(RELEASE.resolve("projects/mobile"), folder);
    for (String line : Files.readAllLines(RELEASE.resolve("variables.txt"))) {
      String[] parts = line.split(" ", -1);
      Files.createDirectories(folder.resolve("templates"));
      Files.writeString(
          folder.resolve("templates/" + parts[0]),
          "<#assign used = " + parts[1] + ">\n",
          CREATE,
          APPEND);
    }
    shell.succeeds("generate", folder.toString());
  }

  @Test
  void itsOptionsExist() throws IOException {
    for (String line : Files.readAllLines(RELEASE.resolve("options.txt"))) {
      String[] parts = line.split(" ", -1);
      assertThat(shell.succeeds("help", parts[0]))
          .as(line)
          .containsPattern("(?m)^ +(-\\w, )?" + parts[1] + (parts.length > 2 ? "=" : "\\s"));
    }
  }

  @Test
  void itsJavaApiExists() throws IOException {
    StringWriter listing = new StringWriter();
    ToolProvider.findFirst("javap")
        .orElseThrow()
        .run(
            new PrintWriter(listing),
            new PrintWriter(listing),
            "-cp",
            System.getProperty("java.class.path"),
            Tidemark.class.getName(),
            Tidemark.Result.class.getName());
    assertThat(listing.toString().lines())
        .containsAll(Files.readAllLines(RELEASE.resolve("api.txt")));
  }

  @ParameterizedTest
  @MethodSource("projects")
  void applyingOverItsDeploymentConvergesAndKeepsEveryColumn(String project) throws IOException {
    try (TestServer server = deployed(project)) {
      Map<String, List<String>> before = columns(server);
      upgrade(project, server);
      Map<String, List<String>> after = columns(server);
      assertThat(before)
          .isNotEmpty()
          .allSatisfy(
              (name, columns) ->
                  assertThat(after.get(name)).as(name).startsWith(columns.toArray(String[]::new)));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "plain, plain_copy, plain",
    "plain, plain_tail, tail",
    "orders, orders_latest, orders"
  })
  void aWatermarkThatItsProcedureWroteIsCarriedOn(String source, String procedure, String target)
      throws IOException {
    try (TestServer server = deployed("orders")) {
      Database rows = server.state.rows;
      List<String> ids = new ArrayList<>();
      // The release's watermarks have microseconds. Rows commit just before, on and after each.
      Runnable deliverWithRowsOnTheEdge =
          () -> {
            rows.advanceTo(rows.now().plus(Duration.ofHours(1)).plusNanos(123_000));
            for (int i = 0; i < 3; i++) {
              ids.add("r" + ids.size());
              rows.run(
                  "INSERT `acme-prod.raw."
                      + source
                      + "` (id) VALUES ('r"
                      + (ids.size() - 1)
                      + "')");
              rows.advanceTo(rows.now().plusNanos(1000));
            }
            rows.advanceTo(rows.now().plus(Duration.ofMinutes(1)).minusNanos(2000));
            rows.run("CALL `acme-prod.raw." + procedure + "`()");
          };
      deliverWithRowsOnTheEdge.run();
      deliverWithRowsOnTheEdge.run();
      upgrade("orders", server);
      // A call in the watermark's own millisecond must not move it back.
      rows.run("CALL `acme-prod.raw." + procedure + "`()");
      deliverWithRowsOnTheEdge.run();
      rows.advanceTo(rows.now().plus(Duration.ofHours(1)));
      rows.run("CALL `acme-prod.raw." + procedure + "`()");
      assertThat(server.sql("SELECT id FROM `acme-prod.mart." + target + "`"))
          .containsExactlyInAnyOrderElementsOf(ids);
    }
  }

  private void generateAndTest() {
    shell.succeeds("generate", folder.toString());
    assumeTrue(Platform.hasEngine(), "there is no SQL engine here");
    assertThat(shell.succeeds("test", folder.toString())).contains(" passed, 0 failed");
  }

  private void upgrade(String project, TestServer server) throws IOException {
    copy(RELEASE.resolve("projects/" + project), folder);
    shell.succeeds("generate", folder.toString());
    shell.succeeds("apply", folder.toString(), "--no-credentials", "--endpoint", server.endpoint());
    shell.succeeds(
        "plan",
        folder.toString(),
        "--fail-on-drift",
        "--no-credentials",
        "--endpoint",
        server.endpoint());
  }

  /** A server on which the release has applied the project, after the vendor made its tables. */
  private static TestServer deployed(String project) throws IOException {
    assumeTrue(Platform.hasEngine(), "there is no SQL engine here");
    TestServer server = new TestServer(() -> Duration.ofSeconds(System.nanoTime() / 1000));
    server.pollsUntilDone(0);
    if (project.equals("segment")) {
      server.sql("CREATE SCHEMA `acme-prod.website`");
      for (String table : List.of("tracks", "pages", "identifies", "groups")) {
        server.sql(
            "CREATE TABLE `acme-prod.website."
                + table
                + "` (id STRING, anonymous_id STRING, user_id STRING, original_timestamp TIMESTAMP,"
                + " sent_at TIMESTAMP, received_at TIMESTAMP, timestamp TIMESTAMP, loaded_at"
                + " TIMESTAMP) PARTITION BY _PARTITIONDATE");
      }
    }
    Collection<String> files = releasedFiles(project).values();
    CREATION_ORDER.forEach(
        start ->
            files.stream()
                .filter(sql -> withoutHeader(sql).startsWith(start))
                .forEach(server::sql));
    return server;
  }

  private static String withoutHeader(String sql) {
    return sql.substring(sql.indexOf("\n\n") + 2);
  }

  private static Map<String, String> releasedFiles(String project) throws IOException {
    Map<String, String> texts = new TreeMap<>();
    for (var file :
        FileNames.list(RELEASE.resolve("projects/" + project + "/sql"), Set.of(), ".sql")
            .entrySet()) {
      texts.put(file.getKey(), Files.readString(file.getValue()));
    }
    return texts;
  }

  /** The names and types that each table, view and table function returns, in order. */
  private static Map<String, List<String>> columns(TestServer server) {
    Map<String, List<String>> columns = new TreeMap<>();
    BiConsumer<String, String> describe =
        (name, arguments) ->
            columns.put(
                name,
                server
                    .state
                    .rows
                    .columnsOfView(
                        Zeta.parse("CREATE VIEW v AS SELECT * FROM `" + name + "`" + arguments)
                            .get(0))
                    .headings()
                    .stream()
                    .map(each -> each.name() + " " + each.type())
                    .toList());
    server.state.tables.keySet().forEach(name -> describe.accept(name, ""));
    server.state.routines.forEach(
        (name, routine) -> {
          if (!routine.text("routineType").equals("PROCEDURE")) {
            describe.accept(name, "(CURRENT_TIMESTAMP(), CURRENT_TIMESTAMP())");
          }
        });
    return columns;
  }

  private static void copy(Path from, Path to) throws IOException {
    for (var file : FileNames.list(from, Set.of(), "").entrySet()) {
      StagedFiles.write(to.resolve(file.getKey()), Files.readString(file.getValue()));
    }
  }

  @Test
  void itsMobileSampleIsShorterNowAndHasTheSkewFormulaOnceInAFile() throws IOException {
    copy(RELEASE.resolve("projects/mobile"), folder);
    shell.succeeds("generate", folder.toString());
    long lines = 0;
    for (String file : releasedFiles("mobile").keySet()) {
      String sql = Files.readString(folder.resolve("sql/" + file));
      lines += sql.lines().count();
      for (String once :
          List.of(
              "SAFE.TIMESTAMP_SUB(t.received_at",
              "event = 'purchased'",
              "item.price * item.quantity")) {
        assertThat(sql.indexOf(once)).as("%s in %s", once, file).isEqualTo(sql.lastIndexOf(once));
      }
    }
    assertThat(lines).isLessThanOrEqualTo(1250);
  }
}
