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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A change log's consumer through its commands, and through changes of its descriptor. */
class ChangeLogDeploymentTest {
  private static final String LOG =
      """
      table: raw.t
      columns: [{name: id, type: STRING}, {name: lsn, type: INT64}, {name: op, type: STRING}, {name: v, type: STRING}]
      change_log: {key: id, order_by: lsn, deleted_when: op = 'd', truncated_when: op = 't'}
      appends: {consumers: {name: c, into: mart.t}}
      """;
  private static final String WITH_HISTORY =
      LOG.replace("mart.t}", "mart.t, history: {into: mart.h}}");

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

  private void deliver(String descriptor) {
    deployment.describe(descriptor).converge();
    deployment.sql(
        "INSERT raw.t (id, lsn, op, v) VALUES ('a', 1, 'u', 'x'), ('a', 2, 'u', 'y'), ('b', 1, 'u',"
            + " 'x'), ('b', 2, 'd', NULL)");
    deployment.call("c");
  }

  private List<String> rows(String table) {
    return deployment.sql("SELECT id || IFNULL(v, '-') FROM mart." + table + " ORDER BY 1");
  }

  private String replay(boolean allowFewer, boolean confirmed) {
    return deployment.replay(new RunReplay.Request("c", null, null, true, allowFewer, confirmed));
  }

  @Test
  void aConsumerWithDedupeStopsUntilAReplayHasMadeItOneOfAChangeLog() {
    deliver(LOG.replaceAll("change_log.*", "dedupe: {key: id, keep: last, order_by: lsn}"));
    assertThat(deployment.describe(LOG).plan())
        .contains("its calls will stop", "tidemark replay raw.t:c --all");
    deployment.converge();
    assertThatThrownBy(() -> deployment.call("c")).hasMessageContaining("mart.t_c_changes is new");
    assertThat(replay(false, false))
        .contains("mart.t: 0 rows would be inserted, 1 deleted and 0 updated.")
        .doesNotContain("warning");
    assertThat(replay(false, true)).contains("Inserted 0 rows, deleted 1");
    deployment.call("c");
    assertThat(rows("t")).containsExactly("ay");
  }

  @Test
  void theNextCallBuildsANewHistoryAndFollowsANewDefinition() {
    deliver(LOG);
    assertThat(deployment.describe(WITH_HISTORY).plan())
        .contains("works every key out again, from the whole log")
        .doesNotContain("replay is due");
    deployment.converge().call("c");
    assertThat(rows("h")).containsExactly("ax", "ay", "bx");

    deployment.describe(WITH_HISTORY.replace("op = 'd'", "v = 'y'")).converge().call("c");
    assertThat(rows("t")).containsExactly("b-");
    deployment.sql("UPDATE mart.h SET v = 'edited' WHERE id = 'a'");
    assertThat(deployment.audit("c", true))
        .contains(
            "mart.h differs",
            "In mart.h, 1 version came and 1 went.",
            "mart.h equals its definition");
    assertThatThrownBy(
            () ->
                deployment.replay(
                    new RunReplay.Request("c", "2025-01-01", "2025-02-01", false, false, true)))
        .hasMessageContaining("has no ranges");
  }

  @ParameterizedTest
  @ValueSource(strings = {"t", "h"})
  void aCallStopsBeforeItEmptiesAColumnThatWasAddedByHand(String table) {
    deliver(WITH_HISTORY);
    deployment.sql("ALTER TABLE mart." + table + " ADD COLUMN note STRING");
    assertThat(deployment.plan()).contains("would lose its values of note", "will stop");
    deployment.sql("INSERT raw.t VALUES ('a', 3, 'u', 'z')");
    deployment.call("c");
    assertThat(rows("t")).containsExactly("az");

    deployment.sql("UPDATE mart." + table + " SET note = 'mine' WHERE v = 'z'");
    deployment.sql("INSERT raw.t VALUES ('a', 4, 'u', 'w')");
    String cause = "mart." + table + " has values in a column that its consumer does not write";
    assertThatThrownBy(() -> deployment.call("c")).hasMessageContaining(cause);
    // A replay ends at the watermark, so it takes an edit to give it a row to write again.
    deployment.sql("UPDATE mart." + table + " SET op = 'edited' WHERE v = 'z'");
    assertThatThrownBy(() -> replay(false, true)).hasMessageContaining(cause);
    assertThat(rows("t")).containsExactly("az");
    assertThat(deployment.sql("SELECT note FROM mart." + table + " WHERE v = 'z'"))
        .containsExactly("mine");

    deployment.sql("ALTER TABLE mart." + table + " DROP COLUMN note");
    deployment.call("c");
    assertThat(rows("t")).containsExactly("aw");
    assertThat(rows("h")).containsExactly("aw", "ax", "ay", "az", "bx");
  }

  @Test
  void aRenamedConsumerStillRemembersItsDeletes() {
    deliver(WITH_HISTORY);
    deployment.sql("DELETE raw.t WHERE TRUE");
    deployment
        .describe(WITH_HISTORY.replace("name: c", "name: d, rewrites: keep"))
        .converge("PRUNE");
    deployment.sql("INSERT raw.t VALUES ('b', 0, 'u', 'w')");
    assertThat(deployment.call("d")).contains("1 row read, 0 written");
    assertThat(rows("t")).containsExactly("ay");
    assertThat(rows("h")).containsExactly("ax", "ay", "bw", "bx");
  }

