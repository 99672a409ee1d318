package dev.tidemark.api;

import dev.tidemark.internal.output.Check;
import dev.tidemark.internal.output.Console;
import dev.tidemark.internal.output.Generate;
import dev.tidemark.internal.output.Transcript;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Failure;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Generates and checks the SQL of one project. An instance is immutable and safe to share.
 *
 * <pre>{@code
 * Tidemark.Result result = Tidemark.project(Path.of("src/main/bigquery")).check();
 * if (!result.successful()) {
 *   throw new IllegalStateException(String.join("\n", result.messages()));
 * }
 * }</pre>
 */
public final class Tidemark {
  private final Workspace workspace;

  private Tidemark(Workspace workspace) {
    this.workspace = workspace;
  }

  /**
   * How a call ended.
   *
   * @param successful false if the project has something to fix, or a file could not be used
   * @param messages problems, diffs and a closing summary, worded as the command line prints them
   */
  public record Result(boolean successful, List<String> messages) {}

  /** Returns the project whose {@code tidemark.yaml} and {@code tables/} are in this folder. */
  public static Tidemark project(Path directory) {
    return new Tidemark(Workspace.of(directory, null, null));
  }

  /** Returns the same project with its committed SQL in another folder than {@code sql/}. */
  public Tidemark withOutputDirectory(Path output) {
    return new Tidemark(Workspace.of(workspace.directory(), output, workspace.environment()));
  }

  /** Returns the same project with the names of one of its environments. */
  public Tidemark withEnvironment(String name) {
    return new Tidemark(workspace.withEnvironment(name));
  }

  /** Writes the SQL. After a problem in the project, the output folder is as it was. */
  public Result generate() {
    return run(Generate::run);
  }

  /** Compares the committed SQL with the descriptors, and writes nothing. */
  public Result check() {
    return run(Check::run);
  }

  private Result run(BiConsumer<Workspace, Console> task) {
    Transcript transcript = new Transcript();
    try {
      task.accept(workspace, transcript);
      return new Result(true, transcript.messages());
    } catch (Failure failure) {
      transcript.error(failure.getMessage());
      return new Result(false, transcript.messages());
    }
  }
}
