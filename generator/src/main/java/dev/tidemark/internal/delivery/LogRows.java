package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.model.History;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.query.ComputedSteps;
import dev.tidemark.internal.query.EventRows;
import dev.tidemark.internal.query.NeededValues;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Functions;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.SelectList;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.syntax.Dependencies;
import dev.tidemark.internal.syntax.Reads;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The definitions of a change log's target and of its history, from all changes of their keys. */
record LogRows(BoundConsumer consumer) {
  private static final String VALUES = "tidemark_values";
  private static final String STARTS = "tidemark_starts";
  private static final String ENDS = "tidemark_ends";

  /** Gives stored changes their computed columns, and leaves out the erased ones. */
  static void addComputed(BoundConsumer consumer, Steps steps) {
    Descriptor source = consumer.source();
    Watches watches = new Watches(consumer);
    new ComputedSteps(source, steps)
        .add(source.computed(), each -> Sql.value(watches.pinned(each.sql())), unused -> false);
    Erasure erasure = source.erasure();
    if (erasure != null) {
      EventRows.leaveOutErased(
          steps,
          erasure.key(),
          watches.pinned(erasure.keys()),
          NeededValues.outlastsErasure(source));
      keepOnlyNeeded(consumer, steps);
    }
  }

  /**
   * A delete, or the old image in a change's metadata, can hold a user's data without naming them,
   * where no erasure would find it.
   */
  private static void keepOnlyNeeded(BoundConsumer consumer, Steps steps) {
    Descriptor source = consumer.source();
    ChangeLog log = requireNonNull(source.changeLog());
    UserSql deletedWhen = log.deletedWhen();
    // A delete that goes with its owner must still say whose it is.
    NeededValues ofDelete =
        !Sql.isAbsent(NeededValues.outlastsErasure(source))
            ? NeededValues.ofDelete(source)
            : NeededValues.of(source, source.referencedColumns().stream(), log.userSql());
    NeededValues ofWrite =
        NeededValues.of(
            source,
            Stream.concat(
                source.referencedColumns().stream(),
                source.columns().stream()
                    .filter(
                        column ->
                            !log.isMetadata(column)
                                || consumer.inTarget(ColumnRef.to(column)) != null)
                    .map(ColumnRef::to)),
            Stream.concat(log.userSql(), consumer.expressions().stream()));
    Row row = steps.row();
    List<Field<?>> reduced = new ArrayList<>();
    for (Column column : source.table().columns()) {
      Field<Object> own = row.column(column.name());
      Field<Object> written = requireNonNullElse(ofWrite.only(row, column), own);
      Field<Object> deleted = requireNonNullElse(ofDelete.only(row, column), own);
      Field<Object> value =
          deletedWhen == null || Sql.render(deleted).equals(Sql.render(written))
              ? written
              : Functions.choose(Sql.condition(deletedWhen), deleted, written);
      if (!Sql.render(value).equals(Sql.render(own))) {
        reduced.add(Sql.as(value, column.name()));
      }
    }
    if (!reduced.isEmpty()) {
      steps.add(
          "reduced",
          DSL.select(
                  List.of(
                      Sql.noted(
                          "What nothing reads is not remembered, since no erasure could tell whose"
                              + " it is.",
                          row.allReplacing(reduced))))
              .from(steps.input()));
    }
  }

  /** The {@link #states} of the rows that have passed the checks. */
  Select<?> statesOf(RowSteps passed) {
    return states(
        passed.select(new SourceRows(consumer).asStored(passed)),
        steps -> {
          addComputed(consumer, steps);
          ChangeSteps changes = new ChangeSteps(consumer.source(), steps);
          changes.mark();
          changes.number();
        });
  }

  /** The {@link #states} of the merged changes. */
  Select<?> statesOfMerged() {
    return states(null, unused -> {});
  }

  /**
   * Without a history, these are the target's rows. With one, there is a row after each change,
   * with its {@link Fate}.
   */
  private Select<?> states(@Nullable Select<?> read, Consumer<Steps> numbering) {
    boolean every = consumer.history() != null;
    boolean byEvents = ChangeSteps.isTimedByEvents(consumer.source());
    List<ChangeLog.Partial> awaited = awaited();
    List<String> helpers =
        new ArrayList<>(
            every
                ? List.of(ChangeSteps.KEY, ChangeSteps.POSITION, ChangeSteps.DELETED)
                : List.of());
    if (every && !byEvents) {
      helpers.add(ChangeSteps.TIME);
    }
    if (!awaited.isEmpty()) {
      helpers.add(ChangeSteps.COMPLETE);
    }
    RowSteps rows =
        RowSteps.ofChanges(
            consumer,
            read,
            helpers,
            numbering.andThen(
                steps ->
                    new ChangeSteps(consumer.source(), steps)
                        .settle(every, awaited, new Watches(consumer)::pinned)));
    Condition complete = awaited.isEmpty() ? DSL.noCondition() : Sql.flag(ChangeSteps.COMPLETE);
    if (!every) {
      return rows.targetRows(complete);
    }
    Condition live = Sql.both(Sql.not(Sql.flag(ChangeSteps.DELETED)), complete);
    rows.judge(
        "judged",
        Fate.of(
            null,
            DSL.noCondition(),
            Sql.isAbsent(rows.where())
                ? live
                : Sql.holds(Functions.only(live, Sql.truthOf(rows.where())))),
        DSL.noCondition());
    Map<String, Field<?>> carried = new LinkedHashMap<>();
    Stream.of(ChangeSteps.KEY, ChangeSteps.POSITION)
        .forEach(name -> carried.put(name, rows.row.column(name)));
    carried.put(ChangeSteps.TIME, byEvents ? rows.eventTime() : rows.row.column(ChangeSteps.TIME));
    return rows.withHelpers(carried, DSL.noCondition(), DSL.noCondition());
  }

