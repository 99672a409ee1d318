package dev.tidemark.internal.query;

import static dev.tidemark.internal.query.ChangeSteps.COMPLETE;
import static dev.tidemark.internal.query.ChangeSteps.DELETED;
import static dev.tidemark.internal.query.ChangeSteps.KEY;
import static dev.tidemark.internal.query.ChangeSteps.ORDER;
import static dev.tidemark.internal.query.ChangeSteps.POSITION;
import static dev.tidemark.internal.query.ChangeSteps.TIME;
import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Windows;
import dev.tidemark.internal.syntax.Dependencies;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The whole row that each numbered change leaves, and the changes that a key's current row depends
 * on.
 */
public final class ChangeStates {
  private static final String LIFE = "tidemark_life";

  private final Descriptor source;
  private final ChangeLog log;
  private final Steps steps;
  private final Row row;
  private final ChangeSteps.Use use;
  private final ChangeSteps changes;

  ChangeStates(Descriptor source, Steps steps, ChangeSteps.Use use, ChangeSteps changes) {
    this.source = source;
    this.log = requireNonNull(source.changeLog());
    this.steps = steps;
    this.row = steps.row();
    this.use = use;
    this.changes = changes;
  }

  private Condition gives(ChangeLog.Partial partial) {
    return Condition.any(changes.isDeleted(), row.column(changes.unchanged(partial)).holds()).not();
  }

  /** The columns whose values a check may have failed on, each with the flag that says so. */
  private Map<ChangeLog.Partial, Expr> distrusted() {
    Map<ChangeLog.Partial, Expr> flags = new LinkedHashMap<>();
    for (ChangeLog.Partial each : log.partials()) {
      List<UserSql> tests =
          use.distrusted() == null ? null : use.distrusted().get(Text.lower(each.column().name()));
      if (tests != null) {
        flags.put(
            each,
            Condition.all(
                changes.isSetAside(),
                tests.isEmpty()
                    ? Condition.NONE
                    : Condition.all(tests.stream().map(Sql::condition).toList()).isNotTrue()));
      }
    }
    return flags;
  }

  private String distrusts(ChangeLog.Partial partial) {
    return "tidemark_distrusts_" + (log.partials().indexOf(partial) + 1);
  }

  /** True for the last of its key's changes among those that meet the condition. */
  private Condition isLastThat(Condition counts) {
    return row.column(POSITION).eq(lastThat(counts));
  }

  /** The same, or a change that ties with it, and so takes its place if it is erased. */
  private Condition mayBeLastThat(Condition counts) {
    return ChangeSteps.erasingChanges(source).isEmpty()
        ? isLastThat(counts)
        : Windows.among(
                Aggregates.max(Choices.only(counts, row.column(POSITION))),
                row.column(KEY),
                row.column(ORDER))
            .eq(lastThat(counts));
  }

  private Expr lastThat(Condition counts) {
    return Windows.among(
        Aggregates.max(Choices.only(counts, row.column(POSITION))), row.column(KEY));
  }

  /** True for a change that the current row depends on, whatever changes are still to come. */
  public Condition stillCounts() {
    Condition last = isLastThat(Condition.NONE);
    if (log.isInPlace()) {
      return Condition.all(last, changes.isDeleted().not());
    }
    // A later change can move a row without a position, and so it is kept apart from the others.
    Condition positioned = changes.order.hasPosition();
    List<Condition> reasons = new ArrayList<>(List.of(mayBeLastThat(positioned)));
    if (!log.partials().isEmpty()) {
      reasons.add(isLastThat(changes.isDeleted()));
      log.partials()
          .forEach(each -> reasons.add(mayBeLastThat(Condition.all(positioned, gives(each)))));
    }
    return Condition.any(
        Condition.all(
            row.column(POSITION)
                .ge(Choices.orZero(lastThat(Condition.all(positioned, changes.isDeleted()))))
                .onlyIf(!log.partials().isEmpty()),
            Condition.any(reasons)),
        mayBeLastThat(positioned.not()).onlyIf(changes.order.canBeAbsent()),
        row.column(KEY).isNull().onlyIf(log.reachesEveryKey()));
  }

