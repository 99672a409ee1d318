package dev.tidemark.internal.load.read;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.keys.Fields;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.IngestionTime;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.RoundingRule;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.TableOptions;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.rules.NameRules;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Durations;
import dev.tidemark.internal.value.Values;
import java.math.BigInteger;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the keys that say how a table is stored: ingestion time, partitions, clustering, options.
 */
public record StorageReader(Fields descriptor, Schema schema, Problems problems) {
  public static final int MAX_CLUSTER_COLUMNS = 4;
  private static final BigInteger MAX_RANGES = BigInteger.valueOf(10_000);
  private static final String NOW = "CURRENT_TIMESTAMP()";

  /** Also adds the column to the schema, or gives the listed one its default. */
  @Nullable IngestionTime ingestionTime() {
    Fields section =
        descriptor.raw("ingestion_time") instanceof Node.Mapping
            ? descriptor.section("ingestion_time")
            : null;
    Node.Scalar name =
        section == null
            ? descriptor.scalar("ingestion_time")
            : section.required(
                "column", "write ingestion_time: {column: loaded_at, set_by: writer}");
    if (name == null) {
      return null;
    }
    if (name.plain() && name.text().matches("(?i)true|false")) {
      problems.error(
          name.at(),
          "'ingestion_time' takes a column's name",
          "write ingestion_time: ingested_at, or none");
      return null;
    }
    IngestionTime.SetBy setBy =
        section == null
            ? IngestionTime.SetBy.DEFAULT
            : section.keyword("set_by", IngestionTime.SetBy.class);
    Column column =
        requireNonNullElse(schema.find(name.text()), Column.timestamp(name.text(), name.at()));
    if (column.kind() != TypeKind.TIMESTAMP || column.isRepeated()) {
      problems.error(
          name.at(),
          "the ingestion time '" + column.name() + "' is " + column.typeName(),
          "make it a TIMESTAMP");
      return null;
    }
    if (setBy == IngestionTime.SetBy.DEFAULT) {
      UserSql own = column.defaultValue().value();
      if (own != null && !Text.upper(own.text()).startsWith("CURRENT_TIMESTAMP")) {
        problems.error(
            own.at(),
            "the ingestion time '" + column.name() + "' can't have another default than " + NOW,
            "remove it, or write set_by: writer");
      }
      column = column.withDefault(Setting.of(new UserSql(NOW, name.at())));
    }
    schema.put(column);
    return new IngestionTime(ColumnRef.to(column), setBy);
  }

  @Nullable Partition partition() {
    Fields section = descriptor.section("partition");
    if (section == null) {
      return null;
    }
    Partition.Granularity granularity = section.keyword("granularity", Partition.Granularity.class);
    Setting<Duration> expiry = SettingReader.of(section, "expire_after", Durations::parsePositive);
    Setting<Boolean> filter =
        section.isOff("require_filter")
            ? Setting.of(false)
            : SettingReader.of(section, "require_filter", Values::flag);
    Partition.Range range = range(section);
    Node.Scalar by = section.scalarOrDefault("by");
    if (by != null && by.text().equalsIgnoreCase(Partition.SUFFIX)) {
      return shards(section);
    }
    Stream.of("day_of", "time_zone", "fallback")
        .filter(section::has)
        .forEach(
            key ->
                section.error(
                    key, "'" + key + "' is for shards", "remove it, or write " + key + ": none"));
    ColumnRef column = null;
    if (by != null && !by.text().matches("(?i)_PARTITION(TIME|DATE)")) {
      if (descriptor.list("computed").stream()
          .anyMatch(each -> by.text().equalsIgnoreCase(each.text("name")))) {
        problems.error(
            by.at(),
            "'" + by.text() + "' is computed, so the table does not have it",
            "partition by a stored column, or by _PARTITIONTIME");
        return null;
      }
      Column found = schema.topLevel(by, "partition.by");
      if (found == null) {
        return null;
      }
      column = new ColumnRef(List.of(found.name()), found, by.at());
      if (found.isRepeated() || !(found.kind().isCalendar() || found.kind() == TypeKind.INT64)) {
        problems.error(
            by.at(),
            "BigQuery can't partition by '" + found.name() + "', which is " + found.typeName(),
            "use a TIMESTAMP, DATETIME, DATE or INT64 column, or _PARTITIONTIME");
        return null;
      }
    }
    Partition partition =
        new Partition(column, granularity, range, null, expiry, filter, section.at());
    checkKind(partition, section);
    return partition;
  }

  private static void checkKind(Partition partition, Fields section) {
    boolean integer = partition.kind() == TypeKind.INT64;
    if (integer != section.has("range")) {
      section.error(
          integer ? "by" : "range",
          integer
              ? "partitioning by an INT64 column needs a range"
              : "'range' needs an INT64 column",
          "write partition: {by: customer_id, range: {start: 0, end: 1000, interval: 10}}");
    }
    if (integer && partition.expireAfter().value() != null) {
      section.error(
          "expire_after", "integer-range partitions can't expire", "write expire_after: none");
    }
    if (partition.kind() == TypeKind.DATE
        && partition.granularity() == Partition.Granularity.HOUR) {
      section.error(
          "granularity", "a DATE column can't be partitioned by hour", "use day, month or year");
    }
  }

