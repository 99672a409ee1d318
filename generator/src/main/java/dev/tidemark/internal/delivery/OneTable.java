package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.SelectList;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.util.List;
import java.util.function.Function;

/** The feed of a consumer that reads one table. Its watermark says all that there is to know. */
record OneTable(BoundConsumer consumer) implements Feed, Standing {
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
    Condition filter =
        Condition.all(PartitionSql.everything(consumer.source().table(), row()), partitions);
    return atEnd ? past(Variables.END.value(), columns, filter) : reading(row().of(name()), filter);
  }

  @Override
  public Reading past(Expr time, List<Column> columns, Condition partitions) {
    return reading(From.asOf(name(), row(), Times.justBefore(time)), partitions);
  }

  @Override
  public Reading appended(Expr start, Expr end, List<Column> columns, Condition partitions) {
    return reading(row().of(From.appends(name(), start, end)), partitions);
  }

  @Override
  public Reading window(List<Column> columns) {
    return appended(Variables.START.value(), Variables.END.value(), columns, Condition.NONE);
  }

  @Override
  public void select(SelectList list, Column column) {
    list.addDeclared(column);
  }

  @Override
  public List<Column> telling(List<Column> read) {
    return read;
  }

  @Override
  public List<ColumnRef> labels() {
    return List.of();
  }

  @Override
  public Standing standing() {
    return this;
  }

  @Override
  public Expr creation() {
    return Select.of(Sql.name("creation_time"))
        .from(From.informationSchema(name(), "TABLES"))
        .where(Sql.name("table_name").eq(Sql.string(name().name())))
        .value();
  }

  @Override
  public Statement awaitTables(Variable stop) {
    Expr start = Variables.START.value();
    Expr created = Variables.CREATED.value();
    return Statement.when(
        Condition.any(Variables.FIRST, created.isNull()),
        Variables.CREATED.set(creation()),
        Statement.comment("A first call waits until both tables are older than the lag."),
        Variables.START.set(
            Choices.choose(Condition.all(Variables.FIRST, created.gt(start)), created, start)));
  }

  @Override
  public Statement stage(Commit commit, Statement window) {
    return consumer.spec().start() != ConsumerSpec.Start.BACKFILL
        ? window
        : new Statement.Choice(
            Variables.FIRST,
            Statement.of(
                Statement.comment(
                    "The first call takes the table as it was just before the first window"
                        + " starts."),
                new Statement.Stage(
                    commit.stagedTable(), commit.staged(new SourceRows(consumer).snapshot()))),
            window);
  }

  @Override
  public Expr gained() {
    return Variables.READ.value();
  }

  @Override
  public Condition wasSwapped() {
    Expr created = Variables.CREATED.value();
    return Condition.any(Variables.WATERMARK.value().le(created), created.ne(creation()));
  }

  @Override
  public Condition backfills() {
    return Variables.FIRST;
  }

  @Override
  public Condition isBackfilled(Function<String, Expr> column) {
    return Variables.FIRST;
  }
}
