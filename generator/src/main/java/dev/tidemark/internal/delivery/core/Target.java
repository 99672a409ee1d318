package dev.tidemark.internal.delivery.core;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Numbers;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A consumer's target in SQL.
 *
 * @param unconverted the names of the columns that a batch has in the target's own types
 */
public record Target(BoundConsumer consumer, Row row, Set<String> unconverted) {
  static Target of(BoundConsumer consumer, Row row) {
    return new Target(
        consumer,
        row,
        consumer.assignments().stream()
            .filter(
                each ->
                    each instanceof BoundConsumer.Copied copied
                        && copied.from().kind() == each.target().kind())
            .map(BoundConsumer.Assignment::name)
            .collect(Collectors.toSet()));
  }

  public From rows() {
    return row.of(consumer.target().name());
  }

  /**
   * Allows for a filter that only the live table requires, unless the views rely on there being
   * none.
   */
  public Condition everything() {
    return consumer.summaries().isEmpty()
        ? PartitionSql.everything(consumer.target(), row)
        : PartitionSql.ifRequired(consumer.target(), row);
  }

  /** A value of the source, in a row with the target's columns. */
  public Expr column(Row of, ColumnRef inSource) {
    return of.column(requireNonNull(consumer.inTarget(inSource)));
  }

  public String title() {
    return "Write " + consumer.target().brief() + ".";
  }

  /** The statement with a hint, if a column asks more of a value than its origin does. */
  public Statement explained(Statement insert) {
    return Context.explained(consumer.assignments().stream().anyMatch(Target::canRefuse), insert);
  }

  private static boolean canRefuse(BoundConsumer.Assignment assignment) {
    Column to = assignment.target();
    Column from = assignment instanceof BoundConsumer.Copied copied ? copied.from() : null;
    return (to.mode() == Column.Mode.REQUIRED
            && (from == null || from.mode() != Column.Mode.REQUIRED))
        || (!to.type().parameters().isEmpty() && (from == null || !from.type().equals(to.type())));
  }

  /** For a DELETE of rows that others replace. */
  public Condition losesNothing() {
    return OtherValues.refuse(consumer.target(), consumer::writes, row);
  }

  public Statement insert(From rows, Condition... chosen) {
    List<String> columns = consumer.written();
    return Dml.insert(
        consumer.target().name(), columns, Select.of(Sql.names(columns)).from(rows).where(chosen));
  }

  public boolean hasStoredType(Column column) {
    return unconverted.contains(column.name());
  }

  /** A column of a batch, in the type that the target gives it. */
  public Expr asStored(Row of, Column column) {
    return asStored(of.column(column.name()), column);
  }

  private Expr asStored(Expr value, Column column) {
    return hasStoredType(column) ? value : Casts.coerced(value, column);
  }

  /** A select list of those. */
  public List<Expr> asStored(Row of, List<Column> columns) {
    return columns.stream().map(column -> of.select(column.name(), asStored(of, column))).toList();
  }

  /** The value that an INSERT would store. */
  public Expr asWritten(Row of, Column column) {
    return asWritten(of.column(column.name()), column);
  }

  public Expr asWritten(Expr value, Column column) {
    return rounded(asStored(value, column), column, consumer.target());
  }

  /** The value as a column of that table rounds it. */
  public static Expr rounded(Expr value, Column column, Table table) {
    return !column.kind().isDecimal() || column.type().parameters().isEmpty() || column.isRepeated()
        ? value
        : Numbers.rounded(
            value,
            column.type().scale(),
            column.rounding() != null ? column.rounding() : table.options().rounding().value());
  }

  /** The select list of a batch's columns as an INSERT would store them. */
  public List<Expr> asWritten(Row of) {
    return consumer.assignments().stream()
        .map(each -> of.select(each.name(), asWritten(of, each.target())))
        .toList();
  }

  /** True for a value of the partition column whose partition has expired. */
  public Condition hasExpired(Expr place) {
    Partition partition = requireNonNull(consumer.target().partition());
    Expr oldest =
        Times.startOf(
            partition.granularity(),
            Times.minus(Times.now(), requireNonNull(consumer.retention())),
            Zone.UTC);
    return place.lt(Times.stored(oldest, partition.kind(), Zone.UTC));
  }

  /** A count without a filter reads no bytes. */
  public static Expr rowCount(Table table) {
    Row row = Row.beside(table.columns());
    return table.requiresFilter()
        ? Aggregates.rowsOf(row.of(table.name()), PartitionSql.everything(table, row))
        : Aggregates.rowsOf(From.table(table.name()));
  }
}
