package dev.tidemark.internal.files;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.problem.Failure;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Temporary files that are removed after a failure or Ctrl-C, and by a later run after a kill. */
public final class Temporaries implements AutoCloseable {
  private static final String PREFIX = ".tidemark-";
  private static final Pattern NAME =
      Pattern.compile("\\.tidemark-(?:(\\d{1,18})-)?\\p{XDigit}+-\\d+");

  private final ReadWriteLock lock = new ReentrantReadWriteLock();
  private final Thread hook = new Thread(this::remove, "tidemark-clean-up");
  private Collection<Path> files;
  private boolean stopping;

  Temporaries(Collection<Path> files) {
    this.files = files;
    Runtime.getRuntime().addShutdownHook(hook);
  }

  /** The process id in it tells a later run whether the files are still in use. */
  static String newPrefix() {
    return PREFIX
        + ProcessHandle.current().pid()
        + "-"
        + Long.toHexString(ThreadLocalRandom.current().nextLong())
        + "-";
  }

  /** Removes what killed runs left in a folder and in the folders directly inside it. */
  public static void sweepTree(Path root) {
    sweep(root);
    for (File child : requireNonNullElse(root.toFile().listFiles(File::isDirectory), new File[0])) {
      sweep(child.toPath());
    }
  }

  static void sweep(Path folder) {
    for (File file :
        requireNonNullElse(
            folder.toFile().listFiles((unused, name) -> name.startsWith(PREFIX)), new File[0])) {
      Matcher name = NAME.matcher(file.getName());
      if (name.matches()
          && (name.group(1) == null || ProcessHandle.of(Long.parseLong(name.group(1))).isEmpty())) {
        delete(file);
      }
    }
  }

  /** A temporary folder holds only files, and a link is never followed. */
  private static void delete(File file) {
    if (Files.isDirectory(file.toPath(), LinkOption.NOFOLLOW_LINKS)) {
      Stream.of(requireNonNullElse(file.listFiles(), new File[0])).forEach(File::delete);
    }
    file.delete();
  }

  /** The clean-up waits for work that has begun, and no work begins after it. */
  void unlessStopping(Runnable work) {
    lock.readLock().lock();
    try {
      if (stopping) {
        throw Failure.cannotRun("Interrupted. Nothing was changed.");
      }
      work.run();
    } finally {
      lock.readLock().unlock();
    }
  }

  void allMoved() {
    files = List.of();
  }

  private void remove() {
    lock.writeLock().lock();
    try {
      stopping = true;
      files.forEach(file -> delete(file.toFile()));
    } finally {
      lock.writeLock().unlock();
    }
  }

  @Override
  public void close() {
    remove();
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException shuttingDown) {
      // The hook is running already, and finds nothing left to do.
    }
  }
}
