package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.sandbox.zeta.Zeta;
import dev.tidemark.internal.task.RunConsumer;
import dev.tidemark.internal.testserver.Doc;
import dev.tidemark.internal.testserver.Recorder;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each kind of difference, and what a plan makes of it. */
class PlanTest extends DeploymentTest {
  private static final String TABLE =
      """
      table: raw.t
      columns:
        - {name: id, type: STRING(10)}
        - {name: n, type: INT64}
        - {name: received_at, type: TIMESTAMP}
        - {name: device, type: STRUCT, fields: [{name: os, type: STRING}]}
      partition: {expire_after: 30d}
      """;
  private static final String VIEWS =
      TABLE + "event_time: {original: none, sent: none}\nlate_data: {}\n";
  private static final String CONSUMER =
      TABLE + "appends: {consumers: {name: copy, into: mart.t}}\n";

  @Test
  void theFirstLineNamesWhatIsAboutToChangeAndStaleSqlStopsIt() {
    deployment.describe(TABLE);
    StagedFiles.write(folder.resolve("tables/t.yaml"), VIEWS);
    assertThat(deployment.refused())
        .startsWith("Applying to BigQuery project acme-prod (no environment).")
        .contains("out of date");
  }

  @Test
  void aliasesCaseOrderAndOtherPeoplesMetadataAreNoDifference() {
    server.sql(
        """
        CREATE SCHEMA `acme-prod.raw` OPTIONS (location = 'eu', description = 'Theirs');
        CREATE SCHEMA `acme-prod.mart` OPTIONS (location = 'EU');
        CREATE TABLE `acme-prod.raw.t` (
          Device STRUCT<OS STRING>, extra BOOL, RECEIVED_AT TIMESTAMP DEFAULT current_timestamp,
          N INT64 OPTIONS (description = 'Theirs'), id STRING(10))
        PARTITION BY DATE(_PARTITIONTIME) CLUSTER BY id
        OPTIONS (partition_expiration_days = 30, require_partition_filter = TRUE, labels = [('their', 'label')])
        """);
    String plan =
        deployment
            .describe(TABLE.replace("INT64", "integer") + "ingestion_time: received_at")
            .plan();
    assertThat(plan)
        .contains("No changes", "The column extra is not in the descriptor. It is kept.");
  }

