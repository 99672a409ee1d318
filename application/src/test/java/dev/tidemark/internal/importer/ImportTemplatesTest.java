package dev.tidemark.internal.importer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Projects;
import dev.tidemark.Recorder;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.task.Import;
import dev.tidemark.internal.task.ImportRequest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Import of templates, of dbt's files, and of saved queries of INFORMATION_SCHEMA. */
class ImportTemplatesTest {
  private static final String CATALOG =
      """
      {"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/catalog/v1.json"},
       "nodes": {"model.shop.v": {"metadata": {"type": "view", "schema": "dbt", "name": "v", "database": "acme-prod"}, "columns": {}}},
       "sources": {"source.shop.tills.baskets": {
         "metadata": {"type": "table", "schema": "raw", "name": "basket_v2", "database": "acme-prod", "comment": null},
         "columns": {
           "lines.sku": {"type": "STRING", "index": 3, "name": "lines.sku", "comment": "The code."},
           "lines": {"type": "ARRAY<STRUCT<sku STRING, price NUMERIC(10, 2)>>", "index": 2, "name": "lines", "comment": null},
           "Seen": {"type": "TIMESTAMP", "index": 1, "name": "Seen", "comment": ""}},
         "stats": {"partitioning_type": {"value": "Seen"}, "clustering_fields": {"value": "Seen"}}}}}
      """;

  @TempDir Path folder;
  private final Recorder console = new Recorder();

  private void run(List<String> vars, String... namesAndContents) {
    List<Path> files = new ArrayList<>();
    for (int i = 0; i < namesAndContents.length; i += 2) {
      files.add(Projects.write(folder, namesAndContents[i], namesAndContents[i + 1]));
    }
    Import.run(
        new ImportRequest(files, null, null, null, vars, folder.resolve("project"), false),
        null,
        console);
  }

  private void run(String... namesAndContents) {
    run(List.of(), namesAndContents);
  }

