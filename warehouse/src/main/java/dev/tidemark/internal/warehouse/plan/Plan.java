package dev.tidemark.internal.warehouse.plan;

import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.Project;
import java.util.List;

/**
 * What would make BigQuery match a project. With any refusal, none of its steps is carried out.
 *
 * @param steps each after those that it depends on
 * @param orphans the project's views and routines that are no longer described, and are kept
 */
public record Plan(
    Project project,
    PlanOptions options,
    List<Step> steps,
    List<Refusal> refusals,
    List<Warning> warnings,
    List<Name> orphans) {

  /** Something to know that stops nothing. */
  public record Warning(Name object, String message) {}

  public boolean hasDrift() {
    return !steps.isEmpty() || !refusals.isEmpty() || !orphans.isEmpty();
  }
}
