package dev.tidemark.internal.profile;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.syntax.Identifiers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Rows that were exported from a table, as input for the lateness query.
 *
 * @param columns those that the query reads
 * @param rows a cell for each column, and a last one for the partition time
 */
public record ExportedRows(
    Descriptor descriptor, List<ColumnRef> columns, List<List<@Nullable String>> rows) {
  /** The engine takes 4 MiB in a call. */
  private static final int PART_CHARACTERS = 1_000_000;

  private static final int PART_ROWS = 10_000;

  public int width() {
    return columns.size() + 1;
  }

  public int size() {
    return rows.size();
  }

  /** The rows in parts that the engine takes in one call. All copies of a key are in one part. */
  public Collection<List<List<@Nullable String>>> parts() {
    List<ColumnRef> key = descriptor.dedupe() == null ? List.of() : descriptor.dedupe().key();
    int[] keyCells =
        IntStream.range(0, columns.size())
            .filter(i -> key.stream().anyMatch(columns.get(i)::isSameAs))
            .toArray();
    long characters =
        rows.stream()
            .flatMap(List::stream)
            .filter(Objects::nonNull)
            .mapToLong(String::length)
            .sum();
    int count = 1 + (int) Math.max(characters / PART_CHARACTERS, rows.size() / PART_ROWS);
    Map<Integer, List<List<@Nullable String>>> parts = new TreeMap<>();
    for (int i = 0; i < rows.size(); i++) {
      List<@Nullable String> row = rows.get(i);
      List<@Nullable String> cells = new ArrayList<>();
      Arrays.stream(keyCells).forEach(cell -> cells.add(row.get(cell)));
      int hash = cells.isEmpty() || cells.contains(null) ? i : cells.hashCode();
      parts
          .computeIfAbsent(new SplittableRandom(hash).nextInt(count), unused -> new ArrayList<>())
          .add(row);
    }
    return parts.values();
  }

  /** A subquery that shows the rows under the table's column names. */
  public String asTable() {
    Partition partition = descriptor.table().partition();
    String partitionTime =
        "TIMESTAMP_TRUNC(TIMESTAMP(c"
            + columns.size()
            + "), "
            + (partition == null ? Partition.Granularity.DAY : partition.granularity())
            + ", 'UTC')";
    return "(SELECT "
        + fields(List.of())
        + ", "
        + partitionTime
        + " AS "
        + Partition.PSEUDO_COLUMN
        + " FROM tidemark_input)";
  }

  private String fields(List<String> parent) {
    Map<String, String> fields = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      List<String> path = columns.get(i).path();
      if (path.size() > parent.size() && path.subList(0, parent.size()).equals(parent)) {
        TypeKind kind = columns.get(i).kind();
        String leaf =
            kind.isCalendar()
                ? (kind == TypeKind.TIMESTAMP
                    ? "TIMESTAMP(c" + i + ")"
                    : kind + "(TIMESTAMP(c" + i + "), 'UTC')")
                : kind == TypeKind.INT64 ? "SAFE_CAST(c" + i + " AS INT64)" : "c" + i;
        fields.put(
            path.get(parent.size()),
            path.size() == parent.size() + 1
                ? leaf
                : "STRUCT(" + fields(path.subList(0, parent.size() + 1)) + ")");
      }
    }
    return fields.entrySet().stream()
        .map(field -> field.getValue() + " AS " + Identifiers.quote(field.getKey()))
        .collect(joining(", "));
  }
}
