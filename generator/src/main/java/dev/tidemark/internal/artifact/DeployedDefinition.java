package dev.tidemark.internal.artifact;

import static java.util.stream.Collectors.joining;

/**
 * A consumer's definition as a comment that ends the body of its procedure, where the next plan
 * finds what was deployed.
 */
public final class DeployedDefinition {
  private static final String HEADING =
      "  -- The definition, which the next plan compares its own with:\n";
  private static final String MARGIN = "  -- ";

  private DeployedDefinition() {}

  static String asComment(String definition) {
    return "\n"
        + HEADING
        + definition
            .lines()
            .filter(line -> !line.isEmpty())
            .map(line -> MARGIN + line)
            .collect(joining("\n"));
  }

  /** Empty if the body has none. */
  public static String in(String body) {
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
