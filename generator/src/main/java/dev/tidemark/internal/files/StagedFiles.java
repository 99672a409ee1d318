package dev.tidemark.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.tidemark.internal.problem.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.Collection;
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

  /**
   * Writes every text to a temporary place, and only then deletes and renames. A new folder is
   * renamed as a whole.
   */
  public static void write(Map<Path, String> texts, Collection<Path> deletions) {
    Map<Path, List<Path>> folders =
        texts.keySet().stream().collect(groupingBy(StagedFiles::folderOf));
    for (Path folder : folders.keySet()) {
      if (!Files.isDirectory(folder)) {
        attempt("create " + folder, () -> Files.createDirectories(folderOf(folder)));
      }
    }
    String run = Temporaries.newPrefix();
    Map<Path, Path> renames = new LinkedHashMap<>();
    List<Map.Entry<Path, Path>> places = new ArrayList<>();
    List<Path> newFolders = new ArrayList<>();
    folders.forEach(
        (folder, files) -> {
          if (Files.isDirectory(folder)) {
            Temporaries.sweep(folder);
            for (Path file : files) {
              Path place = folder.resolve(run + renames.size());
              renames.put(requireNoFolder(file), place);
              places.add(Map.entry(file, place));
            }
          } else {
            Path place = folder.resolveSibling(run + renames.size());
            renames.put(requireNoFile(folder), place);
            newFolders.add(place);
            files.forEach(file -> places.add(Map.entry(file, place.resolve(file.getFileName()))));
          }
        });
    try (Temporaries temporaries = new Temporaries(renames.values())) {
      for (Path folder : newFolders) {
        temporaries.unlessStopping(
            () ->
                attempt(
                    "create a folder in " + folderOf(folder), () -> Files.createDirectory(folder)));
      }
      places.parallelStream()
          .forEach(
              entry -> {
                byte[] bytes = requireNonNull(texts.get(entry.getKey())).getBytes(UTF_8);
                temporaries.unlessStopping(
                    () ->
                        attempt(
                            "write " + entry.getKey(),
                            () -> {
                              create(entry.getValue(), bytes);
                              copyPermissions(entry.getKey(), entry.getValue());
                            }));
              });
      // Once the first file is replaced, Ctrl-C waits for the rest.
      temporaries.unlessStopping(
          () -> {
            deletions.forEach(file -> attempt("delete " + file, () -> Files.deleteIfExists(file)));
            List.copyOf(renames.entrySet()).parallelStream().forEach(StagedFiles::rename);
          });
      temporaries.allMoved();
    }
  }

  private static Path folderOf(Path file) {
    return requireNonNull(file.toAbsolutePath().getParent());
  }

  private static Path requireNoFolder(Path file) {
    if (Files.isDirectory(file)) {
      throw Failure.toFix("Could not write " + file + ": a folder has that name. Move it away.");
    }
    return file;
  }

  private static Path requireNoFile(Path folder) {
    if (Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) {
      throw Failure.toFix("Could not create " + folder + ": a file has that name. Move it away.");
    }
    return folder;
  }

  private static void rename(Map.Entry<Path, Path> staged) {
    attempt(
        "write " + staged.getKey(),
        () -> Files.move(staged.getValue(), staged.getKey(), StandardCopyOption.ATOMIC_MOVE));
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

  /** A file that is replaced keeps who may read and write it. */
  private static void copyPermissions(Path old, Path staged) throws IOException {
    PosixFileAttributeView view = Files.getFileAttributeView(staged, PosixFileAttributeView.class);
    if (view != null && Files.isRegularFile(old, LinkOption.NOFOLLOW_LINKS)) {
      Set<PosixFilePermission> wanted = Files.getPosixFilePermissions(old);
      // Some mounts give all files one mode, and refuse to set any.
      if (!wanted.equals(view.readAttributes().permissions())) {
        view.setPermissions(wanted);
      }
    }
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
