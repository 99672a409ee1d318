package dev.tidemark.internal.sandbox.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.sandbox.InBothZones;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.value.Durations;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A consumer through the changes that a project and its tables go through. */
@NeedsEngine
class ConsumerTest extends InBothZones {
  private static final String SOURCE =
      """
      table: raw.t
      columns:
        - {name: id, type: STRING}
        - {name: note, type: STRING}
        - {name: received_at, type: TIMESTAMP}
      event_time: {original: none, sent: none}
      partition: {require_filter: true}
      """;
  private static final String COPY = SOURCE + "appends: {consumers: {name: copy, into: mart.t}}\n";

  private Database database;

  private void start(String descriptors) {
    database = newDatabase(descriptors);
  }

  /** Applies changed descriptors to the running database, as a deployment would. */
  private void redeploy(String descriptors) {
    Sandboxes.build(folder, descriptors).artifacts().stream()
        .filter(
            each ->
                each.kind() == Kind.WATERMARK
                    || each.kind() == Kind.PROCEDURE
                    || each.path().endsWith("_runs.sql"))
        .forEach(each -> database.run(each.sql()));
  }

  private void insert(String id, String note, int minutesAgo) {
    database.run(
        "INSERT raw.t (id, note, received_at) VALUES (NULLIF('"
            + id
            + "', ''), '"
            + note
            + "', "
            + Sandboxes.literal(database.now().minusSeconds(60L * minutesAgo))
            + ")");
  }

  private void callAfter(String duration, String consumer) {
    database.advanceTo(database.now().plus(Durations.parse(duration)));
    database.run("CALL raw.t_" + consumer + "()");
  }

  private List<String> delivered() {
    return Sandboxes.strings(
        database, "SELECT note FROM mart.t WHERE received_at > '2000-01-01' ORDER BY note");
  }

  @Test
  void aTableYoungerThanTheLagIsLeftUntilItIsOlder() {
    start(COPY);
    insert("a", "a", 0);
    callAfter("1m", "copy");
    assertThat(delivered()).isEmpty();
    insert("b", "b", 0);
    callAfter("1s", "copy");
    callAfter("1m", "copy");
    assertThat(Sandboxes.strings(database, "SELECT FORMAT('%s %t', id, committed_at) FROM mart.t"))
        .containsExactly("a NULL", "b 2025-03-01 00:01:00+00");
  }

