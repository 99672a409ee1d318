package dev.tidemark.internal.task;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.engine.Platform;
import dev.tidemark.internal.engine.SandboxEngine;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.output.Console;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.timeline.JUnitReport;
import dev.tidemark.internal.timeline.TestResult;
import dev.tidemark.internal.timeline.Timeline;
import dev.tidemark.internal.timeline.TimelineReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Analyses a project's SQL, then runs its timelines on it. */
public final class RunTests {
  private RunTests() {}

  /**
   * How the tests are run.
   *
   * @param timeZone the project's default time zone
   * @param ignoreFailures true if a failed test is reported without failing the command
   */
  public record Options(String timeZone, Path report, boolean ignoreFailures) {}

  /**
   * True, after a warning, if the user allows a skip and the engine doesn't run on this platform.
   */
  public static boolean isSkippedHere(boolean skipUnsupported, Platform platform, Console console) {
    boolean skipped = skipUnsupported && platform.find() == null;
    if (skipped) {
      console.warn("Tests are skipped: the SQL engine does not run on this platform.");
    }
    return skipped;
  }

  /** The engine is asked for only once the project is known to be sound. */
  public static void run(
      Workspace workspace, Supplier<SandboxEngine> engines, Options options, Console console) {
    Zone zone = Inputs.parse("time zone", options.timeZone(), Zone::parse);
    Path report = options.report();
    // A test's own SQL names tables as the descriptors do, so no environment applies.
    Build build = workspace.withEnvironment(null).build(console);
    Problems problems = new Problems();
    List<Timeline> timelines = TimelineReader.read(workspace.directory(), build, problems);
    SandboxEngine engine = engines.get();
    engine.analyse(build, problems, console::activity);
    if (problems.hasErrors()) {
      StagedFiles.write(report, JUnitReport.of(problems.all(), List.of()));
    }
    console.report(problems);
    console.info("Analysed " + Text.count(build.artifacts().size(), "file") + " of SQL.");

    List<TestResult> results = new ArrayList<>();
    for (Timeline timeline : timelines) {
      TestResult result = engine.run(build, timeline, zone);
      results.add(result);
      String title = Text.oneLine(timeline.at().source().name() + ": " + timeline.name());
      if (result.failure() == null) {
        console.info("ok    " + title);
      } else {
        console.error("FAIL  " + title + "\n" + result.failure().render());
      }
    }
    StagedFiles.write(report, JUnitReport.of(List.of(), results));
    List<String> exact =
        results.stream()
            .flatMap(result -> result.madeExact().stream())
            .distinct()
            .sorted()
            .toList();
    if (!exact.isEmpty()) {
      console.info(
          "The sandbox gave exact results where BigQuery estimates: %s."
              .formatted(String.join(", ", exact)));
    }
    long failed = results.stream().filter(result -> result.failure() != null).count();
    String summary = (results.size() - failed) + " passed, " + failed + " failed";
    if (failed > 0 && !options.ignoreFailures()) {
      throw Failure.toFix(summary);
    }
    console.info(results.isEmpty() ? "There are no tests under tests/." : summary);
  }
}
