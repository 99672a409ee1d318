package dev.tidemark.internal.maven;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.engine.Platform;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.task.ProfileRequest;
import dev.tidemark.internal.task.RunProfile;
import java.io.File;
import javax.inject.Inject;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.settings.crypto.SettingsDecrypter;
import org.eclipse.aether.RepositorySystem;
import org.jspecify.annotations.Nullable;

/**
 * Measures how late a table's rows are, recommends a buffer, and writes an HTML report.
 *
 * @since 0.1.0
 */
@SuppressWarnings("NullAway.Init") // Maven sets the parameters.
@Mojo(name = "profile", threadSafe = true)
public final class ProfileMojo extends ServiceMojo {
  /**
   * The table, as dataset.table; needed if several have late_data.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.table")
  @Nullable String table;

  /**
   * Exported rows to profile offline instead, as CSV or JSON Lines.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.rows")
  @Nullable File rows;

  /**
   * The first day. By default, 14 days before the end.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.from")
  @Nullable String from;

  /**
   * The end, which is not included. By default, tomorrow.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.to")
  @Nullable String to;

  /**
   * The share of rows that the buffer should find.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.completeness", defaultValue = ProfileRequest.DEFAULT_COMPLETENESS)
  String completeness;

  /**
   * The most that may be billed.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.maxBytes", defaultValue = ProfileRequest.DEFAULT_MAX_BYTES)
  String maxBytes;

  /**
   * text or json.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.format", defaultValue = "text")
  String format;

  /**
   * Where the HTML report is written.
   *
   * @since 0.1.0
   */
  @Parameter(
      property = "tidemark.profile.report",
      defaultValue = "${project.build.directory}/tidemark/lateness.html")
  File report;

  /**
   * Skips this goal.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.profile.skip", defaultValue = "false")
  boolean skipProfile;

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
  public ProfileMojo(RepositorySystem repositories, SettingsDecrypter decrypter) {
    super(repositories, decrypter);
  }

  @Override
  boolean isSkipped() {
    return skipProfile;
  }

  @Override
  void run(Workspace workspace, FrontEnd console) {
    ProfileRequest request =
        new ProfileRequest(
            table,
            rows == null ? null : rows.toPath(),
            from,
            to,
            completeness,
            maxBytes,
            format(format),
            report.toPath());
    RunProfile.run(
        workspace,
        request,
        this::service,
        () ->
            engines()
                .sandbox(
                    Platform.current().with(engineJava, engineCommand),
                    "Leave out -Dtidemark.rows to profile on BigQuery."),
        console);
  }
}
