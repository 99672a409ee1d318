package dev.tidemark.internal.sandbox.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.zeta.NotModelled;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.sandbox.zeta.Tree;
import dev.tidemark.internal.sandbox.zeta.Zeta;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What BigQuery refuses, the sandbox refuses; and it names what it can't do. */
@NeedsEngine
class StrictnessTest {
  @TempDir Path folder;
  private Database database;

  @BeforeEach
  void create() {
    database =
        Sandboxes.database(
            folder,
            """
            table: raw.t
            columns:
              - {name: id, type: STRING(3), mode: REQUIRED}
              - {name: price, type: "NUMERIC(4, 1)"}
              - {name: items, type: "ARRAY<STRUCT<sku STRING NOT NULL>>"}
            ---
            table: raw.guarded
            preset: segment
            partition: {require_filter: true, expire_after: 3d}
            """);
    database.advanceTo(Sandboxes.START.plus(Duration.ofDays(10)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          BEGIN TRANSACTION; SELECT * FROM APPENDS(TABLE raw.t, '2025-03-10', NULL) | multi-statement transaction
          SELECT * FROM APPENDS(TABLE raw.t, '2025-03-10', '2025-03-11 00:00:00.000001') | in the future
          SELECT * FROM APPENDS(TABLE raw.t, '2025-03-03 23:59:59', NULL) | time travel
          SELECT * FROM APPENDS(TABLE raw.t, NULL, NULL) | time travel
          SELECT * FROM APPENDS(TABLE raw.t, (SELECT CURRENT_TIMESTAMP()), NULL) | constant expression
          SELECT _PARTITIONTIME FROM APPENDS(TABLE raw.guarded, '2025-03-10', NULL) | Unrecognized name
          SELECT * FROM raw.t FOR SYSTEM_TIME AS OF '2025-03-02' | time travel
          INSERT raw.t (price) VALUES (1) | Required field id cannot be null
          INSERT raw.t (id, items) VALUES ('a', [STRUCT(CAST(NULL AS STRING))]) | Required field items.sku
          INSERT raw.t (id) VALUES ('a'); UPDATE raw.t SET id = NULL WHERE TRUE | Required field id
          INSERT raw.t (id) VALUES ('long') | maximum length
          INSERT raw.t (id, price) VALUES ('a', 1000) | precision
          INSERT raw.guarded SELECT * FROM raw.guarded WHERE _PARTITIONTIME IS NULL | column list
          SELECT id FROM raw.guarded | without a filter
          SELECT id FROM raw.guarded_corrected WHERE timestamp > '2025-01-01' | without a filter
          SELECT id FROM raw.guarded WHERE _PARTITIONDATE = '2025-01-01' OR id = 'a' | without a filter
          SELECT id FROM raw.guarded WHERE _PARTITIONTIME > (SELECT CURRENT_TIMESTAMP()) | without a filter
          SELECT id FROM raw.guarded WHERE IFNULL(_PARTITIONTIME, '2025-01-01') > '2024-01-01' | without a filter
          SELECT * FROM (SELECT _PARTITIONTIME AS p, RANK() OVER (ORDER BY id) FROM raw.guarded) WHERE p IS NULL | without a filter
          DELETE raw.guarded WHERE id = 'a' | without a filter
          BEGIN TRANSACTION; CREATE TABLE raw.x (a INT64) | multi-statement transaction
          ROLLBACK TRANSACTION | no active transaction
          DECLARE a INT64; BEGIN DECLARE a INT64; END | redeclaration
          DECLARE a INT64; SET a = '1' | STRING
          ASSERT NULL AS 'not so' | not so
          DROP TABLE IF EXISTS batch | must be qualified with a dataset
          DROP TABLE _SESSION.batch | Not found
          BEGIN TRANSACTION; CREATE OR REPLACE TEMP TABLE batch AS SELECT 1 AS n | does not document
          CREATE TEMP TABLE batch AS SELECT 1 AS n; BEGIN TRANSACTION; DELETE batch WHERE TRUE | does not document
          BEGIN TRANSACTION; CREATE TEMP TABLE batch AS SELECT 1 AS n; ROLLBACK; SELECT n FROM batch | not found
          ALTER TABLE raw.t ADD COLUMN n INT64; SELECT n FROM raw.t FOR SYSTEM_TIME AS OF '2025-03-10' | Unrecognized name
          SELECT id FROM raw.guarded WHERE DATE(_PARTITIONTIME, 'UTC') IN UNNEST([CURRENT_DATE()]) | without a filter
          SELECT id FROM raw.guarded WHERE DATE(_PARTITIONTIME) IN UNNEST([CURRENT_DATE()]) OR _PARTITIONTIME IS NULL | without a filter
          """)
  void refused(String script, String message) {
    assertThatThrownBy(() -> database.run(script))
        .isInstanceOf(SqlError.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id FROM raw.guarded WHERE DATE(_PARTITIONTIME) = CURRENT_DATE() AND id = 'a'",
        "SELECT id FROM raw.guarded_corrected WHERE partition_time >= '2025-01-01'",
        "WITH a AS (SELECT id, _PARTITIONTIME AS p FROM raw.guarded) SELECT id FROM a WHERE p >="
            + " '2025-01-01'",
        "DECLARE since DEFAULT DATE '2025-01-01'; SELECT id FROM raw.guarded WHERE _PARTITIONDATE >"
            + " since",
        "SELECT id FROM raw.guarded WHERE DATE(_PARTITIONTIME) IN UNNEST([CURRENT_DATE()])",
        "DROP TABLE IF EXISTS _SESSION.batch; SELECT guarded_recent.id FROM"
            + " `acme-prod`.raw.guarded_recent"
      })
  void aFilterThatPrunesIsAccepted(String script) {
    database.run("INSERT raw.guarded (id, received_at) VALUES ('a', CURRENT_TIMESTAMP())");
    assertThat(Sandboxes.strings(database, script)).containsExactly("a");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "EXECUTE IMMEDIATE \"SELECT 1\" | execute immediate",
        "ALTER TABLE raw.t ALTER COLUMN id DROP DEFAULT | ALTER TABLE",
        "BEGIN SELECT @@project_id; EXCEPTION WHEN ERROR THEN END | @@project_id",
        "SELECT SESSION_USER() | session_user"
      })
  void whatIsNotModelledIsNamed(String script, String name) {
    assertThatThrownBy(() -> database.run(script))
        .isInstanceOf(NotModelled.class)
        .hasMessageContaining(name);
  }

  @Test
  void ofTwoTransactionsThatUpdateATableTheSecondIsAborted() {
    database.run("INSERT raw.t (id) VALUES ('a'), ('b')");
    List<String> second = new ArrayList<>();
    database.run(
        "BEGIN TRANSACTION; UPDATE raw.t SET price = 1 WHERE id = 'a'; COMMIT",
        Map.of(),
        statement -> {
          if (statement.is("UpdateStatement")) {
            assertThatThrownBy(
                    () -> database.run("BEGIN TRANSACTION; DELETE raw.t WHERE id = 'b'; COMMIT"))
                .hasMessageContaining("concurrent update");
            second.addAll(
                Sandboxes.strings(
                    database,
                    "INSERT raw.t (id) VALUES ('c'); SELECT id FROM raw.t WHERE price IS NULL"));
          }
        });
    assertThat(second).containsExactlyInAnyOrder("a", "b", "c");
    assertThat(Sandboxes.strings(database, "SELECT id FROM raw.t WHERE price IS NULL"))
        .containsExactlyInAnyOrder("b", "c");
  }

  @Test
  void anUnfinishedTransactionIsRolledBack() {
    database.run("BEGIN TRANSACTION; INSERT raw.t (id) VALUES ('a')");
    assertThat(database.run("SELECT id FROM raw.t").values()).isEmpty();
  }

  @Test
  void aColumnShadowsAVariableAndDecimalsAreRounded() {
    assertThat(
            database
                .run(
                    "DECLARE id DEFAULT 'no'; INSERT raw.t (id, price) VALUES ('a', 1.25); SELECT"
                        + " id, price FROM raw.t")
                .json())
        .containsExactly("{\"id\":\"a\",\"price\":\"1.3\"}");
  }

  @Test
  void aPartitionExpiresThatLongAfterItEnds() {
    database.run("INSERT raw.guarded (id) VALUES ('a')");
    String query = "SELECT id FROM raw.guarded WHERE _PARTITIONTIME > '2000-01-01'";
    database.advanceTo(database.now().plus(Duration.ofDays(4)).minusSeconds(1));
    assertThat(Sandboxes.strings(database, query)).containsExactly("a");
    database.advanceTo(database.now().plusSeconds(1));
    assertThat(Sandboxes.strings(database, query)).isEmpty();
  }

  @Test
  void aTreeTellsAFieldThatIsNotSetFromAMisspeltOne() {
    Tree drop = Zeta.parse("DROP TABLE t").get(0);
    assertThat(drop.flag("is_if_exists")).isFalse();
    assertThatThrownBy(() -> drop.flag("is_if_exist")).hasMessageContaining("no readable field");
  }

  private static final String HALVE =
      "CREATE PROCEDURE raw.halve(whole INT64, INOUT calls INT64, OUT half INT64) BEGIN SET calls ="
          + " calls + 1; ASSERT whole > 0; SET half = IF(whole > 1, DIV(whole, 2), half); END;";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          CALL raw.halve(8, n, h)                                         | 2 4
          CALL raw.halve(1, n, h)                                         | 2 NULL
          BEGIN CALL raw.halve(0, n, h); EXCEPTION WHEN ERROR THEN END    | 1 7
          """)
  void aProcedureGivesItsResultsBackOnlyIfItSucceeds(String call, String variables) {
    database.run(HALVE);
    assertThat(
            Sandboxes.strings(
                database,
                "DECLARE n INT64 DEFAULT 1; DECLARE h INT64 DEFAULT 7; "
                    + call
                    + "; SELECT FORMAT('%t %t', n, h)"))
        .containsExactly(variables);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          CALL raw.halve(8, n)                                    | expects 3 argument
          CALL raw.halve('8', n, n)                               | INT64
          CALL raw.halve(8, n, 1)                                 | must be a variable
          CALL raw.stage(); SELECT absent FROM staged             | Unrecognized name: absent
          CALL raw.peek()                                         | In raw.peek: Unrecognized name: n
          """)
  void anAnalysisFollowsCalls(String script, String message) {
    database.run(
        HALVE
            + "CREATE PROCEDURE raw.stage() BEGIN CREATE TEMP TABLE staged AS SELECT 1 AS present;"
            + " END; CREATE PROCEDURE raw.peek() BEGIN SELECT n; END");
    assertThatThrownBy(() -> database.analyse("DECLARE n INT64; " + script))
        .hasMessageContaining(message);
  }
}
