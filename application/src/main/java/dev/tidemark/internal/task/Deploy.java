package dev.tidemark.internal.task;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.engine.Warehouse;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.output.Check;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.status.Status;
import dev.tidemark.internal.text.Text;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commands that compare a project with BigQuery, and change it. */
public final class Deploy {
  private Deploy() {}

  /**
   * Where a plan goes, whether drift fails the command, and whether BigQuery dry-runs its
   * statements.
   */
  public record PlanOutput(
      ReportFormat format,
      @Nullable Path file,
      boolean failOnDrift,
      boolean validate,
      boolean showSql) {}

  public static void plan(
      Workspace workspace,
      Service service,
      PlanOptions options,
      PlanOutput output,
      FrontEnd console) {
    Build build = workspace.build(console);
    try (Warehouse warehouse = service.open(build.project(), console)) {
      Warehouse.Planned plan = warehouse.plan(build, options);
      plan = output.validate() ? plan.validated() : plan;
      if (output.file() != null) {
        StagedFiles.write(output.file(), plan.render(output.format(), output.showSql()) + "\n");
      }
      review(
          plan,
          plan.render(
              output.file() == null ? output.format() : ReportFormat.TEXT, output.showSql()),
          output.failOnDrift(),
          console);
      if (output.failOnDrift()) {
        List<String> differences = Status.differences(build, plan.consumers(), warehouse);
        if (!differences.isEmpty()) {
          throw Failure.toFix(String.join("\n", differences));
        }
      }
    }
  }

  /** What runs is what was reviewed, so stale SQL stops it before any request. */
  public static void apply(
      Workspace workspace,
      Service service,
      PlanOptions options,
      boolean showSql,
      FrontEnd console) {
    Build build =
        Check.reviewed(
            workspace,
            workspace.build(
                project -> console.info("Applying to " + Service.target(project) + "."), console),
            console);
    try (Warehouse warehouse = service.open(build.project(), console)) {
      Warehouse.Planned plan = warehouse.plan(build, options);
      review(plan, showSql ? plan.render(ReportFormat.TEXT, true) : plan.summary(), false, console);
      plan.execute();
    }
  }

  /** Prints the plan, and fails on a refusal or on drift that the user asked about. */
  private static void review(
      Warehouse.Planned plan, String text, boolean failOnDrift, FrontEnd console) {
    if (plan.refusals() > 0 || (failOnDrift && plan.hasDrift())) {
      console.failingResult(text);
      throw Failure.toFix(
          plan.refusals() > 0
              ? Text.count(plan.refusals(), "change") + " refused. Nothing was changed."
              : "BigQuery differs from the descriptors.");
    }
    console.info(text);
  }
}
