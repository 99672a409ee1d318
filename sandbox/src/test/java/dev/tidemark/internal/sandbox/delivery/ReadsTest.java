package dev.tidemark.internal.sandbox.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.sandbox.zeta.Zeta;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a call reads and what it leaves unread, which is what it bills. */
@NeedsEngine
class ReadsTest {
  private static final String EXACT =
      "{name: n, type: INT64, sql: COUNT(*)}, {name: total, type: INT64, sql: SUM(amount)}, {name:"
          + " mean, type: FLOAT64, sql: AVG(amount * 2)}";

  @TempDir Path folder;
  private Database database;

  private void start(String key, String measures) {
    Build build =
        Sandboxes.build(
            folder,
            """
            table: raw.t
            columns: [{name: id, type: STRING}, {name: amount, type: INT64}, {name: weight, type: FLOAT64}, {name: happened, type: TIMESTAMP}]
            ingestion_time: ingested_at
            event_time: {original: happened, sent: none, received: ingested_at}
            dedupe: {key: %s, keep: last}
            appends: {consumers: {name: c, into: mart.t, partition_by: event_time, rollups: {into: mart.r, measures: [%s]}}}
            """
                .formatted(key, measures),
            true);
    database = new Database(new Blueprint(build), Sandboxes.START);
  }

  /**
   * Inserts the rows and calls the consumer. Returns the statements that it evaluated, on one line
   * each.
   */
  private List<String> deliver(String rows) {
    if (!rows.isEmpty()) {
      database.run("INSERT raw.t (id, amount, weight, happened) VALUES " + rows);
    }
    database.advanceTo(database.now().plus(Duration.ofHours(1)));
    List<String> statements = new ArrayList<>();
    database.meterWith((sql, scope) -> statements.add(sql.replaceAll("\\s+", " ")));
    database.run("CALL raw.t_c()");
    return List.copyOf(statements);
  }

  private List<String> totals(String columns) {
    return Sandboxes.strings(
        database, "SELECT FORMAT('%t', (period, " + columns + ")) FROM mart.r ORDER BY period");
  }

  @Test
  void sumsCountsAndAveragesGoDownWithoutTheOtherRowsOfTheTarget() {
    start("id", EXACT);
    deliver(
        "('a', 5, 0, '2025-01-01'), ('b', 9, 0, '2025-01-01'), ('c', NULL, 0, '2025-01-01'), ('d',"
            + " 1, 0, '2025-01-02')");
    // Totals that were worked out from the target would show this.
    database.run("UPDATE mart.t SET amount = 1000 WHERE id = 'a'");
    deliver("('b', 1, 0, '2025-01-03'), ('d', NULL, 0, '2025-01-04')");
    assertThat(totals("n, total, mean"))
        .containsExactly(
            "(2025-01-01, 2, 5, 10.0)", "(2025-01-03, 1, 1, 2.0)", "(2025-01-04, 1, NULL, NULL)");
    database.run("UPDATE mart.t SET amount = 5 WHERE id = 'a'");
    deliver("('a', 0, 0, '2025-01-04')");
    assertThat(totals("n, total, mean"))
        .containsExactly(
            "(2025-01-01, 1, NULL, NULL)", "(2025-01-03, 1, 1, 2.0)", "(2025-01-04, 2, 0, 0.0)");
  }

  @Test
  void eachMeasureHasItsOwnWayAndAFloatIsNeverSubtracted() {
    start(
        "id",
        EXACT
            + ", {name: weights, type: FLOAT64, sql: SUM(weight)}, {name: most, type: INT64, sql:"
            + " MAX(amount)}, {name: ids, type: ARRAY<STRING>, sql: ARRAY_AGG(id ORDER BY id)}");
    deliver("('a', 5, 1, '2025-01-01'), ('b', 9, 1e30, '2025-01-01')");
    database.run("UPDATE mart.t SET amount = 6 WHERE id = 'a'");
    deliver("('b', 1, 2, '2025-01-01')");
    assertThat(totals("total, weights, most, ids"))
        .containsExactly("(2025-01-01, 6, 3.0, 6, [a, b])");
  }

