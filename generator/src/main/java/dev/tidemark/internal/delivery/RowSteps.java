package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Unnest;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.query.EventRows;
import dev.tidemark.internal.query.NeededValues;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.SelectList;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Structs;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a consumer does to a row: the steps of the query that turns source rows into rows of its
 * target.
 */
final class RowSteps {
  /** The temporary table of the source's rows. */
  static final String SOURCE = "tidemark_source";

  private final BoundConsumer consumer;
  private final Descriptor source;
  private final Steps steps;
  private final EventRows rows;
  private final Screening screening;
  private final UnaryOperator<UserSql> pinned;

  /** The alias that the user's SQL sees. */
  final Row row;

  /** The values of the added columns, until a step has given them their names. */
  private final Map<String, Expr> unnamed;

  private final List<Column> staged;

  /** Columns of the earlier steps that later ones need. */
  private final List<String> carried;

  private boolean named;

  /** What the last query reads, once each row has a {@link Fate}. */
  private @Nullable From judged;

  /**
   * Starts from the staged rows that have passed the {@link Screening}. If the consumer has none,
   * it starts from the query, or else from the staged source.
   */
  RowSteps(BoundConsumer consumer, @Nullable Select read) {
    this(consumer, read, true, Screening.of(consumer), new Watches(consumer)::pinned, null);
    if (!screening.flags().isEmpty()) {
      Condition heldBack = screening.isHeldBack();
      steps.add(
          "passed",
          Select.of(row.allExcept(screening.flags()))
              .from(steps.input(row))
              .where(heldBack.isAbsent() ? heldBack : heldBack.not()));
    }
  }

  /** Every row that is not erased, up to its checks. */
  static RowSteps unscreened(BoundConsumer consumer, @Nullable Select read) {
    return new RowSteps(
        consumer, read, false, Screening.of(consumer), new Watches(consumer)::pinned, null);
  }

  /** The rows as a check sees them, in a query that needs no variable and holds no check. */
  static RowSteps unchecked(BoundConsumer consumer, Select read) {
    return new RowSteps(
        consumer,
        read,
        false,
        new Screening(consumer, List.of(), List.of()),
        UnaryOperator.identity(),
        null);
  }

  /**
   * The rows of a change log once these steps have settled them. It starts from the query, or else
   * from the merged changes.
   */
  static RowSteps ofChanges(
      BoundConsumer consumer, @Nullable Select read, List<String> helpers, Consumer<Steps> settle) {
    return new RowSteps(
        consumer,
        read,
        false,
        new Screening(consumer, List.of(), List.of()),
        new Watches(consumer)::pinned,
        new Settling(helpers, settle));
  }

  /**
   * Steps that take the place of the computed columns and the erasure, and the columns that they
   * add.
   */
  private record Settling(List<String> helpers, Consumer<Steps> steps) {}

  private RowSteps(
      BoundConsumer consumer,
      @Nullable Select read,
      boolean isScreened,
      Screening screening,
      UnaryOperator<UserSql> pinned,
      @Nullable Settling settling) {
    this.carried =
        settling != null
            ? settling.helpers()
            : consumer.source().isUpdatedInPlace() ? List.of(ChangeSteps.SIGN) : List.of();
    this.consumer = consumer;
    this.source = consumer.source();
    this.pinned = pinned;
    this.screening = screening;
    this.row = Row.beside(consumer.target().columns());
    this.staged = new SourceRows(consumer).columns();
    Row inner = row.equals(Row.T) ? Row.beside(source.columns()) : row;
    Steps first = startingAt(settling == null ? SOURCE : MergedChanges.TABLE, inner);
    if (read != null) {
      first.add(SOURCE, read);
    }
    this.rows =
        new EventRows(
            source,
            first,
            settling != null
                ? () -> settling.steps().accept(first)
                : () -> {
                  screening.addComputed(first, source.computed(), pinned);
                  Stream.ofNullable(source.erasure())
                      .forEach(
                          each ->
                              EventRows.leaveOutErased(
                                  first,
                                  each.key(),
                                  pinned.apply(each.keys()),
                                  NeededValues.outlastsErasure(source)));
                });
    this.unnamed = rows.added();
    // A hidden column of the table keeps its own meaning in the user's SQL.
    unnamed
        .keySet()
        .removeIf(name -> !source.isReplaced(name) && Column.find(source.columns(), name) != null);
    if (isScreened && screening.isNeeded()) {
      this.steps = startingAt(Screening.TABLE, row);
      this.named = true;
      return;
    }
    this.steps = first;
    boolean seesAdded =
        consumer.expressions().stream()
            .anyMatch(
                sql ->
                    unnamed.keySet().stream().anyMatch(sql::mayRead) || sql.mentions(storedName()));
    if (seesAdded || settling != null || !inner.equals(row) || screening.isNeeded()) {
      nameAddedColumns();
      screening.addChecks(steps, row, pinned);
    }
  }

  private static Steps startingAt(String table, Row row) {
    return new Steps(row, row.of(table), List.of(row.all()), Condition.NONE);
  }

  /** The rows of {@link Screening#TABLE}, from those that are {@link #unscreened}. */
  Select screened() {
    return select(screening.columns(row, this::stored));
  }

  /**
   * The last query: the target's columns of the rows that meet this condition and the user's own.
   */
  Select targetRows(Condition chosen) {
    return withHelpers(Map.of(), Condition.all(chosen, usersWhere()), Condition.NONE);
  }

