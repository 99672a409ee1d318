package dev.tidemark.internal.maven;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.engine.Platform;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.task.RunTests;
import java.io.File;
import javax.inject.Inject;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.eclipse.aether.RepositorySystem;
import org.jspecify.annotations.Nullable;

/**
 * Analyses the generated SQL and runs the timelines in tests/, offline. The first run downloads the
 * SQL engine, which needs a Java for x86-64 Linux or macOS.
 *
 * @since 0.1.0
 */
@SuppressWarnings("NullAway.Init") // Maven sets the parameters.
@Mojo(name = "test", defaultPhase = LifecyclePhase.TEST, threadSafe = true)
public final class TestMojo extends TidemarkMojo {
  private final RepositorySystem repositories;

  /**
   * Skips this goal.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.test.skip", defaultValue = "false")
  boolean skipTest;

  /**
   * Maven's flag that skips all tests, these included.
   *
   * @since 0.1.0
   */
  @Parameter(property = "skipTests", defaultValue = "false")
  boolean skipTests;

  @Parameter(defaultValue = "${maven.test.skip}", readonly = true)
  boolean skipAllTesting;

  /**
   * Skips this goal, with a warning, on a platform that the SQL engine doesn't run on.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.skipUnsupported", defaultValue = "false")
  boolean skipUnsupported;

  /**
   * Where the results are written as JUnit XML.
   *
   * @since 0.1.0
   */
  @Parameter(
      property = "tidemark.test.report",
      defaultValue = "${project.build.directory}/surefire-reports/TEST-tidemark.xml")
  File report;

  /**
   * Your project's default_time_zone, which applies to your own SQL wherever that names no zone.
   *
   * @since 0.2.0
   */
  @Parameter(property = "tidemark.timeZone", defaultValue = "UTC")
  String timeZone;

  /**
   * Maven's flag that lets the build go on after failed tests, these included. An error in the
   * project still stops it.
   *
   * @since 0.2.0
   */
  @Parameter(property = "maven.test.failure.ignore", defaultValue = "false")
  boolean testFailureIgnore;

  /**
   * An x86-64 Java that runs the SQL engine in a child process. By default it is
   * TIDEMARK_ENGINE_JAVA.
   *
   * @since 0.2.0
   */
  @Parameter(property = "tidemark.engineJava")
  @Nullable String engineJava;

  /**
   * A command that ends in such a Java, for a container or WSL. By default it is
   * TIDEMARK_ENGINE_COMMAND.
   *
   * @since 0.2.0
   */
  @Parameter(property = "tidemark.engineCommand")
  @Nullable String engineCommand;

  @Inject
  public TestMojo(RepositorySystem repositories) {
    this.repositories = repositories;
  }

  @Override
  boolean isSkipped() {
    return skipTest || skipTests || skipAllTesting;
  }

  @Override
  void run(Workspace workspace, FrontEnd console) {
    Platform platform = Platform.current().with(engineJava, engineCommand);
    if (!RunTests.isSkippedHere(skipUnsupported, platform, console)) {
      RunTests.run(
          workspace,
          () ->
              new Engines(repositories, this)
                  .sandbox(platform, "Skip the tests with -Dtidemark.test.skip."),
          new RunTests.Options(timeZone, report.toPath(), testFailureIgnore),
          console);
    }
  }
}
