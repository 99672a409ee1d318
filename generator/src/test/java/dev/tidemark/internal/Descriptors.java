package dev.tidemark.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.files.FileNames;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.problem.Problems;
import java.io.IOException;
import java.nio.file.Path;

/** Writes small projects for tests. */
public final class Descriptors {
  public static final Path ROOT = Path.of(System.getProperty("tidemark.root"));

  private Descriptors() {}

  /** A project with one descriptor file. */
  public static Path of(Path folder, String descriptor) {
    write(folder, "tidemark.yaml", "project: acme-prod\n");
    write(folder, "tables/t.yaml", descriptor);
    return folder;
  }

  public static Path write(Path folder, String name, String text) {
    Path file = FileNames.resolve(folder, name);
    StagedFiles.write(file, text);
    return file;
  }

  /** Everything that a project gives: its problems, then its files if it has no errors. */
  public static String outcome(Path folder, String environment) {
    Problems problems = new Problems();
    Build build = Build.of(folder, environment, problems);

    String found =
        problems.all().stream().map(problem -> problem.render() + "\n").collect(joining());
    return problems.hasErrors()
        ? found
        : found
            + build.artifacts().stream()
                .map(each -> "\n=== " + each.path() + "\n" + each.sql())
                .collect(joining());
  }

  /** Compares a derived file with what it should hold, after writing that if the user approves. */
  public static void requireCurrent(String path, String wanted) throws IOException {
    if (Boolean.getBoolean("tidemark.approve")) {
      StagedFiles.write(ROOT.resolve(path), wanted);
    }
    assertThat(ROOT.resolve(path))
        .as("to accept a change, run with -Dtidemark.approve")
        .content(UTF_8)
        .isEqualTo(wanted);
  }
}
