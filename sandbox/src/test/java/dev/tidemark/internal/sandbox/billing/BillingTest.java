package dev.tidemark.internal.sandbox.billing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.delivery.script.UsualCall;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.Timelines;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The model of billed bytes, against bills that are worked out here. */
@NeedsEngine
class BillingTest extends Timelines {
  private static final long MIB = 1 << 20;

  /** A byte of these tables stands for a MiB. */
  private static final Weights LARGE =
      (table, row) -> table.matches(".*\\.t|tidemark_(source|batch|change)|.*_keys") ? MIB : 1;

  private static final String TABLE =
      """
      table: raw.t
      columns: [{name: id, type: STRING}, {name: total, type: NUMERIC}, {name: happened, type: TIMESTAMP}]
      partition: {by: happened}
      event_time: {original: none, sent: none, received: happened}
      """;

  /** Each row has an id of 2 + 4 bytes, a total of 16 and a time of 8, which make 30. */
  private static final String FOUR_DAYS =
      "INSERT raw.t SELECT FORMAT('id%d%d', day, n), 1, TIMESTAMP(DATE(2025, 2, day)) + INTERVAL n"
          + " HOUR FROM UNNEST([1, 2, 3, 4]) AS day, UNNEST([1, 2]) AS n";

  private static List<Long> mebibytes(Database database, String script, Weights weights) {
    List<Long> bills = new ArrayList<>();
    database.billWith(charge -> bills.add(charge.billed(weights) / MIB));
    database.run(script);
    return bills.stream().filter(bill -> bill > 0).toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          0 | SELECT COUNT(*) FROM raw.t
          0 | INSERT raw.t VALUES ('a', 1, NULL)
          0 | TRUNCATE TABLE raw.t
          128 | SELECT SUM(total) FROM raw.t
          176 | SELECT SUM(total), (SELECT MAX(id) FROM raw.t WHERE total > 0) FROM raw.t
          138 | SELECT SUM(total) FROM raw.t, raw.INFORMATION_SCHEMA.TABLES
          48 | SELECT SUM(total) FROM raw.t WHERE happened >= '2025-02-04'
          48 | SELECT SUM(total) FROM raw.t WHERE happened >= '2025-02-04 20:00:00'
          10 | SELECT SUM(total) FROM raw.t WHERE happened >= '2025-02-05'
          96 | SELECT SUM(total) FROM raw.t WHERE DATE(happened) IN UNNEST([DATE '2025-02-01', '2025-02-04'])
          192 | SELECT SUM(total) FROM raw.t WHERE DATE(happened, 'UTC') IN UNNEST([DATE '2025-02-01'])
          192 | SELECT SUM(total) FROM raw.t WHERE DATE(happened) IN UNNEST([DATE '2025-02-01']) OR happened IS NULL
          192 | SELECT SUM(total) FROM raw.t WHERE happened >= '2025-02-04' OR total = 2
          192 | SELECT SUM(total) FROM raw.t WHERE happened >= (SELECT TIMESTAMP '2025-02-04')
          240 | SELECT MAX(id) FROM APPENDS(TABLE raw.t)
          48 | DELETE raw.t WHERE id = 'none'
          108 | DELETE raw.t WHERE id = 'id11'
          120 | UPDATE raw.t SET total = total + 1 WHERE id = 'id41' AND happened >= '2025-02-04'
          0 | DELETE raw.t WHERE happened >= '2025-02-03'
          76 | DELETE raw.t WHERE happened >= '2025-02-04 01:30:00'
          108 | DELETE raw.t WHERE happened >= '2025-02-04' AND total > 0
          48 | MERGE raw.t USING (SELECT 'new' AS k) ON id = k WHEN NOT MATCHED THEN INSERT (id, total) VALUES (k, 1)
          88 | MERGE raw.t USING (SELECT 'id41' AS k) ON id = k AND happened >= '2025-02-04' WHEN MATCHED THEN UPDATE SET total = 2
          76 | MERGE raw.t USING (SELECT 1) ON FALSE WHEN NOT MATCHED BY SOURCE AND happened >= '2025-02-04' THEN DELETE
          """)
  void aStatementBillsItsColumnsInThePartitionsThatItCannotPrune(long expected, String sql) {
    Database database = Sandboxes.database(folder, TABLE);
    database.run(FOUR_DAYS);
    database.advanceTo(database.now().plusSeconds(1));
    assertThat(mebibytes(database, sql, LARGE).stream().mapToLong(Long::longValue).sum())
        .isEqualTo(expected);
  }

  @Test
  void aCallOfASmallPipelineBillsWhatIsWorkedOutHere() {
    Database database =
        Sandboxes.database(
            folder,
            TABLE
                + "appends: {consumers: {name: c, into: mart.t, partition_by: event_time, rollups:"
                + " {into: mart.daily, measures: {name: n, type: NUMERIC, sql: SUM(total)}}}}");
    database.advanceTo(database.now().plus(Duration.ofHours(1)));
    database.run("CALL raw.t_c()");
    database.run(FOUR_DAYS);
    database.advanceTo(database.now().plus(Duration.ofHours(1)));
    assertThat(mebibytes(database, "CALL raw.t_c()", LARGE))
        .containsExactly(
            10L, // Read the watermark.
            8 * 30L, // APPENDS bills every column of its eight rows.
            10L, // Ask when the source was created.
            10L, // Ask which of its partitions were written.
            8 * 8L, // Those are several, so see which of them have gained rows.
            8 * (8 + 16L), // Stage the rollup's columns as the change.
            8 * (30 + 8 + 8L), // Write the target from the batch, which has two more times.
            8 * (8 + 1L), // Find the days of the change, whose rows each have a flag.
            8 * (8 + 16 + 1L) + 10, // Add its totals to the rollup's.
            10L, // Delete those days of the rollup.
            10L, // Write them again.
            10L); // Move the watermark.
  }

  @Test
  void aCallWithDedupeAndARollupRunsFewJobs() {
    Database database =
        Sandboxes.database(folder, pipeline("{key: id}", "partition_by: event_time, " + DAILY));
    List<Bill> calls = new ArrayList<>();
    for (String rows : List.of("['a']", "['a', 'b']", "ARRAY<STRING>[]")) {
      database.run("INSERT raw.t (id) SELECT * FROM UNNEST(" + rows + ")");
      database.advanceTo(database.now().plus(Duration.ofHours(1)));
      calls.add(database.billOf("CALL raw.t_c()"));
    }
    assertThat(calls.get(1).jobs()).hasSize(28);
    assertThat(calls.get(2).jobs()).hasSize(16);
  }

  @Test
  void theRunLogHoldsASmallCallTo150MiBAndAnIdleOneTo50() {
    play(
        pipeline("{key: id}", "partition_by: event_time, " + DAILY),
        """
        - {at: 2025-05-01 10:00:00, insert: &copy {id: a, total: 20, paid_at: 2025-04-20 09:00:00}}
        - {at: 2025-05-01 11:00:00, run: c}
        - insert: [*copy, {id: b, total: 1}]
        - {at: 2025-05-01 12:00:00, run: c}
        - at: 2025-05-01 13:00:00
          query: SELECT MAX(id) FROM raw.t; CALL raw.t_c(); SELECT rows_read, bytes_billed / 1048576 AS mib FROM mart.t_c_runs WHERE kind = 'append'
          expect: [{rows_read: 2, mib: 150}, {rows_read: 0, mib: 50}]
        """);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "appends: {consumers: {name: c, into: mart.t}}",
        "dedupe: {key: id}\nappends: {consumers: {name: c, into: mart.t}}",
        "appends: {consumers: {name: c, into: mart.t, partition_by: event_time, ROLLUP}}",
        "dedupe: {key: id}\n"
            + "appends: {consumers: {name: c, into: mart.t, partition_by: event_time, ROLLUP}}",
        "appends: {consumers: {name: c, into: mart.t, partition_by: event_time, sessions: {into:"
            + " mart.s, by: id, gap: 30m}}}",
        "change_log: {key: id, order_by: happened}\nappends: {consumers: {name: c, into: mart.t}}",
        "change_log: {key: id, order_by: happened, changed_at: happened}\n"
            + "appends: {consumers: {name: c, into: mart.t, history: {into: mart.h}}}"
      })
  void aPlansEstimateOfASmallCallIsWithinATableOfItsBill(String keys) {
    Database database =
        Sandboxes.database(
            folder,
            TABLE
                + keys.replace(
                    "ROLLUP",
                    "rollups: {into: mart.daily, measures: {name: n, type: NUMERIC, sql:"
                        + " SUM(total)}}"));
    long billed = 0;
    for (String id : List.of("a", "b")) {
      database.run("INSERT raw.t VALUES ('" + id + "', 1, CURRENT_TIMESTAMP())");
      database.advanceTo(database.now().plus(Duration.ofHours(1)));
      billed =
          mebibytes(database, "CALL raw.t_c()", Weights.NONE).stream()
              .mapToLong(Long::longValue)
              .sum();
    }
    UsualCall usual = UsualCall.of(Build.of(folder, null, new Problems()).plans().all().get(0));
    assertThat(10L * usual.minimums()).isBetween(billed, billed + 10);
  }

  @ParameterizedTest
  @ValueSource(strings = {"{key: id, within: 1d}", "{key: [id, happened]}"})
  void aBoundedSearchForCopiesBillsNoOlderKey(String dedupe) {
    Database database =
        new Database(
            new Blueprint(
                Sandboxes.build(
                    folder,
                    TABLE
                        + "dedupe: "
                        + dedupe
                        + "\n"
                        + "appends: {consumers: {name: c, into: mart.t, partition_by:"
                        + " event_time}}",
                    true)),
            Sandboxes.START);
    database.run(FOUR_DAYS);
    database.advanceTo(database.now().plus(Duration.ofHours(1)));
    database.run("CALL raw.t_c(); INSERT raw.t VALUES ('a', 1, '2025-02-20')");
    database.advanceTo(database.now().plus(Duration.ofHours(1)));
    // The eight old keys would bill 14 MiB each, and no statement reads more than the one new row.
    assertThat(mebibytes(database, "CALL raw.t_c()", LARGE)).allMatch(bill -> bill < 8 * 14);
  }
}
