package dev.tidemark.internal.sandbox.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.billing.Bill;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The paths of large tables, on a few rows and with heads of one byte. */
@NeedsEngine
class PackedKeysTest {
  private static final String TABLE =
      """
      table: raw.t
      columns: [{name: id, type: %s}, {name: n, type: INT64}, {name: happened, type: TIMESTAMP}]
      event_time: {original: none, sent: none, received: happened}
      %s
      appends: {consumers: {name: c, into: mart.t, partition_by: event_time, rollups: {into: mart.r, measures: {name: n, type: INT64, sql: SUM(n)}}}}
      """;
  private static final String DEDUPE = "dedupe: {key: id, order_by: n}";
  private static final String LOG = "change_log: {key: id, order_by: n}";
  private static final String CALL = "CALL raw.t_c()";

  @TempDir Path folder;
  private Database database;

  private void start(String type, String rule) {
    database =
        new Database(
            new Blueprint(Sandboxes.build(folder, TABLE.formatted(type, rule), true)),
            Sandboxes.START);
  }

  private void insert(String rows) {
    database.run("INSERT raw.t " + rows);
    database.advanceTo(database.now().plus(Duration.ofHours(1)));
  }

  private Bill deliver(String rows) {
    insert(rows);
    return database.billOf(CALL);
  }

  /** Keys from the first through the last, spread over three days. */
  private static String keys(int first, int last, int n) {
    return "SELECT i, %d, TIMESTAMP(DATE(2025, 1, 1 + MOD(i, 3))) FROM UNNEST(GENERATE_ARRAY(%d, %d)) AS i"
        .formatted(n, first, last);
  }

  private String value(String query) {
    return Sandboxes.strings(database, "SELECT FORMAT('%t', (" + query + "))").get(0);
  }

  /** How many rows of a temporary table the first statement that reads it has seen. */
  private static int rowsOf(Bill bill, String table) {
    return bill.charges().stream()
        .flatMap(charge -> charge.uses().stream())
        .filter(use -> use.table().equals(table))
        .findFirst()
        .orElseThrow()
        .rows()
        .values()
        .size();
  }

  private static long bytesOf(Bill bill, String sql) {
    return bill.charges().stream()
        .filter(charge -> charge.sql().contains(sql))
        .mapToLong(
            charge -> charge.processed((table, row) -> table.startsWith("acme-prod.mart.") ? 1 : 0))
        .sum();
  }

  @Test
  void aHeadThatMatchesByChanceDecidesNothing() {
    start("INT64", DEDUPE);
    deliver(keys(1, 90, 5));
    Bill call = deliver(keys(81, 170, 6));
    assertThat(rowsOf(call, "tidemark_candidates")).isGreaterThan(10);
    assertThat(rowsOf(call, "tidemark_hits")).isEqualTo(10);
    assertThat(value("SELECT (COUNT(*), SUM(n)) FROM mart.t")).isEqualTo("(170, 930)");
  }

  @Test
  void onlyACopyThatWinsLoosensItsPack() {
    start("INT64", DEDUPE);
    deliver(keys(1, 9, 5));
    deliver("VALUES (3, 6, '2025-01-01'), (4, 5, '2025-01-02')");
    assertThat(value("SELECT COUNT(*) FROM mart.t_c_keys")).isEqualTo("0");
    deliver("VALUES (3, 1, '2025-01-09')");
    assertThat(value("SELECT COUNT(*) FROM mart.t_c_keys")).isEqualTo("3");
    assertThat(value("SELECT ARRAY_AGG(n ORDER BY period) FROM mart.r"))
        .isEqualTo("[10, 15, 15, 1]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "INT64 | day << 22",
        "STRING | CAST(day << 22 AS STRING)",
        "STRING | FORMAT('%08x-0000-7000-8000-000000000000', day << 10)"
      })
  void keysThatRiseWithTimeAreSoughtInTheirOwnPack(String type, String key) {
    start(type, DEDUPE);
    String rows =
        "SELECT "
            + key
            + ", %d, TIMESTAMP(DATE(2025, 1, day)) FROM UNNEST(GENERATE_ARRAY(%d, %d)) AS day";
    deliver(rows.replace("%d, %d", "1, 9").replace("%d", "1"));
    // One bucket has its pack, its number and a head.
    assertThat(bytesOf(deliver(rows.replace("%d, %d", "9, 10").replace("%d", "2")), "STRPOS("))
        .isEqualTo(8 + 8 + 8 + 3);
    assertThat(value("SELECT SUM(n) FROM mart.t")).isEqualTo("11");
  }

