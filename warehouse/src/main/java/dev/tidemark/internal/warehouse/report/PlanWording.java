package dev.tidemark.internal.warehouse.report;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.engine.Flag;
import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.output.DriftReport;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.plan.Change;
import dev.tidemark.internal.warehouse.plan.Operation;
import dev.tidemark.internal.warehouse.plan.Plan;
import dev.tidemark.internal.warehouse.plan.Step;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The sentences that the text and Markdown plans share. */
final class PlanWording {

  private static final int MAX_DIFF_LINES = 300;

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

  /** The statement that replaces an object is left to its difference, unless it is asked for. */
  static List<Operation> operations(Step step, boolean fullSql) {
    return step.operations().stream()
        .filter(
            each ->
                fullSql
                    || !(each instanceof Operation.Statement statement
                        && statement.isToldByChanges()))
        .toList();
  }

  /** Null unless a statement is left out. */
  static @Nullable String omission(Digest digest, boolean fullSql) {
    String flag = digest.plan().options().spelling().apply(Flag.SHOW_SQL);
    if (digest.foldsSteps()) {
      return "The new objects are listed by kind. To see each with its SQL, add %s."
          .formatted(flag);
    }
    return digest.steps().stream()
            .allMatch(step -> operations(step, fullSql).size() == step.operations().size())
        ? null
        : "Some objects are shown as differences or definitions. To see their whole SQL, add %s."
            .formatted(flag);
  }

  static String orphan(Plan plan) {
    return "It is no longer described. Drop it, or disable it if it is a schedule, with %s."
        .formatted(plan.options().flagFor(PlanOptions.Permit.PRUNE));
  }

  /** What the dry runs covered; null if there were none. */
  static @Nullable String validation(Plan plan) {
    Plan.Validation done = plan.validation();
    return done == null
        ? null
        : "BigQuery checked "
            + Text.count(done.checked(), "statement")
            + (done.unchecked().isEmpty()
                ? "."
                : ". Those of "
                    + Text.count(
                        done.unchecked().stream().map(Plan.Warning::object).distinct().count(),
                        "object")
                    + " could not be checked yet.")
            + (plan.steps().stream()
                    .anyMatch(step -> step.kind() == Kind.PROCEDURE || step.kind() == Kind.SCHEDULE)
                ? " A dry run probably stops at a script's first IF, so it checks little of a"
                    + " procedure or a schedule. 'test' analyses all of them."
                : "");
  }

  static List<Plan.Warning> unchecked(Plan plan) {
    return plan.validation() == null ? List.of() : plan.validation().unchecked();
  }
}
