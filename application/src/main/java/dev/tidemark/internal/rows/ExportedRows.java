package dev.tidemark.internal.rows;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Literals;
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
      int hash = cells.stream().allMatch(Objects::isNull) ? i : cells.hashCode();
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
    if (descriptor.shards() != null) {
      return "(SELECT %s, c%s AS %s FROM tidemark_input)"
          .formatted(fields(List.of()), columns.size(), Partition.SUFFIX);
    }
    return "(SELECT %s, %s AS %s FROM tidemark_input)"
        .formatted(fields(List.of()), partitionTime, Partition.PSEUDO_COLUMN);
  }

  private String fields(List<String> parent) {
    Map<String, String> fields = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      List<String> path = columns.get(i).path();
      if (path.size() > parent.size() && path.subList(0, parent.size()).equals(parent)) {
        String leaf = typed("c" + i, columns.get(i).column(), 1);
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

  /** True if copies may be in different parts, since only the engine can work their key out. */
  public boolean missesCopies() {
    return descriptor.dedupe() != null
        && parts().size() > 1
        && descriptor.dedupe().key().stream()
            .noneMatch(part -> columns.stream().anyMatch(part::isSameAs));
  }

  /** A value of the column's type from its text, which is JSON for an array or a STRUCT. */
  private static String typed(String text, Column column, int depth) {
    if (column.isRepeated()) {
      String item = "item" + depth;
      return String.format(
          "ARRAY(SELECT %s FROM UNNEST(JSON_QUERY_ARRAY(%s)) AS %s WITH OFFSET AS place ORDER BY"
              + " place)",
          element(item, "$", column, depth), text, item);
    }
    return switch (column.kind()) {
      case STRING -> text;
      case STRUCT -> element(text, "$", column, depth);
      case JSON ->
          "IFNULL(SAFE.PARSE_JSON(%s, wide_number_mode => 'round'), TO_JSON(%s))"
              .formatted(text, text);
      case BYTES -> "SAFE.FROM_BASE64(" + text + ")";
      case TIMESTAMP -> "SAFE_CAST(" + text + " AS TIMESTAMP)";
      case DATE, DATETIME -> column.kind() + "(SAFE_CAST(" + text + " AS TIMESTAMP), 'UTC')";
      case GEOGRAPHY -> "CAST(NULL AS GEOGRAPHY)";
      default -> "SAFE_CAST(" + text + " AS " + column.type().withoutParameters() + ")";
    };
  }

  private static String element(String json, String path, Column column, int depth) {
    if (column.kind() != TypeKind.STRUCT) {
      Column one =
          Column.of(column.name(), column.type(), Column.Mode.NULLABLE, List.of(), column.at());
      return typed(
          (column.kind() == TypeKind.JSON ? "JSON_QUERY(" : "JSON_VALUE(")
              + json
              + ", "
              + Literals.string(path)
              + ")",
          one,
          depth);
    }
    return column.fields().stream()
        .map(
            field -> {
              String inner = path + ".\"" + field.name() + "\"";
              return (field.isRepeated()
                      ? typed(
                          "JSON_QUERY(" + json + ", " + Literals.string(inner) + ")",
                          field,
                          depth + 1)
                      : element(json, inner, field, depth))
                  + " AS "
                  + Identifiers.quote(field.name());
            })
        .collect(joining(", ", "STRUCT(", ")"));
  }
}
