package dev.tidemark.internal.warehouse.report;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.plan.Plan;
import dev.tidemark.internal.warehouse.plan.Refusal;
import dev.tidemark.internal.warehouse.plan.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A plan for a terminal. What needs attention comes last, where it is still on the screen. */
public final class TextPlan {
  private TextPlan() {}

  /** Without details, each step is listed with its changes but not with what is sent. */
  public static String render(Plan plan, boolean details) {
    List<String> lines = new ArrayList<>(List.of("Plan for " + PlanWording.scope(plan)));
    for (Step step : plan.steps()) {
      lines.addAll(
          details || step.equals(plan.steps().get(0))
              ? List.of("", step.title())
              : List.of(step.title()));
      step.changes().forEach(change -> lines.add("  * " + change.describe()));
      if (details) {
        PlanWording.diff(step).forEach(line -> lines.add("    " + line));
        step.operations().forEach(operation -> quote(operation.text(), lines));
      }
    }
    Stream.ofNullable(PlanWording.validation(plan))
        .forEach(line -> lines.addAll(List.of("", line)));
    PlanWording.unchecked(plan)
        .forEach(each -> lines.add("  not checked: " + each.object() + ": " + each.message()));
    plan.warnings()
        .forEach(
            warning ->
                lines.addAll(
                    List.of(
                        "", "warning: " + warning.object().toString() + ": " + warning.message())));
    plan.orphans()
        .forEach(
            orphan ->
                lines.addAll(
                    List.of("", "left over: " + orphan + ": " + PlanWording.orphan(plan))));
    for (Refusal refusal : plan.refusals()) {
      lines.addAll(
          List.of(
              "",
              "refused: " + refusal.object().toString() + ": " + refusal.message(),
              "  " + refusal.remedy()));
      quote(refusal.migration(), lines);
    }
    lines.addAll(List.of("", PlanWording.summary(plan)));
    return lines.stream().map(Text::oneLine).collect(joining("\n"));
  }

  private static void quote(String code, List<String> lines) {
    code.lines().forEach(line -> lines.add(("  | " + line).stripTrailing()));
  }
}
