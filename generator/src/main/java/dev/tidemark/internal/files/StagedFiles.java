package dev.tidemark.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.problem.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Writes a set of files so that a full disk or a denied folder leaves the old ones as they were.
 */
public final class StagedFiles {
  private static final Set<StandardOpenOption> NEW_FILE =
      Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);

  private StagedFiles() {}

  public static void write(Path file, String text) {
    write(Map.of(file, text), List.of());
  }

  /** Writes every text to a temporary file, and only then deletes and renames. */
  public static void write(Map<Path, String> texts, Collection<Path> deletions) {
    String run = Temporaries.newPrefix();
    Map<Path, Path> staged = new LinkedHashMap<>();
    Map<Path, Boolean> existed = new HashMap<>();
    for (Path file : texts.keySet()) {
      Path folder = requireNonNull(file.toAbsolutePath().getParent());
      if (existed.computeIfAbsent(folder, StagedFiles::prepare) && Files.isDirectory(file)) {
        throw Failure.toFix("Could not write " + file + ": a folder has that name. Move it away.");
      }
      staged.put(file, folder.resolve(run + staged.size()));
    }
    try (Temporaries temporaries = new Temporaries(staged.values())) {
      List.copyOf(staged.entrySet()).parallelStream()
          .forEach(
              entry -> {
                byte[] bytes = requireNonNull(texts.get(entry.getKey())).getBytes(UTF_8);
                temporaries.unlessStopping(
                    () ->
                        attempt("write " + entry.getKey(), () -> create(entry.getValue(), bytes)));
              });
      // Once the first file is replaced, Ctrl-C waits for the rest.
      temporaries.unlessStopping(
          () -> {
            deletions.forEach(file -> attempt("delete " + file, () -> Files.deleteIfExists(file)));
            List.copyOf(staged.entrySet()).parallelStream()
                .forEach(
                    entry ->
                        attempt(
                            "write " + entry.getKey(),
                            () ->
                                Files.move(
                                    entry.getValue(),
                                    entry.getKey(),
                                    StandardCopyOption.ATOMIC_MOVE)));
          });
      temporaries.allMoved();
    }
  }

  /** Creates the folder, or sweeps it and returns true if it is there already. */
  private static boolean prepare(Path folder) {
    boolean exists = Files.isDirectory(folder);
    if (exists) {
      Temporaries.sweep(folder);
    } else {
      attempt("create " + folder, () -> Files.createDirectories(folder));
    }
    return exists;
  }

  private static void attempt(String action, Operation operation) {
    try {
      operation.run();
    } catch (IOException e) {
      throw Failure.io(action, e);
    }
  }

  private interface Operation {
    void run() throws IOException;
  }

  /** Files.write would ask the system again for each 8 KiB. */
  private static void create(Path file, byte[] bytes) throws IOException {
    try (FileChannel channel = FileChannel.open(file, NEW_FILE)) {
      for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
        channel.write(rest);
      }
    }
  }
}
