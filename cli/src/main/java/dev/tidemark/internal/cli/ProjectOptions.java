package dev.tidemark.internal.cli;

import dev.tidemark.internal.output.Workspace;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Which project a command works on. */
final class ProjectOptions {
  @Parameters(
      arity = "0..1",
      paramLabel = "DIR",
      description = "The project folder, or a Maven module that has one (default: here).")
  Path directory = Path.of(".");

  @Option(names = "--env", paramLabel = "NAME", description = "An environment of tidemark.yaml.")
  @Nullable String environment;

  @Option(
      names = "--output",
      paramLabel = "DIR",
      description = "The folder of the committed SQL (default: sql in the project).")
  @Nullable Path output;

  Workspace workspace() {
    return Workspace.of(Workspace.projectFolder(directory), output, environment);
  }

  /** Where reports go unless the user says otherwise. */
  Path report(String name) {
    return directory.resolve("target/tidemark").resolve(name).normalize();
  }
}
