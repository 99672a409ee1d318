package dev.tidemark.internal.maven;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.task.RunDoctor;
import javax.inject.Inject;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.settings.crypto.SettingsDecrypter;
import org.eclipse.aether.RepositorySystem;
import org.jspecify.annotations.Nullable;

/**
 * Asks a real project what Tidemark assumes of BigQuery, in a dataset that it creates and drops.
 *
 * @since 0.3.0
 */
@Mojo(name = "doctor", threadSafe = true, requiresProject = false, aggregator = true)
public final class DoctorMojo extends ServiceMojo {
  /**
   * The Google Cloud project to ask. By default it is that of tidemark.yaml.
   *
   * @since 0.3.0
   */
  @Parameter(property = "tidemark.project")
  @Nullable String projectId;

  /**
   * Where the dataset is created. By default that is the location of tidemark.yaml, or else US.
   *
   * @since 0.3.0
   */
  @Parameter(property = "tidemark.location")
  @Nullable String location;

  /**
   * Creates the dataset and asks. Without this, the goal only says what it would do.
   *
   * @since 0.3.0
   */
  @Parameter(property = "tidemark.yes", defaultValue = "false")
  boolean yes;

  /**
   * Skips this goal.
   *
   * @since 0.3.0
   */
  @Parameter(property = "tidemark.doctor.skip", defaultValue = "false")
  boolean skipDoctor;

  @Inject
  public DoctorMojo(RepositorySystem repositories, SettingsDecrypter decrypter) {
    super(repositories, decrypter);
  }

  @Override
  boolean isSkipped() {
    return skipDoctor;
  }

  @Override
  boolean needsProject() {
    return false;
  }

  @Override
  void run(Workspace workspace, FrontEnd console) {
    RunDoctor.run(workspace, service(), new RunDoctor.Request(projectId, location, yes), console);
  }
}
