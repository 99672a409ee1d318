package dev.tidemark.internal.sandbox.script;

import static dev.tidemark.internal.value.Sequences.concat;

import dev.tidemark.internal.sandbox.storage.StoredTable;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.sandbox.zeta.TableSchema;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** BigQuery's limits on the partitions that a statement writes, and that a table has. */
final class PartitionLimits {
  private static final int PER_STATEMENT = 4_000;
  private static final int PER_TABLE = 10_000;

  private PartitionLimits() {}

  static void check(StoredTable table, List<StoredTable.Row> before, StoredTable.Write write) {
    TableSchema.Partitioning partitioning = table.schema.partitioning();
    List<StoredTable.Row> written = concat(write.updated(), write.appended());
    if (partitioning == null || before.size() + written.size() <= PER_STATEMENT) {
      return;
    }
    Predicate<StoredTable.Row> removed = row -> write.removed().contains(row.id());
    long touched = count(partitioning, before.stream().filter(removed), written);
    if (touched > PER_STATEMENT) {
      throw new SqlError(
          "Too many partitions produced by query, allowed %s, query produces at least %s partitions"
              .formatted(PER_STATEMENT, touched));
    }
    if (count(partitioning, before.stream().filter(removed.negate()), written) > PER_TABLE) {
      throw new SqlError(
          "Resulting table %s will have more than the allowed number of partitions, %s"
              .formatted(table.name, PER_TABLE));
    }
  }

  private static long count(
      TableSchema.Partitioning partitioning,
      Stream<StoredTable.Row> some,
      List<StoredTable.Row> more) {
    return Stream.concat(some, more.stream())
        .map(row -> partitioning.idOf(row.cell(partitioning.column())))
        .distinct()
        .count();
  }
}
