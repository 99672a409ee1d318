package dev.tidemark.internal.sandbox.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A replay that takes longer than its consumer's schedule gets through on its second attempt. */
@NeedsEngine
class HoldCallsTest {
  @TempDir Path folder;
  private Database database;
  private String replay;

  @BeforeEach
  void deliverARowAndLoseIt() {
    Build build =
        Sandboxes.build(
            folder,
            "{table: raw.t, columns: {name: id, type: STRING}, appends: {consumers: {name: c, into:"
                + " mart.t}}}");
    database = new Database(new Blueprint(build), Sandboxes.START);
    replay =
        build.artifacts().stream()
            .filter(each -> each.path().endsWith("t_c_replay.sql"))
            .findFirst()
            .orElseThrow()
            .sql();
    database.run("INSERT raw.t VALUES ('lost')");
    callAfter(Duration.ofHours(1));
    database.run("DELETE mart.t WHERE TRUE");
  }

  private void callAfter(Duration wait) {
    database.advanceTo(database.now().plus(wait));
    database.run("CALL raw.t_c()");
  }

  /** Replays, and does something else just before the replay's transaction begins. */
  private void replayWith(Runnable meanwhile) {
    database.run(
        replay,
        Map.of("replay_start", Replay.START_OF_ALL, "replay_end", Replay.END_OF_ALL),
        statement -> {
          if (statement.text().startsWith("BEGIN TRANSACTION")) {
            meanwhile.run();
          }
        });
  }

  private void loseToACall() {
    assertThatThrownBy(() -> replayWith(() -> callAfter(Duration.ofMinutes(15))))
        .hasMessageContaining("concurrent update");
  }

  private void expectAHeldCall() {
    assertThatThrownBy(() -> callAfter(Duration.ofMinutes(15)))
        .hasMessageContaining("is under way");
  }

  @Test
  void theSecondAttemptHoldsTheCallsOffUntilItCommits() {
    loseToACall();
    replayWith(this::expectAHeldCall);
    assertThat(Sandboxes.strings(database, "SELECT id FROM mart.t")).containsExactly("lost");
    database.run("INSERT raw.t VALUES ('new')");
    callAfter(Duration.ofMinutes(15));
    assertThat(Sandboxes.strings(database, "SELECT id FROM mart.t"))
        .containsExactlyInAnyOrder("lost", "new");
  }

  @Test
  void theHoldOfAKilledAttemptRunsOut() {
    loseToACall();
    assertThatThrownBy(
            () ->
                replayWith(
                    () -> {
                      throw new Crash();
                    }))
        .isInstanceOf(Crash.class);
    database.run("INSERT raw.t VALUES ('new')");
    expectAHeldCall();
    callAfter(Duration.ofHours(6));
    assertThat(Sandboxes.strings(database, "SELECT id FROM mart.t")).containsExactly("new");
  }
}
