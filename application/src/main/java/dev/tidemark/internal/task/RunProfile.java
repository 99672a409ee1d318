package dev.tidemark.internal.task;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.engine.Flag;
import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.engine.Query;
import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.engine.SandboxEngine;
import dev.tidemark.internal.engine.Warehouse;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.profile.HtmlReport;
import dev.tidemark.internal.profile.Profile;
import dev.tidemark.internal.profile.ProfileText;
import dev.tidemark.internal.query.LatenessQuery;
import dev.tidemark.internal.rows.ExportReader;
import dev.tidemark.internal.rows.ExportedRows;
import dev.tidemark.internal.text.Suggestions;
import dev.tidemark.internal.text.Text;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Measures how late a table's rows are, on BigQuery or on an export, and recommends a buffer. */
public final class RunProfile {
  private RunProfile() {}

  /** Only one of the two engines is asked for. */
  public static void run(
      Workspace workspace,
      ProfileRequest request,
      Supplier<Service> service,
      Supplier<SandboxEngine> sandbox,
      FrontEnd console) {
    if (request.format() == ReportFormat.MARKDOWN) {
      throw Failure.cannotRun("Wrong format: a profile is printed as text or json.");
    }
    BigDecimal completeness = request.wantedShare();
    Project project = workspace.build(console).project();
    Descriptor descriptor = choose(project, request.table(), console);
    Path export = request.rows();
    Profile profile =
        export == null
            ? Profile.of(
                descriptor,
                "BigQuery",
                onBigQuery(project, descriptor, request, service.get(), console),
                completeness)
            : offline(export, descriptor.withoutErasure(), request, sandbox, console);
    StagedFiles.write(request.report(), HtmlReport.of(profile));
    console.info(
        request.format() == ReportFormat.JSON
            ? ProfileText.json(profile)
            : ProfileText.table(profile));
    console.progress("Report: " + request.report());
  }

  private static Descriptor choose(Project project, @Nullable String table, FrontEnd console) {
    List<Descriptor> candidates =
        project.descriptors().stream().filter(each -> each.lateData() != null).toList();
    if (candidates.isEmpty()) {
      throw Failure.toFix(
          "No table has 'late_data', so there is nothing to profile. Add late_data: {} to one.");
    }
    List<Descriptor> matches =
        candidates.stream()
            .filter(
                each ->
                    table == null
                        || each.table().id().written().isCalled(table)
                        || each.name().isCalled(table))
            .toList();
    if (matches.size() != 1) {
      List<String> names = candidates.stream().map(each -> each.table().label()).toList();
      throw Failure.cannotRun(
          "Name one table that has 'late_data', with %s: %s"
              .formatted(
                  console.spell(Flag.TABLE),
                  Suggestions.hint(requireNonNullElse(table, ""), names)));
    }
    return matches.get(0);
  }

  /**
   * Sends the function's query itself, so that a table can be profiled before anything is applied.
   */
  private static List<String> onBigQuery(
      Project project,
      Descriptor descriptor,
      ProfileRequest request,
      Service service,
      FrontEnd console) {
    String sql = LatenessQuery.asJson(descriptor, null, request.start(), request.end());
    long cap = request.byteCap();
    try (Warehouse warehouse = service.open(project, console)) {
      long bytes = warehouse.dryRun(sql, descriptor.name().datasetName());
      console.progress(
          "Profiling %s reads %s; the cap is %s."
              .formatted(descriptor.name(), Text.bytes((double) bytes), Text.bytes((double) cap)));
      if (bytes > cap) {
        throw Failure.toFix(
            "That is over the cap, so nothing was run. Profile fewer days, or raise %s."
                .formatted(console.spell(Flag.MAX_BYTES)));
      }
      return warehouse.rows(Query.of(sql, descriptor.name().datasetName()).cappedAt(cap)).stream()
          .map(row -> row.get(0))
          .toList();
    }
  }

  private static Profile offline(
      Path file,
      Descriptor descriptor,
      ProfileRequest request,
      Supplier<SandboxEngine> sandbox,
      FrontEnd console) {
    Problems problems = new Problems();
    ExportedRows export = ExportReader.read(file, descriptor, problems);
    console.report(problems);
    String sql =
        "WITH exported AS "
            + export.asTable()
            + "\n"
            + LatenessQuery.asJson(descriptor, "exported", request.start(), request.end());
    SandboxEngine engine = sandbox.get();
    List<String> days =
        List.copyOf(export.parts()).parallelStream()
            .flatMap(part -> engine.query(sql, export.width(), part).stream())
            .toList();
    Profile profile =
        Profile.of(descriptor, String.valueOf(file.getFileName()), days, request.wantedShare());
    if (export.missesCopies()) {
      console.warn(
          "The key is computed and the export is large, so some copies may not be counted as"
              + " duplicates.");
    }
    long leftOut = export.size() - profile.total().count("row_count");
    if (leftOut > 0) {
      console.warn(
          Text.count(leftOut, "row") + " left out: outside the range, or with no time at all.");
    }
    return profile;
  }
}
