package dev.tidemark.internal.query;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.sql.Functions;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.SelectList;
import dev.tidemark.internal.sql.Sql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Record;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The statements that keep one rollup up. The template says which of them run when. */
public final class RollupQueries {

  private static final Row TOTALS = new Row("tidemark_rollup");

  private final BoundConsumer consumer;
  private final Rollup rollup;
  private final PeriodSql periods;
  private final Row row;

  public RollupQueries(BoundConsumer consumer, Rollup rollup) {
    this.consumer = consumer;
    this.rollup = rollup;
    this.periods = new PeriodSql(consumer, rollup);
    this.row = Row.beside(consumer.target().columns());
  }

  /** The rollup's rows in a query; null if some may expire, so that their number says nothing. */
  public @Nullable String rowCount() {
    Partition partition = rollup.table().partition();
    return partition != null && partition.expireAfter().value() != null
        ? null
        : Sql.render(
                DSL.select(Functions.countRows())
                    .from(totals())
                    .where(Sql.clause(requiredFilter(rollup.table(), TOTALS))))
            .replaceFirst("\nFROM", " FROM");
  }

  public String deleteAll() {
    return delete(Sql.truth(true));
  }

  public String deleteTouched() {
    return delete(PeriodSql.isTouched(TOTALS.column(Rollup.PERIOD)));
  }

  private String delete(Condition chosen) {
    return Sql.render(DSL.deleteFrom(totals()).where(replaceable(chosen)));
  }

  private Condition replaceable(Condition chosen) {
    return Sql.clause(
        chosen,
        periods.isWhole(TOTALS.column(Rollup.PERIOD)),
        requiredFilter(rollup.table(), TOTALS));
  }

  public String periodsIn(String table) {
    return periods.periodsIn(table);
  }

  /** Null unless the target is partitioned by event time. */
  public @Nullable String daysOfPeriods() {
    return consumer.isPartitionedByEventTime() ? periods.daysOfPeriods() : null;
  }

  public @Nullable String allDays() {
    return consumer.isPartitionedByEventTime() ? periods.allDays() : null;
  }

  /** Writes every period from the target. */
  public String rebuild() {
    return insert(grouped(target(), requiredFilter(consumer.target(), row)));
  }

  /** Writes the touched periods from the target, or all of them in a rebuild. */
  public String recompute() {
    return insert(
        grouped(
            target(),
            Sql.all(
                consumer.isPartitionedByEventTime()
                    ? periods.days().selects(row)
                    : DSL.noCondition(),
                requiredFilter(consumer.target(), row),
                Sql.any(
                    Sql.flag("tidemark_rebuild"),
                    Functions.isIn(periods.of(row), PeriodSql.TOUCHED),
                    periods.of(row).isNull()))));
  }

  /** The batch, with the columns that the rollup reads in the types that the target gives them. */
  private Table<?> batch() {
    SelectList list = new SelectList(row);
    boolean converts = false;
    for (Column column : rollup.reads()) {
      boolean typed =
          consumer.assignments().stream()
              .anyMatch(
                  each ->
                      each.target().equals(column)
                          && each instanceof BoundConsumer.Copied copied
                          && copied.from().kind() == column.kind());
      list.add(column.name(), typed ? null : Functions.coerced(row.column(column.name()), column));
      converts |= !typed;
    }
    Table<?> batch = row.of(Sql.named(WriteQueries.BATCH.alias()));
    return converts ? row.of(DSL.select(list.fields()).from(batch).asTable()) : batch;
  }

  /** The totals of the batch, and the old totals of their periods. */
  public String newAndOldTotals() {
    return Sql.render(
        grouped(batch(), DSL.noCondition())
            .unionAll(
                DSL.select(TOTALS.columns(rollup.columnNames()))
                    .from(totals())
                    .where(replaceable(PeriodSql.isTouched(TOTALS.column(Rollup.PERIOD))))));
  }

  /** Writes one row for each group of those totals. */
  public String merge(Rollup.Additive additive) {
    Row parts = new Row("tidemark_totals");
    List<Field<?>> columns = new ArrayList<>(parts.columns(rollup.keyNames()));
    List<ComputedColumn> measures = rollup.spec().measures();
    for (int i = 0; i < measures.size(); i++) {
      columns.add(
          Functions.merged(
              additive.merges().get(i), parts.column(measures.get(i).column().name())));
    }
    return insert(
        DSL.select(columns)
            .from(Sql.named(parts.alias()))
            .groupBy(Sql.positions(rollup.keyNames().size())));
  }

  /** A statement for each of the user's expressions that is wrong only if that expression is. */
  public Map<UserSql, String> probes() {
    Map<UserSql, String> probes = new LinkedHashMap<>();
    Condition filter = Sql.clause(requiredFilter(consumer.target(), row));
    Stream.ofNullable(rollup.spec().where())
        .forEach(
            where ->
                probes.put(where, Sql.render(Sql.anyRow(target(), filter, Sql.condition(where)))));
    for (ComputedColumn measure : rollup.spec().measures()) {
      List<Field<?>> groups = rollup.by().stream().<Field<?>>map(row::column).toList();
      probes.put(
          measure.sql(),
          Sql.render(
              DSL.insertInto(
                      Sql.table(rollup.table().name()), List.of(Sql.name(measure.column().name())))
                  .select(
                      DSL.select(List.of(Sql.value(measure.sql())))
                          .from(target())
                          .where(filter)
                          .groupBy(groups.isEmpty() ? List.of(periods.of(row)) : groups))));
    }
    return probes;
  }

  private Select<Record> grouped(Table<?> from, Condition filter) {
    List<Field<?>> columns = new ArrayList<>(List.of(Sql.as(periods.of(row), Rollup.PERIOD)));
    rollup.by().forEach(group -> columns.add(row.column(group)));
    rollup
        .spec()
        .measures()
        .forEach(measure -> columns.add(Sql.as(Sql.value(measure.sql()), measure.column().name())));
    UserSql where = rollup.spec().where();
    return DSL.select(columns)
        .from(from)
        .where(
            Sql.clause(
                filter,
                periods.isWhole(periods.of(row)),
                where == null ? DSL.noCondition() : Sql.condition(where)))
        .groupBy(Sql.positions(rollup.keyNames().size()));
  }

  private String insert(Select<Record> rows) {
    return Sql.render(
        DSL.insertInto(Sql.table(rollup.table().name()), Sql.names(rollup.columnNames()))
            .select(rows));
  }

  /** BigQuery does not take an empty array for a partition filter. */
  private static Condition requiredFilter(dev.tidemark.internal.model.Table table, Row of) {
    return table.requiresFilter() ? PartitionSql.everything(table, of) : DSL.noCondition();
  }

  private Table<?> target() {
    return row.of(Sql.table(consumer.target().name()));
  }

  private Table<?> totals() {
    return TOTALS.of(Sql.table(rollup.table().name()));
  }
}