  @Test
  void aChangedLagNeverMovesTheWatermarkBack() {
    start(COPY);
    callAfter("1h", "copy");
    insert("a", "a", 0);
    callAfter("5m", "copy");
    redeploy(COPY.replace("into:", "lag: 30m, into:"));
    callAfter("1m", "copy");
    insert("b", "b", 0);
    callAfter("1h", "copy");
    assertThat(delivered()).containsExactly("a", "b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"backfill", "now"})
  void aRenamedConsumerStopsUntilItHasTheOldWatermark(String mode) {
    start(COPY);
    callAfter("1h", "copy");
    redeploy(COPY.replace("name: copy", "name: renamed, start: " + mode));
    insert("a", "a", 0);
    callAfter("1h", "copy");
    assertThatThrownBy(() -> callAfter("1h", "renamed"))
        .hasMessageContaining("its target already has rows");
    database.run(
        "UPDATE mart.t_renamed_watermark SET watermark = (SELECT watermark FROM"
            + " mart.t_copy_watermark) WHERE TRUE");
    insert("b", "b", 0);
    callAfter("1h", "renamed");
    assertThat(delivered()).containsExactly("a", "b");
  }

  @Test
  void aRecreatedSourceIsNotReplayed() {
    start(COPY);
    insert("a", "a", 0);
    callAfter("1h", "copy");
    database.run(
        "CREATE OR REPLACE TABLE raw.t AS SELECT * FROM raw.t WHERE _PARTITIONTIME > '2000-01-01'");
    assertThatThrownBy(() -> callAfter("1h", "copy")).hasMessageContaining("source was recreated");
    assertThat(delivered()).containsExactly("a");
  }

  @Test
  void anExpiredWatermarkIsRecoveredByAReset() {
    start(COPY);
    insert("a", "a", 0);
    callAfter("1h", "copy");
    insert("b", "b", 0);
    String message =
        org.assertj.core.api.Assertions.catchThrowable(() -> callAfter("7d", "copy")).getMessage();
    assertThat(message)
        .contains("older than the 7 days of time travel", "tidemark replay raw.t:copy --all");
    database.run(
        "TRUNCATE TABLE mart.t; UPDATE mart.t_copy_watermark SET watermark = NULL, created_at ="
            + " CURRENT_TIMESTAMP() WHERE TRUE");
    callAfter("1h", "copy");
    assertThat(delivered()).containsExactly("a", "b");
  }

  @Test
  void aCatchUpDeliversNewKeysAndLaterCopiesButStopsAtARowWithoutAKey() {
    String descriptors = COPY + "dedupe: {key: id, keep: last, within: 1h}";
    start(descriptors);
    insert("a", "a1", 0);
    insert("b", "b1", 0);
    callAfter("1d", "copy");
    insert("a", "a2", 0);
    insert("c", "c1", 0);
    insert("", "keyless", 0);
    assertThatThrownBy(() -> callAfter("9d", "copy")).hasMessageContaining("t_copy_catch_up.sql");
    String script =
        Sandboxes.build(folder, descriptors).artifacts().stream()
            .filter(each -> each.path().endsWith("catch_up.sql"))
            .findFirst()
            .orElseThrow()
            .sql();
    assertThatThrownBy(() -> database.run(script))
        .hasMessageContaining("Run: tidemark replay raw.t:copy --all");
    database.run("DELETE raw.t WHERE id IS NULL AND _PARTITIONTIME > '2000-01-01'");
    database.advanceTo(database.now().plusSeconds(120));
    assertThat(database.run(script).json()).containsExactly("{\"rows_without_key\":0}");
    callAfter("1h", "copy");
    assertThat(delivered()).containsExactly("a2", "b1", "c1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "first | {by: received_at, require_filter: true} | a1",
        "last | {by: received_at, granularity: hour, require_filter: true} | a3",
        "last | {by: day, granularity: month, require_filter: true} | a3",
        "last | {by: _PARTITIONTIME, require_filter: true} | a3",
        "first | {by: n, range: {start: 0, end: 9}, require_filter: true} | a1",
        "last | none | a3"
      })
  void copiesMeetInATargetOfAnyPartitioning(String keep, String partition, String winner) {
    start(
        SOURCE
            + "dedupe: {key: id, keep: "
            + keep
            + "}\n"
            + "appends: {consumers: {name: copy, into: mart.t, select: {key: id, day:"
            + " DATE(received_at), n: 1, blank: null}}}\n"
            + "---\n"
            + "table: mart.t\n"
            + "partition: "
            + partition
            + "\n"
            + "columns: [{name: key, type: STRING}, {name: note, type: STRING}, {name: received_at,"
            + " type: TIMESTAMP}, {name: day, type: DATE}, {name: n, type: INT64}, {name: blank,"
            + " type: DATE}]");
    insert("a", "a2", 5);
    insert("a", "a1", 9);
    insert("", "x", 0);
    callAfter("2d", "copy");
    insert("a", "a3", 0);
    insert("", "x", 0);
    callAfter("1h", "copy");
    insert("a", "older than a3", 600);
    callAfter("1h", "copy");
    String column =
        partition.equals("none")
            ? "key"
            : partition.substring("{by: ".length(), partition.indexOf(','));
    String everything =
        column
            + " >= "
            + (column.equals("n") ? "0" : "'1900-01-01'")
            + " OR "
            + column
            + " IS NULL";
    assertThat(Sandboxes.strings(database, "SELECT note FROM mart.t WHERE " + everything))
        .containsExactlyInAnyOrder(winner, "x", "x");
  }

  @Test
  void copiesMeetInATargetWhosePartitionsAreNotTheirArrival() {
    start(
        SOURCE
            + """
            dedupe: {key: id, keep: last}
            appends: {consumers: {name: copy, into: mart.t, select: {due: DATE(note)}}}
            ---
            table: mart.t
            partition: {by: due}
            columns: [{name: id, type: STRING}, {name: note, type: STRING}, {name: received_at, type: TIMESTAMP}, {name: due, type: DATE}]
            """);
    for (String due : List.of("2025-05-10", "2026-06-10")) {
      insert("a", due, 0);
      callAfter("1h", "copy");
    }
    assertThat(delivered()).containsExactly("2026-06-10");
  }

  @Test
  void aVendorsNewColumnsAndFieldsChangeNothing() {
    start(
        """
        table: raw.t
        managed: false
        columns:
          - {name: id, type: STRING}
          - {name: device, type: "STRUCT<os STRING, apps ARRAY<STRUCT<name STRING, vendor STRING>>>"}
        appends: {consumers: {name: copy, into: mart.t}}
        """);
    database.run(
        "CREATE OR REPLACE TABLE raw.t (device STRUCT<apps ARRAY<STRUCT<vendor STRING, size INT64,"
            + " name STRING>>, model STRING, os STRING>, id STRING)");
    database.run("INSERT raw.t VALUES (([('v', 1, 'n1'), ('w', 2, 'n2')], 'm', 'ios'), 'a')");
    callAfter("1h", "copy");
    database.run(
        "ALTER TABLE raw.t ADD COLUMN committed_at STRING; INSERT raw.t (id, committed_at) VALUES"
            + " ('b', 'theirs')");
    callAfter("1h", "copy");
    assertThat(Sandboxes.strings(database, "SELECT FORMAT('%t', (id, device)) FROM mart.t"))
        .containsExactly("(a, (ios, [(n1, v), (n2, w)]))", "(b, NULL)");
  }

  @Test
  void anOlderTableThatTakesTheSourcesNameStopsTheConsumer() {
    start(COPY);
    database.run(
        "CREATE TABLE raw.spare (id STRING, note STRING, received_at TIMESTAMP) PARTITION BY"
            + " _PARTITIONDATE");
    database.advanceTo(database.now().plusSeconds(1));
    database.run(
        "CREATE OR REPLACE TABLE raw.t (id STRING, note STRING, received_at TIMESTAMP) PARTITION BY"
            + " _PARTITIONDATE");
    insert("a", "a", 0);
    callAfter("1h", "copy");
    database.run("ALTER TABLE raw.t RENAME TO retired; ALTER TABLE raw.spare RENAME TO t");
    assertThatThrownBy(() -> callAfter("1h", "copy"))
        .hasMessageContaining("source was recreated or swapped");
    database.run("ALTER TABLE raw.t RENAME TO spare; ALTER TABLE raw.retired RENAME TO t");
    insert("b", "b", 0);
    callAfter("1h", "copy");
    assertThat(delivered()).containsExactly("a", "b");
  }

  @Test
  void oneScriptCanCallTwiceAndAgainAfterAFailure() {
    start(COPY + "dedupe: {key: id}");
    database.run("CALL raw.t_copy(); CALL raw.t_copy()");
    insert("a", "a", 0);
    database.advanceTo(database.now().plusSeconds(3600));
    AtomicInteger inserts = new AtomicInteger();
    database.run(
        "BEGIN CALL raw.t_copy(); EXCEPTION WHEN ERROR THEN CALL raw.t_copy(); END; CALL"
            + " raw.t_copy()",
        Map.of(),
        statement -> {
          if (statement.is("InsertStatement") && inserts.incrementAndGet() == 2) {
            throw new SqlError("injected");
          }
        });
    assertThat(delivered()).containsExactly("a");
  }
}
