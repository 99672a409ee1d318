package dev.tidemark.internal.maven;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.task.Init;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.jspecify.annotations.Nullable;

/**
 * Writes a small working project, with a test, into the project folder.
 *
 * @since 0.1.0
 */
@Mojo(name = "init", requiresProject = false, aggregator = true, threadSafe = true)
public final class InitMojo extends TidemarkMojo {
  /**
   * Your Google Cloud project.
   *
   * @since 0.1.0
   */
  @Parameter(property = "tidemark.project")
  @Nullable String projectId;

  @Override
  boolean isSkipped() {
    return false;
  }

  @Override
  boolean needsProject() {
    return false;
  }

  @Override
  void run(Workspace workspace, FrontEnd console) {
    Init.run(workspace, projectId, console);
    if (project.getPlugin(execution.getPlugin().getKey()) == null) {
      Init.showPluginSnippet(execution.getVersion(), console);
    }
  }
}
