package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.delivery.script.ConsumerSql;
import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.sandbox.billing.Charge;
import dev.tidemark.internal.sandbox.billing.Weights;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.task.RunAudit;
import dev.tidemark.internal.task.RunReplay;
import dev.tidemark.internal.task.ShowStatus;
import dev.tidemark.internal.testserver.Recorder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AuditCommandTest {
  private static final String ORDERS =
      """
      table: raw.t
      columns: [{name: id, type: STRING}, {name: total, type: INT64}, {name: note, type: STRING}, {name: paid_at, type: TIMESTAMP}]
      ingestion_time: ingested_at
      partition: {by: ingested_at}
      event_time: {original: paid_at, sent: none, received: ingested_at, time_zone: Asia/Tokyo}
      dedupe: {key: id}
      appends: {consumers: {name: c, into: mart.t, partition_by: event_time, rollups: {into: mart.daily, measures: {name: total, type: INT64, sql: SUM(total)}}}}
      """;

  @TempDir Path folder;
  private Deployment deployment;
  private Recorder told;

  @BeforeEach
  void deliver() throws IOException {
    deployment = new Deployment(folder);
    deployment.server.pollsUntilDone(0);
    deployment.describe(ORDERS).converge();
    sql(
        "INSERT raw.t (id, total, paid_at) VALUES ('a', 1, '2025-02-01 20:00:00Z'), ('b', 2,"
            + " '2025-02-10 00:00:00Z'), ('c', -4, '2025-02-20 00:00:00Z')");
    deployment.call("c");
  }

  @AfterEach
  void stop() {
    deployment.close();
  }

  private List<String> sql(String sql) {
    return deployment.sql(sql);
  }

  private int audit(String from, String to, String... flags) {
    List<String> given = List.of(flags);
    told = new Recorder();
    try {
      RunAudit.run(
          deployment.workspace,
          deployment.service(),
          new RunAudit.Request(
              "c",
              from,
              to,
              given.contains("capped") ? "1MB" : "100GiB",
              given.contains("json") ? ReportFormat.JSON : ReportFormat.TEXT,
              null,
              new RunAudit.Repair(
                  given.contains("repair"), given.contains("yes"), given.contains("fewer"))),
          told);
      return 0;
    } catch (Failure failure) {
      told.error(failure.getMessage());
      return failure.exitStatus();
    }
  }

  @Test
  void itGivesTheRowsAndTotalsOfBothSides() {
    sql("UPDATE mart.daily SET total = total + 100 WHERE period = '2025-02-02'");
    assertThat(audit(null, null)).isEqualTo(1);
    assertThat(told.toString())
        .contains(
            "Rows compared: 3 in the table, 3 by its definition",
            "Total of total: 99 in the table, -1 by its definition");
    audit(null, null, "json");
    assertThat(told.toString().replaceAll("\\s", ""))
        .contains("{\"measure\":\"total\",\"table\":\"99\",\"definition\":\"-1\"}");
    assertThat(audit("2030-01-01", "2030-01-02")).isZero();
    assertThat(told.toString()).contains("Rows compared: 0 in the table, 0 by its definition");
  }

  @Test
  void aConsumerThatFollowsRewritesAndLeavesRowsOutHasAPreview() {
    deployment
        .describe(ORDERS.replace("name: c,", "name: c, rewrites: follow, where: total > 0,"))
        .converge();
    assertThat(audit(null, null, "repair")).isEqualTo(1);
    assertThat(told.toString()).contains("mart.t: 0 rows would be inserted, 1 deleted");
  }

  @Test
  void itNamesTheDayWithExamplesAndRepairsOnlyWhenToldTo() {
    assertThat(audit(null, null)).isZero();
    assertThat(told.toString())
        .contains("mart.t equals its definition.", "mart.daily equals its definition.");
    sql(
        "UPDATE mart.t SET total = 9 WHERE id = 'a'; INSERT mart.t SELECT * FROM mart.t WHERE id ="
            + " 'b'");
    assertThat(audit("2025-02-01", "2025-02-02")).as("the row's day in Tokyo is the 2nd").isZero();
    assertThat(audit(null, null, "repair")).isEqualTo(1);
    assertThat(told.toString())
        .contains(
            "2025-02-02: 1 row missing, 1 surplus",
            "2025-02-10: 0 rows missing, 1 surplus",
            "surplus: {\"id\":\"a\",\"total\":9",
            "mart.daily equals",
            "Nothing was changed");
    assertThat(audit(null, null, "json")).isEqualTo(1);
    Resource json =
        Resource.of(
            Documents.json(
                "the audit",
                told.messages().stream()
                    .filter(each -> each.startsWith("{"))
                    .findFirst()
                    .orElseThrow()));
    assertThat(json.list("tables"))
        .map(table -> table.text("verdict") + table.list("days").size())
        .containsExactly("differs2", "equal0");
    assertThat(json.list("tables").get(0).child("rows").count("table"))
        .isEqualTo(json.list("tables").get(0).child("rows").count("definition") + 1);
    assertThat(audit("2025-02-02", "2025-02-11", "repair", "yes"))
        .as(() -> told.toString())
        .isZero();
    assertThat(sql("SELECT SUM(total) FROM mart.daily")).containsExactly("-1");
  }

  @Test
  void rowsThatTheSourceHasLostGoOnlyWithAllowFewer() {
    deployment.server.state.rows.advanceTo(deployment.server.state.rows.now().plusSeconds(1));
    sql("DELETE raw.t WHERE id = 'b'");
    assertThatThrownBy(() -> deployment.call("c")).hasMessageContaining("lost or changed rows");
    // The audit reads the source as of the watermark, which only keeping the rows moves past the
    // loss.
    deployment
        .describe(ORDERS.replace("name: c,", "name: c, rewrites: keep,"))
        .converge()
        .call("c");
    deployment.describe(ORDERS).converge();
    assertThat(audit(null, null, "repair", "yes")).isEqualTo(1);
    assertThat(told.toString())
        .contains("The repair is refused: the source no longer has 1 of the rows", "--allow-fewer");
    assertThat(sql("SELECT id FROM mart.t")).hasSize(3);
    assertThat(audit(null, null, "repair", "yes", "fewer")).isZero();
    assertThat(sql("SELECT SUM(total) FROM mart.daily")).containsExactly("-3");
  }

  @Test
  void aRollupWithARowTooManyIsRepairedAndTheConsumerGoesOn() {
    sql("INSERT mart.daily SELECT * FROM mart.daily WHERE total = 2");
    assertThat(audit(null, null, "repair", "yes")).as(() -> told.toString()).isZero();
    sql("INSERT raw.t (id, total) VALUES ('d', 8)");
    assertThat(deployment.call("c")).contains("1 row read, 1 written");
    assertThat(audit(null, null)).isZero();
  }

  @Test
  void checksErasureAndLookupsCanBeAddedToARunningConsumer() {
    deployment.describe(
        ORDERS.replace(
                "name: c,", "name: c, lookups: follow, checks: {name: positive, sql: total > 0},")
            + """
            computed: {name: listed, type: INT64, sql: "(SELECT COUNT(*) FROM ref('raw.gone'))"}
            erase: {key: id, listed_in: raw.gone}
            ---
            {table: raw.gone, columns: {name: id, type: STRING}}
            """);
    assertThat(audit(null, null)).isEqualTo(1);
    assertThat(told.toString()).contains("Apply them first.");
    assertThat(deployment.plan()).contains("replay is due");
    deployment.converge();
    sql("INSERT raw.gone VALUES ('a'); INSERT raw.t (id, total) VALUES ('e', -1), ('b', 2)");
    deployment.callChanged("c");
    assertThat(sql("SELECT id || listed FROM mart.t")).containsExactlyInAnyOrder("b1", "c1");
    Recorder status = new Recorder();
    ShowStatus.run(
        deployment.workspace,
        deployment.service(),
        new ShowStatus.Request(null, null, "100GiB", ReportFormat.TEXT, null),
        status);
    assertThat(status.toString())
        .contains("raw.t:c in 24h:", "1 rejected, 1 duplicate", "its definition has changed");
    assertThat(audit(null, null, "repair")).isEqualTo(1);
    assertThat(told.toString()).contains("mart.t_c_rejected: 1 row would be inserted");
    assertThat(audit(null, null, "repair", "yes")).as(() -> told.toString()).isZero();
    assertThat(sql("SELECT JSON_VALUE(source_row.id) FROM mart.t_c_rejected"))
        .containsExactlyInAnyOrder("c", "e");
    sql("INSERT raw.t (id, total) VALUES ('f', -1)");
    assertThat(deployment.call("c")).contains("set 1 row aside in mart.t_c_rejected");
  }

  @Test
  void itsScheduleFailsOnlyOnADifferenceInItsDays() {
    deployment
        .as(
            Deployment.PROJECT
                + "schedules: {service_account: runner@acme-prod.iam.gserviceaccount.com}\n")
        .describe(ORDERS.replace("name: c,", "name: c, audit: {days: 10},"))
        .converge();
    String query =
        deployment.server.state.schedules.values().iterator().next().child("params").text("query");
    sql("DELETE mart.t WHERE id = 'b'");
    deployment.server.state.rows.run(query);
    sql("DELETE mart.t WHERE id = 'c'");
    assertThatThrownBy(() -> deployment.server.state.rows.run(query))
        .hasMessageContaining(
            "differ from their definition in mart.t. To see them, run: tidemark audit raw.t:c");
  }

  @Test
  void itsBytesAreCapped() {
    assertThat(audit(null, null, "capped")).isEqualTo(2);
    assertThat(told.toString()).contains("raise the cap on bytes");
  }

  @Test
  void itReadsTheWideColumnsOnlyInThePartitionsThatItsRangeNeeds() {
    Database rows = deployment.server.state.rows;
    sql(
        "INSERT raw.t (id, note, paid_at, ingested_at) SELECT STRING(day), REPEAT('x', 10000), day,"
            + " day FROM UNNEST(GENERATE_TIMESTAMP_ARRAY('2025-01-01', '2025-01-30', INTERVAL 1"
            + " DAY)) AS day");
    deployment.call("c");
    String script =
        new ConsumerSql(deployment.workspace.build(new Recorder()).plans().all().get(0))
            .audit()
            .sql();
    ToLongFunction<String> bytes =
        end -> {
          List<Charge> charges = new ArrayList<>();
          rows.billWith(charges::add);
          assertThat(
                  rows.run(
                          script,
                          Map.of(
                              "audit_start",
                              Instant.parse("2025-01-01T00:00:00Z"),
                              "audit_end",
                              Instant.parse(end + "T00:00:00Z")),
                          statement -> {})
                      .values())
              .as("the range ends within a day of the rollup")
              .allMatch(finding -> finding.get(4).hasStringValue());
          return charges.stream().mapToLong(charge -> charge.processed(Weights.NONE)).sum();
        };
    assertThat(bytes.applyAsLong("2025-01-02"))
        .isPositive()
        .isLessThan(bytes.applyAsLong("2025-01-31") / 5);
  }

  @Test
  void aPlanRefusesAListThatIsAViewAndSaysWhatEndingAnErasureLeavesOut() {
    String erasing =
        ORDERS
            + "erase: {key: id, listed_in: raw.gone}\n"
            + "---\n"
            + "{table: raw.gone, managed: false, columns: {name: id, type: STRING}}\n";
    sql("CREATE VIEW raw.gone AS SELECT 'a' AS id");
    assertThat(deployment.describe(erasing).refused()).contains("only with a plain table");
    sql("DROP VIEW raw.gone; CREATE TABLE raw.gone (id STRING)");
    deployment.converge();
    assertThat(deployment.describe(ORDERS).plan())
        .contains("the rows that it has erased stay out")
        .doesNotContain("no longer keeps up");
  }

  @Test
  void aRepairOfARangeLeavesTheOtherPeriodsAlone() {
    sql("UPDATE mart.t SET total = 999 WHERE id IN ('a', 'c')");
    assertThat(audit("2025-02-20", "2025-02-21", "repair", "yes")).isZero();
    assertThat(sql("SELECT total FROM mart.daily")).containsExactlyInAnyOrder("1", "2", "-4");
    sql(
        "UPDATE mart.daily SET total = 7 WHERE total = 2; UPDATE mart.t_c_daily_parts SET total = 7"
            + " WHERE total = 2");
    assertThat(audit("2025-02-10", "2025-02-11", "repair", "yes"))
        .as(() -> told.toString())
        .isZero();
    assertThat(sql("SELECT total FROM mart.daily")).containsExactlyInAnyOrder("1", "2", "-4");
  }

  @Test
  void aRepairKeepsFrozenValues() {
    deployment
        .describe(
            ORDERS
                    .replace("name: c,", "name: c, lookups: frozen,")
                    .replace("SUM(total)", "SUM(total * rate)")
                + """
                computed: {name: rate, type: INT64, sql: "(SELECT COUNT(*) FROM ref('raw.fx'))"}
                ---
                {table: raw.fx, columns: {name: id, type: STRING}}
                """)
        .converge();
    deployment.callChanged("c");
    deployment.replay(new RunReplay.Request("c", null, null, true, false, true));
    sql(
        "INSERT raw.fx VALUES ('x'); UPDATE mart.t SET note = 'edited' WHERE id = 'a'; INSERT"
            + " mart.t SELECT * FROM mart.t WHERE id = 'b'");
    assertThat(audit(null, null, "repair", "yes")).as(() -> told.toString()).isZero();
    assertThat(told.toString())
        .contains("mart.t can't be judged in full", "Not judged: The values of rate");
    assertThat(sql("SELECT rate FROM mart.t")).containsExactly("0", "0", "0");
  }

  @Test
  void aRepairAfterStartNowSparesAKeyWithACopyFromBeforeTheStart() {
    deployment
        .describe(ORDERS.replace("name: c, into: mart.t,", "name: c, start: now, into: mart.t,"))
        .converge();
    sql(
        "DELETE mart.t WHERE TRUE; UPDATE mart.t_c_watermark SET created_at = CURRENT_TIMESTAMP()"
            + " WHERE TRUE");
    sql(
        "INSERT raw.t (id, total, paid_at) VALUES ('a', 8, '2025-03-05 00:00:00Z'), ('d', 16,"
            + " '2025-03-05 00:00:00Z'); TRUNCATE TABLE mart.t_c_keys");
    deployment.call("c");
    sql("DELETE mart.t WHERE id = 'd'");
    assertThat(audit(null, null, "repair", "yes")).as(() -> told.toString()).isZero();
    assertThat(sql("SELECT total FROM mart.t")).containsExactlyInAnyOrder("8", "16");
  }

  @ParameterizedTest
  @ValueSource(strings = {"dedupe: {key: id}", ""})
  void aRepairAfterStartNowLeavesOutEarlierRowsWhoseClocksRanAhead(String dedupe) {
    String source = ORDERS.substring(0, ORDERS.indexOf("dedupe")).replace("raw.t", "raw.u");
    deployment.describe(source).converge("PRUNE");
    sql(
        "INSERT raw.u (id, total, paid_at) VALUES ('early', 1, '2025-03-05 00:00:00Z'), (NULL, 2,"
            + " '2025-03-05 00:00:00Z'), ('bad', -4, '2025-03-05 00:00:00Z')");
    deployment.server.state.rows.advanceTo(deployment.server.state.rows.now().plusSeconds(3600));
    deployment
        .describe(
            source
                + dedupe
                + "\n"
                + "appends: {consumers: {name: c, start: now, into: mart.u, partition_by:"
                + " event_time, checks: {name: positive, sql: total > 0}}}")
        .converge();
    deployment.call("c");
    sql(
        "INSERT raw.u (id, total, paid_at) VALUES ('kept', 8, '2025-03-05 00:00:00Z'), ('lost', 16,"
            + " '2025-03-05 00:00:00Z'), ('bad too', -32, '2025-03-05 00:00:00Z')");
    deployment.call("c");
    assertThat(audit(null, null)).as(() -> told.toString()).isZero();
    sql("DELETE mart.u WHERE id = 'lost'; DELETE mart.u_c_rejected WHERE TRUE");
    assertThat(audit(null, null, "repair", "yes")).as(() -> told.toString()).isZero();
    assertThat(sql("SELECT total FROM mart.u")).containsExactlyInAnyOrder("8", "16");
    assertThat(sql("SELECT JSON_VALUE(source_row.id) FROM mart.u_c_rejected"))
        .containsExactly("bad too");
  }

  @Test
  void rejectedRowsFollowARenameAndMissNoErasureWhileTheirCheckIsAway() {
    String erasing =
        ORDERS
            + "erase: {key: id, listed_in: raw.gone}\n"
            + "---\n"
            + "{table: raw.gone, columns: {name: id, type: STRING}}\n";
    String checked =
        erasing.replace("name: c,", "name: c, checks: {name: known, sql: total IS NOT NULL},");
    deployment.describe(checked).converge();
    sql("INSERT raw.t (id) VALUES ('leaves'), ('stays')");
    deployment.callChanged("c");
    deployment.describe(erasing).converge();
    sql("INSERT raw.gone VALUES ('leaves')");
    deployment.callChanged("c");
    deployment.describe(checked).converge();
    deployment.callChanged("c");
    assertThat(sql("SELECT JSON_VALUE(source_row.id) FROM mart.t_c_rejected"))
        .containsExactly("stays");
    deployment.describe(checked.replace("name: c,", "name: d,")).converge("PRUNE");
    assertThat(sql("SELECT JSON_VALUE(source_row.id) FROM mart.t_d_rejected"))
        .containsExactly("stays");
    assertThat(sql("SELECT 'a key' FROM mart.t_c_keys UNION ALL SELECT 'x' FROM mart.t_c_rejected"))
        .isEmpty();
  }

  @Test
  void anErasureByAColumnThatTheOldRowsLackIsRefused() {
    assertThat(
            deployment
                .describe(
                    ORDERS
                        + """
                        computed: {name: who, type: STRING, sql: note}
                        erase: {key: who, listed_in: raw.gone}
                        ---
                        {table: raw.gone, columns: {name: who, type: STRING}}
                        """)
                .refused())
        .contains("Its rows have no who yet");
  }
}
