package dev.tidemark.internal.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.sandbox.zeta.NotModelled;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the engine would take and BigQuery would not, and the other way round. */
@NeedsEngine
class DialectTest {
  private static final String PROJECT =
      """
      table: raw.t
      columns: [{name: id, type: STRING}, {name: tags, type: ARRAY<INT64>}, {name: items, type: ARRAY<STRUCT<ids ARRAY<INT64>>>}]
      computed:
        - {name: n, type: INT64, sql: LENGTH(id)}
      appends:
        consumers:
          - name: c
            into: raw.copy
            where: id > ''
      ---
      {table: raw.u, columns: [{name: id, type: STRING}, {name: v, type: INT64}]}
      """;

  private static Database database;

  @BeforeAll
  static void create(@TempDir Path folder) {
    database = Sandboxes.database(folder, PROJECT);
    database.run(
        "INSERT raw.t (id, tags) VALUES ('a', [1, 2]); INSERT raw.u VALUES ('a', 1), ('b', 2)");
  }

  private static String query(String expression) {
    return "SELECT FORMAT('%t', " + expression + ") FROM raw.t AS t";
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          id > ''    | IFERROR(id > '', FALSE) | 9:14 | BigQuery has no function IFERROR
          LENGTH(id) | ARRAY_MAX(tags)         | 4:33 | BigQuery has no function ARRAY_MAX
          id > ''    | tags = [1]              | 9:14 | Equality is not defined
          id > ''    | 1 = (SELECT v FROM ref('raw.u') AS u WHERE u.id = t.id ORDER BY v LIMIT 1) | 9:14 | Use an aggregate
          """)
  void theErrorIsAtTheYamlLine(
      String right, String wrong, String position, String message, @TempDir Path folder) {
    String yaml =
        PROJECT.replace(right, wrong + (wrong.contains("ref(") ? "\n      lookups: frozen" : ""));
    assertThat(Sandboxes.analyse(Sandboxes.build(folder, yaml)))
        .singleElement()
        .asString()
        .startsWith("tables/t.yaml:" + position)
        .contains(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          iserror(1 / 0)                                   | BigQuery has no function ISERROR
          NULLIFERROR(1 / 0)                               | BigQuery has no function NULLIFERROR
          ARRAY_FILTER(tags, e -> e > 1)                   | BigQuery has no function ARRAY_FILTER
          SAFE.ARRAY_SUM(tags)                             | BigQuery has no function ARRAY_SUM
          (tags).ARRAY_MIN()                               | BigQuery has no function ARRAY_MIN
          AEAD.ENVELOPE_ENCRYPT(id)                        | BigQuery has no function AEAD.ENVELOPE_ENCRYPT
          ST_MISSPELT(id)                                  | Function not found
          tags < [1]                                       | Less than is not defined
          GREATEST(tags, [1])                              | GREATEST
          CAST(tags AS ARRAY<STRING>)                      | Casting between arrays
          (SELECT COUNT(*) FROM UNNEST(tags, tags))        | UNNEST
          (SELECT COUNT(*) FROM UNNEST(items.ids))         | Cannot access field ids
          CAST(id AS UUID)                                 | UUID
          b'a' = 'a'                                       | No matching signature
          (SELECT 1 FROM raw.u AS u, LATERAL (SELECT u.v)) | LATERAL
          ARRAY(SELECT id FROM raw.u ORDER BY id COLLATE 'und:ci') | COLLATE
          ARRAY(SELECT v FROM raw.u AS u ORDER BY u.id = t.id LIMIT 2) | correlated subquery
          """)
  void refused(String expression, String message) {
    assertThatThrownBy(() -> database.analyse(query(expression)))
        .isInstanceOf(SqlError.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          tags[SAFE_OFFSET(1)] + tags[0]                              | 3
          SAFE.SUBSTRING(NET.HOST('http://ab.example'), 1, 2)         | ab
          DATE_TRUNC(DATE '2025-03-05', WEEK(MONDAY))                 | 2025-03-03
          WITH(x AS (id).UPPER(), x LIKE ANY ('A', 'B'))              | true
          (SELECT COUNT(*) FROM (SELECT tags FROM raw.t GROUP BY 1))  | 1
          (SELECT v FROM raw.u ORDER BY v DESC LIMIT 1)               | 2
          (SELECT e FROM UNNEST(tags) AS e ORDER BY e DESC LIMIT 1)   | 2
          (SELECT MAX(v) FROM (SELECT * FROM raw.u ORDER BY v LIMIT 1) AS u WHERE u.id = t.id) | 1
          (SELECT ARRAY_AGG(v ORDER BY v LIMIT 1)[SAFE_OFFSET(0)] FROM raw.u AS u WHERE u.id = t.id) | 1
          """)
  void accepted(String expression, String value) {
    database.analyse(query(expression));
    assertThat(Sandboxes.strings(database, query(expression))).containsExactly(value);
  }

  @ParameterizedTest
  @ValueSource(strings = {"max_by", "SAFE.CONTAINS_SUBSTR", "ML.DISTANCE", "udfs.mine"})
  void aFunctionThatOnlyBigQueryMayHaveIsNotModelled(String name) {
    assertThatThrownBy(() -> database.analyse(query(name + "(id, id)")))
        .isInstanceOf(NotModelled.class)
        .hasMessageContaining(name.replace("SAFE.", ""));
  }
}
