package dev.tidemark.internal.query;

import static dev.tidemark.internal.value.Sequences.append;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Clocks;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.sql.Windows;
import dev.tidemark.internal.syntax.Dependencies;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What a change log means: the steps that put each key's changes in order, and make of each the
 * whole row that it leaves. The view and the consumers both take it from here.
 */
public final class ChangeSteps {
  /** The key, as text. */
  public static final String KEY = "tidemark_key";

  /** Equal for the changes of a key that tie. */
  public static final String ORDER = "tidemark_order";

  /** The stored columns, as text. */
  public static final String STORED = "tidemark_stored";

  /** Equal for identical changes. */
  public static final String CONTENT = "tidemark_content";

  public static final String DELETED = "tidemark_deleted";

  /** A change's place among those of its key, from 1. */
  public static final String POSITION = "tidemark_position";

  /** The time of the change, unless that is the event time. */
  public static final String TIME = "tidemark_time";

  /** False while a value that is awaited has not come. */
  public static final String COMPLETE = "tidemark_complete";

  /** For a table that is updated in place: 1 for a row that comes, and -1 for one that goes. */
  public static final String SIGN = "tidemark_sign";

  private static final String LIFE = "tidemark_life";

  private final Descriptor source;
  private final ChangeLog log;
  private final Steps steps;
  private final Row row;

  public ChangeSteps(Descriptor source, Steps steps) {
    this.source = source;
    this.log = requireNonNull(source.changeLog());
    this.steps = steps;
    this.row = steps.row();
  }

  /** It has none of the columns' names in it, so it outlasts a rename. */
  public static Expr key(ChangeLog log, Function<ColumnRef, Expr> column) {
    return asText(log.key().stream().map(column).toList());
  }

  public static Expr order(ChangeLog log, Function<ColumnRef, Expr> column) {
    return asText(orderValues(log, column));
  }

  private static Expr asText(List<Expr> values) {
    Map<String, Expr> fields = new LinkedHashMap<>();
    values.forEach(value -> fields.put("k" + (fields.size() + 1), value));
    return Jsons.json(values.size() == 1 ? values.get(0) : Structs.of(fields));
  }

  public static List<Expr> orderValues(ChangeLog log, Function<ColumnRef, Expr> column) {
    return log.orderBy().stream()
        .map(
            each ->
                each.clock() == null
                    ? column.apply(each.column())
                    : Clocks.read(each.clock(), column.apply(each.column())))
        .toList();
  }

  /**
   * Says what each change is, once it has its computed columns. Those without a key or an order go.
   */
  public void mark() {
    List<Expr> columns =
        new ArrayList<>(List.of(row.allExcept(steps.helpers()), key(log, row::column).as(KEY)));
    if (!log.isInPlace()) {
      columns.add(order(log, row::column).as(ORDER));
    }
    UserSql deletedWhen = log.deletedWhen();
    columns.add(
        (log.isInPlace()
                ? row.column(SIGN).lt(0)
                : deletedWhen == null ? Condition.FALSE : isTrue(deletedWhen))
            .as(DELETED));
    log.partials().forEach(each -> columns.add(isTrue(each.unchangedWhen()).as(unchanged(each))));
    if (!log.isInPlace()) {
      columns.add(
          (deletedWhen == null
                  ? asJson(content(source))
                  : Choices.choose(
                      Sql.condition(deletedWhen), contentOfDelete(), asJson(content(source))))
              .noted("Changes that agree in this are identical, however they came.")
              .as(CONTENT));
    }
    columns.add(asJson(source.table().columns()).as(STORED));
    steps.add(
        "marked",
        steps
            .next(columns)
            .where(
                Condition.all(
                    Stream.concat(
                            log.key().stream().map(row::column),
                            orderValues(log, row::column).stream())
                        .map(Expr::isNotNull)
                        .toList())));
  }

  private static Expr isTrue(UserSql sql) {
    return Sql.value(sql).isTrue();
  }

  private String unchanged(ChangeLog.Partial partial) {
    return "tidemark_unchanged_" + (log.partials().indexOf(partial) + 1);
  }

  private Expr asJson(List<Column> columns) {
    return Jsons.jsonOf(columns.stream().map(each -> row.column(each.name())).toList());
  }

  /**
   * The row's own stored columns, and the computed ones that take its values out of an envelope.
   */
  public static List<Column> content(Descriptor source) {
    ChangeLog log = requireNonNull(source.changeLog());
    Stream<Column> unpacked =
        source.computed().stream()
            .filter(each -> log.metadata().stream().anyMatch(each.sql()::mayRead))
            .map(ComputedColumn::column)
            .filter(column -> Dependencies.varyingBehind(source, Set.of(column.name())) == null);
    return Stream.concat(source.table().columns().stream(), unpacked)
        .filter(
            column ->
                !log.isMetadata(column)
                    && arrivals(source).stream().noneMatch(each -> column.isNamed(each.root())))
        .toList();
  }

  /** The values of the row that is gone make no difference, but the time of its going does. */
  private Expr contentOfDelete() {
    NeededValues times =
        NeededValues.of(
            source,
            Stream.concat(source.clocks().stream(), Stream.ofNullable(log.changedAt()))
                .map(Clock::column),
            Stream.empty());
    List<Column> columns = content(source).stream().filter(times::touches).toList();
    return columns.isEmpty() ? Sql.string("") : asJson(columns);
  }

