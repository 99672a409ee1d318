package dev.tidemark.internal.model;

import dev.tidemark.internal.problem.Location;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a table is partitioned. Without a column, it is sharded, or by BigQuery's own ingestion time.
 */
public record Partition(
    @Nullable ColumnRef column,
    Granularity granularity,
    @Nullable Range range,
    @Nullable Shards shards,
    Setting<Duration> expireAfter,
    Setting<Boolean> requireFilter,
    Location at) {

  public static final String PSEUDO_COLUMN = "_PARTITIONTIME";
  public static final String SUFFIX = "_TABLE_SUFFIX";

  /**
   * Partitions that never expire, whatever the dataset says. Without a column, by ingestion time.
   */
  public static Partition lasting(@Nullable Column day, Granularity granularity, Location at) {
    return new Partition(
        day == null ? null : ColumnRef.to(day),
        granularity,
        null,
        null,
        Setting.cleared(),
        Setting.unstated(),
        at);
  }

  /** The length of a time partition. Boundaries are in UTC. */
  public enum Granularity {
    HOUR,
    DAY,
    MONTH,
    YEAR;

    /** The start of the partition that holds the instant. */
    public Instant truncate(Instant instant) {
      OffsetDateTime hour = instant.atOffset(ZoneOffset.UTC).truncatedTo(ChronoUnit.HOURS);
      OffsetDateTime start =
          switch (this) {
            case HOUR -> hour;
            case DAY -> hour.withHour(0);
            case MONTH -> hour.withHour(0).withDayOfMonth(1);
            case YEAR -> hour.withHour(0).withDayOfYear(1);
          };
      return start.toInstant();
    }

    /** The usual length; months and years vary. */
    public Duration length() {
      return switch (this) {
        case HOUR -> Duration.ofHours(1);
        case DAY -> Duration.ofDays(1);
        case MONTH -> Duration.ofDays(30);
        case YEAR -> Duration.ofDays(365);
      };
    }
  }

  /** Integer ranges from start, inclusive, to end, exclusive. */
  public record Range(long start, long end, long interval) {}

  public boolean isByIngestionTime() {
    return column == null && shards == null;
  }

  public String columnName() {
    return shards != null ? SUFFIX : column == null ? PSEUDO_COLUMN : column.root();
  }

  public TypeKind kind() {
    return column == null ? TypeKind.TIMESTAMP : column.kind();
  }

  public boolean requiresFilter() {
    return requireFilter.orElse(false);
  }

  /** Which of a row's days decides its shard. */
  public enum DayOf {
    ARRIVAL,
    EVENT
  }

  /**
   * Tables whose names end in a date, and that are read as one.
   *
   * @param zone null if it is not known
   * @param fallback what stands before the date in the names of shards that stand in for a missing
   *     one
   */
  public record Shards(DayOf dayOf, @Nullable Zone zone, List<String> fallback) {}
}
