package dev.tidemark.internal.cli;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.task.ProfileRequest;
import dev.tidemark.internal.task.RunProfile;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Measure how late a table's rows are, and recommend a buffer.")
final class ProfileCommand extends ProjectCommand {
  @Mixin ServiceOptions service = new ServiceOptions();

  @Option(
      names = "--table",
      paramLabel = "NAME",
      description = "dataset.table; needed if several have late_data.")
  @Nullable String table;

  @Option(
      names = "--rows",
      paramLabel = "FILE",
      description = "Profile exported rows offline instead, as CSV or JSON Lines.")
  @Nullable Path rows;

  @Option(
      names = "--from",
      paramLabel = "TIME",
      description = "The first day (default: 14 days before the end).")
  @Nullable String from;

  @Option(
      names = "--to",
      paramLabel = "TIME",
      description = "The end, which is not included (default: tomorrow).")
  @Nullable String to;

  @Option(
      names = "--completeness",
      paramLabel = "SHARE",
      description = "The share of rows to find (default: 99.9%%).")
  String completeness = ProfileRequest.DEFAULT_COMPLETENESS;

  @Mixin QueryOptions query = new QueryOptions();

  @Option(
      names = "--report",
      paramLabel = "FILE",
      description = "The HTML report (default: target/tidemark/lateness.html).")
  @Nullable Path report;

  ProfileCommand(FrontEnd console) {
    super(console);
  }

  @Override
  public void run() {
    ProfileRequest request =
        new ProfileRequest(
            table,
            rows,
            from,
            to,
            completeness,
            query.maxBytes,
            query.format,
            requireNonNullElse(report, project.report("lateness.html")));
    RunProfile.run(
        project.workspace(),
        request,
        service::service,
        () -> Engines.sandbox("Leave out --rows to profile on BigQuery."),
        console);
  }
}
