package dev.tidemark.internal.output;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.files.FileNames;
import dev.tidemark.internal.load.read.ProjectFile;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A project folder as one run sees it.
 *
 * @param output the folder of the committed SQL
 */
public record Workspace(
    Path directory, Path output, @Nullable String environment, GenerateCommand generateCommand) {
  public static final String MAVEN_FOLDER = "src/main/bigquery";

  /**
   * What the user types to regenerate the SQL.
   *
   * @param environmentOption what stands before an environment's name
   */
  public record GenerateCommand(String words, String environmentOption) {
    String forEnvironment(@Nullable String name) {
      return name == null ? words : words + " " + environmentOption + Text.shellWord(name);
    }
  }

  /** The SQL is in {@code sql/} unless another folder is given. Hints name the command line. */
  public static Workspace of(Path directory, @Nullable Path output, @Nullable String environment) {
    String words =
        "tidemark generate "
            + Text.shellWord(directory.toString())
            + (output == null ? "" : " --output " + Text.shellWord(output.toString()));
    return new Workspace(
        directory,
        output == null ? directory.resolve("sql") : output,
        environment,
        new GenerateCommand(words, "--env "));
  }

  public Workspace withGenerateCommand(GenerateCommand command) {
    return new Workspace(directory, output, environment, command);
  }

  public Workspace withEnvironment(@Nullable String name) {
    return new Workspace(directory, output, name, generateCommand);
  }

  /** The folder itself, or its {@code src/main/bigquery} if it is a Maven module that has one. */
  public static Path projectFolder(Path given) {
    Path maven = given.resolve(MAVEN_FOLDER);
    return !Files.exists(ProjectFile.in(given)) && Files.isDirectory(maven) ? maven : given;
  }

  /** The project with this run's environment. Prints its problems, and fails on an error. */
  public Build build(Console console) {
    return build(project -> {}, console);
  }

  /** The same, announcing a sound project before any warning is printed. */
  public Build build(java.util.function.Consumer<Project> announce, Console console) {
    Problems problems = new Problems();
    Build build = Build.of(directory, environment, problems, console::activity);
    if (!problems.hasErrors()) {
      announce.accept(build.project());
    }
    console.report(problems);
    return build;
  }

  /** An environment's SQL goes beside the committed SQL, never over it. */
  Path outputOf(@Nullable String chosen) {
    Path folder = output.toAbsolutePath().normalize();
    return chosen == null ? folder : folder.resolveSibling(folder.getFileName() + "-" + chosen);
  }

  /** A folder as messages name it: from the project, if it is inside. */
  String nameOf(Path folder) {
    Path project = directory.toAbsolutePath().normalize();
    return folder.startsWith(project) && !folder.equals(project)
        ? FileNames.relative(project, folder).replaceFirst("/$", "")
        : folder.toString();
  }
}