  private static Partition.@Nullable Range range(Fields partition) {
    Fields section = partition.section("range");
    if (section == null) {
      return null;
    }
    String hint = "write range: {start: 0, end: 1000, interval: 10}";
    Long start = section.parse(section.required("start", hint), Values::integer);
    Long end = section.parse(section.required("end", hint), Values::integer);
    long interval = requireNonNull(section.valueOrDefault("interval", Values::integer));
    if (start == null || end == null) {
      return null;
    }
    if (end <= start || interval < 1) {
      partition.error(
          "range", "a range needs an end above its start, and an interval of at least 1", hint);
    } else if (BigInteger.valueOf(end)
            .subtract(BigInteger.valueOf(start))
            .compareTo(MAX_RANGES.multiply(BigInteger.valueOf(interval)))
        > 0) {
      partition.error(
          "range",
          "this makes more than the 10,000 ranges that BigQuery allows",
          "use a larger interval");
    }
    return new Partition.Range(start, end, interval);
  }

  Setting<List<String>> clusterBy() {
    if (descriptor.isOff("cluster_by")) {
      return Setting.cleared();
    }
    List<String> names = new ArrayList<>();
    for (Node.Scalar name : descriptor.scalars("cluster_by")) {
      Column column = schema.topLevel(name, "cluster_by");
      if (column == null) {
        continue;
      }
      if (column.isRepeated() || !column.kind().canCluster() || column.collation() != null) {
        problems.error(
            name.at(),
            "BigQuery can't cluster by '"
                + column.name()
                + "', which is "
                + (column.collation() != null ? "collated" : column.typeName()),
            "use a STRING, INT64, NUMERIC, BOOL, date or time, RANGE or GEOGRAPHY column");
      } else if (names.contains(column.name())) {
        problems.error(
            name.at(), "'" + column.name() + "' stands twice in cluster_by", "remove one");
      }
      names.add(column.name());
    }
    if (names.size() > MAX_CLUSTER_COLUMNS) {
      descriptor.error(
          "cluster_by",
          "BigQuery clusters by at most 4 columns",
          "keep the ones that queries filter on most");
    }
    return Setting.of(names.isEmpty() ? null : List.copyOf(names));
  }

  TableOptions options() {
    Fields section = descriptor.sectionOrDefaults("options");
    return new TableOptions(
        SettingReader.text(descriptor, "description", SettingReader.MAX_DESCRIPTION),
        SettingReader.labels(descriptor),
        SettingReader.text(section, "friendly_name", 1024),
        SettingReader.of(
            section,
            "expiration_timestamp",
            text -> Values.instant(text).truncatedTo(ChronoUnit.MILLIS)),
        SettingReader.of(section, "kms_key_name", NameRules::kmsKey),
        SettingReader.of(
            section,
            "default_rounding_mode",
            text -> Values.keyword(text, RoundingRule.class, "default_rounding_mode")),
        descriptor.isOff("changes")
            ? Setting.cleared()
            : Setting.of(descriptor.has("changes") ? true : null));
  }

  private Partition shards(Fields section) {
    boolean daily =
        section.keyword("granularity", Partition.Granularity.class) == Partition.Granularity.DAY;
    if (!daily
        || section.has("range")
        || section.has("expire_after")
        || section.flag("require_filter")) {
      section.error(
          "by",
          "shards are tables of one day each, with names that end in YYYYMMDD",
          "remove granularity, range, expire_after and require_filter, or set them to none");
    }
    Node rule = descriptor.node("event_time");
    Node.Scalar given = section.scalar("time_zone");
    Node zone =
        given == null || !given.text().equals("event_time")
            ? given
            : rule == null ? null : rule.get("time_zone");
    List<String> fallback =
        section.scalars("fallback").stream()
            .map(each -> section.parse(each, StorageReader::shardPrefix))
            .filter(Objects::nonNull)
            .distinct()
            .sorted()
            .toList();
    Partition.Shards shards =
        new Partition.Shards(
            section.keyword("day_of", Partition.DayOf.class),
            zone instanceof Node.Scalar name && !name.isNone() && !name.isNull()
                ? section.parse(name, Zone::parse)
                : null,
            fallback);
    return new Partition(
        null,
        Partition.Granularity.DAY,
        null,
        shards,
        Setting.unstated(),
        Setting.unstated(),
        section.at());
  }

  /**
   * A letter sorts after every digit, so a day's own shard comes before those that stand in for it.
   */
  private static String shardPrefix(String text) {
    if (!text.matches("[A-Za-z_]\\w*")) {
      throw new BadValue(
          "'" + text + "' can't stand before the date of a shard",
          "write a word such as intraday_");
    }
    return text;
  }
}
