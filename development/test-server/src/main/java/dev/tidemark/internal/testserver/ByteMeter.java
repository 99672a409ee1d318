package dev.tidemark.internal.testserver;

import static java.util.stream.Collectors.joining;

import com.google.zetasql.ZetaSQLValue.ValueProto;
import dev.tidemark.internal.sandbox.zeta.Rows;
import dev.tidemark.internal.sandbox.zeta.Scope;
import dev.tidemark.internal.sandbox.zeta.TableSchema;
import dev.tidemark.internal.sandbox.zeta.Tree;
import dev.tidemark.internal.sandbox.zeta.Types;
import dev.tidemark.internal.sandbox.zeta.Zeta;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A model of what BigQuery would read: for each table of a statement, the columns that its query
 * names, in the partitions that its filters select. A DELETE or UPDATE counts every column.
 * Temporary tables count too, and pseudo-columns do not.
 */
public final class ByteMeter {
  private static final String COMMIT_TIME = "_CHANGE_TIMESTAMP";

  public long bytes;

  /** The statements that name a table, since each of them bills a minimum. */
  public int statements;

  private final List<Long> tablesRead = new ArrayList<>();

  public void measure(String sql, Scope scope) {
    Tree statement = Zeta.parse(sql).get(0);
    List<Long> reads = new ArrayList<>();
    visit(statement, statement, scope, reads);
    bytes += reads.stream().mapToLong(Long::longValue).sum();
    tablesRead.addAll(reads);
    statements += reads.isEmpty() && statement.find("target_path") == null ? 0 : 1;
  }

  /**
   * What BigQuery would bill if each row stood for so many, with its minimum of 10 MiB each time
   * that a table is read.
   */
  public long billed(double scale) {
    return tablesRead.stream()
        .mapToLong(read -> Math.max(10L << 20, Math.round(scale * (double) read)))
        .sum();
  }

  /**
   * {@code outer} is the query around this node, which names the columns where the node is APPENDS.
   */
  private static void visit(Tree node, Tree outer, Scope scope, List<Long> reads) {
    boolean mutates = node.is("DeleteStatement") || node.is("UpdateStatement");
    List<Tree> paths =
        mutates
            ? node.children("target_path")
            : node.is("Select")
                ? node.children("from_clause", "table_expression").stream()
                    .flatMap(ByteMeter::tables)
                    .toList()
                : List.of();
    for (Tree path : paths) {
      Rows table = scope.rows(path.name());
      if (table != null) {
        TableSchema schema = scope.schema(path.name());
        boolean appends = position(table, COMMIT_TIME) >= 0;
        List<Tree> where =
            mutates ? node.children("where") : node.children("where_clause", "expression");
        List<List<ValueProto>> rows =
            appends ? table.values() : selected(table, schema, where, scope);
        Set<String> others = appends || mutates ? Set.of() : otherAliases(node, path);
        int width = schema == null ? table.headings().size() : schema.columns().size();
        reads.add(
            IntStream.range(0, width)
                .filter(
                    i ->
                        mutates
                            || names(
                                appends ? outer : node, table.headings().get(i).name(), others))
                .mapToLong(i -> rows.stream().mapToLong(row -> size(row.get(i))).sum())
                .sum());
      }
    }
    node.allChildren()
        .forEach(child -> visit(child, node.is("Select") ? node : outer, scope, reads));
  }

  private static Stream<Tree> tables(Tree from) {
    if (from.is("Join")) {
      return Stream.of(from.child("lhs"), from.child("rhs")).flatMap(ByteMeter::tables);
    }
    return from.is("TablePathExpression") ? from.children("path_expr").stream() : Stream.empty();
  }

  /** A name that is qualified by the alias of another table is not this table's column. */
  private static boolean names(Tree select, String column, Set<String> otherAliases) {
    return select.children("select_list", "columns", "expression").stream()
            .anyMatch(item -> item.kind().matches("(Dot)?Star.*"))
        || select
            .descendants()
            .filter(each -> each.is("PathExpression"))
            .map(each -> each.children("names").stream().map(Tree::name).toList())
            .anyMatch(
                path ->
                    !otherAliases.contains(path.get(0))
                        && path.stream().anyMatch(column::equalsIgnoreCase));
  }

