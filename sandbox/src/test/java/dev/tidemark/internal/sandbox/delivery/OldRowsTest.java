package dev.tidemark.internal.sandbox.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.Timelines;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.sandbox.zeta.Rows;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A changed definition stays reported until the rows agree with it, unless it can't alter any. */
@NeedsEngine
class OldRowsTest extends Timelines {
  private static final String BEFORE =
      pipeline("{key: id, within: 2d}", "where: total > 0, " + DAILY);
  private static final String CHANGED = "its definition has changed";
  private Database database;

  private void deliver(String descriptor) {
    database = Sandboxes.database(folder, descriptor);
    insert("'a', 1");
    insert("'b', 10");
    call();
  }

  private void insert(String values) {
    database.run("INSERT raw.t (id, total, status) VALUES (" + values + ", 'paid')");
  }

  private void call() {
    database.advanceTo(database.now().plus(Duration.ofHours(1)));
    database.run("CALL raw.t_c()");
  }

  private Build deploy(String descriptor) {
    Build build = Sandboxes.build(folder, descriptor);
    build.artifacts().stream()
        .filter(each -> each.kind() == Kind.PROCEDURE)
        .forEach(each -> database.run(each.sql()));
    return build;
  }

  private List<String> ids() {
    return Sandboxes.strings(database, "SELECT id FROM mart.t ORDER BY id");
  }

  private List<String> differences() {
    return Sandboxes.strings(
        database, "SELECT cause FROM mart.t_c_watermark, UNNEST(differences) AS cause");
  }

  private Rows script(Build build, String name) {
    return database.run(
        Sandboxes.script(build, "raw/t_c_" + name),
        Map.of(name + "_start", Replay.START_OF_ALL, name + "_end", Replay.END_OF_ALL),
        statement -> {});
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          total > 0    | total > 5                   | true
          within: 2d   | within: 3d                  | true
          within: 2d   | within: 1d                  | false
          key: id      | key: id, keep: last         | true
          sent: none   | sent: none, max_future: 5m  | true
          sent: none   | sent: none, time_zone: Asia/Tokyo | false
          name: c,     | name: c, checks: {name: big, sql: total > 5}, accept: rejected_rows, | true
          name: c,     | name: c, lag: 5m,           | false
          SUM(total)   | SUM(total * 2)              | false
          """)
  void onlyAChangeThatCanAlterARowIsReported(String from, String to, boolean matters) {
    deliver(BEFORE);
    String after = BEFORE.replace(from, to);
    Build build = deploy(after);
    build
        .plans()
        .all()
        .forEach(
            plan ->
                Stream.ofNullable(plan.rejected())
                    .forEach(table -> database.run(Sandboxes.script(build, "mart/t_c_rejected"))));
    insert("'c', 7");

    if (matters) {
      assertThatThrownBy(this::call).hasMessageContaining(CHANGED);
      assertThatThrownBy(this::call).hasMessageContaining("tidemark replay raw.t:c --all");
      assertThat(differences()).containsExactly("definition");
      assertThat(ids()).contains("c");
      script(build, "replay");
    }
    call();

    assertThat(differences()).isEmpty();
  }

  @Test
  void takingAChangeBackEndsItOnlyIfNoRowCameUnderIt() {
    deliver(BEFORE);
    deploy(BEFORE.replace("total > 0", "total > 5"));
    assertThatThrownBy(this::call).hasMessageContaining(CHANGED);
    deploy(BEFORE);
    call();

    deploy(BEFORE.replace("total > 0", "total > 5"));
    insert("'c', 2");
    assertThatThrownBy(this::call).hasMessageContaining(CHANGED);
    deploy(BEFORE);
    assertThatThrownBy(this::call).hasMessageContaining(CHANGED);
  }

  @ParameterizedTest
  @CsvSource({"never, false", "empty, false", "filled, true"})
  void aNewColumnMattersOnlyIfAnOldRowHasIt(String past, boolean matters) {
    String add = "ALTER TABLE raw.t ADD COLUMN note STRING";
    database = Sandboxes.database(folder, BEFORE);
    if (!past.equals("never")) {
      database.run(
          add
              + "; INSERT raw.t (id, total, note) VALUES ('a', 1, %s)"
                  .formatted(matters ? "'x'" : "NULL"));
    }
    insert("'b', 10");
    call();
    database.run(add.replace("COLUMN", "COLUMN IF NOT EXISTS") + "; " + add.replace("raw", "mart"));
    deploy(BEFORE.replace("columns: [", "columns: [{name: note, type: STRING}, "));
    database.run("INSERT raw.t (id, total, note) VALUES ('c', 1, 'new')");

    if (matters) {
      assertThatThrownBy(this::call).hasMessageContaining(CHANGED);
    } else {
      call();
    }
    assertThat(ids()).contains("b", "c");
  }

  @Test
  void theNextCallReplaysUnlessThatIsRefused() {
    String replaying = BEFORE.replace("name: c,", "name: c, old_rows: replay, rewrites: keep,");
    deliver(replaying);
    deploy(replaying.replace("total > 0", "total > 5"));
    call();
    assertThat(ids()).containsExactly("b");
    assertThat(differences()).isEmpty();

    database.run("DELETE raw.t WHERE id = 'b'");
    deploy(replaying);
    assertThatThrownBy(this::call).hasMessageContaining("The replay is refused");
    assertThat(differences()).containsExactly("definition");
  }

  @Test
  void keptRowsRaiseNothingAndAreNotJudged() {
    deliver(BEFORE);
    Build build = deploy(BEFORE.replace("total > 0", "total > 5, old_rows: keep"));
    call();

    assertThat(ids()).containsExactly("a", "b");
    assertThat(script(build, "audit").values())
        .map(row -> row.get(4).getStringValue())
        .satisfiesExactlyInAnyOrder(
            target -> assertThat(target).contains("old_rows: keep"),
            rollup -> assertThat(rollup).contains("not found equal to the source"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"INSERT raw.gone (id) VALUES ('a')", "DELETE raw.t WHERE id = 'a'"})
  void anUnlistedKeyIsReportedUntilItsCauseEnds(String mend) {
    play(
        pipeline("none", "rewrites: keep")
            + "health: {max_lag: none, quiet_for: none}\n"
            + "erase: {key: id, listed_in: raw.gone}\n"
            + "---\n"
            + "{table: raw.gone, columns: {name: id, type: STRING}}\n",
        """
        - {at: 2025-05-01 10:00:00, insert: {id: a}}
        - {table: raw.gone, insert: {id: a}}
        - {at: 2025-05-01 11:00:00, run: c}
        - {at: 2025-05-01 12:00:00, query: DELETE raw.gone WHERE TRUE}
        - {at: 2025-05-01 13:00:00, run: c, expect_error: a key has left}
        - {at: 2025-05-06 13:00:00, run: c, expect_error: a key has left}
        - {at: 2025-05-11 13:00:00, run: c, expect_error: a key has left}
        - {script: t_health, expect_error: a key has left}
        - {query: "%s"}
        - {at: 2025-05-11 14:00:00, run: c, query: SELECT ARRAY_LENGTH(differences) AS n FROM mart.t_c_watermark, expect: {n: 0}}
        """
            .formatted(mend));
  }
}
