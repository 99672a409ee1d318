package dev.tidemark.internal.importer;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.artifact.Ownership;
import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Partitioning;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.rest.TableResource;
import dev.tidemark.internal.text.Suggestions;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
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

  TableResource table() {
    return new TableResource(
        Resource.of(
            resource instanceof Node.Mapping keys
                ? keys.without(List.of("schema", "fields"))
                : resource));
  }

  @Nullable Map<String, String> labels() {
    Map<String, String> labels = new TreeMap<>(table().labels());
    labels.remove(Ownership.WRITER_LABEL);
    return labels.isEmpty() ? null : labels;
  }

  @Nullable Map<String, @Nullable Object> options() {
    Instant expiry = table().expiresAt();
    String rounding = resource.text("defaultRoundingMode");
    Map<String, @Nullable Object> options =
        Json.object("friendly_name", resource.text("friendlyName"))
            .with("expiration_timestamp", expiry == null ? null : expiry.toString())
            .with("kms_key_name", table().kmsKey())
            .with(
                "default_rounding_mode",
                "ROUNDING_MODE_UNSPECIFIED".equals(rounding) ? null : rounding);
    return options.values().stream().allMatch(Objects::isNull) ? null : options;
  }

  /** Null for a table without partitions. */
  @Nullable Map<String, @Nullable Object> partition() {
    TableResource table = table();
    Boolean filter = table.requiresFilter() ? true : null;
    if (table.partitioning() instanceof Partitioning.ByRange ranges) {
      Partition.Range range = ranges.range();
      return Json.object("by", ranges.column())
          .with(
              "range",
              Json.object("start", range.start())
                  .with("end", range.end())
                  .with("interval", range.interval()))
          .with("require_filter", filter);
    }
    if (!(table.partitioning() instanceof Partitioning.ByTime time)) {
      return null;
    }
    Duration expiry = table.partitionExpiry();
    YamlWriter.Keyword forever =
        time.granularity() == Partition.Granularity.HOUR ? YamlWriter.Keyword.NONE : null;
    return Json.object("by", time.column())
        .with("granularity", Text.lower(time.granularity().name()))
        .with(
            "expire_after",
            expiry == null ? forever : new YamlWriter.Keyword(Durations.brief(expiry)))
        .with("require_filter", filter);
  }

  @Nullable List<String> clusterBy() {
    return table().clustering().isEmpty() ? null : table().clustering();
  }

  /**
   * The one option that matters for a vendor's table, since its consumers' targets take it over.
   */
  @Nullable Map<String, @Nullable Object> encryption() {
    return table().kmsKey() == null ? null : Json.object("kms_key_name", table().kmsKey());
  }
}
