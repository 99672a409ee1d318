package dev.tidemark.internal.cli;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the usual forms of {@code generate} and {@code check} without picocli, whose classes are
 * too old for Java's class-data archive and take a quarter of a small project's run to load.
 */
final class PlainCall {
  private PlainCall() {}

  /** Null for anything else, which picocli then reads or explains. */
  static @Nullable ProjectCommand of(Terminal terminal, List<String> arguments) {
    ProjectCommand command =
        switch (arguments.isEmpty() ? "" : arguments.get(0)) {
          case "generate" -> new GenerateCommand(terminal);
          case "check" -> new CheckCommand(terminal);
          default -> null;
        };
    if (command == null) {
      return null;
    }
    Map<String, String> values = new HashMap<>();
    for (Iterator<String> words = arguments.listIterator(1); words.hasNext(); ) {
      String word = words.next();
      boolean option = (word.equals("--env") || word.equals("--output")) && words.hasNext();
      String value = option ? words.next() : word;
      if (value.startsWith("-") || values.put(option ? word : "DIR", value) != null) {
        return null;
      }
    }
    try {
      command.project.directory = Path.of(values.getOrDefault("DIR", "."));
      command.project.output =
          values.containsKey("--output") ? Path.of(values.get("--output")) : null;
    } catch (InvalidPathException e) {
      return null;
    }
    command.project.environment = values.get("--env");
    return command;
  }
}
