package dev.tidemark.internal.importer;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.load.read.ColumnReader;
import dev.tidemark.internal.load.read.Presets;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Preset;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fits a preset to the columns and the partitioning that a vendor's table really has. */
final class PresetFit {
  private static final YamlWriter.Keyword NONE = YamlWriter.Keyword.NONE;

  /** Columns that the vendors' loaders stamp when they handle a row, in the order that they do. */
  private static final List<String> ARRIVALS =
      List.of("etl_tstamp", "uuid_ts", "server_upload_time", "processed_time");

  /** The keys that, laid over the preset, describe this table. */
  final Map<String, @Nullable Object> keys = new LinkedHashMap<>();

  /** Describes the parts of the preset that this table's columns don't allow. */
  final List<String> losses = new ArrayList<>();

  private final Node preset;
  private final List<Column> columns;
  private final Map<String, @Nullable Object> eventTime = new LinkedHashMap<>();

  PresetFit(Preset vendor, boolean sharded, List<Column> columns, ResourceKeys resource) {
    this.preset = Presets.descriptor(vendor, sharded);
    this.columns = columns;
    keys.put("columns", columns(preset, columns));
    keys.put("ingestion_time", lacking("ingestion_time", "column").isEmpty() ? null : NONE);
    fitArrival();
    fitClocks();
    if (!sharded) {
      fitPartition(resource);
    }
    keys.put("event_time", eventTime.isEmpty() ? null : eventTime);
    keys.put("dedupe", dedupe());
  }

  /** The columns that the preset lacks or has otherwise, then those that the table lacks. */
  static @Nullable List<Object> columns(Node preset, List<Column> columns) {
    Node given = preset.get("columns");
    List<Column> usual =
        ColumnReader.read(given == null ? List.of() : given.asList(), new Problems());
    List<Object> listed = new ArrayList<>(columns.stream().map(DescriptorText::column).toList());
    listed.removeAll(usual.stream().map(DescriptorText::column).toList());
    usual.stream()
        .filter(column -> Column.find(columns, column.name()) == null)
        .forEach(column -> listed.add(Json.object("name", column.name()).with("type", NONE)));
    return listed.isEmpty() ? null : listed;
  }

  /** Without the server's usual clock, the earliest stamp of its loader is the next best. */
  private void fitArrival() {
    List<String> lacked = lacking("event_time", "received");
    if (!lacked.isEmpty()) {
      ARRIVALS.stream()
          .filter(name -> Column.find(columns, name) != null)
          .findFirst()
          .ifPresent(
              name -> {
                eventTime.put("received", name);
                losses.add(
                    "it has no %s, so %s is taken as when an event was received"
                        .formatted(lacked.get(0), name));
              });
    }
  }

  private void fitClocks() {
    Stream.of("original", "sent", "prefer")
        .filter(key -> !lacking("event_time", key).isEmpty())
        .forEach(key -> eventTime.put(key, NONE));
    if (names("event_time", "prefer").equals(names("event_time", "as"))
        && !eventTime.containsKey("prefer")) {
      return;
    }
    String stored = String.join("", names("event_time", "as"));
    boolean corrects = !eventTime.containsKey("original") && !eventTime.containsKey("sent");
    if (!corrects && Column.find(columns, stored) != null) {
      // The vendor has worked the time out already, from clocks that this table lacks.
      eventTime.put("prefer", List.of(stored));
    } else if (eventTime.containsKey("original")) {
      losses.add(
          "it has no %s, so an event's time is when it was received"
              .formatted(names("event_time", "original").get(0)));
    } else if (!corrects) {
      eventTime.put(
          "without_sent", names("event_time", "without_sent").isEmpty() ? null : "original");
      losses.add(
          "it has no %s, so a device's wrong clock is not corrected"
              .formatted(names("event_time", "sent").get(0)));
    }
  }

  private void fitPartition(ResourceKeys resource) {
    if (!resource.isWholeTable()) {
      keys.put("partition", lacking("partition", "by").isEmpty() ? null : NONE);
      return;
    }
    Map<String, @Nullable Object> actual = resource.partition();
    Node usual = requireNonNull(preset.get("partition"));
    keys.put(
        "partition",
        actual == null
            ? NONE
            : actual.entrySet().stream()
                    .allMatch(entry -> Objects.equals(entry.getValue(), usual.text(entry.getKey())))
                ? null
                : actual);
    String by = actual == null ? "" : Text.lower(String.valueOf(actual.get("by")));
    if (ARRIVALS.contains(by)) {
      keys.put("ingestion_time", Json.object("column", by).with("set_by", "writer"));
    } else if (names("event_time", "as").contains(by)
        && !names("event_time", "prefer").contains(by)) {
      // Only a rule that takes the stored time can prune on it.
      eventTime.put("prefer", List.of(by));
    }
  }

  private @Nullable Object dedupe() {
    List<String> lacked = lacking("dedupe", "key");
    List<String> key =
        names("dedupe", "key").stream().filter(name -> !lacked.contains(name)).toList();
    boolean partsAreOptional = names("dedupe", "nulls").contains("equal");
    if (!lacked.isEmpty() && !partsAreOptional) {
      losses.add("it has no " + lacked.get(0) + ", so copies of an event are not merged");
      return NONE;
    }
    boolean unordered = !lacking("dedupe", "order_by").isEmpty();
    return lacked.isEmpty() && !unordered
        ? null
        : Json.object("key", lacked.isEmpty() ? null : key)
            .with("order_by", unordered ? names("event_time", "received") : null);
  }

  private List<String> names(String section, String key) {
    Node value = preset.get(section) instanceof Node.Mapping mapping ? mapping.get(key) : null;
    return value == null
        ? List.of()
        : value.asList().stream()
            .filter(Node.Scalar.class::isInstance)
            .map(name -> ((Node.Scalar) name).text())
            .toList();
  }

  /** The stored columns that the preset names there, and that this table lacks. */
  private List<String> lacking(String section, String key) {
    List<Node> usual = requireNonNull(preset.get("columns")).asList();
    return names(section, key).stream()
        .filter(
            name ->
                usual.stream().anyMatch(column -> name.equals(column.text("name")))
                    && Column.find(columns, name) == null)
        .toList();
  }
}