  private AbstractStringAssert<?> descriptor(String path) {
    assertThat(Projects.outcome(folder.resolve("project"), null)).doesNotContain(": error: ");
    return assertThat(folder.resolve("project/tables/" + path + ".yaml")).content(UTF_8);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "`${P}.${D}.t`",
        "{P}.{D}.t",
        "`{{ P }}`.{{D}}.t",
        "`@P.@D.t`",
        "$P.$D.t",
        "{{ var('P') }}.{{ env_var(\"D\", 'other') }}.t"
      })
  void aPlaceholderIsFilledHoweverItIsWrittenAndOtherTextStays(String name) {
    String ddl =
        "-- For ${nobody}.\nCREATE TABLE "
            + name
            + " (a STRING OPTIONS (description = 'Like {x} or me@D.'))";
    assertThatThrownBy(() -> run("a.sql", ddl)).isInstanceOf(Failure.class);
    assertThat(console.toString())
        .contains("a.sql:2:", "--var P=VALUE")
        .doesNotContain("--var x", "--var nobody");

    run(List.of("P=acme-prod", "D=shop"), "a.sql", ddl);
    descriptor("shop/t").contains("table: shop.t", "Like {x} or me@D.");
    assertThat(folder.resolve("project/tidemark.yaml")).content().contains("acme-prod");
  }

  @ParameterizedTest
  @ValueSource(strings = {"P", "=a", "P=a\nb", "a b=c"})
  void aValueThatIsNoAssignmentIsRefused(String given) {
    assertThatThrownBy(() -> run(List.of(given), "a.sql", "CREATE TABLE d.t (a INT64)"))
        .hasMessageContaining("--var PROJECT=my-project");
  }

  @ParameterizedTest
  @CsvSource({"misspelt=x, lockers", "dataset=given, given"})
  void dbtsDefaultHoldsUnlessAValueIsGiven(String given, String dataset) {
    run(
        List.of(given),
        "sources.yml",
        """
        sources:
          - name: s
            schema: "{{ var('dataset', 'lockers') }}"
            tables: [{name: t, columns: [{name: door, data_type: string}]}]
        """);
    descriptor(dataset + "/t").contains("name: door");
    assertThat(console.toString().contains("No file has a placeholder called misspelt"))
        .isEqualTo(dataset.equals("lockers"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"RECORD[]", "array", "array<struct<sku string>>", "struct<sku string>[]"})
  void aRepeatedRecordKeepsItsModeAndItsFieldsDescriptions(String type) {
    run(
        "sources.yml",
        "sources: [{name: d, tables: [{name: t, columns: [{name: lines.sku, data_type: string,"
            + " description: The code.}, {name: lines, data_type: '"
            + type
            + "'}]}]}]");
    descriptor("d/t")
        .contains(
            "type: STRUCT\n    mode: REPEATED",
            "- {name: sku, type: STRING, description: The code.}");
  }

  @Test
  void aCatalogGivesItsTablesWithTheirColumnsInOrder() {
    run("catalog.json", CATALOG);
    descriptor("raw/basket_v2")
        .isEqualTo(
            """
            table: raw.basket_v2
            managed: false
            columns:
              - {name: Seen, type: TIMESTAMP}
              - name: lines
                type: STRUCT
                mode: REPEATED
                fields:
                  - {name: sku, type: STRING, description: The code.}
                  - {name: price, type: "NUMERIC(10, 2)"}
            partition: {by: Seen, granularity: day}
            cluster_by: [Seen]
            """);
    assertThat(console.toString())
        .contains("taken to be by day", "Left dbt.v alone", "Imported 1 table");
  }

  @Test
  void sourcesWithoutTypesTakeThemAndTheirNamesFromTheCatalog() {
    run(
        "sources.yml",
        """
        sources:
          - name: tills
            schema: "{{ target.schema }}_raw"
            loaded_at_field: seen
            tables: [{name: baskets, description: Paid., columns: [{name: seen, description: When.}, {name: gone}]}]
        """,
        "catalog.json",
        CATALOG);
    descriptor("raw/basket_v2")
        .contains(
            "description: Paid.",
            "{name: Seen, type: TIMESTAMP, description: When.}",
            "The code.",
            "ingestion_time: {column: Seen");
    assertThat(console.toString()).contains("the column 'gone' is left out");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
"""
table_name,ddl\r
t,"CREATE TABLE `p-123456.d.t`\r
(\r
  id STRING OPTIONS(description=""An id"")\r
);"\r
""",
        "Tables\n\nDDL;x\n\"CREATE TABLE d.t (id STRING OPTIONS(description='An id'));\";1\n;\n",
        "ddl\nCREATE TABLE d.t (id STRING OPTIONS(description='An id'));",
        "[{\"ddl\": \"CREATE TABLE d.t (\\n"
            + " id STRING OPTIONS(description='An id'));\"}, {\"ddl\": \"CREATE VIEW d.v AS SELECT"
            + " 1\"}]",
"""
{"ddl": "CREATE VIEW d.v AS SELECT 1"}
{"ddl": "CREATE TABLE d.t (id STRING OPTIONS(description='An id'))"}
"""
      })
  void theColumnDdlIsReadAsAQuerysResultIsSaved(String text) {
    run("results", text);
    descriptor("d/t").contains("{name: id, type: STRING, description: An id}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GENERATED ALWAYS AS (AI.EMBED(a, endpoint => 'x')) STORED OPTIONS (asynchronous = TRUE)",
        "GENERATED BY DEFAULT AS IDENTITY (START WITH 0 INCREMENT BY 5)",
        "AS (a + 1) STORED"
      })
  void aGeneratedColumnIsKeptAsAPlainOne(String rule) {
    run("a.sql", "CREATE TABLE d.t (id INT64 " + rule + ", a INT64)");
    descriptor("d/t").contains("{name: id, type: INT64}", "{name: a, type: INT64}");
    assertThat(console.toString())
        .containsOnlyOnce("warning:")
        .contains("'id' is a generated column");
  }

  @Test
  void amplitudeWithoutItsUsualServerTimeTakesTheUploadsTime() {
    run(
        "a.sql",
        "CREATE TABLE d.t (uuid STRING, client_event_time TIMESTAMP, client_upload_time TIMESTAMP,"
            + " event_time TIMESTAMP, server_upload_time TIMESTAMP) PARTITION BY DATE(event_time)");
    descriptor("d/t").contains("preset: amplitude", "received: server_upload_time");
    assertThat(console.toString()).contains("it has no server_received_time");
  }

  @Test
  void inputPastALimitIsRefusedByThatLimit() {
    assertThatThrownBy(
            () ->
                run(
                    "sources.yml",
                        "sources: [{name: d, tables: [{name: t, columns: [{name: "
                            + "a.".repeat(1500)
                            + "a, data_type: date}]}]}]",
                    "a.sql", "CREATE TABLE d.t (" + "a DATE, ".repeat(100_000) + ")"))
        .isInstanceOf(Failure.class);
    assertThat(console.toString())
        .contains("more than 15 levels of fields", "limit of 100,000 columns");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a STRING DEFAULT '{{ V }}')",
        "a DATE DEFAULT '${V}')",
        "a INT64) OPTIONS (kms_key_name = 'projects/${V}/locations/us/keyRings/r/cryptoKeys/k')"
      })
  void aPlaceholderInAValueIsNotTakenForText(String rest) {
    assertThatThrownBy(() -> run("a.sql", "CREATE TABLE d.t (" + rest)).isInstanceOf(Failure.class);
    assertThat(console.toString()).contains("--var V=VALUE");
  }

  @Test
  void savedDdlIsNoTemplateAndItsClonesAreLeftOut() {
    run(
        List.of("V=x"),
        "a.csv",
        """
        ddl
        CREATE TABLE d.t (a INT64 OPTIONS (description = 'A ${V}'))
        CREATE TABLE d.u CLONE d.t;
        """);
    descriptor("d/t").contains("A ${V}");
    assertThat(console.toString()).contains("d.u is left out");
  }

  private static String sourceIn(String schema) {
    return """
    sources:
      - name: s
        schema: "%s"
        tables: [{name: t, columns: [{name: door, data_type: string}]}]
    """
        .formatted(schema);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'in_' ~ target.name",
        "default=(target.name | replace(')', '')) ~ '_in'",
        "env_var('OTHER', target.schema)"
      })
  void aDefaultThatOnlyDbtCanWorkOutIsNotNeededBesideAValue(String otherwise) {
    String sources = sourceIn("{{ var('place', " + otherwise + ") }}");
    assertThatThrownBy(() -> run("sources.yml", sources)).isInstanceOf(Failure.class);
    assertThat(console.toString()).contains("sources.yml:3:", "--var place=VALUE");
    run(List.of("place=lockers"), "sources.yml", sources);
    descriptor("lockers/t").contains("name: door");
  }

  @Test
  void aDefaultMayBeAnotherVariableWithItsOwn() {
    run("sources.yml", sourceIn("{{ var('place', env_var('PLACE', 'lockers')) }}"));
    descriptor("lockers/t").contains("name: door");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"`MY_PROJECT.DATASET.t`", "MY_PROJECT.DATASET.t", "`<MY_PROJECT>.[DATASET].t`"})
  void aBareWordInATablesNameIsFilledAndAColumnOfThatNameStays(String name) {
    String ddl = "CREATE TABLE " + name + " (DATASET STRING)";
    assertThatThrownBy(() -> run("a.sql", ddl)).isInstanceOf(Failure.class);
    assertThat(console.toString()).contains("a.sql:1:", "edit the name, or fill it in with --var ");
    run(List.of("MY_PROJECT=acme-prod", "DATASET=shop"), "a.sql", ddl);
    descriptor("shop/t").contains("table: shop.t", "name: DATASET");
    assertThat(folder.resolve("project/tidemark.yaml")).content().contains("acme-prod");
    assertThat(console.toString()).doesNotContain("No file has a placeholder");
  }

  @Test
  void aBareWordIsTextWhereTheFileMarksItsPlaceholders() {
    run(List.of("tenant=shop"), "a.sql", "CREATE TABLE ${tenant}.tenant (a STRING)");
    descriptor("shop/tenant").contains("table: shop.tenant");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a.sqlx | /* Tills. */\\nconfig {\\nschema: \"raw\",\\nname: \"tills\"\\n}",
        "a.sqlx | -- Tills.\\nconfig { type: \"operations\" }\\nCREATE TABLE ${self()} (a INT64)",
        "a.js | // Tills.\\ndeclare({schema: \"raw\", name: \"tills\"});"
      })
  void dataformIsNamedWithTheWayOn(String file, String text) {
    assertThatThrownBy(() -> run(file, text.replace("\\n", "\n"))).isInstanceOf(Failure.class);
    assertThat(console.toString())
        .contains(file + ":2:1: error: this is Dataform", "import --dataset");
    assertThat(folder.resolve("project")).doesNotExist();
  }
}
