package dev.tidemark.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.delivery.plan.ConsumerMark;
import dev.tidemark.internal.engine.Platform;
import dev.tidemark.internal.files.FileNames;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.sandbox.zeta.Zeta;
import dev.tidemark.internal.testserver.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What was written against an earlier release, and deployed by it, keeps working. */
@Execution(ExecutionMode.CONCURRENT)
class ReleaseTest {
  private static final Path RELEASES =
      Path.of(System.getProperty("tidemark.root"), "development/compatibility");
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
    return Stream.concat(
        Stream.of("mobile", "segment", "sensors", "starter", "orders")
            .map(name -> "0.1.0/projects/" + name),
        Stream.concat(
            Stream.of("mobile", "pubsub", "revenue", "shop").map(name -> "0.2.0/projects/" + name),
            Stream.of(KINDS)));
  }

  @ParameterizedTest
  @MethodSource("projects")
  void itsProjectsGenerateAndPass(String project) throws IOException {
    copy(RELEASES.resolve(project), folder);
    if (project.equals(SHOP)) {
      // The changelog's step for a test that counts what a replay writes: only rows that differ.
      Path test = folder.resolve("tests/shop.yaml");
      Files.writeString(
          test,
          Files.readString(test)
              .replace("rows_removed: 1, rows_written: 1", "rows_removed: 0, rows_written: 0"));
    }
    generateAndTest();
    assertThat(FileNames.list(folder.resolve("sql"), Set.of(), ".sql").keySet())
        .containsAll(releasedFiles(project).keySet());
  }

  /** A hash that moved would rebuild every user's rollups, and tell them that their rows change. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "0.2.0/projects/mobile",
        "0.2.0/projects/pubsub",
        "0.2.0/projects/revenue",
        SHOP,
        KINDS
      })
  void itsStoredFingerprintsStayTheSame(String project) throws IOException {
    Map<String, String> released = releasedFiles(project);
    assertThat(Build.of(RELEASES.resolve(project), null, new Problems()).plans().all())
        .isNotEmpty()
        .allSatisfy(
            plan -> {
              String procedure =
                  released.get(plan.consumer().procedure().brief().replace('.', '/') + ".sql");
              Map<String, String> hashes = new HashMap<>(plan.mark().fingerprints());
              // Those releases recorded none of these.
              hashes
                  .keySet()
                  .removeAll(List.of(ConsumerMark.START, ConsumerMark.WITHIN, ConsumerMark.RULES));
              Map<String, String> stored =
                  new HashMap<>(
                      Pattern.compile("\\[([^\\[=]+)=(\\p{XDigit}{12})]")
                          .matcher(procedure)
                          .results()
                          .collect(Collectors.toMap(each -> each.group(1), each -> each.group(2))));
              // The rules of change logs were corrected, so their keys must be worked out again.
              if (plan.consumer().source().changeLog() != null
                  && !plan.consumer().source().isUpdatedInPlace()) {
                assertThat(hashes.remove("changes")).isNotEqualTo(stored.remove("changes"));
              }
              assertThat(hashes).isEqualTo(stored);
            });
  }

  @ParameterizedTest
  @MethodSource("projects")
  void applyingOverItsDeploymentConvergesAndKeepsEveryColumn(String project) throws IOException {
    try (TestServer server = deployed(project)) {
      Map<String, List<String>> before = columns(server);
      upgrade(project, server);
      Map<String, List<String>> after = columns(server);
      // A digest has taken the place of this key and its hash, and the event time is the place too.
      before.computeIfPresent(
          "acme-prod.mart.orders_facts_keys",
          (name, columns) ->
              columns.stream()
                  .filter(
                      column -> !column.matches("(?s)(id|person|tidemark_hash|tidemark_place) .*"))
                  .toList());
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
    try (TestServer server = deployed("0.1.0/projects/orders")) {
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
      upgrade("0.1.0/projects/orders", server);
      // A copy of a row that the release delivered, which only a consumer with dedupe leaves out.
      if (source.equals("orders")) {
        rows.run("INSERT `acme-prod.raw.orders` (id) VALUES ('r0')");
      }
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

  /** Returns what apply printed. */
  private String upgrade(String project, TestServer server) throws IOException {
    copy(RELEASES.resolve(project), folder);
    shell.succeeds("generate", folder.toString());
    String applied =
        shell.succeeds(
                "apply", folder.toString(), "--no-credentials", "--endpoint", server.endpoint())
            + shell.err;
    shell.succeeds(
        "plan",
        folder.toString(),
        "--fail-on-drift",
        "--no-credentials",
        "--endpoint",
        server.endpoint());
    return applied;
  }

  /** A server on which the release has applied the project, after the vendor made its tables. */
  private static TestServer deployed(String project) throws IOException {
    assumeTrue(Platform.hasEngine(), "there is no SQL engine here");
    TestServer server = new TestServer(() -> Duration.ofSeconds(System.nanoTime() / 1000));
    server.pollsUntilDone(0);
    if (project.endsWith("segment")) {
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
    // A union comes after the views of its members.
    List<String> files =
        releasedFiles(project).values().stream()
            .sorted(Comparator.comparing(sql -> sql.contains("UNION ALL")))
            .toList();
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
        FileNames.list(RELEASES.resolve(project + "/sql"), Set.of(), ".sql").entrySet()) {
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
  void theMobileSampleStaysShortAndHasEachFormulaOnceInAFile() throws IOException {
    copy(RELEASES.resolve("0.1.0/projects/mobile"), folder);
    shell.succeeds("generate", folder.toString());
    long others = 0;
    for (String file : releasedFiles("0.1.0/projects/mobile").keySet()) {
      String sql = Files.readString(folder.resolve("sql/" + file));
      others += sql.contains("CALL ") ? 0 : sql.lines().count();
      String machinery =
          sql.contains("CREATE OR REPLACE PROCEDURE")
              ? Files.readString(folder.resolve("sql/" + file.replace(".sql", "_commit.sql")))
              : sql;
      for (String once :
          List.of(
              "SAFE.TIMESTAMP_SUB(t.received_at",
              "event = 'purchased'",
              "item.price * item.quantity")) {
        assertThat(machinery.indexOf(once))
            .as("%s in %s", once, file)
            .isEqualTo(machinery.lastIndexOf(once));
      }
    }
    assertThat(others).isLessThanOrEqualTo(690);
  }

  private static final String SHOP = "0.2.0/projects/shop";

  /**
   * The shop as its release left it. Copies of every delivered key, and some new keys, are waiting.
   */
  private static TestServer runningShop() throws IOException {
    TestServer server = deployed(SHOP);
    Database rows = server.state.rows;
    rows.run(Files.readString(RELEASES.resolve(SHOP + "/rows.sql")));
    rows.advanceTo(Instant.parse("2025-03-01T02:03:00Z"));
    rows.run(
        """
        INSERT `acme-prod.raw.orders` (id, status, total, paid_at) VALUES
          ('a', 'paid', 20, '2025-01-01 00:00:00Z'), ('b', 'paid', 5, '2025-02-27 11:00:00Z'), ('d', 'paid', 100, '2025-02-28 12:30:00Z');
        INSERT `acme-prod.raw.tickets` (ticket, version, minutes, received_at) VALUES
          ('a', 3, 60, '2025-03-01 02:00:00Z'), ('b', 4, 1000, '2025-03-01 02:00:00Z');
        INSERT `acme-prod.raw.clicks` VALUES (4, '2025-03-01 02:00:00Z')
        """);
    return server;
  }

  private void callEach(TestServer server) {
    server.state.rows.advanceTo(server.state.rows.now().plus(Duration.ofHours(1)));
    for (String consumer : List.of("facts", "paid", "latest", "copy")) {
      shell.succeeds(
          "run", consumer, folder.toString(), "--no-credentials", "--endpoint", server.endpoint());
    }
  }

  private static List<String> select(TestServer server, String values, String table) {
    return server.sql("SELECT FORMAT('%t', (" + values + ")) FROM `acme-prod.mart." + table + "`");
  }

  @Test
  void itsConsumersCarryOnKnowTheirKeysAndRebuildNoRollup() throws IOException {
    try (TestServer server = runningShop()) {
      // A rebuild would undo these, and no waiting row touches their periods.
      server.sql("UPDATE `acme-prod.mart.daily` SET revenue = 555 WHERE status = 'test'");
      server.sql("UPDATE `acme-prod.mart.hourly` SET largest = 555 WHERE largest = 20");
      assertThat(upgrade(SHOP, server))
          .contains("to learn its keys")
          .doesNotContain("rebuilds", "builds it", "The logic of");
      callEach(server);
      assertThat(select(server, "id, total", "orders"))
          .containsExactlyInAnyOrder("(NULL, 1)", "(a, 20)", "(b, 5)", "(c, 7)", "(d, 100)");
      assertThat(select(server, "id, amount", "paid"))
          .containsExactlyInAnyOrder("(NULL, 2)", "(a, 40)", "(c, 14)", "(d, 200)");
      assertThat(select(server, "period, orders, revenue", "daily"))
          .containsExactlyInAnyOrder(
              "(2025-02-27, 2, 21)", "(2025-02-27, 1, 555)", "(2025-02-28, 2, 107)");
      assertThat(select(server, "largest", "hourly")).containsExactlyInAnyOrder("555", "100");
      assertThat(select(server, "mean, tickets", "monthly")).containsExactly("(40.0, 2)");
      assertThat(select(server, "total", "click_days")).containsExactly("7");
      assertThat(select(server, "kind", "orders_facts_runs"))
          .containsExactly("backfill", "append", "append");

      // A slow insert brings the true first copies, so rows that the release delivered leave the
      // totals.
      server.sql(
          "INSERT `acme-prod.raw.orders` (id, status, total, paid_at, ingested_at) VALUES ('b',"
              + " 'paid', 6, '2025-02-27 11:00:00Z', '2025-02-27 11:00:00Z')");
      callEach(server);
      assertThat(select(server, "period, orders, revenue", "daily"))
          .containsExactlyInAnyOrder("(2025-02-27, 3, 27)", "(2025-02-28, 2, 107)");
      assertThat(select(server, "id, amount", "paid")).contains("(b, 12)").hasSize(5);
    }
  }

  @Test
  void aReplayCorrectsARowThatItDeliveredTwice() throws IOException {
    try (TestServer server = runningShop()) {
      server.state.rows.run(
          """
          INSERT `acme-prod.raw.orders` (id, status, total, paid_at, ingested_at) VALUES ('c', 'paid', 7, '2025-02-10 12:00:00Z', '2025-03-01 02:00:00Z');
          INSERT `acme-prod.mart.orders` (id, status, total, paid_at, ingested_at, timestamp) VALUES ('c', 'paid', 7, '2025-02-10 12:00:00Z', '2025-03-01 02:00:00Z', '2025-02-10 12:00:00Z');
          TRUNCATE TABLE `acme-prod.mart.daily`
          """);
      upgrade(SHOP, server);
      callEach(server);
      assertThat(select(server, "id", "orders")).filteredOn("c"::equals).hasSize(2);
      shell.succeeds(
          "replay",
          "facts",
          folder.toString(),
          "--from",
          "2025-02-10",
          "--to",
          "2025-02-11",
          "--yes",
          "--no-credentials",
          "--endpoint",
          server.endpoint());
      assertThat(select(server, "id", "orders"))
          .containsExactlyInAnyOrder("NULL", "a", "b", "c", "d");
      assertThat(select(server, "period, revenue", "daily"))
          .containsExactlyInAnyOrder("(2025-02-27, 21)", "(2025-02-27, 5)", "(2025-02-28, 107)");
    }
  }

  private static final String KINDS = "0.3.0/projects/kinds";
  private static final List<String> EACH_KIND =
      List.of("clicks_copy", "orders_facts", "changes_sync", "customers_mirror", "visits_lines");

  /**
   * Gives each source of that project rows for one day. From the second on, they include copies and
   * changes of earlier ones.
   */
  private static void feedEachKind(Database rows, int day) {
    rows.advanceTo(rows.now().plus(Duration.ofHours(1)));
    rows.run(
        """
        INSERT `acme-prod.raw.clicks` VALUES (%1$d, %2$s);
        INSERT `acme-prod.raw.orders` (id, person, currency, n, happened) VALUES
          ('o%1$d', 'ann', 'EUR', 1, %2$s), ('o1', 'bob', 'EUR', 9, %2$s), ('t', 'ann', 'test', 1, %2$s), ('x', 'ann', 'EUR', 0, %2$s);
        INSERT `acme-prod.raw.changes` VALUES ('c%1$d', %1$d, FALSE, 1, %2$s), ('moves', %1$d, FALSE, 10, %2$s);
        INSERT `acme-prod.raw.customers` VALUES ('c%1$d', 0);
        UPDATE `acme-prod.raw.customers` SET n = n + 1 WHERE id = 'c1';
        INSERT `acme-prod.raw.web` VALUES ('ann', [1, 2], %2$s);
        INSERT `acme-prod.raw.app` VALUES ('ann', [4], %2$s)
        """
            .formatted(day, "TIMESTAMP '2025-02-" + day + " 12:00:00Z'"));
    rows.advanceTo(rows.now().plus(Duration.ofHours(1)));
  }

  @Test
  void aConsumerOfEachKindCarriesOnAndRebuildsNothing() throws IOException {
    try (TestServer server = deployed(KINDS)) {
      Database rows = server.state.rows;
      rows.run("INSERT `acme-prod.raw.rates` VALUES ('EUR', 2)");
      for (int day = 1; day <= 2; day++) {
        feedEachKind(rows, day);
        EACH_KIND.forEach(name -> rows.run("CALL `acme-prod.raw." + name + "`()"));
      }
      feedEachKind(rows, 3);
      List<String> emptied = new ArrayList<>();
      Runnable callEach =
          () ->
              EACH_KIND.forEach(
                  name ->
                      rows.run(
                          "CALL `acme-prod.raw." + name + "`()",
                          Map.of(),
                          statement -> {
                            if (statement.is("TruncateStatement")
                                || (statement.is("DeleteStatement")
                                    && statement.text().endsWith("WHERE TRUE"))) {
                              emptied.add(statement.text());
                            }
                          }));
      // An apply can be cut off anywhere, so every consumer is called before each of its writes.
      server.inject(
          request -> {
            if (request.isWrite()) {
              callEach.run();
            }
            return TestServer.Fault.NONE;
          });
      assertThat(upgrade(KINDS, server))
          .contains("stop when the source loses or changes rows", "write 'rewrites: keep'")
          .doesNotContain("rebuilds", "builds it", "replay is due", "to learn its keys");
      callEach.run();
      assertThat(emptied).allMatch(statement -> statement.contains("_rollups`"));
      assertThat(select(server, "total", "click_days")).containsExactlyInAnyOrder("1", "2", "3");
      assertThat(select(server, "total", "ticket_days")).containsExactlyInAnyOrder("1", "1", "11");
      assertThat(select(server, "id", "orders")).containsExactlyInAnyOrder("o1", "o2", "o3");
      assertThat(select(server, "id, n", "customers"))
          .containsExactlyInAnyOrder("(c1, 3)", "(c2, 0)", "(c3, 0)");
      assertThat(select(server, "total", "sessions")).containsExactly("7", "7", "7");
      // The release's own audit shares no code with today's procedures.
      for (String name : EACH_KIND) {
        assertThat(
                rows.run(
                        releasedFiles(KINDS).get("raw/" + name + "_audit.sql"),
                        Map.of(
                            "audit_start",
                            Instant.parse("0001-01-01T00:00:00Z"),
                            "audit_end",
                            Instant.parse("9999-12-31T00:00:00Z")),
                        statement -> {})
                    .values())
            .as(name)
            .allMatch(finding -> !finding.get(4).getStringValue().isEmpty());
      }
    }
  }

  @Test
  void theKeysThatItStoredCarryOverThoughEachStatementOfTheUpgradeIsCutOff() throws IOException {
    try (TestServer server = deployed(KINDS)) {
      Database rows = server.state.rows;
      rows.run("INSERT `acme-prod.raw.rates` VALUES ('EUR', 2)");
      feedEachKind(rows, 1);
      rows.run("CALL `acme-prod.raw.orders_facts`()");
      copy(RELEASES.resolve(KINDS), folder);
      shell.succeeds("generate", folder.toString());
      // Each statement on the table of keys takes effect, and then its apply learns nothing more.
      AtomicBoolean isCutOff = new AtomicBoolean();
      AtomicInteger attempts = new AtomicInteger();
      server.inject(
          request -> {
            if (!request.isWrite()) {
              return TestServer.Fault.NONE;
            }
            if (isCutOff.get()) {
              return TestServer.Fault.DENIED;
            }
            isCutOff.set(request.toString().contains("tidemark_retired_") && attempts.get() < 3);
            return TestServer.Fault.NONE;
          });
      for (; attempts.get() < 3; attempts.incrementAndGet()) {
        isCutOff.set(false);
        assertThat(
                shell.run(
                    "apply",
                    folder.toString(),
                    "--no-credentials",
                    "--endpoint",
                    server.endpoint()))
            .isNotZero();
        feedEachKind(rows, 2);
        assertThatThrownBy(() -> rows.run("CALL `acme-prod.raw.orders_facts`()")).isNotNull();
      }
      isCutOff.set(false);
      upgrade(KINDS, server);
      // The key t was left out by where, so the target can't show that this is a copy.
      rows.run(
          "INSERT `acme-prod.raw.orders` (id, person, currency, n) VALUES ('t', 'ann', 'EUR', 5)");
      feedEachKind(rows, 3);
      rows.run("CALL `acme-prod.raw.orders_facts`()");
      assertThat(select(server, "id, person", "orders"))
          .containsExactlyInAnyOrder("(o1, ann)", "(o2, ann)", "(o3, ann)");
      assertThat(
              server.sql("SELECT TO_JSON_STRING(k) FROM `acme-prod.mart.orders_facts_keys` AS k"))
          .hasSize(4)
          .noneMatch(row -> row.contains("\"ann\"") || row.contains("retired"));
    }
  }

  @Test
  void aHistoryThatItGotWrongComesRightWithAPlainApplyAndACall() throws IOException {
    try (TestServer server = deployed(KINDS)) {
      Database rows = server.state.rows;
      rows.run(
          "INSERT `acme-prod.raw.changes` VALUES ('a', 1, FALSE, 1, '2025-02-01'), ('a', 2, TRUE,"
              + " NULL, '2025-02-02'), ('a', 2, FALSE, 2, '2025-02-05')");
      rows.advanceTo(rows.now().plus(Duration.ofHours(1)));
      rows.run("CALL `acme-prod.raw.changes_sync`()");
      assertThat(select(server, "n, DATE(valid_to)", "ticket_versions"))
          .contains("(1, 2025-02-05)");
      upgrade(KINDS, server);
      rows.advanceTo(rows.now().plus(Duration.ofHours(1)));
      rows.run("CALL `acme-prod.raw.changes_sync`()");
      assertThat(select(server, "n, DATE(valid_to)", "ticket_versions"))
          .containsExactlyInAnyOrder("(1, 2025-02-02)", "(2, NULL)");
    }
  }
}
