package dev.tidemark.internal.document;

import dev.tidemark.internal.files.TextFiles;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import dev.tidemark.internal.text.Text;
import java.nio.file.Path;
import java.util.List;

/** Reads the documents of a YAML or JSON file. */
public final class Documents {
  private Documents() {}

  /** The file's documents that aren't empty; none after reporting that it can't be read. */
  public static List<Node> read(Path file, String name, Problems problems) {
    Source source = TextFiles.read(file, name, problems);
    return source == null ? List.of() : parse(source, problems);
  }

  public static List<Node> parse(Source source, Problems problems) {
    try {
      List<Node> documents =
          isJson(source) ? JsonReader.read(source) : YamlReader.read(source, problems);
      return documents.stream().filter(document -> !document.isNull()).toList();
    } catch (Unreadable e) {
      e.report(problems);
      return List.of();
    }
  }

  /** Parses one JSON value that a service sent. */
  public static Node json(String name, String text) {
    Problems problems = new Problems();
    List<Node> documents = parse(new Source(name + ".json", text), problems);
    if (documents.size() != 1) {
      throw Failure.cannotRun("Could not read " + name + " as JSON.");
    }
    return documents.get(0);
  }

  private static boolean isJson(Source source) {
    String name = Text.lower(source.name());
    if (name.endsWith(".yaml") || name.endsWith(".yml")) {
      return false;
    }
    int first = source.text().chars().filter(c -> c > ' ').findFirst().orElse(' ');
    return first == '[' || first == '{' || first == '/';
  }
}