  /**
   * Leaves the row that each change makes, with the values that it left out. Such a state is {@link
   * ChangeSteps#DELETED} if it has no row.
   *
   * @param everyState false for only the current rows
   * @param awaited the columns that {@link ChangeSteps#COMPLETE} is about
   */
  public void settle(boolean everyState, List<ChangeLog.Partial> awaited) {
    Expr position = row.column(POSITION);
    Map<ChangeLog.Partial, Expr> distrusted = distrusted();
    if (!log.partials().isEmpty()) {
      List<Expr> added =
          new ArrayList<>(
              List.of(
                  row.all(),
                  Windows.over(
                          Aggregates.countIf(changes.isDeleted()),
                          List.of(row.column(KEY)),
                          List.of(position))
                      .noted("No value outlasts a delete.")
                      .as(LIFE)));
      distrusted.forEach((each, flag) -> added.add(flag.as(distrusts(each))));
      steps.add("lives", steps.next(added));
    }
    List<Expr> life = List.of(row.column(KEY), row.column(LIFE));
    List<ComputedColumn> stale = source.computed().stream().filter(this::isWorkedOutAgain).toList();
    Condition hasNoRow =
        Condition.any(
            changes.isDeleted(),
            changes.isSetAside().noted("A change that is set aside leaves its key without a row."),
            Condition.any(
                distrusted.keySet().stream()
                    .map(
                        each ->
                            Windows.latest(row.column(distrusts(each)), gives(each), life, position)
                                .isTrue()
                                .noted(
                                    "So does one that takes over its "
                                        + each.column().name()
                                        + ", unless that passes the checks."))
                    .toList()));
    boolean hides = everyState && !changes.isSetAside().isAbsent();
    List<Expr> columns =
        new ArrayList<>(
            List.of(
                row.allExcept(
                    concat(
                        Stream.concat(
                                log.partials().stream().map(ChangeLog.Partial::column),
                                stale.stream().map(ComputedColumn::column))
                            .map(Column::name)
                            .toList(),
                        onlyIf(hides, DELETED)))));
    columns.addAll(onlyIf(hides, hasNoRow.as(DELETED)));
    for (ChangeLog.Partial each : log.partials()) {
      Expr value = row.column(each.column().name());
      columns.add(
          Windows.latest(
                  distrusted.containsKey(each)
                      ? Choices.choose(row.column(distrusts(each)).holds(), Sql.NULL, value)
                      : value,
                  gives(each),
                  life,
                  position)
              .as(each.column().name()));
    }
    if (!awaited.isEmpty()) {
      columns.add(
          Condition.all(
                  awaited.stream()
                      .map(
                          each ->
                              Windows.over(Aggregates.any(gives(each)), life, List.of(position))
                                  .holds())
                      .toList())
              .noted("A row waits until the values of its REQUIRED columns have come.")
              .as(COMPLETE));
    }
    steps.add(
        everyState ? "states" : "live",
        steps
            .next(columns)
            .qualify(
                everyState
                    ? standsInTie()
                    : Condition.all(isLastThat(Condition.NONE), hasNoRow.not())));
    ChangeValues values = new ChangeValues(source, List.of(), use.pinned());
    new ComputedSteps(source, steps)
        .add(
            stale,
            each -> {
              Expr value = Sql.value(use.pinned().apply(each.sql()));
              return everyState && values.canFail(each)
                  ? Choices.choose(changes.isDeleted(), Sql.NULL, value)
                  : value;
            },
            unused -> false);
  }

  private Condition standsInTie() {
    UnaryOperator<Expr> greatest =
        value -> Windows.among(Aggregates.max(value), row.column(KEY), row.column(ORDER));
    return Condition.any(
        row.column(POSITION).eq(greatest.apply(row.column(POSITION))),
        Condition.all(changes.isDeleted(), row.column(TIME).lt(greatest.apply(row.column(TIME))))
            .noted("A delete that ties with a later change still ends its version.")
            .onlyIf(!log.isInPlace() && (log.changedAt() != null || source.eventTime() != null)));
  }

  private boolean isWorkedOutAgain(ComputedColumn computed) {
    List<ChangeLog.Partial> behind =
        Dependencies.partialsBehind(source, Set.of(computed.column().name()));
    return !behind.isEmpty()
        && behind.stream().noneMatch(each -> each.column().equals(computed.column()));
  }
}
