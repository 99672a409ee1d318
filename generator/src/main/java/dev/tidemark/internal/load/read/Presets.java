package dev.tidemark.internal.load.read;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.files.Resources;
import dev.tidemark.internal.model.Preset;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The presets' descriptors, which are files in the templates jar. */
public final class Presets {
  private static final Map<String, Node.Mapping> PARSED = new ConcurrentHashMap<>();

  private Presets() {}

  public static Node.Mapping descriptor(Preset preset) {
    return read(preset.keyword());
  }

  /** The same for shards, if the vendor has both forms. */
  public static Node.Mapping descriptor(Preset preset, boolean sharded) {
    String overlay = preset.keyword() + "_shards";
    return sharded && Resources.exists("presets/" + overlay + ".yaml")
        ? Layers.merge(descriptor(preset), read(overlay))
        : descriptor(preset);
  }

  /** What the preset adds for the columns that this descriptor has. */
  static Node.Mapping fitted(Preset preset, Node descriptor, Location at, Problems problems) {
    LogLayer layer = new LogLayer(descriptor, at, problems);
    switch (preset) {
      case DEBEZIUM -> new DebeziumLayout(layer).describe();
      case AIRBYTE -> new AirbyteLayout(layer).describe();
      case DATASTREAM -> {
        String name = "change_position";
        String own = layer.ownComputed().get(name);
        // MySQL stamps a change when its statement begins, so only the position gives the order of
        // the commits.
        if (own != null
            && !own.equals(
                new LogLayer(descriptor(preset), at, problems).ownComputed().get(name))) {
          layer.orderBy(List.of(name, "datastream_metadata.source_timestamp"));
          layer.condition(
              "no_position_when", "IFNULL(datastream_metadata.sort_keys[SAFE_OFFSET(1)], '') = ''");
          layer.doubtPositions();
        }
        layer.metadata.addAll(List.of("datastream_metadata", name));
      }
      case FIRESTORE -> {
        // Early versions of the extension write no old_data.
        Stream.of("event_id", "operation", "old_data")
            .filter(name -> layer.find(name) != null)
            .forEach(layer.metadata::add);
        layer.condition("no_position_when", "operation = 'IMPORT'");
      }
      default -> {
        return Node.Mapping.empty(at);
      }
    }
    return layer.keys(!orderOf(descriptor).equals(orderOf(descriptor(preset))));
  }

  private static List<String> orderOf(Node descriptor) {
    return Stream.ofNullable(descriptor.get("change_log"))
        .flatMap(log -> Stream.ofNullable(log.get("order_by")))
        .flatMap(order -> order.asList().stream())
        .map(name -> name instanceof Node.Scalar text ? text.text() : "")
        .toList();
  }

  private static Node.Mapping read(String name) {
    return PARSED.computeIfAbsent(
        "presets/" + name + ".yaml",
        path ->
            (Node.Mapping)
                Documents.parse(new Source(path, Resources.text(path)), new Problems()).get(0));
  }
}
