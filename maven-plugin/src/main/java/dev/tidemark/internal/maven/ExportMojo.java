package dev.tidemark.internal.maven;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.task.Export;
import java.io.File;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;

/**
 * Writes the project's tables and views for another tool.
 *
 * @since 0.2.0
 */
@SuppressWarnings("NullAway.Init") // Maven sets the parameters.
@Mojo(name = "export", threadSafe = true)
public final class ExportMojo extends TidemarkMojo {
  /**
   * dbt, for a sources file.
   *
   * @since 0.2.0
   */
  @Parameter(property = "tidemark.tool", defaultValue = "dbt")
  String tool;

  /**
   * The file to write.
   *
   * @since 0.2.0
   */
  @Parameter(
      property = "tidemark.exportFile",
      defaultValue = "${project.build.directory}/tidemark/sources.yml")
  File exportFile;

  /**
   * Skips this goal.
   *
   * @since 0.2.0
   */
  @Parameter(property = "tidemark.export.skip", defaultValue = "false")
  boolean skipExport;

  @Override
  boolean isSkipped() {
    return skipExport;
  }

  @Override
  void run(Workspace workspace, FrontEnd console) {
    Export.run(workspace, tool, exportFile.toPath(), console);
  }
}
