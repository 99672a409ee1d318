package dev.tidemark.internal.artifact;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Health;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.query.HealthQueries;
import dev.tidemark.internal.syntax.Literals;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Durations;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A script for a scheduled query, which raises an error that lists what is wrong. */
final class HealthScript {
  private HealthScript() {}

  static List<Draft> of(Descriptor descriptor, List<BoundConsumer> consumers, Project project) {
    Health health = descriptor.health();
    if (health == null) {
      return List.of();
    }
    Draft script =
        Draft.derived(Artifact.Kind.SCRIPT, descriptor, "health", Template.HEALTH)
            .note("Raises an error that says what is wrong with the table, or else does nothing.");
    List<Map<String, String>> checks = new ArrayList<>();
    if (health.quietFor() != null) {
      checks.add(
          check(
              "NOT EXISTS " + subquery(HealthQueries.freshRows(descriptor, health.quietFor())),
              "No row has arrived for " + Durations.words(health.quietFor()) + "."));
    }
    Duration buffer = descriptor.effectiveBuffer();
    BigDecimal allowed = health.maxBeyondBuffer();
    if (allowed != null && buffer != null) {
      checks.add(
          Map.of(
              "measure", subquery(HealthQueries.shareBeyondBuffer(descriptor, buffer)),
              "condition", "tidemark_measure > " + allowed.toPlainString(),
              "message",
                  "FORMAT('%.3f%%', 100 * tidemark_measure) || "
                      + Literals.string(
                          " of the rows of the last day arrived beyond the buffer of "
                              + Durations.words(buffer)
                              + "; "
                              + Text.percent(allowed)
                              + " is allowed.")));
    }
    Duration margin = health.watermarkMargin();
    if (margin != null) {
      Duration oldest = project.timeTravel(descriptor.name()).minus(margin);
      for (BoundConsumer consumer : consumers) {
        script.after(consumer.watermark());
        checks.add(
            check(
                "("
                    + HealthQueries.position(consumer)
                    + ")\n  < TIMESTAMP_SUB(tidemark_now, "
                    + Literals.interval(oldest)
                    + ")",
                "The consumer "
                    + consumer.spec().name()
                    + " has less than "
                    + Durations.words(margin)
                    + " of time travel left. Run it now."));
      }
    }
    return List.of(
        script
            .with("checks", checks)
            .with("heading", Literals.string(descriptor.name() + " is unhealthy.")));
  }

  private static Map<String, String> check(String condition, String message) {
    return Map.of("measure", "", "condition", condition, "message", Literals.string(message));
  }

  private static String subquery(String query) {
    return "(" + Text.indent("\n" + query, 2) + "\n)";
  }
}