  @ParameterizedTest
  @ValueSource(strings = {DEDUPE, LOG})
  void aCrashWhileKeysArePackedLosesNone(String rule) {
    start("INT64", rule);
    deliver(keys(1, 3, 5));
    database.advanceTo(database.now().plus(Duration.ofHours(21)));
    int total = 3;
    for (String last :
        List.of("WITH days AS", "tidemark_span)", "TRUNCATE TABLE `acme-prod.mart.t_c_keys`")) {
      database.advanceTo(database.now().plus(Duration.ofHours(2)));
      insert(keys(1, ++total, 5));
      assertThatThrownBy(
              () ->
                  database.run(
                      CALL,
                      Map.of(),
                      statement -> {
                        if (statement.text().contains(last)
                            && !statement.is("IfStatement")
                            && !statement.is("WhileStatement")) {
                          throw new IllegalStateException("crashed");
                        }
                      }))
          .hasMessage("crashed");
    }
    deliver(keys(1, 7, 5));
    deliver(keys(1, 7, 5));
    assertThat(value("SELECT (COUNT(*), COUNT(DISTINCT id)) FROM mart.t")).isEqualTo("(7, 7)");
    assertThat(
            value(
                "SELECT (COUNT(*), COUNT(DISTINCT k), LOGICAL_OR(packed)) FROM (SELECT k, TRUE AS"
                    + " packed FROM mart.t_c_packs, UNNEST(tidemark_key) AS k UNION ALL SELECT"
                    + " tidemark_key, FALSE FROM mart.t_c_keys)"))
        .isEqualTo("(7, 7, true)");
  }

  @Test
  void packedKeysOutlastANewWhere() {
    start("INT64", DEDUPE);
    deliver(keys(1, 3, 5));
    database.run(
        "ALTER TABLE mart.t_c_keys ADD COLUMN tidemark_delivered BOOL; ALTER TABLE mart.t_c_packs"
            + " ADD COLUMN tidemark_delivered ARRAY<STRUCT<value BOOL>>");
    Sandboxes.build(
            folder,
            TABLE
                .formatted("INT64", DEDUPE)
                .replace("name: c,", "name: c, where: n > 1, old_rows: keep,"),
            true)
        .deployed()
        .stream()
        .filter(each -> each.kind() == Kind.PROCEDURE)
        .forEach(procedure -> database.run(procedure.sql()));
    deliver(keys(1, 1, 1) + " UNION ALL " + keys(2, 2, 2));
    assertThat(value("SELECT ARRAY_AGG(n ORDER BY id) FROM mart.t")).isEqualTo("[2, 5]");
  }

  @Test
  void aLaterChangeReadsNoEarlierOneWhichIsDeletedInTheNextWeek() {
    start("INT64", LOG);
    deliver(keys(1, 30, 5));
    Bill call = deliver("VALUES (3, 6, '2025-01-09')");
    assertThat(bytesOf(call, "together AS")).isZero();
    assertThat(value("SELECT COUNT(*) FROM mart.t_c_changes")).isEqualTo("31");
    deliver("VALUES (3, 4, '2025-01-20')");
    assertThat(value("SELECT ARRAY_AGG(n ORDER BY period) FROM mart.r"))
        .isEqualTo("[45, 50, 50, 6]");

    deliver("VALUES (4, 6, '2025-01-09')");
    database.advanceTo(database.now().plus(Duration.ofDays(2)));
    database.run(CALL);
    assertThat(value("SELECT COUNT(*) FROM mart.t_c_changes")).isEqualTo("30");
    assertThat(value("SELECT SUM(ARRAY_LENGTH(tidemark_key)) FROM mart.t_c_packs")).isEqualTo("30");
    assertThat(value("SELECT ARRAY_AGG(n ORDER BY period) FROM mart.r"))
        .isEqualTo("[45, 45, 50, 12]");
  }

