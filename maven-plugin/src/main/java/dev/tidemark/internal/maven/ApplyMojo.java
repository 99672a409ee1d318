package dev.tidemark.internal.maven;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.task.Deploy;
import javax.inject.Inject;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.settings.crypto.SettingsDecrypter;
import org.eclipse.aether.RepositorySystem;

/**
 * Changes BigQuery to match the committed SQL. It never drops, replaces or truncates a table.
 *
 * @since 0.1.0
 */
@Mojo(name = "apply", threadSafe = true)
public final class ApplyMojo extends ChangeMojo {
  /**
   * Skips this goal.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.apply.skip", defaultValue = "false")
  boolean skipApply;

  /**
   * Logs every statement and patch, as plan does.
   *
   * @since 0.2.0
   */
  @Parameter(property = "tidemark.showSql", defaultValue = "false")
  boolean showSql;

  @Inject
  public ApplyMojo(RepositorySystem repositories, SettingsDecrypter decrypter) {
    super(repositories, decrypter);
  }

  @Override
  boolean isSkipped() {
    return skipApply;
  }

  @Override
  void run(Workspace workspace, FrontEnd console) {
    Deploy.apply(workspace, service(), options(console), showSql, console);
  }
}
