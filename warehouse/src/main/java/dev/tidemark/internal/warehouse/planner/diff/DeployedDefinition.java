package dev.tidemark.internal.warehouse.planner.diff;

import static java.util.stream.Collectors.joining;

/**
 * A consumer's definition as a comment that ends the body of its procedure, where the next plan
 * finds what was deployed.
 */
final class DeployedDefinition {
  private static final String HEADING =
      "-- The definition, which the next plan compares its own with:\n";
  private static final String MARGIN = "-- ";

  private DeployedDefinition() {}

  /** The statement that creates the procedure, with the comment. */
  static String addTo(String sql, String body, String definition) {
    int end = sql.lastIndexOf(body) + body.length() - "END".length();
    return sql.substring(0, end)
        + HEADING
        + definition.lines().map(line -> MARGIN + line + "\n").collect(joining())
        + sql.substring(end);
  }

  /** Empty if the body has none. */
  static String in(String body) {
    int start = body.indexOf(HEADING);
    return start < 0
        ? ""
        : body.substring(start + HEADING.length())
            .lines()
            .takeWhile(line -> line.startsWith(MARGIN))
            .map(line -> line.substring(MARGIN.length()))
            .collect(joining("\n"));
  }
}
