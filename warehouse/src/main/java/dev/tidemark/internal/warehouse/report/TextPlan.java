package dev.tidemark.internal.warehouse.report;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.plan.Plan;
import dev.tidemark.internal.warehouse.plan.Refusal;
import dev.tidemark.internal.warehouse.plan.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** A plan for a terminal. What needs attention comes last, where it is still on the screen. */
public final class TextPlan {
  private TextPlan() {}

  /** Lists each step with its changes, but not with what is sent. */
  public static String summary(Plan plan) {
    return render(new Digest(plan, false), false, true);
  }

  public static String render(Plan plan, boolean fullSql) {
    return render(new Digest(plan, fullSql), true, fullSql);
  }

  private static String render(Digest digest, boolean details, boolean fullSql) {
    Plan plan = digest.plan();
    List<Step> steps = digest.steps();
    List<String> lines = new ArrayList<>(List.of("Plan for " + PlanWording.scope(plan)));
    OutlookWording.opening(plan)
        .forEach((heading, text) -> lines.addAll(List.of("", heading + ": " + text)));
    for (Step step : steps) {
      lines.addAll(
          details || step.equals(steps.get(0)) ? List.of("", step.title()) : List.of(step.title()));
      step.changes().forEach(change -> lines.add("  * " + change.describe()));
      if (details) {
        PlanWording.diff(step).forEach(line -> lines.add("    " + line));
        PlanWording.operations(step, fullSql).forEach(operation -> quote(operation.text(), lines));
      }
    }
    digest
        .creations()
        .forEach(each -> lines.addAll(List.of("", each.title() + ": " + each.names())));
    Stream.of(PlanWording.omission(digest, fullSql), PlanWording.validation(plan))
        .filter(Objects::nonNull)
        .forEach(line -> lines.addAll(List.of("", line)));
    digest
        .unchecked()
        .forEach(each -> lines.add("  not checked: " + each.object() + ": " + each.text()));
    digest
        .warnings()
        .forEach(
            each -> lines.addAll(List.of("", "warning: " + each.object() + ": " + each.text())));
    digest
        .orphans()
        .forEach(
            each -> lines.addAll(List.of("", "left over: " + each.object() + ": " + each.text())));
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
