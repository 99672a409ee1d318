package dev.tidemark.internal.warehouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.task.RunReplay;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A union's consumer with sessions through its commands, and through changes of its members. */
class ShapesDeploymentTest {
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

  private static String members(String tables, String keys) {
    return """
    table: [%s]
    columns: [{name: id, type: STRING}, {name: received_at, type: TIMESTAMP}]
    event_time: {original: none, sent: none}
    union: raw.u
    appends: {lookback: none, consumers: {name: c, into: mart.t, partition_by: event_time%s}}
    """
        .formatted(tables, keys);
  }

  private void insert(String table, String time) {
    deployment.sql(
        "INSERT raw." + table + " (id, received_at) VALUES ('u', '2025-01-01 " + time + ":00Z')");
  }

  private List<String> rows() {
    return deployment.sql("SELECT source_table FROM mart.t ORDER BY 1");
  }

  private String replay(boolean allowFewer, boolean confirmed) {
    return deployment.replay(new RunReplay.Request("c", null, null, true, allowFewer, confirmed));
  }

  @Test
  void aMemberThatLeavesKeepsItsRowsAndItsPlaceThroughARename() {
    deployment.describe(members("raw.a, raw.b", "")).converge();
    insert("a", "10:00");
    insert("b", "10:00");
    deployment.call("raw.a:c");

    assertThat(deployment.describe(members("raw.a", "")).refused("PRUNE", "ADOPT"))
        .contains("is the last member", "of_union: true");
    assertThat(deployment.describe(members("raw.a", ", of_union: true")).plan())
        .contains("It no longer reads raw.b")
        .doesNotContain("replay is due");
    deployment.converge("PRUNE").call("c");
    insert("b", "11:00");
    assertThat(deployment.audit("c", false))
        .contains("Not judged: The rows of the tables that have left");
    assertThat(replay(true, false))
        .contains("Members that have left gave 1 of the rows that would go")
        .doesNotContain("warning", "can't go on");

    deployment
        .describe(members("raw.a, raw.b", "").replace("name: c", "name: d"))
        .converge("PRUNE")
        .call("d");
    assertThat(rows()).containsExactly("raw.a", "raw.b", "raw.b");
  }

  @Test
  void eventTablesTakeThePlaceOfTracksOnlyOnceItsRowsAreGone() {
    deployment.describe(members("raw.pages, raw.tracks", "")).converge();
    insert("tracks", "10:00");
    deployment.call("c");

    String events =
        members("raw.pages", "")
            + "---\n"
            + members("raw.signed_up", "")
                .replace("TIMESTAMP}]", "TIMESTAMP}, {name: plan, type: STRING}]");
    assertThat(deployment.describe(events).plan())
        .contains("It gains raw.signed_up")
        .doesNotContain("replay is due");
    deployment.converge("PRUNE");
    insert("signed_up", "10:00");
    assertThatThrownBy(() -> deployment.call("c"))
        .hasMessageContaining("would double the rows that mart.t has from raw.tracks");
    assertThatThrownBy(() -> deployment.audit("c", false))
        .hasMessageContaining("Call the consumer first");
    assertThatThrownBy(() -> replay(false, true)).hasMessageContaining("would double");
    replay(true, true);
    deployment.call("c");
    assertThat(rows()).containsExactly("raw.signed_up");

    assertThat(
            deployment
                .describe(
                    events.replaceFirst("TIMESTAMP}]", "TIMESTAMP}, {name: plan, type: STRING}]"))
                .plan())
        .contains("It takes other columns from raw.pages", "replay is due");
  }

  @Test
  void aTablesOwnConsumerBecomesTheUnionsByTheStepsThatThePlanGives() {
    deployment.describe(members("raw.a", "")).converge();
    insert("a", "10:00");
    deployment.call("c");

    String update = "SET source_table = 'raw.a' WHERE source_table IS NULL";
    assertThat(deployment.describe(members("raw.a, raw.b", "")).plan("PRUNE", "ADOPT"))
        .contains(update, "replay is due");
    deployment.converge("PRUNE", "ADOPT");
    insert("b", "10:00");
    assertThatThrownBy(() -> deployment.call("c")).hasMessageContaining("already has rows");

    deployment.server.sql("UPDATE `acme-prod.mart.t` " + update);
    replay(false, true);
    assertThat(rows()).containsExactly("raw.a", "raw.b");
  }

  @Test
  void sessionsAreBuiltRebuiltPreviewedAndRepaired() {
    String sessions =
        ", sessions: {into: mart.s, by: id, gap: 30m, rollups: {into: mart.r, every: none,"
            + " measures: {name: n, type: INT64, sql: COUNT(*)}}}";
    deployment.describe(members("raw.a, raw.b", "")).converge();
    insert("a", "10:00");
    insert("b", "10:20");
    insert("a", "10:40");
    deployment.call("c");

    assertThat(deployment.describe(members("raw.a, raw.b", sessions.replace("30m", "20m"))).plan())
        .contains("builds it from the whole of mart.t", "builds it from the whole of mart.s");
    deployment.converge().call("c");
    assertThat(deployment.sql("SELECT CAST(n AS STRING) FROM mart.r")).containsExactly("3");
    deployment.describe(members("raw.a, raw.b", sessions)).converge().call("c");
    assertThat(deployment.sql("SELECT CAST(n AS STRING) FROM mart.r")).containsExactly("1");

    deployment.sql("UPDATE mart.s SET ended_at = started_at WHERE TRUE");
    assertThat(deployment.audit("c", true))
        .contains(
            "mart.s differs",
            "works the sessions and the rollups' periods out again",
            "mart.s equals");

    deployment
        .describe(members("raw.a, raw.b", sessions + ", where: source_table = 'raw.a'"))
        .converge();
    assertThat(replay(false, false))
        .contains(
            "mart.s: 1 row would be inserted, 0 deleted and 1 updated",
            "The total of n in those periods would go from 1 to 2");
  }

  @Test
  void aMemberThatHasMissedAReplayComesBackOnlyByAnother() {
    deployment.describe(members("raw.a, raw.b", ", of_union: true")).converge();
    insert("b", "10:00");
    deployment.call("c");
    String filtered = ", of_union: true, where: id != 'u'";
    deployment.describe(members("raw.a", filtered)).converge("PRUNE");
    assertThat(replay(false, true)).contains("No row differs");
    assertThat(rows()).containsExactly("raw.b");

    deployment.describe(members("raw.a, raw.b", filtered)).converge();
    assertThatThrownBy(() -> deployment.call("c"))
        .hasMessageContaining("raw.b has come back, and has missed");
    replay(false, true);
    deployment.call("c");
    assertThat(rows()).isEmpty();
  }

  @Test
  void aChangeLogCannotLoseAMembersOwnColumnsInSilence() {
    String log = "change_log: {key: id, order_by: received_at}\n";
    String staying = members("raw.a", ", of_union: true") + log;
    deployment
        .describe(
            staying
                + "---\n"
                + staying
                    .replace("[raw.a]", "raw.b")
                    .replace("TIMESTAMP}]", "TIMESTAMP}, {name: email, type: STRING}]"))
        .converge();
    assertThat(deployment.describe(staying).refused("PRUNE"))
        .contains("It has values of email", "a member that has left", "DROP COLUMN email");
  }
}
