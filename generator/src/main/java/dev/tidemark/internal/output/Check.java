package dev.tidemark.internal.output;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Fails unless the committed SQL is what the descriptors give. Writes nothing. */
public final class Check {
  private Check() {}

  /** With an environment, its own folder is checked too if it has been generated. */
  public static void run(Workspace workspace, Console console) {
    Build build = reviewed(workspace, workspace.build(console), console);
    if (workspace.environment() != null
        && Files.isDirectory(workspace.outputOf(workspace.environment()))) {
      requireFresh(workspace, build, console);
    }
    console.info(
        workspace.nameOf(workspace.outputOf(null))
            + " is up to date: "
            + Text.count(build.artifacts().size(), "file")
            + ".");
  }

  /** Returns the workspace's build, provided that the committed SQL is up to date. */
  public static Build reviewed(Workspace workspace, Build build, Console console) {
    if (workspace.environment() == null) {
      requireFresh(workspace, build, console);
    } else {
      // The environment has the same warnings as the committed SQL, and those were shown already.
      Problems problems = new Problems();
      Build committed = Build.of(workspace.directory(), null, problems);
      if (problems.hasErrors()) {
        console.report(problems);
      }
      requireFresh(workspace, committed, console);
    }
    return build;
  }

  private static void requireFresh(Workspace workspace, Build build, Console console) {
    String environment = build.project().environment();
    Path folder = workspace.outputOf(environment);
    List<Drift> drifts = new OutputFolder(folder).compare(build.artifacts());
    if (!drifts.isEmpty()) {
      console.error(DriftReport.of(workspace.nameOf(folder), drifts));
      throw Failure.toFix(
          Text.count(drifts.size(), "file")
              + " out of date. To fix, run: "
              + workspace.generateCommand().forEnvironment(environment));
    }
  }
}
