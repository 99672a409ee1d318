package dev.tidemark.internal.importer;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Projects;
import dev.tidemark.Recorder;
import dev.tidemark.api.Tidemark;
import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.files.FileNames;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.load.ProjectLoader;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.syntax.ColumnSql;
import dev.tidemark.internal.task.Import;
import dev.tidemark.internal.task.ImportRequest;
import dev.tidemark.internal.task.Init;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImportTest {
  @TempDir Path folder;
  private final Recorder console = new Recorder();

  private Path project() {
    return folder.resolve("project");
  }

  private void run(String table, boolean force, Path... files) {
    Import.run(
        new ImportRequest(List.of(files), null, table, null, List.of(), project(), force),
        null,
        console);
  }

  private Path resource(String columns, String more) {
    List<Object> fields =
        Arrays.stream(columns.split(", ", -1))
            .map(
                column ->
                    (Object)
                        Json.object("name", column.split(" ", -1)[0])
                            .with(
                                "type",
                                column.contains(" ") ? column.split(" ", -1)[1] : "TIMESTAMP"))
            .toList();
    return Projects.write(
        folder,
        "resource.json",
        "{\"tableReference\": {\"projectId\": \"acme-prod\", \"datasetId\": \"d\", \"tableId\":"
            + " \"t\"}, \"schema\": {\"fields\": "
            + Json.compact(fields)
            + "}"
            + more.replace('\'', '"')
            + "}");
  }

  private static List<String> ddl(Path project) {
    Problems problems = new Problems();
    Project loaded = ProjectLoader.load(project, null, problems);
    assertThat(problems.hasErrors()).as(() -> Projects.outcome(project, null)).isFalse();
    return loaded.tables().get(0).columns().stream().map(ColumnSql::definition).toList();
  }

  /** The sandbox's tests show that columns_from gives each file's own columns. */
  @TestFactory
  Stream<DynamicTest> everyPublicSchemaAndItsGeneratedDdlGiveItsColumnsOrItsFaultIsNamed() {
    Map<String, String> faulty =
        Map.of(
            "moz_attributable_clients_include_tags.yaml",
            "the YAML tag !include-field-description",
            "protoc_default_and_policy_tags.json",
            "GENERATE_UUID() gives STRING, but 'a' is INT64");
    return FileNames.list(Projects.corpus("schemas"), Set.of(), ".json", ".yaml")
        .entrySet()
        .stream()
        .map(
            file ->
                DynamicTest.dynamicTest(
                    file.getKey(),
                    () -> {
                      if (faulty.containsKey(file.getKey())) {
                        assertThatThrownBy(() -> run("raw.t", true, file.getValue()))
                            .isInstanceOf(Failure.class);
                        assertThat(console.toString()).contains(faulty.get(file.getKey()));
                      } else {
                        requireSameColumnsAndRoundTrip(file.getValue());
                      }
                    }));
  }

  private void requireSameColumnsAndRoundTrip(Path schema) {
    Path direct =
        Projects.of(folder.resolve("direct"), "table: raw.t\ncolumns_from: '" + schema + "'");
    run("raw.t", true, schema);
    requireSameColumns(direct);
    String generated = Build.of(direct, null, new Problems()).artifacts().get(0).sql();
    run(null, true, Projects.write(folder, "generated.sql", generated));
    requireSameColumns(direct);
    if (!hasPreset()) {
      assertThat(
              Build.of(project(), null, new Problems()).artifacts().stream()
                  .filter(each -> each.kind() == Kind.TABLE)
                  .map(each -> withoutComments(each.sql())))
          .isSubsetOf(withoutComments(generated));
    }
  }

  private static String withoutComments(String sql) {
    return sql.replaceAll("(?m)^--.*\n|`[\\w-]+\\.(?=raw)", "");
  }

  /** A preset puts its own columns first. */
  private void requireSameColumns(Path direct) {
    assertThat(ddl(project())).containsExactlyInAnyOrderElementsOf(ddl(direct));
    if (!hasPreset()) {
      assertThat(ddl(project())).isEqualTo(ddl(direct));
    }
  }

  private boolean hasPreset() {
    return Documents.read(project().resolve("tables/raw/t.yaml"), "t.yaml", new Problems())
            .get(0)
            .get("preset")
        != null;
  }

  @Test
  void aTableResourceIsCarriedOverTidily() {
    Path file =
        Projects.write(
            folder,
            "t.json",
            """
            {"tableReference": {"projectId": "acme-prod", "datasetId": "shop", "tableId": "orders"},
             "type": "TABLE", "location": "EU", "description": "Orders: all of them.", "labels": {"team": "none"},
             "friendlyName": "Orders", "requirePartitionFilter": true, "clustering": {"fields": ["no"]},
             "timePartitioning": {"type": "MONTH", "field": "at", "expirationMs": "129600000"},
             "tableConstraints": {"primaryKey": {"columns": ["no"]}},
             "schema": {"fields": [
               {"name": "no", "type": "INTEGER", "mode": "REQUIRED", "descripton": "Misspelt."},
               {"name": "at", "type": "TIMESTAMP", "defaultValueExpression": "CURRENT_TIMESTAMP()"},
               {"name": "lines", "type": "RECORD", "mode": "REPEATED", "fields": [
                 {"name": "price", "type": "NUMERIC", "precision": "10", "scale": "2", "description": "none",
                  "policyTags": {"names": ["pii"]}}]}]}}
            """);
    run(null, false, file);
    assertThat(project().resolve("tables/shop/orders.yaml"))
        .hasContent(
            """
            table: shop.orders
            description: "Orders: all of them."
            labels: {team: "none"}
            options: {friendly_name: Orders}
            columns:
              - {name: "no", type: INT64, mode: REQUIRED}
              - {name: at, type: TIMESTAMP, default: CURRENT_TIMESTAMP()}
              - name: lines
                type: STRUCT
                mode: REPEATED
                fields:
                  - {name: price, type: "NUMERIC(10, 2)", description: "none"}
            partition: {by: at, granularity: month, expire_after: 1d 12h, require_filter: true}
            cluster_by: ["no"]
            """);
    assertThat(project().resolve("tidemark.yaml"))
        .hasContent("version: 1\nproject: acme-prod\nlocation: EU\ndatasets: [shop]");
    assertThat(console.toString())
        .contains(
            "did you mean 'description'?",
            "policy tag on 'price'",
            "'tableConstraints' is not carried over");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          id STRING, received_at, uuid_ts, original_timestamp STRING, loaded_at | , 'timePartitioning': {'type': 'DAY'} | segment | event_time: {sent: none, prefer: none}
          id STRING, received_at, uuid_ts, context_source_id STRING | , 'timePartitioning': {'type': 'DAY', 'field': 'received_at'} | rudderstack | dedupe: {order_by: [received_at]}
          event_id STRING, collector_tstamp, dvce_created_tstamp | , 'timePartitioning': {'field': 'collector_tstamp'} | snowplow | partition: {by: collector_tstamp, granularity: day}
          uuid STRING, client_event_time, server_received_time, event_time | "" | amplitude | late_data: {buffer: none}
          subscription_name STRING, message_id STRING, publish_time, data JSON | , 'timePartitioning': {'type': 'HOUR'} | pubsub | {name: attributes, type: none}
          """)
  void aVendorsTableGetsItsPresetAdjusted(
      String columns, String partitioning, String preset, String adjustment) {
    run(null, false, resource(columns, partitioning));
    assertThat(project().resolve("tables/d/t.yaml"))
        .content()
        .startsWith("table: d.t\npreset: " + preset + "\nmanaged: false\n")
        .contains(adjustment);
    assertThat(ddl(project()))
        .map(definition -> definition.split(" ", -1)[0])
        .containsExactlyInAnyOrder(columns.replaceAll(" [A-Z]+", "").split(", ", -1));
  }

  @Test
  void eachDatasetKeepsItsLocationAndNothingIsDroppedOrInheritedSilently() throws IOException {
    Path first =
        resource("a", ", 'location': 'EU', 'numRows': '1', 'time_partitioning': {'type': 'DAY'}");
    Path second =
        Projects.write(
            folder,
            "us.json",
            Files.readString(first).replace("\"d\"", "\"us\"").replace("EU", "US"));
    run(null, false, first, second);
    assertThat(project().resolve("tidemark.yaml"))
        .content()
        .contains("location: EU\ndatasets: {d: {}, us: {location: US}}");
    assertThat(console.toString())
        .contains("did you mean 'timePartitioning'?")
        .doesNotContain("'numRows'");
    Projects.write(
        project(),
        "tidemark.yaml",
        "{project: acme-prod, location: US, datasets: d, defaults: {partition: {}}}");
    run(null, true, first);
    assertThat(console.toString())
        .contains(
            "inherit partition from 'defaults'", "d.t is in EU, but its dataset is declared in US");
  }

  @Test
  void aTeamsOwnEventTableIsNotTakenForAVendors() {
    run(
        null,
        false,
        resource("id STRING, original_timestamp, sent_at, received_at, loaded_at", ""));
    assertThat(project().resolve("tables/d/t.yaml")).content().doesNotContain("preset", "managed");
  }

  @Test
  void nothingIsOverwrittenWithoutForceAndOneBadFileWritesNothing() {
    Path good =
        Projects.write(
            folder, "shop.orders.schema.json", "[{\"name\": \"a\", \"type\": \"DATE\"}]");
    assertThatThrownBy(
            () -> run(null, false, good, Projects.write(folder, "bad.json", "[{\"name\": \"a\"}]")))
        .isInstanceOf(Failure.class);
    assertThat(project()).doesNotExist();
    run(null, false, good);
    Path descriptor = Projects.write(project(), "tables/shop/orders.yaml", "# mine");
    assertThatThrownBy(() -> run(null, false, good)).isInstanceOf(Failure.class);
    assertThat(descriptor).hasContent("# mine");
    run(null, true, good);
    assertThat(descriptor).content().contains("DATE");
  }

  @ParameterizedTest
  @ValueSource(strings = {"..", "../../x", "/x", ""})
  void noNameInAFileLeadsOutsideTheProject(String name) throws IOException {
    Path file = resource("a", "");
    Files.writeString(file, Files.readString(file).replace("\"d\"", "\"" + name + "\""));
    assertThatThrownBy(() -> run(null, false, file)).isInstanceOf(Failure.class);
    assertThat(folder.toFile().list()).containsExactly("resource.json");
  }

  @Test
  void anyTextSurvivesTheDescriptor() {
    List<String> pieces =
        List.of(
            "a", " ", ":", "#", ",", "\"", "'", "\\", "\n", "\r", "\t", "\u0085", "\u007F",
            "\uFEFF", "😀", "{", "]", "&", "*", "!", "%", "-", "null", "none", "é");
    Random random = new Random(1);
    List<Object> fields =
        IntStream.range(0, 500)
            .mapToObj(
                i ->
                    (Object)
                        Json.object("name", "c" + i)
                            .with("type", "STRING")
                            .with(
                                "description",
                                random
                                    .ints(1 + i % 4, 0, pieces.size())
                                    .mapToObj(pieces::get)
                                    .collect(joining())))
            .toList();
    Path file = Projects.write(folder.resolve("direct"), "schema.json", Json.compact(fields));
    run("raw.t", false, file);
    assertThat(ddl(project()))
        .hasSize(500)
        .isEqualTo(
            ddl(Projects.of(folder.resolve("direct"), "table: raw.t\ncolumns_from: schema.json")));
  }

  @Test
  void initWritesAProjectThatPassesCheckAndNeverOverwrites() {
    Init.run(Workspace.of(project(), null, null), "acme-prod", console);
    assertThat(Tidemark.project(project()).check().successful()).isTrue();
    assertThat(project().resolve(".gitignore")).content().contains("/sql-*/");
    Init.showPluginSnippet("1.2.3", console);
    assertThat(console.toString()).contains("<version>1.2.3</version>");
    assertThatThrownBy(() -> Init.run(Workspace.of(project(), null, null), null, console))
        .hasMessageContaining("exists already");
  }

  @Test
  void initKeepsAGitignoreAndWritesWhereCheckWillLook() {
    StagedFiles.write(project().resolve(".gitignore"), "mine\n");
    Path output = folder.resolve("elsewhere");
    Init.run(Workspace.of(project(), output, "dev"), null, console);
    assertThat(project().resolve(".gitignore")).hasContent("mine");
    assertThat(Tidemark.project(project()).withOutputDirectory(output).check().successful())
        .isTrue();
  }
}