  private static List<ColumnRef> arrivals(Descriptor source) {
    return source.arrivalClocks().stream()
        .filter(
            clock ->
                clock.jsonPath() == null
                    && clock.column().kind().canOrder()
                    && !clock.column().isNested())
        .map(Clock::column)
        .toList();
  }

  /** Of identical changes, the one that is first in this order counts. */
  public List<Expr> byArrival() {
    return append(
        arrivals(source).stream().map(each -> row.column(each).nullsLast(false)).toList(),
        row.column(STORED));
  }

  /**
   * The order leaves no two different changes tied, so that it does not depend on their arrival.
   */
  public void number() {
    List<Expr> order =
        new ArrayList<>(
            log.isInPlace() ? List.of(row.column(ORDER)) : orderValues(log, row::column));
    order.add(isDeleted().not());
    if (!log.isInPlace()) {
      order.add(row.column(CONTENT));
      arrivals(source).forEach(each -> order.add(row.column(each).descending()));
      order.add(row.column(STORED).descending());
    }
    steps.add(
        "numbered",
        row.allExcept(log.isInPlace() ? List.of(STORED) : List.of(CONTENT, STORED)),
        Windows.number(List.of(row.column(KEY)), order)
            .noted(
                "If changes tie, a write comes after a delete, and their values decide the"
                    + " rest.")
            .as(POSITION));
  }

  public Condition isDeleted() {
    return row.column(DELETED).holds();
  }

  private Condition gives(ChangeLog.Partial partial) {
    return Condition.any(isDeleted(), row.column(unchanged(partial)).holds()).not();
  }

  /** True for the last of its key's changes among those that meet the condition. */
  private Condition isLastThat(Condition counts) {
    return row.column(POSITION).eq(lastThat(counts));
  }

  private Expr lastThat(Condition counts) {
    return Windows.among(
        Aggregates.max(Choices.only(counts, row.column(POSITION))), row.column(KEY));
  }

  /** True for a change that the current row depends on, whatever changes are still to come. */
  public Condition stillCounts() {
    Condition last = isLastThat(Condition.NONE);
    if (log.partials().isEmpty()) {
      return log.isInPlace() ? Condition.all(last, isDeleted().not()) : last;
    }
    List<Condition> reasons = new ArrayList<>(List.of(last, isLastThat(isDeleted())));
    log.partials().forEach(each -> reasons.add(isLastThat(gives(each))));
    return Condition.all(
        row.column(POSITION).ge(Choices.orZero(lastThat(isDeleted()))), Condition.any(reasons));
  }

  /**
   * Leaves the row that each change makes, with the values that it left out.
   *
   * @param everyState false for only the current rows
   * @param awaited the columns that {@link #COMPLETE} is about
   */
  public void settle(
      boolean everyState, List<ChangeLog.Partial> awaited, UnaryOperator<UserSql> pinned) {
    if (!log.partials().isEmpty()) {
      steps.add(
          "lives",
          row.all(),
          Windows.over(
                  Aggregates.countIf(isDeleted()),
                  List.of(row.column(KEY)),
                  List.of(row.column(POSITION)))
              .noted("No value outlasts a delete.")
              .as(LIFE));
    }
    List<Expr> life = List.of(row.column(KEY), row.column(LIFE));
    List<ComputedColumn> stale = source.computed().stream().filter(this::isWorkedOutAgain).toList();
    List<Expr> columns =
        new ArrayList<>(
            List.of(
                row.allExcept(
                    Stream.concat(
                            log.partials().stream().map(ChangeLog.Partial::column),
                            stale.stream().map(ComputedColumn::column))
                        .map(Column::name)
                        .toList())));
    for (ChangeLog.Partial each : log.partials()) {
      String name = each.column().name();
      columns.add(
          Windows.latest(row.column(name), gives(each), life, row.column(POSITION)).as(name));
    }
    if (!awaited.isEmpty()) {
      columns.add(
          Condition.all(
                  awaited.stream()
                      .map(
                          each ->
                              Windows.over(
                                      Aggregates.any(gives(each)),
                                      life,
                                      List.of(row.column(POSITION)))
                                  .holds())
                      .toList())
              .noted("A row waits until the values of its REQUIRED columns have come.")
              .as(COMPLETE));
    }
    if (everyState && !isTimedByEvents(source)) {
      columns.add(time().as(TIME));
    }
    steps.add(
        everyState ? "states" : "live",
        steps
            .next(columns)
            .qualify(
                everyState
                    ? row.column(POSITION)
                        .eq(
                            Windows.among(
                                Aggregates.max(row.column(POSITION)),
                                row.column(KEY),
                                row.column(ORDER)))
                    : Condition.all(isLastThat(Condition.NONE), isDeleted().not())));
    new ComputedSteps(source, steps)
        .add(stale, each -> Sql.value(pinned.apply(each.sql())), unused -> false);
  }

  private boolean isWorkedOutAgain(ComputedColumn computed) {
    List<ChangeLog.Partial> behind =
        Dependencies.partialsBehind(source, Set.of(computed.column().name()));
    return !behind.isEmpty()
        && behind.stream().noneMatch(each -> each.column().equals(computed.column()));
  }

  public static boolean isTimedByEvents(Descriptor source) {
    return !source.isUpdatedInPlace()
        && requireNonNull(source.changeLog()).changedAt() == null
        && source.eventTime() != null;
  }

  private Expr time() {
    Clock clock = log.changedAt();
    return log.isInPlace()
        ? row.column(ORDER)
        : clock != null
            ? Clocks.read(clock, row.column(clock.column()))
            : orderValues(log, row::column).get(0);
  }
}
