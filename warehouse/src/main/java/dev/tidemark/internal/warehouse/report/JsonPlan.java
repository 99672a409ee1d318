package dev.tidemark.internal.warehouse.report;

import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.plan.Operation;
import dev.tidemark.internal.warehouse.plan.Outlook;
import dev.tidemark.internal.warehouse.plan.Plan;
import dev.tidemark.internal.warehouse.plan.Refusal;
import dev.tidemark.internal.warehouse.plan.Step;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** A plan for other programs. Its shape is documented in docs/json.md. */
public final class JsonPlan {
  private JsonPlan() {}

  public static String render(Plan plan) {
    return Json.pretty(
        Json.object("version", 1)
            .with("project", plan.project().defaultProject())
            .with("environment", plan.project().environment())
            .with("drift", plan.hasDrift())
            .with(
                "outlook",
                OutlookWording.of(plan).entrySet().stream()
                    .collect(
                        Collectors.toMap(
                            each -> Text.lower(each.getKey()),
                            Map.Entry::getValue,
                            (one, other) -> one,
                            LinkedHashMap::new)))
            .with("calls", plan.outlook().calls().stream().map(JsonPlan::call).toList())
            .with("steps", plan.steps().stream().map(JsonPlan::step).toList())
            .with("refusals", plan.refusals().stream().map(JsonPlan::refusal).toList())
            .with("warnings", plan.warnings().stream().map(JsonPlan::warning).toList())
            .with("orphans", plan.orphans())
            .with(
                "validation",
                plan.validation() == null
                    ? null
                    : Json.object("checked", plan.validation().checked())
                        .with(
                            "unchecked",
                            PlanWording.unchecked(plan).stream().map(JsonPlan::warning).toList())));
  }

  private static Object call(Outlook.Call call) {
    return Json.object("consumer", call.consumer())
        .with("interval_s", call.interval().toSeconds())
        .with("estimated_bytes", call.bytes())
        .with(
            "read_whole",
            call.growing().stream().map(each -> each.table().toString()).distinct().toList());
  }

  private static Object step(Step step) {
    return Json.object("action", keyword(step.action()))
        .with("kind", keyword(step.kind()))
        .with("object", step.name().toString())
        .with("location", step.location())
        .with(
            "changes",
            step.changes().stream()
                .map(
                    each ->
                        Json.object("type", keyword(each.type()))
                            .with("subject", each.subject())
                            .with("from", each.from())
                            .with("to", each.to()))
                .toList())
        .with("operations", step.operations().stream().map(Operation::json).toList());
  }

  private static Object refusal(Refusal refusal) {
    return Json.object("object", refusal.object().toString())
        .with("reason", keyword(refusal.reason()))
        .with("message", refusal.message())
        .with("remedy", refusal.remedy())
        .with("migration", refusal.migration().isEmpty() ? null : refusal.migration());
  }

  private static String keyword(Enum<?> constant) {
    return Text.lower(constant.name());
  }

  private static Object warning(Plan.Warning warning) {
    return Json.object("object", warning.object().toString()).with("message", warning.message());
  }
}