  @Test
  void newKeysReadNothingOfTheTargetAndAnIdleCallNoKeyEither() {
    start(
        "id",
        EXACT
            + ", {name: most, type: INT64, sql: MAX(amount)}, {name: ids, type: BYTES, sql:"
            + " HLL_COUNT.INIT(id)}");
    deliver("('a', 5, 0, '2025-01-01')");
    assertThat(deliver("('b', 9, 0, '2025-01-01')"))
        .anyMatch(sql -> sql.contains("tidemark_heads"))
        .noneMatch(ReadsTest::readsTarget);
    assertThat(deliver(""))
        .noneMatch(
            sql ->
                sql.contains("tidemark_heads")
                    || sql.contains("tidemark_stands")
                    || readsTarget(sql));
    assertThat(totals("total, most, HLL_COUNT.EXTRACT(ids)"))
        .containsExactly("(2025-01-01, 14, 9, 2)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "[id, happened]"})
  void onlyTheDayOfACopyIsCompared(String key) {
    start(key, EXACT);
    deliver("('a', 1, 0, '2024-01-01'), ('b', 1, 0, '2024-06-01'), ('c', 1, 0, '2025-01-01')");
    database.run("INSERT raw.t (id, amount, happened) VALUES ('b', 2, '2024-06-01')");
    database.advanceTo(database.now().plus(Duration.ofHours(1)));
    List<Integer> compared = new ArrayList<>();
    database.meterWith(
        (sql, scope) -> {
          if (sql.contains("AS tidemark_stands")) {
            compared.add(scope.rows("acme-prod.mart.t_c_keys").values().size());
          }
        });
    database.run("CALL raw.t_c()");
    assertThat(compared).containsExactly(1);
    assertThat(totals("total")).contains("(2024-06-01, 2)").hasSize(3);
  }

  /** A count without a filter reads no bytes. */
  private static boolean readsTarget(String sql) {
    return sql.replace("(SELECT COUNT(*) FROM `acme-prod.mart.t` AS `t`)", "")
        .contains("FROM `acme-prod.mart.t` ");
  }

  @Test
  void sessionsAreMergedWithoutTheTargetUnlessThatWouldLoseAValue() {
    database =
        Sandboxes.database(
            folder,
            """
            table: raw.t
            columns: [{name: id, type: STRING}, {name: amount, type: INT64}, {name: weight, type: FLOAT64}, {name: happened, type: TIMESTAMP}]
            event_time: {original: none, sent: none, received: happened}
            appends: {consumers: {name: c, into: mart.t, partition_by: event_time, sessions: {into: mart.s, by: id, gap: 30m,
              measures: {name: total, type: INT64, sql: SUM(amount)}}}}
            """);
    deliver(
        "('a', 1, 0, '2025-01-01 23:40:00Z'), ('a', 2, 0, '2025-01-02 00:20:00Z'), ('b', 4, 0,"
            + " '2025-01-02 20:00:00Z')");
    assertThat(deliver("('a', 8, 0, '2025-01-02 00:00:00Z')")).noneMatch(ReadsTest::readsTarget);
    database.run(
        "ALTER TABLE mart.s ADD COLUMN note STRING; UPDATE mart.s SET note = 'mine' WHERE id ="
            + " 'b'");
    assertThatThrownBy(() -> deliver("('b', 16, 0, '2025-01-02 20:10:00Z')"))
        .hasMessageContaining("would lose them");
    assertThat(
            Sandboxes.strings(database, "SELECT FORMAT('%s %d %t', id, total, note) FROM mart.s"))
        .containsExactlyInAnyOrder("a 11 NULL", "b 4 mine");
  }

  @Test
  void aLateRowReadsOnlyTheDaysOfItsOwnSessionHoweverLongAnotherIs() {
    database =
        Sandboxes.database(
            folder,
            """
            table: raw.t
            columns: [{name: id, type: STRING}, {name: amount, type: INT64}, {name: weight, type: FLOAT64}, {name: happened, type: TIMESTAMP}]
            event_time: {original: none, sent: none, received: happened}
            appends: {consumers: {name: c, into: mart.t, partition_by: event_time, sessions: {into: mart.s, by: id, gap: 25h,
              measures: {name: amounts, type: INT64, sql: COUNT(DISTINCT amount)}}}}
            """);
    database.run(
        "INSERT raw.t (id, happened) SELECT 'robot', TIMESTAMP(day) FROM"
            + " UNNEST(GENERATE_DATE_ARRAY('2024-01-01', '2024-03-31')) AS day");
    deliver("('a', 0, 0, '2024-02-08'), ('a', 0, 0, '2024-02-09'), ('a', 0, 0, '2024-02-20')");
    database.run("INSERT raw.t (id, happened) VALUES ('a', '2024-02-10')");
    database.advanceTo(database.now().plus(Duration.ofHours(1)));
    List<String> days = new ArrayList<>();
    database.meterWith(
        (sql, scope) -> {
          if (sql.contains("AS tidemark_starts")) {
            days.add(
                Zeta.query(
                        "SELECT FORMAT('%t %t', DATE(tidemark_first_spanned_day),"
                            + " DATE(tidemark_last_spanned_day))",
                        scope.withVariablesOnly())
                    .values()
                    .get(0)
                    .get(0)
                    .getStringValue());
          }
        });
    database.run("CALL raw.t_c()");

    assertThat(days).containsExactly("2024-02-08 2024-02-10");
    deliver("('robot', 0, 0, '2024-04-01')");
    assertThat(
            Sandboxes.strings(
                database,
                "SELECT FORMAT('%s %d', id, TIMESTAMP_DIFF(ended_at, started_at, DAY)) FROM"
                    + " mart.s"))
        .containsExactlyInAnyOrder("robot 91", "a 2", "a 0");
  }
}