  @Test
  void aTruncateIsRememberedAfterTheLogHasLostIt() {
    deliver(LOG.replace("name: c", "name: c, rewrites: keep"));
    deployment.sql("INSERT raw.t VALUES (NULL, 3, 't', NULL), ('c', 4, 'u', 'z')");
    deployment.call("c");
    assertThat(rows("t")).containsExactly("cz");

    deployment.sql("DELETE raw.t WHERE lsn <= 3");
    deployment.sql("INSERT raw.t VALUES ('a', 2, 'u', 'y'), ('d', 1, 'u', 'x')");
    deployment.call("c");
    assertThat(rows("t")).containsExactly("cz");
    replay(true, true);
    assertThat(rows("t")).containsExactly("cz");
  }

  @Test
  void aTableThatIsUpdatedInPlaceNeedsItsChangeHistoryAndGainsAColumnByAReplay() {
    String plain = "{table: raw.t, columns: [{name: id, type: STRING}, {name: v, type: STRING}]}";
    String followed =
        "{table: raw.t, managed: false, columns: [{name: id, type: STRING}], changes: {key: id,"
            + " consumers: {name: c, into: mart.t, history: {into: mart.h}}}}";
    deployment.describe(plain).converge();
    deployment.sql("INSERT raw.t VALUES ('a', 'x'), ('b', 'x')");
    assertThat(deployment.describe(followed).refused()).contains("Its change history is off");
    deployment.sql("ALTER TABLE raw.t SET OPTIONS (enable_change_history = TRUE)");
    deployment.converge().call("c");

    assertThat(
            deployment
                .describe(followed.replace("STRING}]", "STRING}, {name: v, type: STRING}]"))
                .plan())
        .contains("get no value for v until they change");
    deployment.converge().sql("UPDATE raw.t SET v = 'y' WHERE id = 'a'");
    deployment.callChanged("c");
    assertThat(rows("t")).containsExactly("ay", "b-");
    replay(false, true);
    assertThat(rows("t")).containsExactly("ay", "bx");
    assertThat(deployment.audit("c", false))
        .contains("mart.t equals", "Not judged: Its closed versions");

    assertThat(deployment.describe(followed).refused())
        .contains("It has values of v that the source does not keep", "DROP COLUMN v");
    deployment.sql("ALTER TABLE mart.t_c_changes DROP COLUMN v");
    assertThat(deployment.plan()).contains("would lose its values of v");
    deployment.sql("ALTER TABLE mart.t DROP COLUMN v");
    deployment.sql("ALTER TABLE mart.h DROP COLUMN v");
    deployment.converge().call("c");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNewCheckKeepsARememberedChangeFromSqlThatFailsOnIt(boolean inPlace) {
    String table =
        !inPlace
            ? WITH_HISTORY
            : WITH_HISTORY
                .replaceAll("change_log.*\n", "")
                .replace("appends: {", "changes: {key: id, ");
    deployment.describe(table).converge().sql("INSERT raw.t VALUES ('a', 0, 'u', 'x')");
    deployment.call("c");
    deployment.sql(
        inPlace
            ? "UPDATE raw.t SET lsn = 5, v = 'y' WHERE TRUE"
            : "INSERT raw.t VALUES ('a', 5, 'u', 'y')");
    deployment.call("c");
    String failing = table + "computed: {name: share, type: FLOAT64, sql: 1 / lsn}";
    deployment.describe(failing).converge();
    assertThatThrownBy(() -> deployment.call("c")).hasMessageContaining("division by zero");

    deployment
        .describe(failing.replace("name: c,", "name: c, checks: {name: not_zero, sql: lsn != 0},"))
        .converge()
        .callChanged("c");
    assertThat(rows("h")).containsExactly("ay");
    assertThat(deployment.audit("c", false)).contains("mart.t_c_rejected equals");
  }

  @Test
  void aPreviewShowsWhatAReplayWouldDoToTheHistory() {
    deliver(WITH_HISTORY);
    deployment.sql("UPDATE mart.h SET v = 'edited' WHERE id = 'b'");
    assertThat(replay(false, false))
        .contains(
            "mart.t: 0 rows would be inserted, 0 deleted and 0 updated.",
            "mart.h: 0 rows would be inserted, 0 deleted and 1 updated.");
    assertThat(rows("h")).containsExactly("ax", "ay", "bedited");
    replay(false, true);
    assertThat(rows("h")).containsExactly("ax", "ay", "bx");
  }

  @Test
  void aNewOrderStopsAtATruncateThatOnlyTheConsumerRemembers() {
    String keeping = WITH_HISTORY.replace("name: c", "name: c, rewrites: keep");
    deliver(keeping);
    deployment.sql("INSERT raw.t VALUES (NULL, 3, 't', NULL), ('c', 4, 'u', 'z')");
    deployment.call("c");
    deployment
        .describe(keeping.replace("order_by: lsn", "order_by: [lsn, op]"))
        .converge()
        .call("c");
    assertThat(rows("t")).containsExactly("cz");

    deployment.sql("DELETE raw.t WHERE op = 't'");
    deployment.describe(keeping).converge();
    assertThatThrownBy(() -> deployment.call("c"))
        .hasMessageContaining("earlier states could come back");
    deployment.sql("DELETE raw.t WHERE lsn < 3");
    deployment.server.state.rows.advanceTo(deployment.server.state.rows.now().plusSeconds(3600));
    replay(true, true);
    deployment.call("c");
    assertThat(rows("t")).containsExactly("cz");
  }
}
