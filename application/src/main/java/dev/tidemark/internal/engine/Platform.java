package dev.tidemark.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.internal.problem.Failure;
import java.io.File;
import java.io.IOException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses where the sandbox's native engine runs. It is built only for x86-64 Linux and macOS.
 *
 * @param settings a system property or environment variable by name
 * @param intelJava finds a Mac's x86-64 Java, if it has one
 */
public record Platform(
    String system,
    String processor,
    Function<String, @Nullable String> settings,
    Supplier<@Nullable String> intelJava) {
  private static final Pattern WORD = Pattern.compile("(?:\"[^\"]*\"|'[^']*'|\\S)+");

  public static Platform current() {
    return new Platform(
        System.getProperty("os.name"),
        System.getProperty("os.arch"),
        name -> name.contains(".") ? System.getProperty(name) : System.getenv(name),
        Platform::askMacOs);
  }

  /** The same, with what a goal's parameters say laid over the settings. */
  public Platform with(@Nullable String java, @Nullable String command) {
    return java == null && command == null
        ? this
        : new Platform(
            system,
            processor,
            name ->
                switch (name) {
                  case "tidemark.engineJava" -> java;
                  case "tidemark.engineCommand" -> command;
                  default -> null;
                },
            intelJava);
  }

  public static boolean hasEngine() {
    return current().find() != null;
  }

  /** Null if there is no way to run the engine. */
  public @Nullable EngineLaunch find() {
    String command = setting("tidemark.engineCommand", "TIDEMARK_ENGINE_COMMAND");
    String java = setting("tidemark.engineJava", "TIDEMARK_ENGINE_JAVA");
    if (command != null) {
      // A backslash escapes nothing here, since it is part of a path on Windows.
      return new EngineLaunch.Command(
          WORD.matcher(command)
              .results()
              .map(word -> word.group().replaceAll("\"([^\"]*)\"|'([^']*)'", "$1$2"))
              .toList());
    }
    if (java == null && isIntel() && (isMac() || system.startsWith("Linux"))) {
      return new EngineLaunch.InProcess();
    }
    java = java == null && isMac() ? intelJava.get() : java;
    return java == null
        ? null
        : new EngineLaunch.OtherJava(
            new File(java).isDirectory() ? new File(java, "bin/java").getPath() : java);
  }

  /** Fails with what to install, before anything is downloaded. */
  public EngineLaunch require(String howToSkip) {
    EngineLaunch launch = find();
    if (launch == null) {
      throw Failure.cannotRun(
          "The SQL engine needs a Java for x86-64 Linux or macOS, and this is "
              + system
              + " on "
              + processor
              + ".\n  "
              + advice()
              + "\n  "
              + howToSkip);
    }
    return launch;
  }

  private String advice() {
    if (isMac()) {
      return "Run 'softwareupdate --install-rosetta', and install the x64 package of a JDK 17 or"
          + " later, such as Temurin's.\n"
          + "  Tidemark finds it by itself; one in another place goes into"
          + " TIDEMARK_ENGINE_JAVA.";
    }
    return system.startsWith("Windows") && isIntel()
        ? "Run 'wsl --install', and in WSL 'sudo apt install default-jre-headless'.\n"
            + "  Then set TIDEMARK_ENGINE_COMMAND to: wsl java"
        : "Install Docker with x86-64 emulation, and set TIDEMARK_ENGINE_COMMAND to:\n"
            + "  docker run -i --rm --platform linux/amd64 -v {folder}:/engine:ro -w /engine"
            + " eclipse-temurin:17-jre java";
  }

  private @Nullable String setting(String property, String variable) {
    return Stream.of(property, variable)
        .map(settings)
        .filter(value -> value != null && !value.isBlank())
        .findFirst()
        .orElse(null);
  }

  private boolean isMac() {
    return system.startsWith("Mac");
  }

  private boolean isIntel() {
    return processor.equals("amd64") || processor.equals("x86_64");
  }

  private static @Nullable String askMacOs() {
    try {
      // Without --failfast, the answer is any Java at all.
      Process search =
          new ProcessBuilder("/usr/libexec/java_home", "--failfast", "-a", "x86_64", "-v", "17+")
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      String home = new String(search.getInputStream().readAllBytes(), UTF_8).strip();
      return search.onExit().join().exitValue() == 0 && !home.isEmpty() ? home + "/bin/java" : null;
    } catch (IOException e) {
      return null;
    }
  }
}
