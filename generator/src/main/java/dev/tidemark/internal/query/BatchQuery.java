package dev.tidemark.internal.query;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Replay;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.sql.Functions;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.SelectList;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Structs;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** What a consumer does to a row: the query that turns source rows into rows of its target. */
public final class BatchQuery {
  private static final String SOURCE = "tidemark_source";

  private final BoundConsumer consumer;
  private final Descriptor source;
  private final Steps steps;
  private final EventRows rows;
  private final Row row;

  /** The values of the added columns, until a step has given them their names. */
  private final Map<String, Field<?>> unnamed;

  private boolean named;

  private BatchQuery(BoundConsumer consumer, @Nullable Function<SourceRows, Select<?>> read) {
    this.consumer = consumer;
    this.source = consumer.source();
    this.row = Row.beside(consumer.target().columns());
    Row inner = row.equals(Row.T) ? Row.beside(source.columns()) : row;
    this.steps =
        new Steps(
            inner,
            inner.of(Sql.named(SOURCE)),
            List.of(inner.allExcept(List.of())),
            DSL.noCondition());
    SourceRows staged = new SourceRows(consumer);
    if (read != null) {
      steps.add(SOURCE, read.apply(staged));
    }
    this.rows = new EventRows(source, steps);
    this.unnamed = rows.added();
    // A hidden column of the table keeps its own meaning in the user's SQL.
    unnamed
        .keySet()
        .removeIf(name -> !source.isReplaced(name) && Column.find(source.columns(), name) != null);
    boolean seesAdded =
        consumer.expressions().stream()
            .anyMatch(
                sql ->
                    unnamed.keySet().stream().anyMatch(sql::mayRead) || sql.mentions(storedName()));
    if (seesAdded || !inner.equals(row)) {
      nameAddedColumns(staged.columns());
    }
  }

  /** The batch from the rows in the temporary table {@code tidemark_source}. */
  public static String ofStagedRows(BoundConsumer consumer) {
    return Sql.render(new BatchQuery(consumer, null).select(null));
  }

  /** The batch straight from the table as it was just before {@code tidemark_end}. */
  public static String ofSnapshot(BoundConsumer consumer) {
    return Sql.render(new BatchQuery(consumer, SourceRows::snapshotRows).select(null));
  }

  /** The batch straight from the rows committed in {@code [tidemark_start, tidemark_end)}. */
  public static String ofWindow(BoundConsumer consumer) {
    return Sql.render(new BatchQuery(consumer, SourceRows::appendedRows).select(null));
  }

  /** The part of that table's batch in a replay's range. Copies outside the range don't compete. */
  public static String ofRange(Replay replay) {
    return Sql.render(new BatchQuery(replay.consumer(), SourceRows::snapshotRows).select(replay));
  }

  /** True if the source's rows are the batch already, so that they need be staged only once. */
  public static boolean changesNothing(BoundConsumer consumer) {
    Descriptor source = consumer.source();
    return consumer.targetIsGenerated()
        && consumer.spec().where() == null
        && source.dedupe() == null
        && source.eventTime() == null
        && source.computed().isEmpty();
  }

  /** A statement for each of the user's expressions that is wrong only if that expression is. */
  public static Map<UserSql, String> probes(BoundConsumer consumer) {
    BatchQuery query = new BatchQuery(consumer, SourceRows::currentRows);
    Table<?> input = query.steps.input(query.row);
    Map<UserSql, String> probes = new LinkedHashMap<>();
    UserSql where = consumer.spec().where();
    if (where != null) {
      probes.put(
          where,
          Sql.render(
              query.steps.select(List.of(Sql.number(1))).from(input).where(Sql.condition(where))));
    }
    for (BoundConsumer.Assignment assignment : consumer.assignments()) {
      if (assignment instanceof BoundConsumer.Computed computed) {
        probes.put(
            computed.sql(),
            Sql.render(
                DSL.insertInto(
                        Sql.table(consumer.target().name()),
                        List.of(Sql.name(computed.target().name())))
                    // The probe also selects a plain column, which makes the engine refuse an
                    // aggregate in the user's SQL.
                    .select(
                        DSL.select(List.of(Sql.name("x")))
                            .from(
                                Sql.derived(
                                    query
                                        .steps
                                        .select(
                                            List.of(
                                                query.row.column(Appends.COMMITTED_AT),
                                                Sql.as(value(computed), "x")))
                                        .from(input))))));
      }
    }
    consumer
        .rollups()
        .forEach(rollup -> probes.putAll(new RollupQueries(consumer, rollup).probes()));
    return probes;
  }

