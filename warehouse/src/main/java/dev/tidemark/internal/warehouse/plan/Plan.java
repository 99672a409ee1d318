package dev.tidemark.internal.warehouse.plan;

import static dev.tidemark.internal.value.Sequences.concat;

import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.Project;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What would make BigQuery match a project. With any refusal, none of its steps is carried out.
 *
 * @param consumers those that it covers
 * @param steps each after those that it depends on
 * @param validation null unless BigQuery was asked to check the statements
 * @param orphans the project's views, routines and schedules that are no longer described, and are
 *     kept
 */
public record Plan(
    Project project,
    PlanOptions options,
    List<BoundConsumer> consumers,
    Outlook outlook,
    List<Step> steps,
    List<Refusal> refusals,
    List<Warning> warnings,
    List<Name> orphans,
    @Nullable Validation validation) {

  /** Something to know that stops nothing. */
  public record Warning(Name object, String message, Topic topic) {
    public Warning(Name object, String message) {
      this(object, message, Topic.OTHER);
    }
  }

  /** The kinds of warning that a plan treats in a way of their own. */
  public enum Topic {
    /** It counts as drift until the user has dealt with it. */
    DRIFT,
    /** A vendor has tables that no descriptor has. The plan opens with that. */
    NEW_TABLES,
    /** A source has columns that its consumers don't copy. */
    UNCOPIED_COLUMNS,
    /** A table has a column that its descriptor lacks, and keeps it. */
    KEPT_COLUMN,
    OTHER
  }

  public boolean hasDrift() {
    return !steps.isEmpty()
        || !refusals.isEmpty()
        || !orphans.isEmpty()
        || warnings.stream().anyMatch(warning -> warning.topic() == Topic.DRIFT);
  }

  /**
   * What BigQuery's dry runs covered. A statement that failed one is a refusal.
   *
   * @param unchecked for each object that has a statement which couldn't be checked, why
   */
  public record Validation(int checked, List<Warning> unchecked) {}

  public Plan validated(Validation result, List<Refusal> invalid) {
    return new Plan(
        project,
        options,
        consumers,
        outlook,
        steps,
        concat(refusals, invalid),
        warnings,
        orphans,
        result);
  }
}
