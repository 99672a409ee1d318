package dev.tidemark.internal.maven;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.task.ProfileRequest;
import dev.tidemark.internal.task.RunConsumer;
import javax.inject.Inject;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.settings.crypto.SettingsDecrypter;
import org.eclipse.aether.RepositorySystem;
import org.jspecify.annotations.Nullable;

/**
 * Calls a consumer in BigQuery.
 *
 * @since 0.1.0
 */
@Mojo(name = "run", threadSafe = true)
public final class RunMojo extends ServiceMojo {
  /**
   * The consumer: dataset.table:name, or the bare name if it is unique.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.consumer")
  @Nullable String consumer;

  /**
   * The most that the search for a row that makes the call fail may bill.
   *
   * @since 0.4.0
   */
  @Parameter(property = "tidemark.maxBytes", defaultValue = ProfileRequest.DEFAULT_MAX_BYTES)
  String maxBytes;

  /**
   * Skips this goal.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.run.skip", defaultValue = "false")
  boolean skipRun;

  @Inject
  public RunMojo(RepositorySystem repositories, SettingsDecrypter decrypter) {
    super(repositories, decrypter);
  }

  @Override
  boolean isSkipped() {
    return skipRun;
  }

  @Override
  void run(Workspace workspace, FrontEnd console) {
    if (consumer == null) {
      throw Failure.cannotRun("Name the consumer to call, with -Dtidemark.consumer=NAME.");
    }
    RunConsumer.run(workspace, service(), consumer, maxBytes, console);
  }
}
