package dev.tidemark.internal.importer;

import dev.tidemark.internal.files.FileNames;
import dev.tidemark.internal.load.ProjectLoader;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.problem.Problem;
import dev.tidemark.internal.problem.Problems;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Changes to a project's descriptor files that are not written yet. Each is loaded first. */
public final class Drafts {
  private final Path folder;
  private final Map<String, String> texts = new LinkedHashMap<>();
  private final List<String> oldErrors;
  private Project project;

  public Drafts(Path folder) {
    Problems problems = new Problems();
    this.folder = folder;
    this.project = ProjectLoader.load(folder, null, problems);
    this.oldErrors = errors(problems);
  }

  /** The project with the changes so far. */
  public Project project() {
    return project;
  }

  boolean has(String file) {
    return texts.containsKey(file) || Files.exists(FileNames.resolve(folder, file));
  }

  /** The file's exact text. Null if it is read-only or not UTF-8, and so has to stay as it is. */
  @Nullable String editable(String file) {
    Path path = FileNames.resolve(folder, file);
    try {
      return texts.containsKey(file)
          ? texts.get(file)
          : Files.isWritable(path) ? Files.readString(path) : null;
    } catch (IOException unreadable) {
      return null;
    }
  }

  /** Keeps the text if it adds just that table to the project. Otherwise returns what is wrong. */
  @Nullable String offer(String file, String text, Candidate added) {
    Map<String, String> tried = new LinkedHashMap<>(texts);
    tried.put(file, text);
    Problems problems = new Problems();
    Project changed = ProjectLoader.load(folder, null, tried, problems);
    List<String> errors = errors(problems);
    // The project's own errors are for generate to report, and a new line may move them.
    if (errors.size() > oldErrors.size()) {
      return errors.stream()
          .filter(error -> !oldErrors.contains(error))
          .findFirst()
          .orElse(errors.get(0));
    }
    if (changed.descriptors().size() != project.descriptors().size() + 1
        || changed.descriptors().stream().noneMatch(each -> each.brief().equals(added.brief()))) {
      return file + " would not describe it";
    }
    texts.put(file, text);
    project = changed;
    return null;
  }

  private static List<String> errors(Problems problems) {
    return problems.all().stream()
        .filter(problem -> problem.severity() == Problem.Severity.ERROR)
        .map(Problem::message)
        .toList();
  }

  /** The texts by the files to write them to. A link stays one. */
  public Map<Path, String> files() {
    Map<Path, String> files = new LinkedHashMap<>();
    texts.forEach(
        (name, text) -> {
          Path file = FileNames.resolve(folder, name);
          try {
            files.put(Files.exists(file) ? file.toRealPath() : file, text);
          } catch (IOException e) {
            throw Failure.io("open " + name, e);
          }
        });
    return files;
  }
}
