package dev.tidemark.internal.model;

import dev.tidemark.internal.text.Text;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How a table's rows are divided, as a value: equal ones mean the same to BigQuery. */
public sealed interface Partitioning {
  Partitioning NONE = new None();

  static Partitioning of(@Nullable Partition partition) {
    if (partition == null) {
      return NONE;
    }
    return partition.range() == null
        ? new ByTime(partition.columnName(), partition.granularity())
        : new ByRange(partition.columnName(), partition.range());
  }

  /** The words that follow "it is". */
  String describe();

  /** No partitions. */
  record None() implements Partitioning {
    @Override
    public String describe() {
      return "not partitioned";
    }
  }

  /** By a time column, or by {@code _PARTITIONTIME}. */
  record ByTime(String column, Partition.Granularity granularity) implements Partitioning {
    @Override
    public String describe() {
      return "partitioned by " + Text.lower(granularity.name()) + " on " + column;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof ByTime that
          && column.equalsIgnoreCase(that.column)
          && granularity == that.granularity;
    }

    @Override
    public int hashCode() {
      return Objects.hash(Text.lower(column), granularity);
    }
  }

  /** By ranges of an INT64 column. */
  record ByRange(String column, Partition.Range range) implements Partitioning {
    @Override
    public String describe() {
      return "partitioned on %s from %s to %s by %s"
          .formatted(column, range.start(), range.end(), range.interval());
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof ByRange that
          && column.equalsIgnoreCase(that.column)
          && range.equals(that.range);
    }

    @Override
    public int hashCode() {
      return Objects.hash(Text.lower(column), range);
    }
  }
}
