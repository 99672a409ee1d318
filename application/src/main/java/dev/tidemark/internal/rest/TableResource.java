package dev.tidemark.internal.rest;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Partitioning;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.value.Values;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What a table's REST resource says, in the model's terms. Throws {@link BadValue} for nonsense.
 */
public record TableResource(Resource json) {
  /** TABLE, VIEW and so on. */
  public String type() {
    return requireNonNullElse(json.text("type"), "TABLE");
  }

  public List<Column> columns() {
    return json.child("schema").list("fields").stream().map(RestFields::column).toList();
  }

  public Partitioning partitioning() {
    Resource ranges = json.child("rangePartitioning");
    if (!ranges.isEmpty()) {
      ToLongFunction<String> bound =
          key -> Values.integer(String.valueOf(ranges.child("range").text(key)));
      return new Partitioning.ByRange(
          String.valueOf(ranges.text("field")),
          new Partition.Range(
              bound.applyAsLong("start"), bound.applyAsLong("end"), bound.applyAsLong("interval")));
    }
    Resource time = json.child("timePartitioning");
    return !(json.json().get("timePartitioning") instanceof Map<?, ?>)
        ? Partitioning.NONE
        : new Partitioning.ByTime(
            requireNonNullElse(time.text("field"), Partition.PSEUDO_COLUMN),
            Values.keyword(
                requireNonNullElse(time.text("type"), "DAY"),
                Partition.Granularity.class,
                "granularity"));
  }

  /** Older tables have the flag inside their partitioning. */
  public boolean requiresFilter() {
    return Boolean.parseBoolean(
        requireNonNullElse(
            json.text("requirePartitionFilter"),
            String.valueOf(json.child("timePartitioning").text("requirePartitionFilter"))));
  }

  /** DDL gives the expiry in days, which can come back a millisecond off. */
  public @Nullable Duration partitionExpiry() {
    Long millis = json.child("timePartitioning").number("expirationMs");
    return millis == null ? null : Duration.ofSeconds(Math.round(millis / 1000.0));
  }

  public @Nullable Instant expiresAt() {
    Long millis = json.number("expirationTime");
    return millis == null ? null : Instant.ofEpochMilli(millis);
  }

  public List<String> clustering() {
    return json.child("clustering").texts("fields");
  }

  /** The service may name the version of the key that it uses, which is left out here. */
  public @Nullable String kmsKey() {
    String key = json.child("encryptionConfiguration").text("kmsKeyName");
    return key == null ? null : key.replaceFirst("/cryptoKeyVersions/.*", "");
  }

  public SortedMap<String, String> labels() {
    SortedMap<String, String> labels = new TreeMap<>();
    json.child("labels")
        .json()
        .forEach((key, value) -> labels.put(key, value == null ? "" : value.toString()));
    return labels;
  }

  /** What the table is, if APPENDS can't read it. Clones and Iceberg tables have the type TABLE. */
  public @Nullable String obstacleToAppends() {
    if (json.json().get("cloneDefinition") != null) {
      return "a clone";
    }
    if (json.json().get("biglakeConfiguration") != null) {
      return "an Iceberg table";
    }
    return type().equals("TABLE") ? null : "of the type " + type();
  }
}