  @Test
  void aChangeFromBeforeATruncateSupersedesNoLaterSnapshot() {
    start(
        "INT64",
        "change_log: {key: id, order_by: n, changed_at: happened, no_position_when: n = 0,"
            + " truncated_when: id IS NULL}");
    deliver(keys(2, 30, 200) + " UNION ALL SELECT NULL, 100, TIMESTAMP '2025-01-01 09:00:00Z'");
    deliver("VALUES (1, 0, '2025-01-01 10:00:00Z')");
    deliver("VALUES (1, 50, '2025-01-01 10:05:00Z')");
    assertThat(value("SELECT n FROM mart.t WHERE id = 1")).isEqualTo("0");
  }

  @Test
  void aLaterChangeStillStopsAtAValueThatItWouldLose() {
    start("INT64", LOG);
    deliver(keys(1, 30, 5));
    database.run(
        "ALTER TABLE mart.t ADD COLUMN note STRING; UPDATE mart.t SET note = 'mine' WHERE id = 3");
    assertThatThrownBy(() -> deliver("VALUES (3, 6, '2025-01-09')"))
        .hasMessageContaining("would lose them");
  }

  @ParameterizedTest
  @CsvSource({"6, 6, 151", "4, 5, 150", "7, , 145"})
  void aRowThatWasMovedByHandIsStillFound(int next, String left, int sum) {
    start("INT64", "change_log: {key: id, order_by: n, deleted_when: n = 2 OR n = 7}");
    deliver(keys(1, 30, 1));
    deliver("VALUES (3, 2, '2025-01-01')");
    deliver(keys(1, 30, 5));
    database.run(
        "UPDATE mart.t SET happened = '2024-06-01', timestamp = '2024-06-01' WHERE id = 3");
    deliver("VALUES (3, %d, '2025-01-09')".formatted(next));
    assertThat(Sandboxes.strings(database, "SELECT CAST(n AS STRING) FROM mart.t WHERE id = 3"))
        .isEqualTo(Stream.ofNullable(left).toList());
    assertThat(value("SELECT SUM(n) FROM mart.t")).isEqualTo(String.valueOf(sum));
  }

  @Test
  void aCopyThatWasMovedByHandIsStillReplaced() {
    start("INT64", DEDUPE);
    deliver(keys(1, 9, 5));
    database.run("UPDATE mart.t SET timestamp = '2024-06-01' WHERE id = 3");
    deliver("VALUES (3, 1, '2025-01-09')");
    assertThat(value("SELECT ARRAY_AGG(n) FROM mart.t WHERE id = 3")).isEqualTo("[1]");
  }

  @Test
  void aKeyThatComesBackCausesNoSearchOfTheWholeTarget() {
    start("INT64", "change_log: {key: id, order_by: n, deleted_when: n = 6}");
    deliver(keys(1, 30, 5));
    deliver("VALUES (3, 6, '2025-01-01'), (4, 6, '2025-01-02')");
    Bill call = deliver("VALUES (3, 7, '2025-01-09'), (4, 6, '2025-01-02'), (5, 7, '2025-01-09')");
    assertThat(call.charges()).noneMatch(charge -> charge.sql().contains("MIN(target.timestamp)"));
    database.run("DELETE mart.t WHERE id = 3");
    assertThat(deliver("VALUES (3, 8, '2025-01-09')").charges())
        .anyMatch(charge -> charge.sql().contains("MIN(target.timestamp)"));
  }

  @Test
  void aLogsKeysAreFilledAgainFromItsChanges() {
    start("INT64", LOG);
    deliver(keys(1, 6, 5));
    database.run("DELETE mart.t_c_packs WHERE tidemark_pack = 0");
    deliver(keys(1, 6, 4) + " UNION ALL " + keys(3, 3, 7));
    assertThat(value("SELECT (COUNT(*), SUM(n)) FROM mart.t")).isEqualTo("(6, 32)");
  }
}
