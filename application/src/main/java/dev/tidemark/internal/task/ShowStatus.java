package dev.tidemark.internal.task;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.engine.Warehouse;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.status.DayCheck;
import dev.tidemark.internal.status.Status;
import dev.tidemark.internal.status.StatusText;
import dev.tidemark.internal.text.Glob;
import dev.tidemark.internal.text.Suggestions;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows how far the consumers have got, and says whether a day is ready. It only reads. */
public final class ShowStatus {
  private ShowStatus() {}

  /**
   * What to show, as the user typed it.
   *
   * @param table one table or a pattern, instead of all
   * @param file where the status goes in its format, while it is printed as text
   */
  public record Request(
      @Nullable String table,
      @Nullable String complete,
      String maxBytes,
      ReportFormat format,
      @Nullable Path file) {}

  public static void run(Workspace workspace, Service service, Request request, FrontEnd console) {
    if (request.format() == ReportFormat.MARKDOWN) {
      throw Failure.cannotRun("Wrong format: a status is printed as text or json.");
    }
    long cap = Inputs.bytes(request.maxBytes());
    LocalDate day =
        request.complete() == null
            ? null
            : Inputs.parse("day", request.complete(), ShowStatus::day);
    Build build = workspace.build(console);
    List<Descriptor> tables = chosen(build.project(), request.table());
    if (day != null && tables.stream().noneMatch(DayCheck::applies)) {
      throw Failure.toFix(
          "No table here can say whether a day is complete. Give one late_data: {completeness:"
              + " 99.9%}, and apply it.");
    }
    Status status;
    try (Warehouse warehouse = service.open(build.project(), console)) {
      status = Status.read(build, tables, day, warehouse, cap);
    }
    String text =
        request.format() == ReportFormat.JSON ? StatusText.json(status) : StatusText.table(status);
    if (request.file() != null) {
      StagedFiles.write(request.file(), text + "\n");
      text = StatusText.table(status);
    }
    if (!status.isComplete()) {
      console.failingResult(text);
      throw Failure.toFix(day + " is not ready.");
    }
    console.info(text);
  }

  private static List<Descriptor> chosen(Project project, @Nullable String pattern) {
    List<Descriptor> tables =
        project.descriptors().stream()
            .filter(
                each ->
                    pattern == null
                        || Stream.of(each.table().id().written(), each.name())
                            .anyMatch(
                                name ->
                                    name.isCalled(pattern) || Glob.matches(pattern, name.brief())))
            .toList();
    if (pattern != null && tables.isEmpty()) {
      throw Failure.cannotRun(
          "No table matches '"
              + pattern
              + "': "
              + Suggestions.hint(
                  pattern,
                  project.descriptors().stream().map(each -> each.table().label()).toList()));
    }
    return tables;
  }

  private static LocalDate day(String text) {
    try {
      return LocalDate.parse(text);
    } catch (DateTimeParseException e) {
      throw new BadValue("'" + text + "' is not a date", "write it like 2025-05-01");
    }
  }
}
