package dev.tidemark.internal.output;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.optional;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.SqlFile;
import dev.tidemark.internal.files.FileNames;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.files.Temporaries;
import dev.tidemark.internal.files.TextFiles;
import dev.tidemark.internal.problem.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The folder of generated SQL. Every run renders everything and compares text: there is no cache.
 */
public record OutputFolder(Path path) {
  /** More than any generated file can hold. */
  private static final int MAX_BYTES = 8 << 20;

  /** The differences, by path. Line ends and a byte-order mark are not among them. */
  public List<Drift> compare(List<Artifact> artifacts) {
    return concat(optional(GitAttributes.compare(path, artifacts)), compareSql(artifacts));
  }

  private List<Drift> compareSql(List<Artifact> artifacts) {
    if (Files.notExists(path)) {
      return artifacts.stream()
          .<Drift>map(each -> new Drift.Missing(each.path(), each.sql()))
          .sorted(Comparator.comparing(Drift::path))
          .toList();
    }
    SortedMap<String, Path> present = FileNames.list(path, Set.of(), ".sql");
    List<Drift> drifts =
        new ArrayList<>(
            artifacts.parallelStream()
                .flatMap(each -> Stream.ofNullable(compare(each, present)))
                .toList());
    artifacts.forEach(artifact -> present.remove(artifact.path()));
    present.forEach(
        (name, file) -> {
          // Anything deeper than dataset/file belongs to another output folder inside this one.
          boolean ourDepth = name.indexOf('/') == name.lastIndexOf('/');
          if (ourDepth
              && Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
              && isGenerated(file)) {
            drifts.add(new Drift.Leftover(name));
          }
        });
    drifts.sort(Comparator.comparing(Drift::path));
    return drifts;
  }

  private @Nullable Drift compare(Artifact artifact, Map<String, Path> present) {
    Path file = present.get(artifact.path());
    if (file == null) {
      // A linked folder, or a file system that ignores case, can hold a file that isn't listed.
      file = FileNames.resolve(path, artifact.path());
      boolean misspelt =
          file.toFile().isFile()
              && present.keySet().stream().anyMatch(artifact.path()::equalsIgnoreCase)
              && isGenerated(file);
      if (misspelt || !file.toFile().isFile()) {
        return new Drift.Missing(artifact.path(), artifact.sql());
      }
    }
    String found = read(file);
    if (found.equals(artifact.sql())) {
      return null;
    }
    return found.contains(SqlFile.HEADER) || found.isBlank()
        ? new Drift.Stale(artifact.path(), found, artifact.sql())
        : new Drift.Occupied(artifact.path());
  }

  /**
   * Writes and removes what the differences call for. An occupied path is the caller's to refuse.
   */
  public void repair(List<Drift> drifts) {
    Temporaries.sweepTree(path);
    Map<Path, String> texts = new LinkedHashMap<>();
    List<Path> leftovers = new ArrayList<>();
    for (Drift drift : drifts) {
      Path file = FileNames.resolve(path, drift.path());
      if (drift instanceof Drift.Missing missing) {
        texts.put(file, missing.wanted());
      } else if (drift instanceof Drift.Stale stale) {
        texts.put(file, stale.wanted());
      } else if (drift instanceof Drift.Leftover) {
        leftovers.add(file);
      }
    }
    StagedFiles.write(texts, leftovers);
    // Deleting a folder succeeds only if it is empty now.
    leftovers.stream()
        .map(Path::getParent)
        .distinct()
        .filter(folder -> !path.equals(folder))
        .forEach(folder -> folder.toFile().delete());
  }

  static boolean isGenerated(Path file) {
    return read(file).startsWith(SqlFile.HEADER);
  }

  static String read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return TextFiles.normalise(new String(in.readNBytes(MAX_BYTES), UTF_8));
    } catch (IOException e) {
      throw Failure.io("read " + file, e);
    }
  }
}
