package dev.tidemark.internal.engine;

import java.util.List;

/** Where the sandbox's native engine runs. */
public sealed interface EngineLaunch {
  /** In Tidemark's own process. */
  record InProcess() implements EngineLaunch {}

  /** In a child process of another Java on this machine. */
  record OtherJava(String java) implements EngineLaunch {}

  /**
   * Behind a command that ends in a Java, such as that of a container. It starts in a folder that
   * holds the engine's files.
   */
  record Command(List<String> words) implements EngineLaunch {
    /** Stands for that folder in a word of the command. */
    public static final String FOLDER = "{folder}";
  }
}
