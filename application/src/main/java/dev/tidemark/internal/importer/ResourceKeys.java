package dev.tidemark.internal.importer;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Suggestions;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Durations;
import dev.tidemark.internal.value.Values;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The descriptor keys for what a table resource says. A bare schema says nothing here. */
record ResourceKeys(Node resource) {
  private static final List<String> CARRIED =
      List.of(
          "tableReference",
          "type",
          "location",
          "schema",
          "fields",
          "BigQuery Schema",
          "description",
          "friendlyName",
          "labels",
          "expirationTime",
          "encryptionConfiguration",
          "defaultRoundingMode",
          "timePartitioning",
          "rangePartitioning",
          "requirePartitionFilter",
          "clustering");

  /** What BigQuery reports about a table, as opposed to what someone has set. */
  private static final Pattern STATISTICS =
      Pattern.compile(
          "kind|etag|id|selfLink|num[A-Z]\\w+|creationTime|lastModifiedTime|streamingBuffer|partitionDefinition|replicas");

  /** False for a bare schema, whose table may be partitioned in any way. */
  boolean isWholeTable() {
    return resource.get("tableReference") != null;
  }

  /** TABLE, VIEW and so on. */
  String type() {
    return isWholeTable() ? requireNonNullElse(resource.text("type"), "TABLE") : "TABLE";
  }

  @Nullable String text(String parent, String key) {
    Node child = resource.get(parent);
    return child == null ? null : child.text(key);
  }

  private boolean isLoneField() {
    return resource.get("name") != null
        && resource.get("type") != null
        && resource.get("fields") == null
        && resource.get("schema") == null;
  }

  @Nullable String description() {
    return isLoneField() ? null : resource.text("description");
  }

  void warnOfWhatIsLeftOut(Problems problems) {
    if (!(resource instanceof Node.Mapping keys) || isLoneField()) {
      return;
    }
    keys.entries()
        .forEach(
            (key, entry) -> {
              if (!CARRIED.contains(key)
                  && !STATISTICS.matcher(key).matches()
                  && !entry.value().isNull()
                  && !"".equals(resource.text(key))) {
                String meant = Suggestions.closest(key, CARRIED);
                problems.warning(
                    entry.keyAt(),
                    "'" + key + "' is not carried over",
                    meant != null
                        ? "did you mean '" + meant + "'?"
                        : "Tidemark does not manage it; apply keeps it on an existing table");
              }
            });
  }

  @Nullable Map<String, @Nullable Object> labels() {
    Map<String, @Nullable Object> labels = new TreeMap<>();
    if (resource.get("labels") instanceof Node.Mapping given) {
      given
          .entries()
          .keySet()
          .forEach(key -> labels.put(key, requireNonNullElse(given.text(key), "")));
    }
    return labels.isEmpty() ? null : labels;
  }

  @Nullable Map<String, @Nullable Object> options() {
    String expiry = resource.text("expirationTime");
    String rounding = resource.text("defaultRoundingMode");
    Map<String, @Nullable Object> options =
        Json.object(
            "friendly_name",
            resource.text("friendlyName"),
            "expiration_timestamp",
            expiry == null ? null : Instant.ofEpochMilli(Values.integer(expiry)).toString(),
            "kms_key_name",
            text("encryptionConfiguration", "kmsKeyName"),
            "default_rounding_mode",
            "ROUNDING_MODE_UNSPECIFIED".equals(rounding) ? null : rounding);
    return options.values().stream().allMatch(Objects::isNull) ? null : options;
  }

  /** Null for a table without partitions. */
  @Nullable Map<String, @Nullable Object> partition() {
    String required =
        requireNonNullElse(
            resource.text("requirePartitionFilter"),
            String.valueOf(text("timePartitioning", "requirePartitionFilter")));
    Boolean filter = Boolean.parseBoolean(required) ? true : null;
    Node ranges = resource.get("rangePartitioning");
    if (ranges != null && ranges.get("range") instanceof Node.Mapping range) {
      Map<String, @Nullable Object> bounds = new LinkedHashMap<>();
      Stream.of("start", "end", "interval")
          .forEach(key -> bounds.put(key, Values.integer(String.valueOf(range.text(key)))));
      return Json.object("by", ranges.text("field"), "range", bounds, "require_filter", filter);
    }
    if (!(resource.get("timePartitioning") instanceof Node.Mapping time)) {
      return null;
    }
    String granularity = Text.lower(requireNonNullElse(time.text("type"), "day"));
    String millis = time.text("expirationMs");
    YamlWriter.Keyword forever = granularity.equals("hour") ? YamlWriter.Keyword.NONE : null;
    YamlWriter.Keyword expiry =
        millis == null
            ? forever
            : new YamlWriter.Keyword(
                Durations.brief(
                    Duration.ofSeconds(Math.round((double) Values.integer(millis) / 1000))));
    return Json.object(
        "by",
        requireNonNullElse(time.text("field"), Partition.PSEUDO_COLUMN),
        "granularity",
        granularity,
        "expire_after",
        expiry,
        "require_filter",
        filter);
  }

  @Nullable List<String> clusterBy() {
    Node clustering = resource.get("clustering");
    Node fields = clustering == null ? null : clustering.get("fields");
    return fields == null
        ? null
        : fields.asList().stream()
            .map(field -> field instanceof Node.Scalar name ? name.text() : "")
            .toList();
  }
}
