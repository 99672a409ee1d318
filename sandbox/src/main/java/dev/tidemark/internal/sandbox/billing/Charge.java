package dev.tidemark.internal.sandbox.billing;

import static java.util.Objects.requireNonNull;

import com.google.zetasql.ZetaSQLValue.ValueProto;
import dev.tidemark.internal.sandbox.zeta.Scope;
import dev.tidemark.internal.sandbox.zeta.TableSchema;
import dev.tidemark.internal.sandbox.zeta.Zeta;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one statement bills, table by table.
 *
 * @param rewrite null unless it can update or delete
 */
public record Charge(String sql, Scope scope, List<TableUse> uses, @Nullable Rewrite rewrite) {
  /** BigQuery bills at least this much for each table of a statement. */
  public static final long MINIMUM = 10L << 20;

  /** The ids of the rows that a statement updates or deletes. It bills their partitions in full. */
  public record Rewrite(String table, Set<Long> rows) {}

  public long billed(Weights weights) {
    return billedByTable(weights).values().stream().mapToLong(Long::longValue).sum();
  }

  /**
   * A statement that only counts, or only drops partitions, is free. In any other, a counted table
   * has its minimum too.
   */
  public Map<String, Long> billedByTable(Weights weights) {
    Map<String, Long> bills = new LinkedHashMap<>();
    if (uses.stream().anyMatch(use -> use.way() != TableUse.Way.COUNT) && !dropsPartitions()) {
      uses.forEach(use -> bills.computeIfAbsent(use.table(), table -> billed(table, weights)));
    }
    return bills;
  }

  private boolean dropsPartitions() {
    TableSchema schema = rewrite == null ? null : scope.schema(rewrite.table());
    return rewrite != null
        && schema != null
        && uses.size() == 1
        && new Partitions(schema, uses.get(0).rows()).areDropped(sql, rewrite, scope);
  }

  /** The bytes without any minimum. */
  public long processed(Weights weights) {
    return uses.stream()
        .filter(unused -> !dropsPartitions())
        .map(TableUse::table)
        .distinct()
        .mapToLong(table -> processed(table, weights))
        .sum();
  }

  /**
   * Finding the columns and partitions takes calls of the engine, which a small table can spare.
   */
  private long billed(String table, Weights weights) {
    double whole =
        usesOf(table)
            .mapToDouble(use -> size(table, use.rows().values(), unused -> true, weights))
            .sum();
    return 2 * whole <= MINIMUM ? MINIMUM : Math.max(MINIMUM, processed(table, weights));
  }

  private long processed(String table, Weights weights) {
    return Math.round(
        usesOf(table).mapToDouble(use -> read(use, weights) + rewritten(use, weights)).sum());
  }

  private Stream<TableUse> usesOf(String table) {
    return uses.stream()
        .filter(use -> use.table().equals(table) && use.way() != TableUse.Way.COUNT);
  }

  private double read(TableUse use, Weights weights) {
    TableSchema schema = scope.schema(use.boundAs());
    if (use.way() == TableUse.Way.WHOLE || schema == null) {
      return size(use.table(), use.rows().values(), unused -> true, weights);
    }
    Set<String> named = Zeta.columnsRead(sql, scope, use.boundAs());
    // The pseudo-columns come after the others, and are free.
    return size(
        use.table(),
        new Partitions(schema, use.rows()).selectedBy(sql, use.boundAs(), scope),
        column ->
            column < schema.columns().size() && named.contains(schema.columns().get(column).name()),
        weights);
  }

  private double rewritten(TableUse use, Weights weights) {
    if (rewrite == null || !rewrite.table().equals(use.boundAs())) {
      return 0;
    }
    TableSchema schema = requireNonNull(scope.schema(use.boundAs()));
    return size(
        use.table(),
        new Partitions(schema, use.rows()).holding(rewrite.rows()),
        column -> column < schema.columns().size(),
        weights);
  }

  private static double size(
      String table, List<List<ValueProto>> rows, IntPredicate columns, Weights weights) {
    double sum = 0;
    for (List<ValueProto> row : rows) {
      sum +=
          weights.size(
              table,
              row,
              IntStream.range(0, row.size()).filter(columns).mapToObj(row::get).toList());
    }
    return sum;
  }
}
