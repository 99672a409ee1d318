package dev.tidemark.internal.sandbox.process;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.engine.EngineLaunch;
import dev.tidemark.internal.problem.Failure;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;

/** Starts the engine where it is to run. */
public final class Launcher {
  /** An emulated JVM, or a container whose image is still to be fetched, starts slowly. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final List<String> OPTIONS =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  private Launcher() {}

  /** A child ends with this process, however that ends: its standard input closes. */
  public static Channel start(EngineLaunch launch) {
    if (launch instanceof EngineLaunch.InProcess) {
      try {
        return new NativeChannel();
      } catch (LinkageError e) {
        throw Failure.cannotRun("The SQL engine could not start. " + NativeChannel.explain(e), e);
      }
    }
    Path folder = stage();
    ChildChannel child;
    try {
      child = new ChildChannel(command(launch, folder), folder, PATIENCE);
    } catch (Failure failure) {
      remove(folder);
      throw failure;
    }
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  child.close();
                  remove(folder);
                }));
    return child;
  }

  private static List<String> command(EngineLaunch launch, Path folder) {
    List<String> prefix =
        launch instanceof EngineLaunch.Command given
            ? given.words()
            : List.of(((EngineLaunch.OtherJava) launch).java());
    List<String> words =
        new ArrayList<>(
            prefix.stream()
                .map(word -> word.replace(EngineLaunch.Command.FOLDER, folder.toString()))
                .toList());
    // The child starts in the folder, where a path from the user's own would lead nowhere.
    words.set(
        0,
        words.get(0).contains(File.separator)
            ? new File(words.get(0)).getAbsolutePath()
            : words.get(0));
    words.addAll(OPTIONS);
    words.addAll(List.of("-jar", "engine.jar"));
    return words;
  }

  /**
   * A container or WSL sees other paths than we do, so everything goes into one folder, under
   * relative names.
   */
  private static Path stage() {
    try {
      Path folder = Files.createTempDirectory("tidemark-engine");
      List<String> names = new ArrayList<>();
      for (Path entry : classPath()) {
        String name = names.size() + (Files.isDirectory(entry) ? "/" : ".jar");
        try (Stream<Path> files = Files.walk(entry, FileVisitOption.FOLLOW_LINKS)) {
          for (Path file : files.filter(Files::isRegularFile).toList()) {
            link(file.toRealPath(), folder.resolve(name).resolve(entry.relativize(file)));
          }
        }
        names.add(name);
      }
      Manifest manifest = new Manifest();
      manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
      manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, ChildMain.class.getName());
      manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, String.join(" ", names));
      new JarOutputStream(Files.newOutputStream(folder.resolve("engine.jar")), manifest).close();
      return folder;
    } catch (IOException | URISyntaxException e) {
      throw Failure.cannotRun(
          "Could not put the SQL engine's files into a temporary folder: " + e, e);
    }
  }

  private static List<Path> classPath() throws URISyntaxException {
    List<Path> entries = new ArrayList<>();
    if (Launcher.class.getClassLoader() instanceof URLClassLoader loader) {
      for (URL url : loader.getURLs()) {
        entries.add(Path.of(url.toURI()));
      }
    } else {
      Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
          .map(Path::of)
          .forEach(entries::add);
    }
    return entries.stream()
        .filter(entry -> !entry.toString().isEmpty() && Files.exists(entry))
        .toList();
  }

  private static void link(Path from, Path to) throws IOException {
    Files.createDirectories(requireNonNull(to.getParent()));
    try {
      Files.createLink(to, from);
    } catch (IOException | UnsupportedOperationException otherDisk) {
      Files.copy(from, to);
    }
  }

  private static void remove(Path folder) {
    try (Stream<Path> files = Files.walk(folder)) {
      files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
    } catch (IOException e) {
      // It is in the system's temporary folder, which is cleaned up in time.
    }
  }
}
