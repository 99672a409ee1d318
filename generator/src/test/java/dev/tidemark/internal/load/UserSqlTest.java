package dev.tidemark.internal.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.api.Tidemark;
import dev.tidemark.internal.Descriptors;
import dev.tidemark.internal.document.Json;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a consumer's SQL may be, as far as generate can tell without an engine. */
class UserSqlTest {
  @TempDir Path folder;

  private String outcome(String expression) {
    return Descriptors.outcome(
        Descriptors.of(
            folder,
            "table: raw.t\n"
                + "columns: [{name: n, type: INT64}]\n"
                + "appends: {consumers: {name: c, into: raw.u, select: {x: "
                + Json.compact(expression)
                + "}}}\n---\ntable: raw.u\ncolumns: [{name: x, type: INT64}]"),
        null);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SUM(n)",
        "safe.max(n)",
        "1 + count (*)",
        "IF(n > 0, ANY_VALUE(n), 0)",
        "SUM((SELECT 1))",
        "HLL_COUNT.INIT(n)",
        "ROW_NUMBER() OVER () + (SELECT 0)",
        "(SELECT 0) + LAG(n) OVER w",
        "n < 1, n",
        "n,",
        "STRUCT<a INT64>(1).a, n",
        "DISTINCT n",
        "n AS m",
        "*",
        "t.*",
        "n FROM raw.other",
        "n UNION ALL SELECT 1",
        "SELECT 1"
      })
  void whatIsNotOneValueOfOneRowIsAnError(String expression) {
    assertThat(outcome(expression)).startsWith("tables/t.yaml:3:").contains(": error: ");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(SELECT SUM(i) FROM UNNEST([n]) AS i)",
        "ARRAY(SELECT ROW_NUMBER() OVER () FROM UNNEST([n]))[0]",
        "(WITH a AS (SELECT 1 AS i) SELECT MAX(i) FROM a)",
        "STRUCT<a INT64, b ARRAY<INT64>>(1, [n]).a",
        "IF(n IS DISTINCT FROM 1, 1, 2)",
        "n IS NOT DISTINCT FROM 1",
        "EXTRACT(DAY FROM committed_at)",
        "CAST(n AS INT64) * 2",
        "HLL_COUNT.EXTRACT(n)",
        "udfs.sum(n)",
        "t.from",
        "LENGTH('SUM(n), \u0001 ? {0}')"
      })
  void everythingElseIsKeptAsItIs(String expression) {
    assertThat(outcome(expression)).contains(expression + " AS x");
  }

  @Test
  void aVeryLongExpressionIsAnErrorButALongListIsNot() {
    assertThat(outcome("n" + " + 1".repeat(5000))).contains("error: this SQL is too long");
    assertThat(outcome("(".repeat(5000) + "n" + ")".repeat(5000)))
        .contains("error: this SQL is too long");
    assertThat(
            outcome(
                "IF(n IN (0" + ", -1".repeat(5000) + ")" + " OR n = 2".repeat(2000) + ", 1, 0)"))
        .doesNotContain(": error: ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"n\r\n+ 1", "n -- one\r+ 1"})
  void carriageReturnsDoNotLeaveTheSqlStale(String expression) {
    assertThat(outcome(expression)).doesNotContain("\r").containsPattern("\\+ 1\\s*\\) AS x");
    assertThat(Tidemark.project(folder).generate().successful()).isTrue();
    assertThat(Tidemark.project(folder).check().successful()).isTrue();
  }
}
