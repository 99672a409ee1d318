package dev.tidemark.internal.sandbox.billing;

import static dev.tidemark.internal.value.Sequences.prepend;
import static java.util.Objects.requireNonNull;

import com.google.zetasql.ZetaSQLValue.ValueProto;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.sandbox.zeta.Rows;
import dev.tidemark.internal.sandbox.zeta.Scope;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.sandbox.zeta.TableSchema;
import dev.tidemark.internal.sandbox.zeta.Tree;
import dev.tidemark.internal.sandbox.zeta.Types;
import dev.tidemark.internal.sandbox.zeta.Zeta;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.text.Text;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table's rows by partition. One without partitions has a single one. */
final class Partitions {
  private final TableSchema.@Nullable Partitioning partitioning;
  private final Rows rows;
  private final Map<Optional<Object>, List<List<ValueProto>>> byStart;

  Partitions(TableSchema schema, Rows rows) {
    this.partitioning = schema.partitioning();
    this.rows = rows;
    TableSchema.Partitioning by = partitioning;
    int column = by == null ? 0 : position(by.column());
    this.byStart =
        rows.values().stream()
            .collect(
                Collectors.groupingBy(
                    row -> by == null ? Optional.empty() : by.idOf(row.get(column))));
  }

  private int position(String column) {
    return rows.headings().stream()
        .map(each -> Text.lower(each.name()))
        .toList()
        .indexOf(Text.lower(column));
  }

  /** The rows of the partitions that have a row with one of these ids. */
  List<List<ValueProto>> holding(Set<Long> ids) {
    int id = position(TableSchema.ROW_ID);
    return byStart.values().stream()
        .filter(some -> some.stream().anyMatch(row -> ids.contains(row.get(id).getInt64Value())))
        .flatMap(List::stream)
        .toList();
  }

  /** The rows of the partitions that any of the statement's scans of this table can't prune. */
  List<List<ValueProto>> selectedBy(String sql, String table, Scope scope) {
    List<String> columns = columns();
    if (partitioning == null) {
      return position(Partition.SUFFIX) < 0 ? rows.values() : inShards(sql, table, scope);
    }
    List<Optional<Object>> starts = List.copyOf(byStart.keySet());
    return unpruned(sql, table, scope, values(starts, columns), this::pruning).stream()
        .flatMap(each -> requireNonNull(byStart.get(starts.get(each))).stream())
        .toList();
  }

  private List<String> columns() {
    return Stream.concat(
            Stream.ofNullable(partitioning).map(TableSchema.Partitioning::column),
            Stream.of(TableSchema.PARTITION_DATE))
        .filter(name -> position(name) >= 0)
        .toList();
  }

  private List<Tree> pruning(Scan scan) {
    return scan.pruning(
        Set.copyOf(columns()), partitioning != null && partitioning.range() != null);
  }

  /**
   * True for a DELETE that has only conditions which prune, and that leaves no row in the
   * partitions that they select. BigQuery drops those without reading them.
   */
  boolean areDropped(String sql, Charge.Rewrite rewrite, Scope scope) {
    Tree statement = Zeta.parse(sql).get(0);
    return partitioning != null
        && statement.is("DeleteStatement")
        && Scan.of(statement, rewrite.table()).stream()
            .allMatch(scan -> pruning(scan).equals(scan.conditions()))
        && selectedBy(sql, rewrite.table(), scope).size() == rewrite.rows().size();
  }

  /** A wildcard skips the shards that a constant filter on their suffix rules out. */
  private List<List<ValueProto>> inShards(String sql, String table, Scope scope) {
    int column = position(Partition.SUFFIX);
    List<ValueProto> suffixes =
        rows.values().stream().map(row -> row.get(column)).distinct().toList();
    Rows values =
        new Rows(
            List.of(
                new Rows.Heading("tidemark_partition", Types.INT64), rows.headings().get(column)),
            IntStream.range(0, suffixes.size())
                .mapToObj(i -> List.of(Types.of(i), suffixes.get(i)))
                .toList());
    Set<ValueProto> selected =
        unpruned(sql, table, scope, values, Scan::constant).stream()
            .map(suffixes::get)
            .collect(Collectors.toSet());
    return rows.values().stream().filter(row -> selected.contains(row.get(column))).toList();
  }

  /** The numbers, from the values' first column, that the conditions of any scan leave. */
  private static Set<Integer> unpruned(
      String sql, String table, Scope scope, Rows values, Function<Scan, List<Tree>> conditions) {
    Scope probe = scope.withVariablesOnly();
    probe.add("tidemark_values", values);
    Set<Integer> selected = new HashSet<>();
    for (Scan scan : Scan.of(Zeta.parse(sql).get(0), table)) {
      Set<Integer> left = numbers(values);
      conditions.apply(scan).forEach(condition -> prune(left, scan.alias(), condition, probe));
      selected.addAll(left);
    }
    return selected;
  }

  private static Set<Integer> numbers(Rows rows) {
    return rows.values().stream()
        .map(row -> (int) row.get(0).getInt64Value())
        .collect(Collectors.toSet());
  }

  /**
   * The values of the columns in each partition, after its number. BigQuery goes by a partition's
   * bounds and not by its rows, so a TIMESTAMP column gets those as well.
   */
  private Rows values(List<Optional<Object>> starts, List<String> columns) {
    List<Integer> positions = columns.stream().map(this::position).toList();
    List<Rows.Heading> headings =
        new ArrayList<>(List.of(new Rows.Heading("tidemark_partition", Types.INT64)));
    positions.forEach(each -> headings.add(rows.headings().get(each)));
    TableSchema.Partitioning by = requireNonNull(partitioning);
    boolean hasBounds =
        !by.isByIngestionTime()
            && headings.size() == 2
            && headings.get(1).type().equals(Types.TIMESTAMP);
    Set<List<ValueProto>> values = new LinkedHashSet<>();
    for (int i = 0; i < starts.size(); i++) {
      ValueProto number = Types.of(i);
      for (List<ValueProto> row : requireNonNull(byStart.get(starts.get(i)))) {
        values.add(prepend(number, positions.stream().map(row::get).toList()));
      }
      starts
          .get(i)
          .filter(unused -> hasBounds)
          .map(Instant.class::cast)
          .ifPresent(
              start ->
                  Stream.of(start, lastMoment(start, by))
                      .forEach(bound -> values.add(List.of(number, Types.of(bound)))));
    }
    return new Rows(headings, List.copyOf(values));
  }

  private static Instant lastMoment(Instant start, TableSchema.Partitioning by) {
    return start
        .atOffset(ZoneOffset.UTC)
        .plus(1, ChronoUnit.valueOf(by.granularity().name() + "S"))
        .toInstant()
        .minus(1, ChronoUnit.MICROS);
  }

  private static void prune(Set<Integer> partitions, String alias, Tree condition, Scope probe) {
    try {
      partitions.retainAll(
          numbers(
              Zeta.query(
                  "SELECT DISTINCT tidemark_partition FROM tidemark_values AS %s WHERE %s"
                      .formatted(Identifiers.backticks(alias), condition.text()),
                  probe)));
    } catch (SqlError comparesWithAnotherColumn) {
      // Only a comparison with a constant prunes.
    }
  }
}