  /**
   * The columns that a change can leave out, and that a REQUIRED column of the target is made from.
   */
  private List<ChangeLog.Partial> awaited() {
    Set<String> read =
        consumer.assignments().stream()
            .filter(each -> each.target().mode() == Column.Mode.REQUIRED)
            .flatMap(
                each ->
                    each instanceof BoundConsumer.Computed computed
                        ? Reads.namesInRow(computed.sql()).stream()
                        : Stream.of(((BoundConsumer.Copied) each).from().name()))
            .collect(Collectors.toSet());
    return Dependencies.partialsBehind(consumer.source(), read);
  }

  private List<Column> columns() {
    return consumer.assignments().stream().map(BoundConsumer.Assignment::target).toList();
  }

  private List<Field<?>> asWritten(Row row) {
    SelectList list = new SelectList(row);
    columns()
        .forEach(column -> list.add(column.name(), new Target(consumer).asWritten(row, column)));
    return list.fields();
  }

  Select<?> current(org.jooq.Table<?> states) {
    Row row = Aliases.of(consumer).batch();
    return DSL.select(asWritten(row))
        .from(row.of(states))
        .qualify(consumer.history() == null ? DSL.noCondition() : isCurrent(row::column));
  }

  /**
   * The QUALIFY condition that picks the target's rows from the states of a consumer with a
   * history.
   */
  static Condition isCurrent(Function<String, Field<Object>> column) {
    Field<Object> position = column.apply(ChangeSteps.POSITION);
    return Sql.clause(
        Sql.both(
            Fate.PASSES,
            position.eq(
                Aggregates.among(Aggregates.max(position), column.apply(ChangeSteps.KEY)))));
  }

  /**
   * A version is a run of states that agree in the tracked columns. It has the values of the last
   * of them.
   */
  Select<?> versions(org.jooq.Table<?> states) {
    History history = requireNonNull(consumer.history());
    Row row = Aliases.of(consumer).batch();
    Steps steps =
        new Steps(row, row.of(states), List.of(row.allExcept(List.of())), DSL.noCondition());
    UnaryOperator<Field<Object>> inOrder =
        value ->
            Aggregates.over(
                value,
                List.of(row.column(ChangeSteps.KEY)),
                List.of(row.column(ChangeSteps.POSITION)));
    Field<Object> time = row.column(ChangeSteps.TIME);
    Column bound = requireNonNull(history.table().column(History.VALID_FROM));
    Field<Object> known =
        bound.kind() == TypeKind.TIMESTAMP ? Functions.ifNull(time, Functions.lowest(bound)) : time;
    Target target = new Target(consumer);
    steps.add(
        "timed",
        DSL.select(
                row.allExcept(List.of(ChangeSteps.TIME)),
                Sql.as(
                    Sql.noted(
                        "Time never runs backwards, whatever the clocks say.",
                        inOrder.apply(Aggregates.max(known))),
                    ChangeSteps.TIME),
                Sql.as(
                    Sql.noted(
                        "The tracked values; NULL while the key has no row.",
                        Functions.only(
                            Fate.PASSES,
                            Jsons.jsonOf(
                                history.tracked().stream()
                                    .map(
                                        column ->
                                            requireNonNullElse(
                                                target.asWritten(row, column),
                                                row.column(column.name())))
                                    .toList()))),
                    VALUES))
            .from(steps.input()));
    Field<Object> values = row.column(VALUES);
    steps.add(
        "compared",
        DSL.select(
                row.allExcept(List.of()),
                Sql.as(
                    Sql.truthOf(values.isDistinctFrom(inOrder.apply(Aggregates.before(values)))),
                    STARTS),
                Sql.as(
                    Sql.truthOf(values.isDistinctFrom(inOrder.apply(Aggregates.after(values)))),
                    ENDS))
            .from(steps.input()));
    List<Field<?>> columns = new ArrayList<>(asWritten(row));
    columns.add(
        Sql.as(
            inOrder.apply(Aggregates.max(Functions.only(Sql.flag(STARTS), time))),
            History.VALID_FROM));
    columns.add(Sql.as(inOrder.apply(Aggregates.after(time)), History.VALID_TO));
    return steps
        .select(columns)
        .from(steps.input())
        .qualify(Sql.clause(Sql.both(Fate.PASSES, Sql.flag(ENDS))));
  }
}
