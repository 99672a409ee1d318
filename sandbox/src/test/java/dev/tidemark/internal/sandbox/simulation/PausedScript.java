package dev.tidemark.internal.sandbox.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A script on a thread of its own, which runs only while its creator waits. */
final class PausedScript {
  private final CompletableFuture<Void> reached = new CompletableFuture<>();
  private final CompletableFuture<Void> resumed = new CompletableFuture<>();
  private final CompletableFuture<Void> ended;

  /**
   * Runs the script up to that many statements. It may lose a race, and must not fail otherwise.
   */
  PausedScript(int statements, Consumer<Database.Observer> script) {
    AtomicInteger left = new AtomicInteger(statements);
    Database.Observer pause =
        statement -> {
          if (left.getAndDecrement() == 0) {
            reached.complete(null);
            resumed.join();
          }
        };
    ended =
        CompletableFuture.runAsync(
            () -> {
              try {
                script.accept(pause);
              } catch (SqlError e) {
                assertThat(e.getMessage())
                    .containsAnyOf(
                        "concurrent update",
                        "moved the watermark first",
                        "is under way",
                        "replaced while it was being read");
              }
            },
            task -> new Thread(task).start());
    CompletableFuture.anyOf(reached, ended).join();
  }

  /** Lets the script end. True if it got as far as its pause. */
  boolean finish() {
    resumed.complete(null);
    ended.join();
    return reached.isDone();
  }
}
