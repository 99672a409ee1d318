package dev.tidemark.internal.output;

/** One way in which the output folder differs from what the descriptors give. */
public sealed interface Drift {
  /** The file, from the output folder. */
  String path();

  /** A file that should be there. */
  record Missing(String path, String wanted) implements Drift {}

  /** A generated file with other text. */
  record Stale(String path, String found, String wanted) implements Drift {}

  /** A generated file that nothing describes any more. */
  record Leftover(String path) implements Drift {}

  /** Someone's own file, where a generated one should go. */
  record Occupied(String path) implements Drift {}
}