  /** Adds the step whose columns are what the user's SQL sees. */
  private void nameAddedColumns(List<Column> staged) {
    SelectList list = new SelectList(steps.row());
    Stream.concat(staged.stream(), source.computed().stream().map(ComputedColumn::column))
        .filter(column -> !source.isReplaced(column.name()))
        .forEach(column -> list.add(column.name(), null));
    unnamed.forEach(
        (name, value) -> {
          if (source.isReplaced(name) || isUsed(name)) {
            list.add(name, value);
          }
        });
    list.add(Appends.COMMITTED_AT, null);
    Column replaced = source.replacedColumn();
    if (replaced != null && (isUsed(storedName()) || source.dedupeReads(replaced.name()))) {
      list.add(storedName(), steps.row().column(replaced.name()));
    }
    if (source.dedupe() != null) {
      source.copyOrder().stream()
          .map(Dedupe.SortKey::clock)
          .filter(Objects::nonNull)
          .map(rows::helperOf)
          .filter(Objects::nonNull)
          .distinct()
          .forEach(helper -> list.add(helper, null));
    }
    steps.add("events", DSL.select(list.fields()).from(steps.input()));
    named = true;
  }

  private boolean isUsed(String name) {
    return consumer.carrierOf(name) != null
        || consumer.expressions().stream().anyMatch(sql -> sql.mentions(name));
  }

  private String storedName() {
    return source.replacedColumn() == null
            || Column.find(source.columns(), requireNonNull(source.eventTime()).names().stored())
                != null
        ? ""
        : requireNonNull(source.eventTime()).names().stored();
  }

  private Select<?> select(@Nullable Replay replay) {
    SelectList list = new SelectList(row);
    consumer
        .assignments()
        .forEach(assignment -> list.add(assignment.target().name(), valueOf(assignment)));
    UserSql where = consumer.spec().where();
    Condition filter = where == null ? DSL.noCondition() : Sql.condition(where);
    if (replay != null) {
      Field<?> time = valueOf(replay.time());
      filter =
          Sql.clause(
              new ReplayQueries(replay)
                  .isInRange(
                      time == null
                          ? row.column(replay.time().target().name())
                          : replay.time() instanceof BoundConsumer.Computed computed
                              ? Sql.operand(computed.sql())
                              : time),
              filter);
    }
    return steps.select(list.fields()).from(steps.input(row)).where(filter).qualify(winner());
  }

  private @Nullable Field<?> valueOf(BoundConsumer.Assignment assignment) {
    return assignment instanceof BoundConsumer.Copied copied
        ? value(copied)
        : value((BoundConsumer.Computed) assignment);
  }

  /** Null if the row's own column of the target's name is the value. */
  private @Nullable Field<?> value(BoundConsumer.Copied copied) {
    Column from = copied.from();
    if (!named && unnamed.containsKey(from.name())) {
      return unnamed.get(from.name());
    }
    if (!named && from.name().equals(storedName())) {
      from = requireNonNull(source.replacedColumn());
    }
    if (!from.fields().equals(copied.target().fields())) {
      return Structs.reshaped(row, from, copied.target());
    }
    return from.name().equals(copied.target().name()) ? null : row.column(from.name());
  }

  private static Field<?> value(BoundConsumer.Computed computed) {
    // A bare NULL would become an INT64 in the temporary table, so it is given the column's type.
    return computed.sql().text().equalsIgnoreCase("NULL")
        ? Functions.nullOf(computed.target())
        : Sql.value(computed.sql());
  }

  private Condition winner() {
    Dedupe dedupe = source.dedupe();
    if (dedupe == null) {
      return DSL.noCondition();
    }
    List<Field<?>> order = new ArrayList<>();
    for (Dedupe.SortKey key : source.copyOrder()) {
      String helper = key.clock() == null ? null : rows.helperOf(key.clock());
      order.add(helper == null ? stored(key.column()) : row.column(helper));
    }
    if (source.eventTime() != null) {
      order.add(named ? row.column(source.eventTime().names().time()) : rows.time());
    }
    if (dedupe.tieBreak() == Dedupe.TieBreak.ROW) {
      order.add(DedupeSql.hash(source, this::stored));
    }
    order.add(row.column(Appends.COMMITTED_AT));
    return DedupeSql.winner(dedupe, this::stored, order);
  }

  /** A column as the source stores it, even if the event time has taken its name. */
  private Field<Object> stored(ColumnRef column) {
    return row.column(
        named && source.isReplaced(column.root()) ? column.under(storedName()) : column);
  }
}
