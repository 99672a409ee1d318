package dev.tidemark.internal.importer;

import dev.tidemark.internal.document.Json;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The tidemark.yaml of a project that starts with an import. */
public final class ProjectText {
  private ProjectText() {}

  /** {@code datasets} holds those to declare, each with its location if that is known. */
  public static String of(
      String project, List<Candidate> candidates, Map<String, @Nullable String> datasets) {
    String location =
        candidates.stream()
            .map(Candidate::location)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    return YamlWriter.document(
        Json.object("version", 1)
            .with("project", project)
            .with("location", location)
            .with("datasets", datasetsKey(datasets, location)));
  }

  /** A list of names, unless some dataset needs a location of its own. */
  private static @Nullable Object datasetsKey(
      Map<String, @Nullable String> datasets, @Nullable String location) {
    if (datasets.isEmpty()) {
      return null;
    }
    Map<String, Map<String, String>> keys = new TreeMap<>();
    datasets.forEach(
        (name, own) ->
            keys.put(
                name,
                own == null || own.equalsIgnoreCase(location)
                    ? Map.of()
                    : Map.of("location", own)));
    return keys.values().stream().allMatch(Map::isEmpty) ? List.copyOf(keys.keySet()) : keys;
  }
}
