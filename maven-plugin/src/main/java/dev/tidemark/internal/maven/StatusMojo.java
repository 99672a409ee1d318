package dev.tidemark.internal.maven;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.task.ProfileRequest;
import dev.tidemark.internal.task.ShowStatus;
import java.io.File;
import javax.inject.Inject;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.settings.crypto.SettingsDecrypter;
import org.eclipse.aether.RepositorySystem;
import org.jspecify.annotations.Nullable;

/**
 * Shows how far each consumer has got, and whether a day is complete. Changes nothing.
 *
 * @since 0.2.0
 */
@SuppressWarnings("NullAway.Init") // Maven sets the parameters.
@Mojo(name = "status", threadSafe = true)
public final class StatusMojo extends ServiceMojo {
  /**
   * Fails the build unless this event day is complete and delivered.
   *
   * @since 0.2.0
   */
  @Parameter(property = "tidemark.complete")
  @Nullable String complete;

  /**
   * Only this table, or those that match a pattern.
   *
   * @since 0.2.0
   */
  @Parameter(property = "tidemark.table")
  @Nullable String table;

  /**
   * The most that one query may bill.
   *
   * @since 0.2.0
   */
  @Parameter(property = "tidemark.maxBytes", defaultValue = ProfileRequest.DEFAULT_MAX_BYTES)
  String maxBytes;

  /**
   * text or json.
   *
   * @since 0.2.0
   */
  @Parameter(property = "tidemark.format", defaultValue = "text")
  String format;

  /**
   * Writes the status there in that format, and logs it as text.
   *
   * @since 0.2.0
   */
  @Parameter(property = "tidemark.statusFile")
  @Nullable File statusFile;

  /**
   * Skips this goal.
   *
   * @since 0.2.0
   */
  @Parameter(property = "tidemark.status.skip", defaultValue = "false")
  boolean skipStatus;

  @Inject
  public StatusMojo(RepositorySystem repositories, SettingsDecrypter decrypter) {
    super(repositories, decrypter);
  }

  @Override
  boolean isSkipped() {
    return skipStatus;
  }

  @Override
  void run(Workspace workspace, FrontEnd console) {
    ShowStatus.run(
        workspace,
        service(),
        new ShowStatus.Request(
            table,
            complete,
            maxBytes,
            format(format),
            statusFile == null ? null : statusFile.toPath()),
        console);
  }
}
