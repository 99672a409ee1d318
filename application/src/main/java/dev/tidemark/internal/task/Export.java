package dev.tidemark.internal.task;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.export.DbtExport;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Failure;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Describes the project's objects for another tool. */
public final class Export {
  private Export() {}

  /** Without a file, the result is printed. */
  public static void run(Workspace workspace, String tool, @Nullable Path file, FrontEnd console) {
    if (!tool.equalsIgnoreCase("dbt")) {
      throw Failure.cannotRun("Wrong tool: Tidemark exports for dbt, and not for '" + tool + "'.");
    }
    String sources = DbtExport.of(workspace.build(console));
    if (file != null) {
      StagedFiles.write(file, sources);
    }
    console.info(file == null ? sources.stripTrailing() : "Wrote " + file + ".");
  }
}
