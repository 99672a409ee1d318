package dev.tidemark.internal.importer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Projects;
import dev.tidemark.Recorder;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.task.Import;
import dev.tidemark.internal.task.ImportRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Import of the files that teams keep, and of the tables that vendors own. */
class ImportFormatsTest {
  @TempDir Path folder;
  private final Recorder console = new Recorder();

  private void run(String name, String content, String table, String... vars) {
    Import.run(
        new ImportRequest(
            List.of(Projects.write(folder, name, content)),
            null,
            table,
            null,
            List.of(vars),
            folder.resolve("project"),
            false),
        null,
        console);
  }

  private AbstractStringAssert<?> descriptor(String path) {
    assertThat(Projects.outcome(folder.resolve("project"), null)).doesNotContain(": error: ");
    return assertThat(folder.resolve("project/tables/" + path + ".yaml")).content(UTF_8);
  }

  @Test
  void createTableIsReadAsBigQueryPrintsItAndAsPeopleWriteIt() {
    run(
        "schema.sql",
        """
        -- The shop's tables; applied by hand.
        CREATE SCHEMA IF NOT EXISTS shop;
        CREATE TABLE `acme-prod.shop.orders`
        (
          id INT64 NOT NULL OPTIONS(description="The order's number; unique."),
          `at` TIMESTAMP DEFAULT CURRENT_TIMESTAMP(),
          lines ARRAY<STRUCT<sku STRING(20), price NUMERIC(10, 2)>>
        )
        PARTITION BY TIMESTAMP_TRUNC(`at`, MONTH)
        CLUSTER BY id
        OPTIONS(partition_expiration_days=90.0, require_partition_filter=true, labels=[("team", "shop")]);
        /* No semicolon follows. */
        create or replace table acme-prod.shop.stock (sku string, shelf int64, # Counted from the door.
        ) partition by range_bucket(shelf, generate_array(0, 100, 10))
        CREATE VIEW shop.v AS SELECT 1 AS one
        """,
        null);
    descriptor("shop/orders")
        .isEqualTo(
            """
            table: shop.orders
            labels: {team: shop}
            columns:
              - {name: id, type: INT64, mode: REQUIRED, description: The order's number; unique.}
              - {name: at, type: TIMESTAMP, default: CURRENT_TIMESTAMP()}
              - name: lines
                type: STRUCT
                mode: REPEATED
                fields:
                  - {name: sku, type: STRING(20)}
                  - {name: price, type: "NUMERIC(10, 2)"}
            partition: {by: at, granularity: month, expire_after: 90d, require_filter: true}
            cluster_by: [id]
            """);
    descriptor("shop/stock").contains("by: shelf", "start: 0, end: 100, interval: 10");
    assertThat(console.toString())
        .contains("schema.sql:15:1: warning: this statement creates no ordinary table");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "room:string,guests:integer,seen:timestamp",
        "'room,guests:INTEGER, seen:TIMESTAMP'\n",
        "room:STRING\r\nguests:INT64\r\nseen:TIMESTAMP\r\n"
      })
  void theSchemaOfBqsCommandLineIsRead(String text) {
    run("raw.visits.txt", text, null);
    descriptor("raw/visits")
        .contains(
            "{name: room, type: STRING}",
            "{name: guests, type: INT64}",
            "{name: seen, type: TIMESTAMP}");
  }

  @Test
  void aDbtSourceIsSomeoneElsesTableWithItsArrivalColumn() {
    run(
        "sources.yml",
        """
        version: 2
        sources:
          - name: hotel
            schema: raw
            config: {loaded_at_field: seen}
            tables:
              - name: stays
                identifier: visits
                columns:
                  - {name: seen, data_type: timestamp}
                  - {name: guest.name, data_type: string}
                  - {name: note}
        """,
        null);
    descriptor("raw/visits")
        .contains(
            "managed: false",
            "ingestion_time: {column: seen, set_by: writer}",
            "- {name: name, type: STRING}");
    assertThat(console.toString())
        .contains("sources.yml:12:13: warning: the column 'note' is left out");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          a.sql  | CREATE TABLE d.t (/a INT64/b STRING)                   | 3 | expected ','
          a.sql  | /CREATE TABLE d.t AS SELECT 1 AS a                     | 2 | does not list the table's columns
          a.sql  | CREATE TABLE d.t (a INT64);/ALTER TABLE d.t ADD COLUMN b DATE | 2 | does not apply ALTER TABLE
          a.sql  | /CREATE TABLE {{ dataset }}.t (a INT64)                | 2 | {{ dataset }} has no value
          a.sql  | CREATE TABLE d.t (/a VARCHAR(10))                      | 2 | VARCHAR
          a.sql  | CREATE TABLE d.t (/a STRING OPTIONS(description='open) | 2 | not closed
          a.txt  | a:STRING/b:STRNG                                       | 2 | did you mean
          a.tf   | /resource "google_bigquery_table" "t" {/  schema = <<EOF/[]/EOF/} | 2 | this is Terraform
          a.yml  | sources:/- name: "{{ var('d') }}"/  tables: [{name: t}] | 2 | --var d=VALUE
          a.yml  | sources:/- name: d/  schema: "{% if a %}b{% endif %}"/  tables: [{name: t}] | 3 | Jinja
          a.yml  | /sources:/- {name: d, tables: [{name: t, columns: [{name: a}]}]} | 2 | catalog.json
          a.sql  | CREATE TABLE d.t (/{% for a in b %} a INT64)           | 2 | render this template
          a.csv  | name,ddl/a,CREATE TABLE d.t (a INT64)/b,                | 3 | no CREATE statement
          a.csv  | name,ddl/a,"CREATE TABLE d.t (/a INT64/b DATE)"         | 4 | expected ','
          """)
  void whatCannotBeReadIsRefusedByLineWithItsCause(
      String name, String text, int line, String cause) {
    assertThatThrownBy(() -> run(name, text.replace('/', '\n'), null)).isInstanceOf(Failure.class);
    assertThat(console.toString())
        .contains(name + ":" + line + ":", cause)
        .containsOnlyOnce("error:");
    assertThat(folder.resolve("project")).doesNotExist();
  }

  @Test
  void aSecondImportAddsNewTablesAndLeavesDescribedOnesAlone() {
    run("a.sql", "CREATE TABLE d.one (a INT64)", null);
    Path edited =
        Projects.write(
            folder,
            "project/tables/d/one.yaml",
            "{table: d.one, columns: {name: mine, type: DATE}}");
    run(
        "a.sql",
        "CREATE TABLE d.one (a INT64); CREATE TABLE d.other (a INT64); CREATE TABLE d.skipped (a"
            + " INT64)",
        "o*");
    assertThat(edited).content().contains("mine");
    assertThat(folder.resolve("project/tables/d").toFile().list())
        .containsExactlyInAnyOrder("one.yaml", "other.yaml");
  }

  @Test
  void shardsBecomeOneDescriptorWithTheNewestColumnsButABackupStaysATable() {
    run(
        "a.sql",
        """
        CREATE TABLE d.hits_20250102 (a INT64, b INT64); CREATE TABLE d.hits_20250101 (a INT64);
        CREATE TABLE d.backup_20250101 (a INT64);
        CREATE TABLE ga.events_intraday_20250101 (event_timestamp INT64, event_name STRING, user_pseudo_id STRING,
          event_params ARRAY<STRUCT<key STRING, value STRUCT<string_value STRING>>>);
        """,
        null);
    descriptor("d/hits_shards")
        .contains("d.hits_*", "managed: false", "name: b", "partition: {by: _TABLE_SUFFIX}");
    descriptor("d/backup_20250101").doesNotContain("managed");
    descriptor("ga/events_shards").contains("ga.events_*", "preset: ga4", "views_in: ga_views");
    assertThat(console.toString()).contains("event_time.time_zone", "Imported 3 tables");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          _fivetran_synced TIMESTAMP      | column: _fivetran_synced, set_by: writer      | true
          _airbyte_extracted_at TIMESTAMP | column: _airbyte_extracted_at, set_by: writer | true
          datastream_metadata STRUCT<source_timestamp INT64>                     | source_timestamp, unit: millis | true
          datastream_metadata STRUCT<source_timestamp INT64, change_type STRING> | source_timestamp, unit: millis | false
          logName STRING, timestamp TIMESTAMP, receiveTimestamp TIMESTAMP        | preset: cloud_logging          | false
          """)
  void aLoadersTableIsNotOursAndItsUpdatesAreWarnedOf(
      String columns, String arrival, boolean updates) {
    run("a.sql", "CREATE TABLE d.t (id INT64, " + columns + ")", null);
    descriptor("d/t").contains("managed: false", arrival);
    assertThat(console.toString().contains("APPENDS shows only inserted rows")).isEqualTo(updates);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          datastream | id INT64, datastream_metadata STRUCT<source_timestamp INT64, change_type STRING, sort_keys ARRAY<STRING>>)
          debezium   | before STRUCT<id INT64>, after STRUCT<id INT64>, source STRUCT<lsn INT64, ts_ms INT64>, op STRING)
          debezium   | id INT64, __op STRING, __deleted STRING, __lsn INT64) PARTITION BY _PARTITIONDATE
          airbyte    | id INT64, _airbyte_extracted_at TIMESTAMP, _ab_cdc_lsn NUMERIC, _ab_cdc_deleted_at STRING) CLUSTER BY _airbyte_extracted_at
          firestore  | timestamp TIMESTAMP, event_id STRING, document_name STRING, operation STRING, data STRING)
          """)
  void aChangeLogGetsItsPresetAndThenNeedsOnlyItsKey(String preset, String columns)
      throws IOException {
    run("a.sql", "CREATE TABLE d.t (" + columns, null);
    descriptor("d/t").contains("preset: " + preset, "managed: false");
    assertThat(console.toString().contains("nothing says what its key is"))
        .isEqualTo(!preset.equals("firestore"));
    Path file = folder.resolve("project/tables/d/t.yaml");
    Files.writeString(
        file, Files.readString(file).replace("change_log: none", "change_log: {key: id}"));
    Projects.write(folder, "project/tidemark.yaml", "project: acme-prod");
    assertThat(Projects.outcome(folder.resolve("project"), null))
        .contains("d.t_current")
        .doesNotContain(": error: ");
  }

  @Test
  void aTableThatAirbyteMergesIntoIsNoChangeLog() {
    run(
        "a.sql",
        "CREATE TABLE d.t (id INT64, _airbyte_extracted_at TIMESTAMP, _ab_cdc_lsn NUMERIC,"
            + " _ab_cdc_deleted_at STRING) CLUSTER BY id, _airbyte_extracted_at",
        null);
    descriptor("d/t").doesNotContain("preset");
    assertThat(console.toString()).contains("APPENDS shows only inserted rows");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void snowplowPartitionedByItsDerivedTimePrunesOnIt(boolean requiresFilter) {
    run(
        "a.sql",
        "CREATE TABLE snow.events (event_id STRING, collector_tstamp TIMESTAMP, dvce_created_tstamp"
            + " TIMESTAMP, dvce_sent_tstamp TIMESTAMP, derived_tstamp TIMESTAMP) PARTITION BY"
            + " DATE(derived_tstamp) OPTIONS (require_partition_filter = "
            + requiresFilter
            + ")",
        null);
    assertThat(
            Projects.outcome(folder.resolve("project"), null)
                .split("=== snow/events_between", -1)[1])
        .contains("t.derived_tstamp >= tidemark_start");
  }

  @Test
  void shardsThatDisagreeOnATypeAreBothNamed() {
    run("a.sql", "CREATE TABLE d.s_20240101 (x INT64); CREATE TABLE d.s_20240102 (x STRING)", null);
    assertThat(console.toString())
        .contains("'x' is INT64 in d.s_20240101 but STRING in d.s_20240102");
  }
}
