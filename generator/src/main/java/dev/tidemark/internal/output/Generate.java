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
    if (GitAttributes.isBlocked(folder.path(), build.artifacts())) {
      console.warn(
          name
              + "/"
              + GitAttributes.NAME
              + " is not Tidemark's alone, so it is left as it is, and pull requests may show the"
              + " procedures in full. To have it generated, move your lines to the folder above,"
              + " with the output folder's name before each path, and delete it.");
    }
    List<Drift> ofSql =
        drifts.stream().filter(each -> !each.path().equals(GitAttributes.NAME)).toList();
    if (ofSql.isEmpty() && !drifts.isEmpty()) {
      console.info(name + "/" + GitAttributes.NAME + " was out of date, and is now up to date.");
    }
    long removed = ofSql.stream().filter(Drift.Leftover.class::isInstance).count();
    long written = ofSql.size() - removed;
    console.info(
        "%s: %s written, %s unchanged, %s removed."
            .formatted(
                name,
                Text.count(written, "file"),
                Text.number(build.artifacts().size() - written),
                Text.number(removed)));
    return folder.path();
  }
}
