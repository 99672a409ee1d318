package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.artifact.Storage;
import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.output.Generate;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.testserver.Doc;
import dev.tidemark.internal.testserver.Recorder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** After apply, the plan is empty and a second apply writes nothing. */
class ConvergenceTest extends DeploymentTest {
  private static final List<List<String>> WIDENINGS =
      List.of(
          List.of("INT64", "NUMERIC", "BIGNUMERIC"),
          List.of("STRING(5)", "STRING(50)", "STRING"),
          List.of("NUMERIC(5, 2)", "NUMERIC(9, 3)", "NUMERIC", "FLOAT64"),
          List.of("DATE"),
          List.of("RANGE<DATE>"),
          List.of("JSON"));

  @ParameterizedTest
  @CsvSource({"sensors,", "segment,", "mobile,", "mobile, dev"})
  void everySample(String sample, String environment) {
    Path project = Deployment.ROOT.resolve("samples/" + sample + "/src/main/bigquery");
    deployment.workspace = Workspace.of(project, null, environment);
    Function<Table, String> ddl = Storage.assumedDdl();
    for (Table table : deployment.workspace.build(new Recorder()).project().tables()) {
      if (!table.managed()) {
        server.sql(
            "CREATE SCHEMA IF NOT EXISTS `" + table.name().datasetName() + "`;" + ddl.apply(table));
      }
    }
    server.pageSize(2);
    assertThat(deployment.converge().plan())
        .endsWith("No changes: BigQuery matches the descriptors.");
    assertThat(server.state.tables.keySet())
        .isNotEmpty()
        .allMatch(name -> name.startsWith(environment == null ? "acme-prod." : "acme-dev."));
  }

  @ParameterizedTest
  @ValueSource(strings = {"types", "partitions"})
  void everyTypeAndPartitioning(String name) {
    Path project = Deployment.ROOT.resolve("generator/src/test/cases/" + name);
    deployment.workspace = Workspace.of(project, folder.resolve("sql"), null);
    Generate.run(deployment.workspace, new Recorder());
    Stream.of("acme-prod", "example.com:acme", "other-project")
        .forEach(id -> server.sql("CREATE SCHEMA `" + id + ".raw`"));
    assertThat(deployment.converge().plan()).contains("No changes").doesNotContain("warning");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6})
  void anySequenceOfLegalChanges(int seed) {
    Random random = new Random(seed);
    List<Doc> columns =
        new ArrayList<>(
            List.of(
                Doc.of("name", "received_at", "type", "TIMESTAMP"),
                Doc.of("name", "id", "type", "STRING", "mode", "REQUIRED")));
    List<Doc> fields =
        new ArrayList<>(List.of(Doc.of("name", "first", "type", "INT64", "mode", "REQUIRED")));
    columns.add(
        Doc.of(
            "name",
            "nested",
            "type",
            "STRUCT",
            "mode",
            seed % 2 == 0 ? "REPEATED" : null,
            "fields",
            fields));
    Doc table =
        Doc.of(
            "table",
            "raw.t",
            "columns",
            columns,
            "partition",
            new Doc(),
            "event_time",
            Doc.of("original", "none", "sent", "none"),
            "appends",
            Doc.of("consumers", Doc.of("name", "copy", "into", "mart.t")));
    for (int round = 0; round < 5; round++) {
      deployment
          .describe(Json.compact(table).replace("\"none\"", "none"))
          .converge("WIDEN", "EXPIRY");
      assertThat(deployment.plan()).as("round %d", round).contains("No changes");
      assertThat(deployment.table("raw.t_corrected").child("schema").list("fields"))
          .hasSize(columns.size() + 3);
      for (int change = 0; change < 4; change++) {
        change(table, random.nextBoolean() ? columns : fields, "c" + round + change, random);
      }
    }
  }

  private static void change(Doc table, List<Doc> level, String fresh, Random random) {
    boolean top = level.get(0).text("name").equals("received_at");
    Doc column = level.get(random.nextInt(level.size()));
    switch (random.nextInt(11)) {
      case 0, 1 ->
          level.add(
              top ? 1 : level.size(),
              Doc.of(
                  "name", fresh, "type", WIDENINGS.get(random.nextInt(WIDENINGS.size())).get(0)));
      case 2 -> table.list("columns").add(Doc.of("name", fresh, "type", "INT64", "default", "7"));
      case 3 ->
          column.put("description", random.nextBoolean() ? "none" : "It's \"" + fresh + "\"\n");
      case 4 -> column.remove("mode", "REQUIRED");
      case 5, 6 ->
          WIDENINGS.stream()
              .filter(chain -> chain.subList(0, chain.size() - 1).contains(column.text("type")))
              .findFirst()
              .ifPresent(
                  chain -> column.put("type", chain.get(chain.indexOf(column.text("type")) + 1)));
      case 7 ->
          table.putAll(
              Doc.of(
                  "labels",
                  Doc.of("round", random.nextBoolean() ? "none" : fresh),
                  "description",
                  random.nextBoolean() ? "none" : fresh));
      case 8 -> {
        table.list("columns").add(Doc.of("name", fresh, "type", "BOOL"));
        table.put("cluster_by", random.nextBoolean() ? "none" : List.of("id", fresh));
      }
      case 9 ->
          table.put(
              "partition",
              Doc.of(
                  "expire_after",
                  random.nextBoolean() ? "none" : 1 + random.nextInt(9999) + "h",
                  "require_filter",
                  random.nextBoolean()));
      default ->
          table.putAll(
              Doc.of(
                  "changes",
                  random.nextBoolean() ? "none" : new Doc(),
                  "options",
                  Doc.of("friendly_name", random.nextBoolean() ? "none" : fresh)));
    }
  }
}
