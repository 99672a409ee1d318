package dev.tidemark.internal.load;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.files.TextFiles;
import dev.tidemark.internal.model.Preset;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The presets' descriptors, which are files in the templates jar. */
public final class Presets {
  private static final Map<String, Node.Mapping> PARSED = new ConcurrentHashMap<>();

  private Presets() {}

  public static Node.Mapping descriptor(Preset preset) {
    return read(preset.keyword());
  }

  private static Node.Mapping read(String name) {
    return PARSED.computeIfAbsent(
        "presets/" + name + ".yaml",
        path ->
            (Node.Mapping)
                Documents.parse(new Source(path, TextFiles.resource(path)), new Problems()).get(0));
  }
}
