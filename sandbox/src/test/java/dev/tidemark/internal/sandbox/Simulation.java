package dev.tidemark.internal.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * One seeded history of a consumer: slow commits, commits on a window's edge, repeated runs, long
 * pauses, failures and races. It ends by comparing the target with what was committed.
 */
final class Simulation {
  static final String DESCRIPTOR =
      """
      table: raw.t
      columns: [{name: id, type: STRING}]
      ingestion_time: ingested_at
      partition: {}
      appends: {consumers: {name: copy, into: mart.t, lag: 1m, max_window: 2d, start: %s}}
      """;
  private static final Duration LAG = Duration.ofMinutes(1);
  private static final String CALL = "CALL raw.t_copy()";

  private final Database database;
  private final Random random;
  private final List<String> committed = new ArrayList<>();

  /** A script that dies, so that no handler runs. */
  private static final class Crash extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  Simulation(Build build, long seed) {
    this.database = new Database(new Blueprint(build), Sandboxes.START);
    this.random = new Random(seed);
  }

  /** What went wrong in a random history; empty if nothing did. */
  List<String> playRandomHistory() {
    for (int step = 0; step < 8; step++) {
      switch (random.nextInt(8)) {
        case 0 -> pass(Duration.ofHours(random.nextInt(20)));
        case 1 -> {
          call();
          pass(Duration.ofDays(3));
          commit();
          call();
        }
        case 2, 3 -> commitAroundTheEdge();
        case 4 -> failAfter(random.nextInt(24), random.nextBoolean());
        case 5 -> race(random.nextInt(20), random.nextInt(24));
        case 6 -> callWhileRowsArrive();
        default -> call();
      }
      commit();
      pass(Duration.ofSeconds(random.nextInt(4) * 40L));
    }
    return finish();
  }

  /** Leaves rows waiting for a first call, or for a later one. */
  Simulation prepared(boolean first) {
    commit();
    pass(Duration.ofHours(1));
    if (!first) {
      call();
      commit();
      pass(Duration.ofHours(1));
    }
    return this;
  }

  /** A slow insert: its ingestion time is when it began, up to ten minutes before it commits. */
  private void commit() {
    String id = "r" + committed.size();
    database.run(
        "INSERT raw.t (id, ingested_at) VALUES ('"
            + id
            + "', "
            + Sandboxes.literal(database.now().minusSeconds(random.nextInt(600)))
            + ")");
    committed.add(id);
  }

  private void pass(Duration duration) {
    database.advanceTo(database.now().plus(duration));
  }

  private void call() {
    database.run(CALL);
  }

  private void commitAroundTheEdge() {
    Duration tick = Duration.ofNanos(1000);
    for (int i = 0; i < 3; i++) {
      commit();
      pass(tick);
    }
    pass(LAG.minus(tick.multipliedBy(2)));
    call();
  }

  private void callWhileRowsArrive() {
    database.run(
        CALL,
        Map.of(),
        statement -> {
          pass(Duration.ofSeconds(10));
          if (random.nextInt(4) == 0) {
            commit();
          }
        });
  }

  /** True if the call got as far as that statement. */
  boolean failAfter(int statements, boolean crash) {
    AtomicInteger left = new AtomicInteger(statements);
    try {
      database.run(
          CALL,
          Map.of(),
          statement -> {
            if (left.getAndDecrement() == 0) {
              throw crash ? new Crash() : new SqlError("injected");
            }
          });
    } catch (Crash | SqlError e) {
      assertThat(e instanceof Crash || e.getMessage().equals("injected"))
          .as("the first error is raised, not %s", e)
          .isTrue();
      return true;
    }
    assertThat(left.get()).as("a failure is never swallowed").isNotNegative();
    return false;
  }

  /** Pauses one call, then another that starts later, then lets them end in that order. */
  boolean race(int firstPause, int secondPause) {
    PausedCall first = new PausedCall(firstPause);
    pass(Duration.ofSeconds(90));
    commit();
    PausedCall second = new PausedCall(secondPause);
    first.finish();
    second.finish();
    return first.paused;
  }

  List<String> finish() {
    pass(LAG.multipliedBy(2));
    call();
    List<String> delivered = Sandboxes.strings(database, "SELECT id FROM mart.t");
    return committed.stream()
        .filter(id -> Collections.frequency(delivered, id) != 1)
        .map(id -> id + (delivered.contains(id) ? " doubled" : " lost"))
        .toList();
  }

  /** A call on a thread of its own, which runs only while its creator waits. */
  private final class PausedCall {
    private final CompletableFuture<Void> reached = new CompletableFuture<>();
    private final CompletableFuture<Void> resumed = new CompletableFuture<>();
    private final CompletableFuture<Void> ended;
    private boolean paused;

    PausedCall(int statements) {
      AtomicInteger left = new AtomicInteger(statements);
      Database.Observer pause =
          statement -> {
            if (left.getAndDecrement() == 0) {
              paused = true;
              reached.complete(null);
              resumed.join();
            }
          };
      ended =
          CompletableFuture.runAsync(
              () -> {
                try {
                  database.run(CALL, Map.of(), pause);
                } catch (SqlError e) {
                  assertThat(e.getMessage())
                      .containsAnyOf("concurrent update", "moved the watermark first");
                }
              },
              task -> new Thread(task).start());
      CompletableFuture.anyOf(reached, ended).join();
    }

    void finish() {
      resumed.complete(null);
      ended.join();
    }
  }
}
