package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.testserver.Doc;
import dev.tidemark.internal.testserver.TestServer;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A second deployment never takes effect in part, or loses rows, without a word. */
class RedeploymentTest extends DeploymentTest {
  private static final String COLUMNS =
      "columns: [{name: id, type: STRING}, {name: n, type: INT64}]";
  private static final String VIEW =
      "{table: raw.t, preset: pubsub, late_data: none, dedupe: none}";

  private static String table(String name, String more) {
    return "{table: " + name + ", " + COLUMNS + more + "}\n---\n";
  }

  private static String consumer(String keys) {
    return ", views_in: mart, appends: {consumers: {name: copy, " + keys + "}}";
  }

  /** Gives the live objects the descriptions that version 0.1 wrote. */
  private void asFirstRelease() {
    Stream.concat(server.state.tables.values().stream(), server.state.routines.values().stream())
        .filter(each -> each.containsKey("description"))
        .forEach(
            each ->
                each.put(
                    "description",
                    each.text("description")
                        .replace("acme-prod.", "")
                        .replaceAll(" \\[(rows|rules)=\\w+]", "")));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWatermarkIsNotReusedForAnotherSource(boolean firstRelease) {
    deployment.describe(table("raw.t", consumer("into: mart.u")) + table("mart.t", "")).converge();
    if (firstRelease) {
      asFirstRelease();
    }
    String refusal =
        deployment
            .describe(table("raw.t", "") + table("mart.t", consumer("into: mart.u")))
            .refused();
    assertThat(refusal).contains("raw.t into", "would never get from mart.t into mart.u");
    // The statement that it offers for a renamed table is accepted.
    server.sql(
        refusal
            .substring(refusal.indexOf("ALTER TABLE `acme-prod.mart.t_copy_watermark`"))
            .lines()
            .findFirst()
            .orElseThrow());
    deployment.converge();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWatermarkIsNotReusedForAnotherTarget(boolean firstRelease) {
    deployment.describe(table("raw.t", consumer("into: mart.u")) + table("mart.v", "")).converge();
    if (firstRelease) {
      asFirstRelease();
    }
    assertThat(
            deployment
                .describe(table("raw.t", consumer("into: mart.v")) + table("mart.v", ""))
                .refused())
        .contains("would never get from raw.t into mart.v");
    // The watermark alone knows enough, even once its procedure is gone.
    server.state.routines.clear();
    deployment.refused();
  }

  @Test
  void aTargetThatWasMadeAgainGetsAWarning() {
    deployment.describe(table("raw.t", consumer("into: mart.u")) + table("mart.u", "")).converge();
    server.sql("CREATE OR REPLACE TABLE `acme-prod.mart.u` (id STRING, n INT64)");
    assertThat(deployment.plan()).contains("was made again later, and is empty");
  }

  @Test
  void aChangeThatLeavesOldRowsAloneSaysSo() {
    deployment.describe(table("raw.t", consumer("into: mart.u, where: n > 0"))).converge();
    assertThat(
            deployment
                .describe(
                    table("raw.t", consumer("into: mart.u, where: 'n  > 0 /* same */', lag: 2m")))
                .plan())
        .contains("replace procedure")
        .doesNotContain("warning");
    assertThat(deployment.describe(table("raw.t", consumer("into: mart.u"))).plan())
        .contains("stay as they are");
    assertThat(
            deployment
                .describe(
                    table(
                        "raw.t",
                        ", ingestion_time: stamped, partition: none"
                            + consumer("into: mart.u, where: n > 0")))
                .plan())
        .as("no old row has a column that the source has yet to get")
        .doesNotContain("replay is due");
    asFirstRelease();
    assertThat(deployment.describe(table("raw.t", consumer("into: mart.u"))).plan())
        .contains("Nothing records how its rows so far were made", "a replay is due");
    assertThat(deployment.converge().plan()).doesNotContain("warning");
  }

  @Test
  void aGrantInAnOverrideOfAnExistingViewIsNotPassedOverInSilence() {
    deployment.describe(VIEW).converge();
    StagedFiles.write(
        folder.resolve("templates/corrected.sql.ftl"),
        "<#include 'builtin/corrected.sql.ftl'>\n"
            + "GRANT `roles/bigquery.dataViewer` ON VIEW ${name} TO 'group:a@example.com';");
    assertThat(deployment.describe(VIEW).plan())
        .contains("further statements or options in templates/corrected.sql.ftl are not run");
    assertThat(deployment.describe(VIEW.replace("{table", "{expose: {except: data}, table")).plan())
        .contains("GRANT", "has SQL that changes access")
        .doesNotContain("are not run");
  }

  @Test
  void anEnvironmentLeavesWhatItSharesAlone() {
    StagedFiles.write(
        folder.resolve("tidemark.yaml"),
        Deployment.PROJECT + "environments: {dev: {datasets: {mart: mart_dev}}}");
    deployment
        .describe(table("raw.t", consumer("into: mart.u")) + VIEW.replace("raw.t", "raw.p"))
        .converge();
    deployment.describe(table("raw.t", ", description: new" + consumer("into: mart.u")));
    deployment.workspace = deployment.workspace.withEnvironment("dev");
    assertThat(deployment.refused("PRUNE"))
        .contains("acme-prod.raw.t: It would change, but the environment dev does not move it")
        .doesNotContain("p_corrected");
  }

  @Test
  void protectionThatACopyWouldLoseIsNamed() {
    String source =
        "{table: raw.t, columns: [{name: id, type: STRING}, {name: who, type: 'STRUCT<ip STRING,"
            + " country STRING>'}]";
    deployment.describe(source + "}").converge();
    deployment
        .table("raw.t")
        .child("schema")
        .field("who")
        .field("ip")
        .put("policyTags", Doc.of("names", List.of("pii")));
    deployment
        .table("raw.t")
        .put(
            "encryptionConfiguration",
            Doc.of("kmsKeyName", "projects/p/locations/l/keyRings/r/cryptoKeys/k"));
    assertThat(deployment.describe(source + consumer("into: mart.u") + "}").plan())
        .contains("Its column who.ip gets values from raw.t.who.ip", "options.kms_key_name");
    assertThat(
            deployment
                .describe(
                    source
                        + consumer(
                            "into: mart.u, select: {id: who.country, hash: TO_HEX(MD5(who.ip))}")
                        + "}\n"
                        + "---\n"
                        + "{table: mart.u, columns: [{name: id, type: STRING}, {name: hash, type:"
                        + " STRING}]}")
                .plan())
        .contains("Its column hash gets")
        .doesNotContain("Its column id gets");
    deployment.describe(source + consumer("into: mart.u") + "}").converge();
    deployment
        .table("mart.u")
        .child("schema")
        .field("who")
        .field("ip")
        .put("policyTags", Doc.of("names", List.of("pii")));
    // A target from before the key was carried over can't gain it, which must not stop the rest.
    deployment
        .describe(
            source
                + ", options: {kms_key_name: projects/p/locations/l/keyRings/r/cryptoKeys/k}"
                + consumer("into: mart.u")
                + "}")
        .converge();
    assertThat(deployment.plan()).contains("bq cp").doesNotContain("policy tag");
  }

  @Test
  void aPlanSaysWhereAWorkingTableWouldShowATaggedValue() {
    deployment
        .describe(
            """
            table: raw.t
            columns: [{name: email, type: STRING}, {name: salary, type: INT64}, {name: received_at, type: TIMESTAMP}]
            partition: {by: received_at}
            event_time: {original: none, sent: none}
            dedupe: {key: email}
            appends:
              consumers:
                - name: c
                  into: mart.u
                  rollups: [{into: mart.d, measures: [{name: paid, type: INT64, sql: SUM(salary)}]}]
            """)
        .converge();
    Consumer<String> tag =
        place -> {
          Doc field = deployment.table(place.split(":", -1)[0]).child("schema");
          for (String name : place.split(":", -1)[1].split("\\.", -1)) {
            field = field.field(name);
          }
          field.put("policyTags", Doc.of("names", List.of("pii")));
        };
    List.of("raw.t:email", "mart.u:email", "mart.d:paid").forEach(tag);
    assertThat(deployment.plan())
        .contains(
            "t_c_keys",
            "Its column tidemark_key gets values from raw.t.email",
            "t_c_packs",
            "Its column tidemark_tails gets values from raw.t.email",
            "t_c_d_parts",
            "Its column paid gets values from mart.d.paid");
    Pattern.compile("acme-prod.(\\S+): Its column (\\S+) gets")
        .matcher(deployment.plan())
        .results()
        .forEach(warning -> tag.accept(warning.group(1) + ":" + warning.group(2)));
    assertThat(deployment.converge().plan()).doesNotContain("policy tag");
  }

  @Test
  void aViewDoesNotInheritItsDatasetsExpiry() {
    deployment.describe(VIEW).converge("datasets");
    server.state.datasets.get("acme-prod.raw").put("defaultTableExpirationMs", "86400000");
    deployment.converge();
    assertThat(deployment.table("raw.t_corrected")).doesNotContainKey("expirationTime");
    deployment.table("raw.t_corrected").put("expirationTime", "86400000");
    deployment
        .converge()
        .describe(VIEW.replace("{table", "{expose: {except: data}, table"))
        .converge();
    assertThat(deployment.table("raw.t_corrected")).doesNotContainKey("expirationTime");
  }

  @ParameterizedTest
  @CsvSource({"cloneDefinition, a clone", "biglakeConfiguration, an Iceberg table"})
  void appendsIsRefusedOnATableThatItCannotRead(String key, String kind) {
    deployment.describe(table("raw.t", "")).converge();
    deployment.table("raw.t").put(key, Doc.of("some", "thing"));
    assertThat(deployment.describe(table("raw.t", consumer("into: mart.u"))).refused())
        .contains("this is " + kind);
  }

  @Test
  void aDatasetThatIgnoresLetterCaseConverges() {
    deployment.describe(table("raw.Events", ", changes: {}")).converge();
    server.state.datasets.get("acme-prod.raw").put("isCaseInsensitive", true);
    deployment.describe(table("raw.events", ", changes: {}, description: new")).converge();
    assertThat(server.state.tables.get("acme-prod.raw.Events")).containsEntry("description", "new");
  }

  @Test
  void aProxysNotFoundPageDoesNotMeanThatObjectsAreMissing() {
    deployment.describe(VIEW).converge();
    server.inject(request -> TestServer.Fault.HTML_NOT_FOUND);
    assertThat(deployment.apply()).isEqualTo(2);
    assertThat(deployment.console.toString())
        .contains("HTTP 404", "not BigQuery's own")
        .doesNotContain("to create");
  }

  @Test
  void applyReadsBackWhatItChanged() {
    deployment.describe(table("raw.t", "")).converge("datasets");
    server.inject(
        request -> {
          if (request.body().contains("CREATE TABLE")) {
            server.sql("CREATE TABLE `acme-prod.raw.t` (id STRING)");
          }
          return TestServer.Fault.NONE;
        });
    assertThat(deployment.apply()).isZero();
    assertThat(deployment.console.toString())
        .contains("read back, acme-prod.raw.t still differs: add column n INT64");
  }

  @Test
  void onlyTakesTheDescriptorsNamesUnderAnEnvironment() {
    StagedFiles.write(
        folder.resolve("tidemark.yaml"),
        Deployment.PROJECT + "environments: {dev: {dataset_suffix: _dev}}");
    deployment.describe(table("raw.t", "") + table("raw.u", "")).workspace =
        deployment.workspace.withEnvironment("dev");
    deployment.converge("raw.t").converge("raw_dev.t");
    assertThat(server.state.tables).containsOnlyKeys("acme-prod.raw_dev.t");
  }

  @Test
  void aLimitThatIsLiftedLeavesOldRowsWrongAndSaysSo() {
    String limited =
        """
        table: raw.t
        columns: [{name: id, type: STRING}, {name: made_at, type: TIMESTAMP}]
        ingestion_time: stamped
        event_time: {original: made_at, sent: none, received: stamped}
        dedupe: {key: id, within: 2d}
        appends: {consumers: {name: c, into: mart.u, start: now}}
        """;
    deployment.describe(limited).converge();
    assertThat(deployment.describe(limited.replace("2d", "1d")).plan())
        .doesNotContain("replay is due");
    for (String wider :
        List.of(limited.replace("2d", "16d"), limited.replace(", within: 2d", ""))) {
      assertThat(deployment.describe(wider).plan())
          .contains("looks further for copies", "replay is due", "rows from before the start");
    }
    assertThat(deployment.describe(limited.replace(", start: now", "")).plan())
        .contains("no longer starts now", "replay is due");
  }
}
