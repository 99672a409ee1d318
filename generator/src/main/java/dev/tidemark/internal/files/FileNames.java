package dev.tidemark.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.text.Text;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Converts between names and paths. Java 17 encodes file names in the locale's charset, which can't
 * hold an accent under the POSIX locale of most build containers. File URIs carry the UTF-8 bytes
 * whatever the locale, so names beyond ASCII go through them.
 */
public final class FileNames {
  private static final int MAX_STEM_BYTES = 200;

  private FileNames() {}

  /** Resolves a path written with forward slashes. */
  public static Path resolve(Path folder, String relative) {
    if (isPlain(relative) || File.separatorChar != '/') {
      return folder.resolve(relative);
    }
    String base = relative.startsWith("/") ? "file://" : folder.toUri().toString();
    String separator = base.endsWith("/") ? "" : "/";
    String encoded = URLEncoder.encode(relative, UTF_8).replace("+", "%20").replace("%2F", "/");
    return Path.of(URI.create(base + separator + encoded));
  }

  /** The file's path from the folder, with forward slashes. */
  public static String relative(Path folder, Path file) {
    String name = folder.relativize(file).toString().replace(File.separatorChar, '/');
    return isPlain(name) ? name : folder.toUri().relativize(file.toUri()).getPath();
  }

  /** A name as one path segment that stays in its folder and fits any file system's length. */
  public static String segment(String name) {
    String safe = name.replace('/', '_').replace('\\', '_').replace('.', '_').replace(':', '_');
    if (safe.getBytes(UTF_8).length <= MAX_STEM_BYTES) {
      return Text.oneLine(safe);
    }
    String start = safe.substring(0, safe.offsetByCodePoints(0, MAX_STEM_BYTES / 5));
    return Text.oneLine(start) + "~" + UUID.nameUUIDFromBytes(name.getBytes(UTF_8));
  }

  /**
   * The path in a form that is equal for all spellings that a case-insensitive file system treats
   * as one.
   */
  public static String folded(String path) {
    return Text.lower(isPlain(path) ? path : Normalizer.normalize(path, Normalizer.Form.NFC));
  }

  /**
   * The files under a folder with one of these endings, by relative path. Hidden ones are left out.
   */
  public static SortedMap<String, Path> list(
      Path folder, Set<FileVisitOption> options, String... endings) {
    SortedMap<String, Path> files = new TreeMap<>();
    if (!Files.isDirectory(folder)) {
      return files;
    }
    try {
      Path root = folder.toRealPath();
      Files.walkFileTree(
          root,
          options,
          Integer.MAX_VALUE,
          new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes unused) {
              return isHidden(directory) && !directory.equals(root)
                  ? FileVisitResult.SKIP_SUBTREE
                  : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes unused) {
              String name = Text.lower(file.toString());
              if (!isHidden(file) && Arrays.stream(endings).anyMatch(name::endsWith)) {
                files.put(relative(root, file), file);
              }
              return FileVisitResult.CONTINUE;
            }
          });
    } catch (IOException e) {
      throw Failure.io("list " + folder, e);
    }
    return files;
  }

  /** The YAML files under a folder, by relative path. */
  public static SortedMap<String, Path> listYaml(Path folder) {
    return list(folder, Set.of(FileVisitOption.FOLLOW_LINKS), ".yaml", ".yml");
  }

  private static boolean isHidden(Path path) {
    return String.valueOf(path.getFileName()).startsWith(".");
  }

  private static boolean isPlain(String name) {
    for (int i = 0; i < name.length(); i++) {
      if (name.charAt(i) > '~' || name.charAt(i) == '?') {
        return false;
      }
    }
    return true;
  }
}
