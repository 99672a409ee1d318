package dev.tidemark.internal.warehouse.report;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.output.DriftReport;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.plan.Change;
import dev.tidemark.internal.warehouse.plan.Plan;
import dev.tidemark.internal.warehouse.plan.Step;
import java.util.Arrays;
import java.util.List;

/** The sentences that the text and Markdown plans share. */
final class PlanWording {

  private static final int MAX_DIFF_LINES = 40;

  private PlanWording() {}

  static String scope(Plan plan) {
    String environment = plan.project().environment();
    return requireNonNullElse(plan.project().defaultProject(), plan.project().name())
        + (environment == null ? "" : ", environment " + environment);
  }

  static String summary(Plan plan) {
    if (!plan.hasDrift()) {
      return "No changes: BigQuery matches the descriptors.";
    }
    String counts =
        Arrays.stream(Step.Action.values())
            .map(
                action ->
                    plan.steps().stream().filter(step -> step.action() == action).count()
                        + " to "
                        + Text.lower(action.name()))
            .collect(joining(", "));
    return counts
        + (plan.refusals().isEmpty()
            ? "."
            : "; " + plan.refusals().size() + " refused, so nothing can be applied.");
  }

  /** How the live definition differs, if it does. */
  static List<String> diff(Step step) {
    return step.changes().stream()
        .filter(change -> change.type() == Change.Type.DEFINITION)
        .flatMap(
            change ->
                DriftReport.diff(
                    requireNonNullElse(change.from(), ""),
                    requireNonNullElse(change.to(), ""),
                    MAX_DIFF_LINES)
                    .stream())
        .toList();
  }

  static String orphan(Plan plan) {
    return "It is no longer described. Remove it with "
        + plan.options().flagFor(PlanOptions.Permit.PRUNE)
        + ".";
  }
}
