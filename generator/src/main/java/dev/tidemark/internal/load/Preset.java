package dev.tidemark.internal.load;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.files.TextFiles;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import dev.tidemark.internal.text.Text;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A vendor's tables. Each preset is a descriptor in the templates jar. */
public enum Preset {
  SEGMENT,
  RUDDERSTACK,
  SNOWPLOW,
  AMPLITUDE,
  PUBSUB;

  private static final Map<Preset, Node.Mapping> PARSED = new ConcurrentHashMap<>();

  public String keyword() {
    return Text.lower(name());
  }

  public Node.Mapping descriptor() {
    return PARSED.computeIfAbsent(
        this,
        preset -> {
          String path = "presets/" + preset.keyword() + ".yaml";
          return (Node.Mapping)
              Documents.parse(new Source(path, TextFiles.resource(path)), new Problems()).get(0);
        });
  }
}
