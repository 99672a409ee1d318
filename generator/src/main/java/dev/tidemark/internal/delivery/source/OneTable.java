package dev.tidemark.internal.delivery.source;

import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Times;
import java.util.List;

/** The source of a consumer that reads one table. */
record OneTable(BoundConsumer consumer) implements SourceTables {
  private ObjectName name() {
    return consumer.source().name();
  }

  private Row row() {
    return Row.beside(consumer.source().columns());
  }

  private Reading reading(From rows, Condition filter) {
    return new Reading(rows, filter, row()::column);
  }

  @Override
  public Reading snapshot(boolean atEnd, List<Column> columns, Condition partitions) {
    Table table = consumer.source().table();
    return atEnd
        ? past(
            Variables.END,
            Times.justBefore(Variables.END),
            columns,
            partitions.isAbsent() ? PartitionSql.everything(table, row()) : partitions)
        : reading(
            row().of(name()), Condition.all(PartitionSql.ifRequired(table, row()), partitions));
  }

  @Override
  public Reading past(Expr time, Expr moment, List<Column> columns, Condition partitions) {
    return reading(From.asOf(name(), row(), moment), partitions);
  }

  @Override
  public Reading appended(Expr start, Expr end, List<Column> columns, Condition partitions) {
    return reading(row().of(From.appends(name(), start, end)), partitions);
  }

  @Override
  public Reading window(List<Column> columns) {
    return appended(Variables.START, Variables.END, columns, Condition.NONE);
  }

  @Override
  public Expr select(Column column) {
    return row().declared(column);
  }

  @Override
  public List<Column> telling(List<Column> read) {
    return read;
  }

  @Override
  public List<ColumnRef> labels() {
    return List.of();
  }
}
