package dev.tidemark.internal.cli;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.engine.Platform;
import dev.tidemark.internal.task.RunTests;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Analyse the SQL and run the timelines in tests/, offline.")
final class TestCommand extends ProjectCommand {

  @Option(
      names = "--report",
      paramLabel = "FILE",
      description = "The JUnit XML file (default: target/tidemark/TEST-tidemark.xml).")
  @Nullable Path report;

  @Option(
      names = "--skip-unsupported",
      description = "Succeed without testing on a platform that the SQL engine doesn't run on.")
  boolean skipUnsupported;

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      description = "Your project's default_time_zone, for your own SQL (default: UTC).")
  String timeZone = "UTC";

  TestCommand(FrontEnd console) {
    super(console);
  }

  @Override
  public void run() {
    if (RunTests.isSkippedHere(skipUnsupported, Platform.current(), console)) {
      return;
    }
    RunTests.run(
        project.workspace(),
        () -> Engines.sandbox("Skip the tests with --skip-unsupported."),
        new RunTests.Options(
            timeZone, requireNonNullElse(report, project.report("TEST-tidemark.xml")), false),
        console);
  }
}
