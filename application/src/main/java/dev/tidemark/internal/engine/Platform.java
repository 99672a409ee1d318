package dev.tidemark.internal.engine;

import dev.tidemark.internal.problem.Failure;

/** Where the sandbox's native engine runs. */
public final class Platform {
  private Platform() {}

  public static boolean hasNativeEngine() {
    return hasNativeEngine(System.getProperty("os.name"), System.getProperty("os.arch"));
  }

  static boolean hasNativeEngine(String system, String processor) {
    return (system.startsWith("Linux") || system.startsWith("Mac"))
        && (processor.equals("amd64") || processor.equals("x86_64"));
  }

  /** Fails in one line, before anything is downloaded, on a platform without the engine. */
  public static void requireNativeEngine(String howToSkip) {
    requireNativeEngine(System.getProperty("os.name"), System.getProperty("os.arch"), howToSkip);
  }

  static void requireNativeEngine(String system, String processor, String howToSkip) {
    if (!hasNativeEngine(system, processor)) {
      throw Failure.cannotRun(
          "The SQL engine runs only on x86-64, under Linux or macOS, and this is "
              + system
              + " on "
              + processor
              + ". "
              + howToSkip);
    }
  }
}
