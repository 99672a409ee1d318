package dev.tidemark.internal.model;

import static dev.tidemark.internal.value.Sequences.append;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.problem.Location;
import java.util.HashMap;
import java.util.Map;

/**
 * Marks the descriptor that a consumer of daily shards reads: one table, with a partition for each
 * shard and a column that names its day.
 *
 * @param described the descriptor as it is written
 */
public record ShardedSource(Descriptor described) {
  public static final String DAY = "shard_date";

  public Descriptor asOneTable() {
    Table table = described.table();
    Location at = requireNonNull(table.partition()).at();
    Column day =
        Column.described(DAY, TypeKind.DATE, at, "The day of the shard that the row comes from.");
    Map<Class<?>, Record> sections = new HashMap<>(described.sections());
    sections.put(ShardedSource.class, this);
    return described.with(
        new Table(
            table.id(),
            table.managed(),
            append(table.columns(), day),
            new Partition(
                ColumnRef.to(day),
                Partition.Granularity.DAY,
                null,
                null,
                Setting.unstated(),
                Setting.unstated(),
                at),
            table.clusterBy(),
            table.options()),
        sections);
  }
}
