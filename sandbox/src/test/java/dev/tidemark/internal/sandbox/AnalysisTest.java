package dev.tidemark.internal.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.problem.Problems;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@NeedsEngine
class AnalysisTest {
  private static final String CONSUMER =
      """
      table: raw.t
      columns: [{name: id, type: STRING}, {name: amount, type: INT64}]
      appends:
        consumers:
          - name: copy
            into: mart.t
            where: amount > 0
            select:
              cents: amount * 100
      ---
      table: mart.t
      columns: [{name: id, type: STRING}, {name: cents, type: INT64}]
      """;

  @TempDir Path folder;

  @TestFactory
  Stream<DynamicTest> theSqlOfEveryApprovedCaseIsValid() throws IOException {
    try (Stream<Path> cases =
        Files.list(Path.of(System.getProperty("tidemark.root"), "generator/src/test/cases"))) {
      return cases
          .filter(path -> !path.getFileName().toString().startsWith("errors"))
          .sorted()
          .toList()
          .stream()
          .map(
              path ->
                  DynamicTest.dynamicTest(
                      path.getFileName().toString(),
                      () ->
                          assertThat(Sandboxes.analyse(Build.of(path, null, new Problems())))
                              .isEmpty()));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "preset: cloud_logging",
        "preset: ga4",
        "managed: false, columns: {name: id, type: STRING}, partition: {by: _TABLE_SUFFIX}",
        "managed: false, columns: {name: id, type: STRING}, dedupe: {key: id},"
            + " partition: {by: _TABLE_SUFFIX, fallback: intraday_}"
      })
  void theSqlOfAConsumerOfAnyShardsIsValid(String keys) {
    String yaml =
        "{table: raw.t_*, views_in: mart, %s, appends: {consumers: {name: c, into: mart.u}}}";
    assertThat(Sandboxes.analyse(Sandboxes.build(folder, yaml.formatted(keys)))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "amount > 0, amuont > 0, 7:14, Unrecognized name: amuont",
    "amount > 0, amount >, 7:14, Syntax error",
    "amount > 0, amount, 7:14, BOOL",
    "amount * 100, CURRENT_DATE(), 9:16, cannot be inserted into column cents",
    "amount * 100, ABS(amount > 0), 9:16, No matching signature"
  })
  void aMistakeInTheUsersSqlPointsAtItsYamlLine(
      String right, String wrong, String position, String message) {
    assertThat(Sandboxes.analyse(Sandboxes.build(folder, CONSUMER.replace(right, wrong))))
        .singleElement()
        .asString()
        .startsWith("tables/t.yaml:" + position)
        .contains(message);
  }

  @Test
  void aMistakeOnAnyBranchOfAnOverridePointsAtItsTemplateLine() {
    StagedFiles.write(
        folder.resolve("templates/consumer.sql.ftl"),
        """
        <#include "builtin/consumer.sql.ftl">
        BEGIN
          IF FALSE THEN
            SELECT 1,
              nothing
            FROM ${table};
          END IF;
        END;
        """);
    assertThat(Sandboxes.analyse(Sandboxes.build(folder, CONSUMER)))
        .singleElement()
        .asString()
        .startsWith("templates/consumer.sql.ftl:5:7")
        .contains("Unrecognized name: nothing");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SUM(LENGTH(dta))     | Unrecognized name: dta
          AVG(LENGTH(data))    | cannot be inserted into column n
          COUNT(*) + LENGTH(data) | neither grouped nor aggregated
          """)
  void aMistakeInAMeasurePointsAtItsYamlLine(String sql, String message) {
    assertThat(
            Sandboxes.analyse(
                Sandboxes.build(
                    folder,
                    "{table: raw.t, preset: pubsub, appends: {consumers: {name: c, into: mart.t,"
                        + " rollups: {into: mart.r, measures: {name: n, type: INT64,\n"
                        + " sql: "
                        + sql
                        + "}}}}}")))
        .singleElement()
        .asString()
        .startsWith("tables/t.yaml:2:7")
        .contains(message);
  }

  @Test
  void tablesOfOneShapeEachGetTheirOwnError() {
    String table =
        "{table: raw.%s, preset: pubsub, computed: {name: n, type: INT64, sql: LENGTH(%s)}}\n---\n";
    String tables =
        table.formatted("a", "data")
            + table.formatted("b", "data")
            + table.formatted("c", "oops")
            + table.formatted("d", "oops");
    assertThat(Sandboxes.analyse(Sandboxes.build(folder, tables)))
        .hasSize(2)
        .allMatch(problem -> problem.matches("(?s)tables/t.yaml:[57]:.*oops.*"));
  }
}
