package dev.tidemark.internal.output;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.text.Text;
import java.nio.file.Path;
import java.util.List;

/** Writes a project's SQL, touching only the files that change. */
public final class Generate {
  private Generate() {}

  /** Returns the folder that holds the SQL. */
  public static Path run(Workspace workspace, Console console) {
    Build build = workspace.build(console);
    OutputFolder folder = new OutputFolder(workspace.outputOf(workspace.environment()));
    String name = workspace.nameOf(folder.path());
    List<Drift> drifts = folder.compare(build.artifacts());
    List<Drift> occupied = drifts.stream().filter(Drift.Occupied.class::isInstance).toList();
    if (!occupied.isEmpty()) {
      console.error(DriftReport.of(name, occupied));
      throw Failure.toFix(
          Text.count(occupied.size(), "file") + " in the way. Nothing was changed.");
    }
    folder.repair(drifts);
    long removed = drifts.stream().filter(Drift.Leftover.class::isInstance).count();
    long written = drifts.size() - removed;
    console.info(
        name
            + ": "
            + Text.count(written, "file")
            + " written, "
            + Text.number(build.artifacts().size() - written)
            + " unchanged, "
            + Text.number(removed)
            + " removed.");
    return folder.path();
  }
}
