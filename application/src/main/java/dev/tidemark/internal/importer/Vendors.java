package dev.tidemark.internal.importer;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.load.ColumnReader;
import dev.tidemark.internal.load.Presets;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Preset;
import dev.tidemark.internal.problem.Problems;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Recognises a vendor's table by its columns, and fits the preset to what the table really has. */
final class Vendors {
  private Vendors() {}

  /** Each rule needs a column that teams rarely give a table of their own. */
  static @Nullable Preset recognise(List<Column> columns) {
    Set<String> names = Column.index(columns).keySet();
    Predicate<String> has = list -> names.containsAll(List.of(list.split(" ", -1)));
    if (has.test("id received_at")
        && (has.test("uuid_ts")
            || has.test("loaded_at context_library_name")
            || has.test("loaded_at anonymous_id original_timestamp"))) {
      return Stream.of("context_source_id", "context_destination_id", "context_destination_type")
              .anyMatch(has)
          ? Preset.RUDDERSTACK
          : Preset.SEGMENT;
    }
    if (has.test("event_id collector_tstamp dvce_created_tstamp")) {
      return Preset.SNOWPLOW;
    }
    if (has.test("uuid client_event_time server_received_time")) {
      return Preset.AMPLITUDE;
    }
    return has.test("subscription_name message_id publish_time") ? Preset.PUBSUB : null;
  }

  /** The keys that, laid over the preset, describe this table. */
  static Map<String, @Nullable Object> adjustments(
      Preset preset, List<Column> columns, ResourceKeys resource) {
    Node defaults = Presets.descriptor(preset);
    Map<String, Column> actual = Column.index(columns);
    Predicate<@Nullable Node> lacks =
        name ->
            name instanceof Node.Scalar column
                && !column.isNone()
                && !column.text().startsWith("_")
                && !actual.containsKey(column.text());
    BiPredicate<String, String> lacksColumnOf =
        (section, key) -> {
          Node value = defaults.get(section) instanceof Node.Mapping keys ? keys.get(key) : null;
          return value != null && value.asList().stream().anyMatch(lacks);
        };
    Map<String, @Nullable Object> eventTime = new LinkedHashMap<>();
    Stream.of("original", "sent", "prefer")
        .filter(key -> lacksColumnOf.test("event_time", key))
        .forEach(key -> eventTime.put(key, YamlWriter.Keyword.NONE));
    Object guessed = lacksColumnOf.test("partition", "by") ? YamlWriter.Keyword.NONE : null;
    return Json.object(
        "columns",
            columns(
                ColumnReader.read(requireNonNull(defaults.get("columns")).asList(), new Problems()),
                columns),
        "ingestion_time",
            lacksColumnOf.test("ingestion_time", "column") ? YamlWriter.Keyword.NONE : null,
        "partition",
            resource.isWholeTable()
                ? partition(requireNonNull(defaults.get("partition")), resource.partition())
                : guessed,
        "event_time", eventTime.isEmpty() ? null : eventTime,
        "dedupe",
            lacksColumnOf.test("dedupe", "order_by")
                ? Map.of(
                    "order_by",
                    List.of(
                        String.valueOf(
                            requireNonNull(defaults.get("event_time")).text("received"))))
                : null);
  }

  private static @Nullable Object partition(
      Node usual, @Nullable Map<String, @Nullable Object> actual) {
    if (actual == null) {
      return YamlWriter.Keyword.NONE;
    }
    boolean same =
        actual.entrySet().stream()
            .allMatch(entry -> Objects.equals(entry.getValue(), usual.text(entry.getKey())));
    return same ? null : actual;
  }

  /** The columns that the preset lacks or has otherwise, then those that the table lacks. */
  private static @Nullable List<Object> columns(List<Column> preset, List<Column> actual) {
    List<Object> listed = new ArrayList<>(actual.stream().map(DescriptorText::column).toList());
    listed.removeAll(preset.stream().map(DescriptorText::column).toList());
    preset.stream()
        .filter(column -> Column.find(actual, column.name()) == null)
        .forEach(
            column ->
                listed.add(Json.object("name", column.name(), "type", YamlWriter.Keyword.NONE)));
    return listed.isEmpty() ? null : listed;
  }
}