  @Test
  void aPatchKeepsWhatIsNotOursAndADefaultTakesTwoSteps() {
    deployment.describe(VIEWS).converge();
    Doc theirs =
        Doc.of("policyTags", Doc.of("names", List.of("pii")), "futureField", Doc.of("a", "b"));
    deployment.table("raw.t").child("schema").field("device").field("os").putAll(theirs);
    deployment.table("raw.t").putAll(Doc.of("labels", Doc.of("their", "label")));
    deployment.table("raw.t_recent").child("labels").put("their", "label");
    deployment.describe(
        VIEWS.replace("STRING}]", "STRING}, {name: model, type: STRING}]")
            + "ingestion_time: ingested_at\nlabels: {our: label}\ncluster_by: id");
    assertThat(deployment.plan())
        .containsSubsequence(
            "PATCH If-Match: etag",
            "ADD COLUMN IF NOT EXISTS ingested_at TIMESTAMP;",
            "ALTER COLUMN ingested_at SET DEFAULT CURRENT_TIMESTAMP();",
            "replace view acme-prod.raw.t_corrected",
            "it would show other columns now")
        .doesNotContain("raw.t_between");
    deployment.converge();
    assertThat(deployment.table("raw.t").child("schema").field("device").field("os"))
        .containsAllEntriesOf(theirs);
    assertThat(deployment.table("raw.t").child("labels")).containsOnlyKeys("their", "our");
    assertThat(deployment.table("raw.t_recent").child("labels"))
        .containsOnlyKeys("their", "tidemark");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "type: INT64 | type: FLOAT64 | WIDEN | loses digits",
        "STRING(10) | STRING | WIDEN | can't be undone",
        "30d | 29d | EXPIRY | delete the partitions",
        "table: raw.t | table: raw.t\\n"
            + "options: {expiration_timestamp: 2040-01-01} | EXPIRY | delete this table"
      })
  void aRiskyChangeNeedsItsFlag(String before, String after, String flag, String risk) {
    deployment
        .describe(TABLE)
        .converge()
        .describe(TABLE.replace(before, after.replace("\\n", "\n")));
    assertThat(deployment.refused())
        .contains(risk, deployment.options().flagFor(PlanOptions.Permit.valueOf(flag)));
    deployment.converge(flag);
  }

  @Test
  void longerExpiryNeedsNoFlagButShorterTimeTravelDoes() {
    deployment
        .describe(TABLE)
        .converge()
        .describe(TABLE.replace("30d", "60d"))
        .converge()
        .describe(TABLE.replace("30d", "none"))
        .converge();
    assertThat(deployment.table("raw.t").child("timePartitioning")).containsOnlyKeys("type");
    StagedFiles.write(
        folder.resolve("tidemark.yaml"),
        Deployment.PROJECT.replace("[raw, mart]", "{raw: {time_travel: 2d, labels: {a: b}}}"));
    assertThat(deployment.describe(TABLE.replace("30d", "none")).refused())
        .contains("Shorter time travel");
    assertThat(deployment.converge("EXPIRY").server.state.datasets.get("acme-prod.raw"))
        .containsEntry("maxTimeTravelHours", "48");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "STRING(10) | STRING(5) | can't become STRING(5)",
        "type: INT64 | type: STRING | CAST(t.n AS STRING)",
        "type: INT64 | type: INT64, mode: REQUIRED | can't become REQUIRED",
        "type: INT64 | type: INT64, mode: REPEATED | can't become REPEATED",
        "name: n, | name: m, mode: REQUIRED, | m is new and REQUIRED",
        "{name: os, | {name: make, mode: REQUIRED, | device.make is new and REQUIRED",
        "expire_after | granularity: month, expire_after | can't become partitioned by month"
      })
  void whatCannotChangeInPlaceIsRefusedWithAMigration(String before, String after, String message) {
    deployment
        .describe(CONSUMER)
        .converge()
        .describe(CONSUMER.replace(before, after) + "description: A harmless change.");
    assertThat(deployment.refused("WIDEN", "EXPIRY", "ADOPT", "PRUNE"))
        .contains(message, "RENAME TO `t_old`", "raw.t:copy stops at the new table");
    String migration =
        Doc.parse(deployment.plan(ReportFormat.JSON)).list("refusals").get(0).text("migration");
    assertThat(Zeta.parse(migration)).hasSizeBetween(3, 6);
  }

  @Test
  void aMigrationKeepsFieldsByNameUndeclaredColumnsAndArrivalTimes() {
    String before =
        "CREATE TABLE `acme-prod.raw.t` (day DATE, legacy BOOL, legs ARRAY<STRUCT<src STRING, dst"
            + " INT64>>) PARTITION BY day;";
    server.sql("CREATE SCHEMA `acme-prod.raw` OPTIONS (location = 'EU');" + before);
    deployment.describe(
        "{table: raw.t, partition: {}, ingestion_time: stamped, columns: [{name: day, type: DATE},"
            + " {name: legs, type: 'ARRAY<STRUCT<dst STRING, src STRING>>'}]}");
    String migration =
        Doc.parse(deployment.plan(ReportFormat.JSON)).list("refusals").get(0).text("migration");
    // The sandbox can't rename a table, so the old one is made under its new name.
    server.state.rows.run(
        before.replace("raw.t", "raw.t_old")
            + "DROP TABLE `acme-prod.raw.t`; INSERT `acme-prod.raw.t_old` VALUES ('2020-02-02',"
            + " TRUE, [('from', 7)]);"
            + migration.substring(migration.indexOf('\n')));
    assertThat(
            server
                .state
                .rows
                .run("SELECT *, _PARTITIONDATE AS arrived FROM `acme-prod.raw.t`")
                .json())
        .containsExactly(
            "{\"day\":\"2020-02-02\",\"legs\":[{\"dst\":\"7\",\"src\":\"from\"}],\"stamped\":null,\"legacy\":true,\"arrived\":\"2020-02-02\"}");
  }

  @Test
  void aWatermarkIsNeverPairedWithANewEmptyTarget() {
    deployment.describe(CONSUMER).converge().describe(CONSUMER.replace("mart.t", "mart.other"));
    assertThat(deployment.refused()).contains("would never get from raw.t into mart.other");
    assertThat(deployment.refused("tables")).contains("would never get from raw.t into mart.other");
    server.sql("DROP TABLE `acme-prod.mart.t`");
    assertThat(deployment.describe(CONSUMER).refused()).contains("mart.t would be new and empty");
    assertThat(deployment.describe(CONSUMER.replace("mart.t", "raw.other")).plan())
        .contains("It is new, but its consumer is not");
  }

  @Test
  void aChangeOfLetterCaseInTheUsersSqlIsDeployed() {
    String filtered = CONSUMER.replace("into:", "where: 'TO_JSON(device).os IS NOT NULL', into:");
    deployment.describe(filtered).converge().describe(filtered.replace(".os", ".OS"));
    assertThat(deployment.plan()).contains("replace procedure");
  }

  @Test
  void aDatasetsDefaultExpiryIsShownOrClearedAndNeverTakesAWatermark() {
    deployment.describe(CONSUMER.replace("30d", "none")).converge("datasets");
    server
        .state
        .datasets
        .values()
        .forEach(
            dataset ->
                dataset.putAll(
                    Doc.of(
                        "defaultTableExpirationMs",
                        "86400000",
                        "defaultPartitionExpirationMs",
                        "172800000")));
    assertThat(deployment.plan())
        .contains("acme-prod.mart.t: Its partitions will be deleted after 2d");
    deployment.converge();
    assertThat(deployment.table("raw.t").child("timePartitioning"))
        .doesNotContainKey("expirationMs");
    assertThat(deployment.table("mart.t_copy_watermark")).doesNotContainKey("expirationTime");
  }

  @Test
  void whatAPlanWouldLeaveBehindIsWarnedOf() {
    String both = VIEWS + "appends: {consumers: {name: copy, into: mart.t}}";
    deployment
        .describe(both)
        .converge()
        .describe(both.replace("STRING}]", "STRING}, {name: model, type: STRING}]"));
    deployment.table("raw.t_recent").put("resourceTags", Doc.of("tier", "gold"));
    assertThat(deployment.plan("tables")).contains("raw.t_copy: Its target gets other columns");
    assertThat(deployment.plan()).contains("set on it elsewhere: resourceTags");
  }

  @Test
  void aDefaultIsDroppedAndACollationSurvivesWidening() {
    String table =
        "{table: raw.t, columns: [{name: a, type: ARRAY<INT64>, default: '[1]'}, {name: s, fields:"
            + " [{name: n, type: INT64}, {name: c, type: STRING, collation: 'und:ci'}]}]}";
    deployment
        .describe(table)
        .converge()
        .describe(table.replace("'[1]'", "none").replace("n, type: INT64", "n, type: NUMERIC"))
        .converge("WIDEN");
    assertThat(deployment.table("raw.t").child("schema").field("a"))
        .doesNotContainKey("defaultValueExpression");
  }

  @Test
  void aConsumersNewFieldMustGoLastSinceBigQueryFillsAStructByPosition() {
    deployment
        .describe(CONSUMER)
        .converge()
        .describe(CONSUMER.replace("[{name: os", "[{name: make, type: STRING}, {name: os"));
    assertThat(deployment.refused()).contains("acme-prod.mart.t", "with new fields last");
  }

  @Test
  void aHandEditIsReplacedButOtherLayoutIsNot() {
    deployment.describe(VIEWS).converge();
    Doc view = deployment.table("raw.t_corrected").child("view");
    view.put("query", "-- a note\n(" + view.text("query").replaceAll("\\s+", " ") + ");");
    assertThat(deployment.plan()).contains("No changes");
    server
        .state
        .routines
        .get("acme-prod.raw.t_between")
        .put("definitionBody", "SELECT 1 AS edited");
    server
        .state
        .datasets
        .get("acme-prod.mart")
        .list("access")
        .add(
            Doc.of(
                "routine",
                Doc.of("projectId", "acme-prod", "datasetId", "raw", "routineId", "t_between")));
    assertThat(deployment.plan())
        .contains(
            "replace table function acme-prod.raw.t_between",
            "-SELECT 1 AS edited",
            "Authorise it again",
            "0 to alter, 1 to replace");
    deployment.converge();
  }

  @Test
  void someoneElsesViewOrRoutineNeedsAdopting() {
    deployment.describe(TABLE).converge();
    server.sql(
        "CREATE VIEW `acme-prod.raw.t_recent` AS SELECT 1 AS a; CREATE TABLE FUNCTION"
            + " `acme-prod.raw.t_between`() OPTIONS (description = '[tidemark:theirs]') AS SELECT 1"
            + " AS a");
    assertThat(deployment.describe(VIEWS).refused())
        .contains("Tidemark did not create it", "belongs to the Tidemark project 'theirs'");
    deployment.converge("ADOPT");
  }

  @Test
  void anotherKindOfObjectIsNeverReplaced() {
    server.sql(
        "CREATE SCHEMA `acme-prod.raw` OPTIONS (location = 'EU'); CREATE TABLE"
            + " `acme-prod.raw.t_recent` (a INT64); CREATE VIEW `acme-prod.raw.t` AS SELECT 1 AS"
            + " a");
    assertThat(deployment.describe(VIEWS).refused("ADOPT"))
        .contains("the type TABLE has it", "the type VIEW has it");
  }

  @Test
  void leftoversAreListedAndOnlyOurViewsAndRoutinesArePruned() {
    deployment.describe(VIEWS + "appends: {consumers: {name: copy, into: mart.t}}").converge();
    server.sql(
        "CREATE VIEW `acme-prod.raw.theirs` OPTIONS (labels = [('tidemark', 'theirs')]) AS SELECT 1"
            + " AS a");
    assertThat(deployment.describe("").converge().plan())
        .contains("left over: acme-prod.raw.t_between", "left over: acme-prod.raw.t_recent")
        .doesNotContain("theirs");
    assertThat(deployment.plan("PRUNE", "raw.t_recent")).contains("1 to drop");
    deployment.converge("PRUNE");
    assertThat(server.state.routines).isEmpty();
    assertThat(server.state.tables)
        .containsOnlyKeys(
            "acme-prod.raw.t",
            "acme-prod.raw.theirs",
            "acme-prod.mart.t",
            "acme-prod.mart.t_copy_runs",
            "acme-prod.mart.t_copy_watermark");
    StagedFiles.write(
        folder.resolve("tidemark.yaml"), Deployment.PROJECT.replace("name: ours\n", ""));
    assertThat(deployment.refused("PRUNE")).contains("Pruning needs a 'name'");
  }

  @Test
  void aRenamedConsumerCannotRunBesideItsOldProcedure() {
    deployment
        .describe(CONSUMER)
        .converge()
        .describe(CONSUMER.replace("name: copy", "name: renamed"));
    assertThat(deployment.refused())
        .contains("acme-prod.raw.t_copy: It still delivers into mart.t");
    deployment.converge("PRUNE");
    assertThat(String.join("", server.statements()))
        .containsSubsequence("DROP PROCEDURE", "t_renamed_watermark");
  }

  @Test
  void onlyViewsLeavesTablesAloneAndNeedsThemToFit() {
    assertThat(deployment.describe(VIEWS).refused("views"))
        .contains("acme-prod.raw.t: This table does not exist");
    deployment.converge("tables");
    assertThat(server.state.tables).containsOnlyKeys("acme-prod.raw.t");
    assertThat(
            deployment
                .describe(
                    VIEWS
                        .replace("received_at", "got_at")
                        .replace("sent: none", "sent: none, received: got_at"))
                .refused("views"))
        .contains("It has no column got_at");
    deployment.describe(VIEWS.replace("type: INT64", "type: STRING")).converge("raw.t_r*");
    assertThat(server.state.tables).containsOnlyKeys("acme-prod.raw.t", "acme-prod.raw.t_recent");
    assertThat(deployment.apply("raw.nothing")).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "original_timestamp TIMESTAMP | original_timestamp STRING | original_timestamp is STRING,"
            + " not TIMESTAMP",
        "sent_at TIMESTAMP, | other BOOL, | It has no column sent_at",
        "id STRING, | id STRING, clock_skew_ms INT64, | column 'clock_skew_ms' clashes",
        "_PARTITIONDATE | DATE(received_at) | It is partitioned by day on received_at",
        "vendor.t` | vendor.other` | It is not managed here",
        "'EU' | 'US' | It is in US, but raw, which uses it, is in EU"
      })
  void aVendorsTableMustBeWhatTheViewsAssume(String assumed, String actual, String message) {
    server.sql(
        """
        CREATE SCHEMA `acme-prod.vendor` OPTIONS (location = 'EU');
        CREATE TABLE `acme-prod.vendor.t` (id STRING, original_timestamp TIMESTAMP, sent_at TIMESTAMP,
          received_at TIMESTAMP, timestamp TIMESTAMP, loaded_at TIMESTAMP) PARTITION BY _PARTITIONDATE
        """
            .replace(assumed, actual));
    assertThat(
            deployment
                .describe("{table: vendor.t, preset: segment, managed: false, views_in: raw}")
                .refused())
        .contains(message);
  }

  @Test
  void aDatasetThatIsElsewhereOrUndeclaredSaysWhatToDo() {
    server.sql("CREATE SCHEMA `acme-prod.raw` OPTIONS (location = 'asia-east1')");
    assertThat(deployment.describe(TABLE.replace("raw.t", "other.t")).refused())
        .contains("Set its location in tidemark.yaml to asia-east1", "List it under 'datasets'");
  }

  @Test
  void inMarkdownTheUsersTextStaysText() {
    deployment
        .describe(TABLE)
        .converge()
        .describe(
            TABLE.replace("name: n,", "name: '<b>|n',")
                + "description: \"``` </details> | `x` @all\"");
    String markdown = deployment.plan(ReportFormat.MARKDOWN);
    assertThat(markdown)
        .startsWith(
            "## Tidemark plan for `acme-prod`\n\n"
                + "**0 to create, 1 to alter, 0 to replace, 0 to drop.**")
        .contains(
            "|---|---|---|\n"
                + "| alter table | `acme-prod.raw.t` | `add column <b>\\|n INT64`<br>````"
                + " description: none -> ``` </details> \\| `x` @all ```` |",
            "\n````json\n");
  }

  @Test
  void theJsonPlanHasTypedChangesAndExactOperations() {
    deployment.describe(TABLE).converge().describe(TABLE + "ingestion_time: stamped");
    Doc step = Doc.parse(deployment.plan(ReportFormat.JSON)).list("steps").get(0);
    assertThat(step)
        .containsAllEntriesOf(
            Doc.of(
                "action", "alter", "kind", "table", "object", "acme-prod.raw.t", "location", "EU"));
    assertThat(step.list("changes"))
        .extracting(change -> change.text("type"))
        .containsExactly("add_column", "column_default");
    deployment.converge();
    assertThat(server.statements())
        .endsWith(
            step.list("operations").get(0).text("sql"), step.list("operations").get(1).text("sql"));
  }

  @Test
  void runCallsTheConsumer() {
    deployment.describe(CONSUMER).converge();
    server.sql("INSERT `acme-prod.raw.t` (id) VALUES ('a')");
    server.state.rows.advanceTo(server.state.rows.now().plusSeconds(3600));
    RunConsumer.run(deployment.workspace, deployment.service(), "copy", "100GiB", new Recorder());
    assertThat(server.sql("SELECT id FROM `acme-prod.mart.t`")).containsExactly("a");
  }
}
