package dev.tidemark.internal.artifact;

import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;

/** BigQuery's limits on the length of SQL. */
public final class LengthLimits {
  public static final int MAX_STATEMENT = 1024 * 1024;
  static final int MAX_VIEW = 256 * 1024;

  private LengthLimits() {}

  static void check(Artifact artifact, Problems problems) {
    int limit = artifact.kind() == Kind.VIEW ? MAX_VIEW : MAX_STATEMENT;
    if (artifact.sql().length() > limit && Text.length(artifact.sql()) > limit) {
      String message =
          "the "
              + artifact.kind().label()
              + " in "
              + artifact.path()
              + " takes "
              + Text.number(Text.length(artifact.sql()))
              + " characters, and BigQuery's limit on the length of "
              + (artifact.kind() == Kind.VIEW ? "a view's query" : "a statement")
              + " is "
              + Text.number(limit);
      if (artifact.kind() == Kind.SCRIPT) {
        // Nothing deploys a script, so the rest of the project still works.
        problems.warning(
            artifact.file().at(), message, "it can't be run until the table has fewer columns");
      } else {
        problems.error(
            artifact.file().at(),
            message,
            artifact.sources().size() > 1 && artifact.kind() == Kind.PROCEDURE
                ? "describe the target with only the columns that you need, or split the members"
                    + " among several consumers"
                : artifact.sources().size() > 1
                    ? "narrow the union's members with expose: {only: [...]}, or split it"
                    : "shorten the descriptions, or use fewer columns");
      }
    }
  }
}
