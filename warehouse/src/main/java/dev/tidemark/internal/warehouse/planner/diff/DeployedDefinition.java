package dev.tidemark.internal.warehouse.planner.diff;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.artifact.LengthLimits;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.script.ConsumerSql;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.value.Durations;

/**
 * A consumer's definition as a comment that ends the body of its procedure, where the next plan
 * finds what was deployed.
 */
final class DeployedDefinition {
  private static final String HEADING =
      "-- The definition, which the next plan compares its own with:\n";
  private static final String MARGIN = "-- ";

  private DeployedDefinition() {}

  /** With the settings that decide which rows a call takes, which no query shows. */
  static String of(ConsumerPlan plan) {
    ConsumerSpec spec = plan.consumer().spec();
    return "%s\n\n-- lag: %s%s"
        .formatted(
            new ConsumerSql(plan).definition(),
            Durations.brief(spec.lag()),
            spec.maxWindow() == null ? "" : ", max_window: " + Durations.brief(spec.maxWindow()));
  }

  /** The statement that creates the procedure, with the comment if there is room for it. */
  static String addTo(String sql, String body, String definition) {
    if (definition.isEmpty()) {
      return sql;
    }
    int end = sql.lastIndexOf(body) + body.length() - "END".length();
    String longer = sql.substring(0, end) + commentOf(definition) + sql.substring(end);
    return longer.length() <= LengthLimits.MAX_STATEMENT ? longer : sql;
  }

  static String without(String body) {
    return body.replace(commentOf(in(body)), "");
  }

  private static String commentOf(String definition) {
    return HEADING + definition.lines().map(line -> MARGIN + line + "\n").collect(joining());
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