  /** The last query, with more columns after the target's. It does not apply {@code where}. */
  Select withHelpers(Map<String, Expr> helpers, Condition chosen, Condition winner) {
    SelectList list = new SelectList(row);
    for (BoundConsumer.Assignment assignment : consumer.assignments()) {
      Expr value = valueOf(assignment);
      // The user's 'where' may be all that keeps a row from an expression that would fail on it.
      boolean guarded = judged != null && assignment instanceof BoundConsumer.Computed;
      list.add(
          assignment.target().name(),
          guarded ? Choices.only(Fate.delivered(consumer), requireNonNull(value)) : value);
    }
    helpers.forEach((name, value) -> list.add(name, value.equals(row.column(name)) ? null : value));
    List<Expr> columns = new ArrayList<>(list.fields());
    if (judged != null) {
      columns.add(Sql.name(Fate.COLUMN));
    }
    if (consumer.unnest() == null) {
      return steps
          .select(columns)
          .from(requireNonNullElse(judged, steps.input(row)))
          .where(chosen)
          .qualify(winner);
    }
    unnest(chosen, winner);
    return select(columns);
  }

  /** Adds the steps that give each of these rows' elements a row, if the consumer unnests. */
  void unnest(Condition chosen, Condition winner) {
    Stream.ofNullable(consumer.unnest())
        .forEach(
            each ->
                new Elements(each, steps, row)
                    .add(
                        chosen,
                        winner,
                        judged == null ? Condition.NONE : Fate.delivered(consumer)));
  }

  /** Adds a step with one more column. */
  Expr add(String step, String name, Expr value) {
    steps.add(step, Select.of(row.all(), value.as(name)).from(steps.input(row)));
    return row.column(name);
  }

  /** True for a row that gives the target at least one. */
  Condition where() {
    Unnest unnest = consumer.unnest();
    return Condition.all(
        usersWhere(),
        unnest == null ? Condition.NONE : Lists.length(Sql.value(unnest.array())).gt(0));
  }

  private Condition usersWhere() {
    UserSql where = consumer.spec().where();
    return where == null ? Condition.NONE : Sql.condition(pinned.apply(where));
  }

  /** Adds a step that keeps only the winners. */
  void narrow(String step, Condition winner) {
    steps.add(step, Select.of(row.all()).from(steps.input(row)).qualify(winner));
  }

  /**
   * The same, and gives each its {@link Fate}. SQL that reads the whole row must not find that
   * column in it.
   */
  void judge(String name, Expr fate, Condition winner) {
    boolean apart = consumer.expressions().stream().anyMatch(UserSql::readsWholeRow);
    Expr columns = apart ? row.whole().as("tidemark_whole") : row.all();
    From step =
        steps.add(
            name, Select.of(columns, fate.as(Fate.COLUMN)).from(steps.input(row)).qualify(winner));
    judged =
        apart
            ? step.crossJoin(
                From.unnest(Lists.of(List.of(Sql.name("tidemark_whole"))), row.alias()))
            : row.of(step);
  }

  /** A last query of some other values. */
  Select select(List<Expr> values) {
    return steps.select(values).from(steps.input(row));
  }

  /** Adds the step whose columns are what the user's SQL sees. */
  private void nameAddedColumns() {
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
    if (replaced != null
        && (isUsed(storedName()) || source.dedupeReads(replaced.name()) || isScreenedAsStored())) {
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
    Stream.concat(screening.helpers().stream(), carried.stream())
        .forEach(helper -> list.add(helper, null));
    steps.add("events", Select.of(list.fields()).from(steps.input()));
    named = true;
  }

  private boolean isScreenedAsStored() {
    return screening.showsRows() && !storedName().isEmpty();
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

  /** A target column's value, such that an operator can stand beside it. */
  Expr operand(BoundConsumer.Assignment assignment) {
    return assignment instanceof BoundConsumer.Computed computed
        ? Sql.value(pinned.apply(computed.sql()))
        : requireNonNullElse(valueOf(assignment), row.column(assignment.target().name()));
  }

  private @Nullable Expr valueOf(BoundConsumer.Assignment assignment) {
    return assignment instanceof BoundConsumer.Copied copied
        ? value(copied)
        : value((BoundConsumer.Computed) assignment);
  }

  /** Null if the row's own column of the target's name is the value. */
  private @Nullable Expr value(BoundConsumer.Copied copied) {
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

  Expr value(BoundConsumer.Computed computed) {
    // A bare NULL would become an INT64 in the temporary table, so it is given the column's type.
    return computed.sql().text().equalsIgnoreCase("NULL")
        ? Casts.nullOf(computed.target())
        : Sql.value(pinned.apply(computed.sql()));
  }

  Expr eventTime() {
    return named ? row.column(requireNonNull(source.eventTime()).names().time()) : rows.time();
  }

  /** A time of the rule that had to be parsed. */
  Expr reading(Clock clock) {
    return row.column(requireNonNull(rows.helperOf(clock)));
  }

  /** The stored columns that the consumer reads, as one value. */
  Expr storedAsJson() {
    Map<String, Expr> fields = new LinkedHashMap<>();
    staged.forEach(column -> fields.put(column.name(), stored(ColumnRef.to(column))));
    return Jsons.json(Structs.of(fields));
  }

  /** A column as the source stores it, even if the event time has taken its name. */
  Expr stored(ColumnRef column) {
    return row.column(
        named && source.isReplaced(column.root()) ? column.under(storedName()) : column);
  }
}
