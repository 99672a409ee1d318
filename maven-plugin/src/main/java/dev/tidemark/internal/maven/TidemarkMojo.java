package dev.tidemark.internal.maven;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.text.Text;
import java.io.File;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProject;
import org.jspecify.annotations.Nullable;

/** What every goal shares: the project folder, skipping, and how failures reach Maven. */
@SuppressWarnings("NullAway.Init") // Maven sets the parameters.
abstract class TidemarkMojo extends AbstractMojo {
  /**
   * The folder that holds tidemark.yaml and tables/.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.directory", defaultValue = Workspace.MAVEN_FOLDER)
  File directory;

  /**
   * The folder of the committed SQL. By default it is sql/ in the project folder.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.outputDirectory")
  @Nullable File outputDirectory;

  /**
   * An environment of tidemark.yaml, whose project and dataset names are used.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.env")
  @Nullable String env;

  /**
   * Skips every Tidemark goal.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.skip", defaultValue = "false")
  boolean skip;

  @Parameter(defaultValue = "${session}", readonly = true, required = true)
  MavenSession session;

  @Parameter(defaultValue = "${project}", readonly = true)
  MavenProject project;

  @Parameter(defaultValue = "${mojoExecution}", readonly = true, required = true)
  MojoExecution execution;

  /** True if this goal's own flag skips it. */
  abstract boolean isSkipped();

  abstract void run(Workspace workspace, FrontEnd console);

  /** False for a goal that creates the project folder, or does without one. */
  boolean needsProject() {
    return true;
  }

  @Override
  public final void execute() throws MojoExecutionException, MojoFailureException {
    if (skip || isSkipped()) {
      getLog().info("Skipping tidemark:" + execution.getGoal() + ".");
      return;
    }
    if (needsProject()
        && new Modules(session, execution.getPlugin().getKey())
            .maySkip(project, directory.toPath())) {
      getLog()
          .info(
              "Skipping tidemark:%s: this module has no src/main/bigquery."
                  .formatted(execution.getGoal()));
      return;
    }
    Workspace workspace =
        Workspace.of(
                directory.toPath(), outputDirectory == null ? null : outputDirectory.toPath(), env)
            .withGenerateCommand(generateCommand());
    try {
      run(workspace, new MavenConsole(getLog()));
    } catch (Failure failure) {
      if (failure.exitStatus() == 1) {
        throw new MojoFailureException(failure.getMessage());
      }
      throw new MojoExecutionException(
          failure.getMessage(), getLog().isDebugEnabled() ? failure : null);
    }
  }

  /** Folders given on the command line must be given again; those in the POM need not. */
  private Workspace.GenerateCommand generateCommand() {
    Properties given = session.getUserProperties();
    String folders =
        Stream.of("tidemark.directory", "tidemark.outputDirectory")
            .filter(given::containsKey)
            .map(key -> " -D" + key + "=" + Text.shellWord(given.getProperty(key)))
            .collect(joining());
    return new Workspace.GenerateCommand("mvn tidemark:generate" + folders, "-Dtidemark.env=");
  }
}
