package dev.tidemark.internal.delivery.source;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.ShardedSource;
import dev.tidemark.internal.query.CommitTimeQueries;
import dev.tidemark.internal.query.ShardSql;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * The source of a consumer of daily shards. A wildcard has no past, so each is read as it is now.
 */
record ShardTables(BoundConsumer consumer, Descriptor shards) implements SourceTables {
  private Row row() {
    return Row.beside(consumer.source().columns());
  }

  private Reading reading(Condition chosen, List<Column> columns, Condition partitions) {
    Row row = row();
    List<Expr> list =
        new ArrayList<>(List.of(new ShardSql(shards, row).day().as(ShardedSource.DAY)));
    columns.stream()
        .filter(column -> shards.table().column(column.name()) != null)
        .forEach(column -> list.add(row.declared(column)));
    return Reading.of(
        row.of(Select.of(list).from(row.of(shards.name())).where(chosen).rows()), partitions, row);
  }

  private Reading listed(Variable suffixes, List<Column> columns, Condition partitions) {
    return reading(suffixes.has(row().column(Partition.SUFFIX)), columns, partitions);
  }

  @Override
  public Reading snapshot(boolean atEnd, List<Column> columns, Condition partitions) {
    return atEnd
        ? listed(ShardOffsets.READ, columns, partitions)
        : reading(ShardSql.all(shards, row()), columns, partitions);
  }

  /** Its whole row is the columns that are asked for. */
  @Override
  public Reading before(List<Column> columns, Function<Descriptor, Condition> partitions) {
    return after(columns, partitions);
  }

  @Override
  public Reading either(
      Condition isBefore, List<Column> columns, Function<Descriptor, Condition> partitions) {
    return after(columns, partitions);
  }

  @Override
  public Reading after(List<Column> columns, Function<Descriptor, Condition> partitions) {
    return snapshot(true, columns, partitions.apply(consumer.source()));
  }

  @Override
  public Reading window(List<Column> columns) {
    Reading changed = listed(ShardOffsets.CHANGED, columns, Condition.NONE);
    return new Reading(
        changed.rows(),
        changed.filter(),
        name -> name.equals(CommitTimeQueries.COMMIT_TIME) ? Times.unknown() : row().column(name));
  }

  @Override
  public Reading appended(Expr start, Expr end, List<Column> columns, Condition partitions) {
    throw new IllegalStateException("APPENDS can't read " + shards.brief());
  }

  @Override
  public Select describedIn(String view, List<Expr> columns, Condition... chosen) {
    return Select.of(columns).from(From.informationSchema(shards.name(), view)).where(chosen);
  }

  @Override
  public Expr select(Column column) {
    return row().column(column.name());
  }

  @Override
  public List<ColumnRef> labels() {
    return List.of();
  }
}
