package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Columns that are renamed with {@code was}. */
class RenameTest {
  private static final String ORDERS =
      """
      table: raw.t
      columns: [{name: id, type: STRING}, {name: LAND, type: STRING WAS_LAND}, {name: TOTAL, type: INT64 WAS_TOTAL}, {name: VERSION, type: INT64 WAS_VERSION}, {name: paid_at, type: TIMESTAMP}]
      event_time: {original: none, sent: none, received: paid_at}
      RULE
      appends:
        consumers:
          name: c
          into: mart.t
          checks: {name: positive, sql: t.TOTAL > 0}
          HISTORY
          rollups: {into: mart.daily, by: LAND, measures: {name: SALES, type: INT64, sql: SUM(TOTAL) WAS_SALES}}
      """;
  private static final String DEDUPE = "dedupe: {key: id, keep: last, order_by: VERSION}";
  private static final Map<String, String> NEW_NAMES =
      Map.of("land", "country", "total", "amount", "version", "revision", "sales", "revenue");

  @TempDir Path folder;
  private Deployment deployment;

  @BeforeEach
  void start() throws IOException {
    deployment = new Deployment(folder);
    deployment.server.pollsUntilDone(0);
  }

  @AfterEach
  void stop() {
    deployment.close();
  }

  /** The descriptor with these columns under their new names. */
  private static String orders(String rule, String... renamed) {
    String yaml =
        ORDERS
            .replace("RULE", rule)
            .replace("HISTORY", rule.equals(DEDUPE) ? "" : "history: {into: mart.h}");
    for (Map.Entry<String, String> name : NEW_NAMES.entrySet()) {
      boolean isNew = List.of(renamed).contains(name.getKey());
      yaml =
          yaml.replace(" WAS_" + Text.upper(name.getKey()), isNew ? ", was: " + name.getKey() : "")
              .replace(Text.upper(name.getKey()), isNew ? name.getValue() : name.getKey());
    }
    return yaml;
  }

  /** The commits that have taken rows out of the consumer's tables. */
  private List<Long> rewrites() {
    return deployment.server.state.tables.keySet().stream()
        .filter(name -> name.matches(".*(mart\\.t|mart\\.h|daily|parts|keys|_c_changes)"))
        .map(
            name ->
                deployment.server.state.rows.table(name).commits().stream()
                    .filter(commit -> !commit.write().removed().isEmpty())
                    .count())
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {DEDUPE, "change_log: {key: id, order_by: VERSION}"})
  void everyTableFollowsAndNothingIsRebuiltOrLost(String rule) {
    deployment.describe(orders(rule)).converge();
    deployment.sql(
        "INSERT raw.t VALUES ('a', 'DE', 5, 2, '2025-02-01'), ('bad', 'DE', -1, 1, '2025-02-01')");
    deployment.call("c");
    deployment.sql("INSERT raw.t VALUES ('b', 'FR', 7, 1, '2025-02-02')");
    deployment.server.state.rows.advanceTo(deployment.server.state.rows.now().plusSeconds(60));
    List<Long> before = rewrites();

    // The first 'was' still stands when the others come.
    assertThat(deployment.describe(orders(rule, "total")).plan())
        .contains("rename column total to amount")
        .doesNotContain("warning", "add column");
    deployment.converge().describe(orders(rule, "total", "land", "version", "sales"));
    assertThat(deployment.plan()).doesNotContain("warning", "add column");
    deployment.converge().call("c");
    deployment.describe(
        orders(rule, "total", "land", "version", "sales").replaceAll(", was: \\w+", ""));
    assertThat(deployment.plan()).doesNotContain("warning");
    deployment.converge().call("c");

    assertThat(rewrites()).isEqualTo(before);
    assertThat(deployment.sql("SELECT FORMAT('%s %d', country, revenue) FROM mart.daily"))
        .containsExactlyInAnyOrder("DE 5", "FR 7");
    assertThat(deployment.sql("SELECT JSON_VALUE(source_row.amount) FROM mart.t_c_rejected"))
        .containsExactly("-1");
    deployment.sql(
        "INSERT raw.t VALUES ('a', 'DE', 99, 1, '2025-02-01'), ('b', 'FR', 8, 2, '2025-02-02')");
    deployment.call("c");
    assertThat(deployment.sql("SELECT CAST(amount AS STRING) FROM mart.t"))
        .containsExactlyInAnyOrder("5", "8");
    assertThat(deployment.audit("c", false)).doesNotContain("judged");
  }

  @Test
  void aMeasureThatChangesWithTheRenameIsStillRebuilt() {
    deployment.describe(orders(DEDUPE)).converge();
    assertThat(
            deployment
                .describe(orders(DEDUPE, "total").replace("SUM(amount)", "SUM(2 * amount)"))
                .plan())
        .contains("rebuilds it from the whole of mart.t");
  }

  @Test
  void aPlanAsksWhetherANewColumnIsARenameAndLaterRefusesToGuessWhichHoldsTheValues() {
    deployment.describe(orders(DEDUPE)).converge();
    assertThat(deployment.describe(orders(DEDUPE, "total").replace(", was: total", "")).plan())
        .contains("Is the new column amount a rename of total? If so, write was: total");
    deployment.converge();
    assertThat(deployment.describe(orders(DEDUPE, "total")).refused())
        .contains("It has both total and amount", "SET amount = total WHERE amount IS NULL");
    assertThat(deployment.describe(orders(DEDUPE, "total") + "managed: false").refused())
        .contains("so that was no rename");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {name: OLD, type: DATE} | , partition: {by: OLD} | partitions, clusters or keys | DATE '2025-01-01' | b
          {name: OLD, type: DATE} | , cluster_by: OLD | partitions, clusters or keys | DATE '2025-01-01' | b
          {name: s, fields: {name: OLD, type: DATE}} | '' | is a nested field | STRUCT(DATE '2025-01-01') | s.b
          """)
  void whatBigQueryCannotRenameGetsAMigrationThatKeepsTheValues(
      String column, String keys, String reason, String value, String path) {
    String table = "{table: raw.t, columns: [" + column + "]" + keys + "}";
    deployment.describe(table.replace("OLD", "a")).converge();
    deployment.sql("INSERT raw.t VALUES (" + value + ")");
    deployment.describe(table.replace("OLD, type", "b, was: a, type").replace("OLD", "b"));
    assertThat(deployment.refused()).contains(reason).doesNotContain("RENAME COLUMN");

    List<Resource> refusals =
        Resource.of(Documents.json("the plan", deployment.plan(ReportFormat.JSON)))
            .list("refusals");
    assertThat(refusals).hasSize(1);
    Stream.of(refusals.get(0).text("migration").split("(?<=;)\n", -1))
        .forEach(deployment.server::sql);
    assertThat(deployment.converge().sql("SELECT CAST(" + path + " AS STRING) FROM raw.t"))
        .containsExactly("2025-01-01");
  }
}
