package dev.tidemark.internal.sandbox.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A script that dies, so that no handler runs. */
final class Crash extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Makes a script die or fail after so many statements. True if it got as far as that. */
  static boolean after(Consumer<Database.Observer> script, int statements, boolean dies) {
    AtomicInteger left = new AtomicInteger(statements);
    try {
      script.accept(
          statement -> {
            if (left.getAndDecrement() == 0) {
              throw dies ? new Crash() : new SqlError("injected");
            }
          });
    } catch (Crash | SqlError e) {
      assertThat(e instanceof Crash || e.getMessage().startsWith("injected"))
          .as("the first error is raised, not %s", e)
          .isTrue();
      return true;
    }
    assertThat(left.get()).as("a failure is never swallowed").isNotNegative();
    return false;
  }
}
