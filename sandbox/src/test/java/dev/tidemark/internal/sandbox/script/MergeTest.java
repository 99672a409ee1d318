package dev.tidemark.internal.sandbox.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The engine can't run MERGE, so these hold the sandbox to what BigQuery documents of it. */
@NeedsEngine
class MergeTest {
  @TempDir Path folder;
  private Database database;

  @BeforeEach
  void fill() {
    database =
        Sandboxes.database(
            folder, "{table: raw.t, columns: [{name: id, type: INT64}, {name: v, type: STRING}]}");
    database.run("INSERT raw.t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
  }

  private List<String> rows() {
    return Sandboxes.strings(database, "SELECT CONCAT(id, v) FROM raw.t ORDER BY 1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          WHEN MATCHED THEN UPDATE SET v = s.v WHEN NOT MATCHED THEN INSERT ROW | 1x 2y 3c 4z | 3
          WHEN MATCHED AND s.v = 'x' THEN DELETE WHEN MATCHED THEN UPDATE SET id = t.id + 2 | 3c 4b | 2
          WHEN MATCHED AND NULL THEN DELETE WHEN MATCHED THEN UPDATE SET id = 4 WHEN NOT MATCHED THEN INSERT (v, id) VALUES (v, id) | 3c 4a 4b 4z | 3
          WHEN NOT MATCHED BY SOURCE THEN DELETE WHEN NOT MATCHED BY TARGET AND id > 9 THEN INSERT ROW | 1a 2b | 1
          WHEN NOT MATCHED BY SOURCE AND v = 'c' THEN UPDATE SET v = 'gone' | 1a 2b 3gone | 1
          """)
  void theFirstClauseThatAppliesTakesARowAsItWasBefore(
      String clauses, String expected, String count) {
    assertThat(
            Sandboxes.strings(
                database,
                "MERGE raw.t AS t USING (SELECT * FROM UNNEST([STRUCT(1 AS id, 'x' AS v), (2, 'y'),"
                    + " (4, 'z')])) AS s ON t.id = s.id "
                    + clauses
                    + "; SELECT CAST(@@row_count AS STRING)"))
        .containsExactly(count);
    assertThat(rows()).containsExactly(expected.split(" "));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "WHEN MATCHED AND k = 1 THEN DELETE"})
  void aRowThatTwoRowsWouldChangeFailsAndNothingIsWritten(String first) {
    assertThatThrownBy(
            () ->
                database.run(
                    "MERGE raw.t USING (SELECT * FROM UNNEST([1, 2]) AS k) ON id = 1 "
                        + first
                        + " WHEN MATCHED THEN UPDATE SET v = 'x'"))
        .isInstanceOf(SqlError.class);
    assertThat(rows()).containsExactly("1a", "2b", "3c");
  }
}