  private static Set<String> otherAliases(Tree select, Tree path) {
    Map<Boolean, List<String>> aliases =
        select
            .descendants()
            .filter(
                each ->
                    each.is("TablePathExpression")
                        && each.find("path_expr") != null
                        && each.find("alias") != null)
            .collect(
                Collectors.partitioningBy(
                    each -> each.child("path_expr").start() == path.start(),
                    Collectors.mapping(
                        each -> each.child("alias").child("identifier").name(),
                        Collectors.toList())));
    Set<String> others = new HashSet<>(aliases.getOrDefault(false, List.of()));
    aliases.getOrDefault(true, List.of()).forEach(others::remove);
    return others;
  }

  /**
   * The rows of each partition in which some row passes the conditions that are on the partition
   * column alone.
   */
  private static List<List<ValueProto>> selected(
      Rows table, @Nullable TableSchema schema, List<Tree> where, Scope scope) {
    TableSchema.Partitioning partitioning = schema == null ? null : schema.partitioning();
    if (partitioning == null) {
      return table.values();
    }
    String name =
        partitioning.isByIngestionTime()
                && where.stream().anyMatch(each -> each.text().contains(TableSchema.PARTITION_DATE))
            ? TableSchema.PARTITION_DATE
            : partitioning.column();
    int column = position(table, name);
    String filter =
        where.stream()
            .flatMap(ByteMeter::conjuncts)
            .filter(each -> prunes(each, name))
            .map(each -> " AND (" + each.text().replaceAll("\\w+\\.(?=" + name + "\\b)", "") + ")")
            .collect(joining());
    Scope narrow = scope.withVariablesOnly();
    narrow.add(
        "partitions",
        new Rows(
            List.of(table.headings().get(column)),
            table.values().stream().map(row -> List.of(row.get(column))).distinct().toList()));
    Function<ValueProto, Optional<Instant>> partition =
        value ->
            Optional.ofNullable(Types.instant(value)).map(partitioning.granularity()::truncate);
    Set<Optional<Instant>> chosen =
        Zeta.query("SELECT * FROM partitions WHERE TRUE" + filter, narrow).values().stream()
            .map(row -> partition.apply(row.get(0)))
            .collect(Collectors.toSet());
    return table.values().stream()
        .filter(row -> chosen.contains(partition.apply(row.get(column))))
        .toList();
  }

  private static Stream<Tree> conjuncts(Tree condition) {
    return condition.is("AndExpr")
        ? condition.children("conjuncts").stream().flatMap(ByteMeter::conjuncts)
        : Stream.of(condition);
  }

  /**
   * A date in another zone than UTC hides the column from BigQuery's pruning, and so does a
   * subquery.
   */
  private static boolean prunes(Tree condition, String column) {
    return !condition.text().contains("SAFE.DATE")
        && condition.descendants().noneMatch(each -> each.is("Query"))
        && condition
            .descendants()
            .filter(each -> each.is("PathExpression"))
            .map(Tree::name)
            .allMatch(name -> name.endsWith("." + column) || name.matches("tidemark_\\w+|[A-Z_]+"))
        && condition.text().contains(column);
  }

  private static int position(Rows table, String column) {
    return table.headings().stream().map(Rows.Heading::name).toList().indexOf(column);
  }

  /** BigQuery's logical sizes, for the types that the workload has. */
  private static long size(ValueProto value) {
    return switch (value.getValueCase()) {
      case VALUE_NOT_SET -> 0;
      case BOOL_VALUE -> 1;
      case STRING_VALUE -> 2 + value.getStringValueBytes().size();
      case NUMERIC_VALUE -> 16;
      case BYTES_VALUE -> 2 + value.getBytesValue().size();
      case INT64_VALUE, DATE_VALUE, TIMESTAMP_VALUE -> 8;
      default -> throw new IllegalArgumentException("No size is known for " + value.getValueCase());
    };
  }
}
