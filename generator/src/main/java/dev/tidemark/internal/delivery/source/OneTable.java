package dev.tidemark.internal.delivery.source;

import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Times;
import java.util.List;
import java.util.function.Function;

/** The source of a consumer that reads one table. */
record OneTable(BoundConsumer consumer) implements SourceTables {
  private ObjectName name() {
    return consumer.source().name();
  }

  private Row row() {
    return Row.beside(consumer.source().columns());
  }

  private Reading reading(From rows, Condition filter) {
    return Reading.of(rows, filter, row());
  }

  @Override
  public Reading snapshot(boolean atEnd, List<Column> columns, Condition partitions) {
    Table table = consumer.source().table();
    return atEnd
        ? after(
            columns,
            unused -> partitions.isAbsent() ? PartitionSql.everything(table, row()) : partitions)
        : reading(
            row().of(name()), Condition.all(PartitionSql.ifRequired(table, row()), partitions));
  }

  /**
   * The first window of a {@code start: now} can begin with the table, which had no rows before.
   */
  @Override
  public Reading before(List<Column> columns, Function<Descriptor, Condition> partitions) {
    Expr moment = Times.justBefore(Variables.START);
    return reading(
        From.asOf(
            name(),
            row(),
            consumer.backfills() ? moment : Choices.greatest(moment, Variables.CREATED)),
        Condition.all(
            partitions.apply(consumer.source()),
            Variables.START.gt(Variables.CREATED).onlyIf(!consumer.backfills())));
  }

  @Override
  public Reading after(List<Column> columns, Function<Descriptor, Condition> partitions) {
    return reading(
        From.asOf(name(), row(), Times.justBefore(Variables.END)),
        partitions.apply(consumer.source()));
  }

  @Override
  public Reading either(
      Condition isBefore, List<Column> columns, Function<Descriptor, Condition> partitions) {
    Expr moment = Times.justBefore(Choices.choose(isBefore, Variables.START, Variables.END));
    return reading(
        From.asOf(
            name(),
            row(),
            consumer.backfills() ? moment : Choices.greatest(moment, Variables.CREATED)),
        Condition.all(
            partitions.apply(consumer.source()),
            Condition.any(isBefore.not(), Variables.START.gt(Variables.CREATED))
                .onlyIf(!consumer.backfills())));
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
  public Select describedIn(String view, List<Expr> columns, Condition... chosen) {
    return Select.of(columns)
        .from(From.informationSchema(name(), view))
        .where(Sql.name("table_name").eq(Sql.string(name().name())), Condition.all(chosen));
  }

  @Override
  public List<ColumnRef> labels() {
    return List.of();
  }
}
