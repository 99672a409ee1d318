package dev.tidemark.internal.warehouse.planner.diff;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.problem.Source;
import dev.tidemark.internal.warehouse.plan.Change;
import dev.tidemark.internal.warehouse.plan.Findings;

/** The parts of a template override that a plan can't compare with the object that exists. */
public final class Overrides {
  private Overrides() {}

  public static void warnOfUnusedParts(Artifact artifact, Findings findings) {
    Source template = artifact.file().override();
    boolean runs =
        artifact.kind().isReplaceable()
            && !findings.changes.stream().allMatch(Overrides::needsNoReplacement);
    if (template == null || runs) {
      return;
    }
    if (!artifact.kind().isReplaceable()) {
      findings.warn(
          "It exists, so %s is not run for it. Make any change to that template by hand too."
              .formatted(template.name()));
    } else if (Definition.of(artifact).hasMore()) {
      findings.warn(
          "Its definition is unchanged, so the further statements or options in "
              + template.name()
              + " are not run. If they are new, run "
              + artifact.path()
              + " by hand.");
    }
  }

  private static boolean needsNoReplacement(Change change) {
    return change.subject().equals("expiration_timestamp")
        || change.type() == Change.Type.COLUMN_DESCRIPTION;
  }
}
