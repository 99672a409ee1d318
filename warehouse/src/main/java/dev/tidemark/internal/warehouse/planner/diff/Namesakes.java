package dev.tidemark.internal.warehouse.planner.diff;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.warehouse.plan.Findings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Unnamed projects all share one mark, so only what an object reads can show that it is another's.
 */
final class Namesakes {
  private Namesakes() {}

  static void check(
      Project project, Artifact artifact, String wanted, @Nullable String live, Findings findings) {
    if (project.explicitName() != null || live == null) {
      return;
    }
    List<ObjectName> read =
        (artifact.sources().isEmpty()
                ? artifact.needs().stream()
                : artifact.sources().stream().map(Descriptor::name))
            .filter(name -> wanted.contains(Identifiers.quote(name)))
            .limit(artifact.kind() == Kind.SCHEDULE ? 1 : Long.MAX_VALUE)
            .toList();
    if (!read.isEmpty() && read.stream().map(Identifiers::quote).noneMatch(live::contains)) {
      findings.require(
          PlanOptions.Permit.ADOPT,
          "It exists, and does not read "
              + read.get(0).brief()
              + ". It may belong to another project that has no 'name' either.",
          "Choose other names with name_as or views_in, and give each project a 'name' in"
              + " tidemark.yaml. If it is this project's, replace it with ");
    }
  }
}
