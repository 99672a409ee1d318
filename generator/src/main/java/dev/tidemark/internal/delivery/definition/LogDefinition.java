package dev.tidemark.internal.delivery.definition;

import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.plan.ChangeChecks;
import dev.tidemark.internal.delivery.plan.ChangeLogPlan;
import dev.tidemark.internal.delivery.plan.Validation;
import dev.tidemark.internal.delivery.rows.RowFlags;
import dev.tidemark.internal.delivery.rows.RowOutcome;
import dev.tidemark.internal.delivery.rows.RowSteps;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.History;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.query.ComputedSteps;
import dev.tidemark.internal.query.NeededValues;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Windows;
import dev.tidemark.internal.syntax.Dependencies;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.syntax.Reads;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The definitions of a change log's target and of its history, from all changes of their keys. */
public record LogDefinition(Context context) {
  /** The temporary table of the changes that a commit has put in order, each with its position. */
  public static final String MERGED = "tidemark_changes";

  private static final String VALUES = "tidemark_values";
  private static final String STARTS = "tidemark_starts";
  private static final String ENDS = "tidemark_ends";

  private BoundConsumer consumer() {
    return context.consumer();
  }

  private ChangeLogPlan plan() {
    return (ChangeLogPlan) context.plan().target();
  }

  /**
   * The steps of a query of changes.
   *
   * @param isMerged true for those that a commit puts in order and remembers
   */
  private ChangeSteps changes(Steps steps, boolean isMerged) {
    return new ChangeSteps(
        context.source(),
        steps,
        new ChangeSteps.Use(
            consumer().history() != null || (isMerged && plan().hasTraces()),
            isMerged,
            isMerged,
            plan().setsAside() ? distrusted() : null,
            context::pinned));
  }

  /**
   * The columns on whose values a change may have failed, each with the tests that would clear it;
   * none if nothing can.
   */
  private Map<String, List<UserSql>> distrusted() {
    Descriptor source = context.source();
    Validation validation = context.plan().validation();
    Set<String> unsure =
        source.computed().stream()
            .filter(each -> Expressions.canFail(each.sql().text()))
            .map(each -> Text.lower(each.column().name()))
            .collect(Collectors.toSet());
    Set<String> always =
        new HashSet<>(
            Dependencies.behind(
                source,
                concat(
                    validation.unfollowed().stream().map(each -> each.column().name()).toList(),
                    plan().log().partials().stream()
                        .map(each -> Text.lower(each.column().name()))
                        .filter(unsure::contains)
                        .toList())));
    Map<String, List<UserSql>> tests = new HashMap<>();
    for (RowCheck check :
        validation.checks(RowCheck.Otherwise.SET_ASIDE).stream()
            .filter(each -> !ChangeChecks.isOwn(each))
            .toList()) {
      UserSql sql =
          consumer().spec().checks().stream()
              .filter(own -> own.name().equals(check.name()))
              .findFirst()
              .orElse(check)
              .sql();
      for (String text : Expressions.conjuncts(sql.text())) {
        UserSql part = Expressions.userSql(text, sql.lookups(), sql.at());
        Set<String> read = Dependencies.behind(source, Dependencies.ofChange(source, part));
        if (canRunAgain(part)) {
          read.forEach(name -> tests.computeIfAbsent(name, unused -> new ArrayList<>()).add(part));
        } else {
          always.addAll(read);
        }
      }
    }
    always.forEach(name -> tests.put(name, List.of()));
    return tests;
  }

  /** True if the test gives its first answer on a remembered change, and can't fail. */
  private boolean canRunAgain(UserSql test) {
    return !Expressions.canFail(test.text())
        && !test.readsWholeRow()
        && !test.mentions("t")
        && !test.mentions("tidemark_row")
        && !context.plan().lineage().canVary(test)
        && context.source().addedColumns().stream().noneMatch(column -> test.mayRead(column.name()))
        && Stream.ofNullable(context.source().eventTime())
            .noneMatch(rule -> test.mayRead(rule.names().stored()));
  }

  /** Gives stored changes their computed columns, and says what each is. */
  public ChangeSteps mark(Steps steps, boolean isMerged) {
    Descriptor source = context.source();
    Condition isSetAside =
        steps.row().column(ChangeSteps.SET_ASIDE).holds().onlyIf(plan().setsAside());
    if (source.isUpdatedInPlace()) {
      new ComputedSteps(source, steps)
          .add(source.computed(), each -> Sql.value(context.pinned(each.sql())), unused -> false);
    } else {
      RowFlags.of(context)
          .changeValues()
          .add(steps, source.computed(), isSetAside, unused -> false);
    }
    ChangeSteps.leaveOutErased(source, steps, context::pinned);
    if (source.erases()) {
      keepOnlyNeeded(consumer(), steps);
    }
    ChangeSteps changes = changes(steps, isMerged);
    changes.mark();
    return changes;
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
        NeededValues.of(source, source.referencedColumns().stream(), log.kinds().stream());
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
    List<Expr> reduced = new ArrayList<>();
    for (Column column : source.table().columns()) {
      Expr own = row.column(column.name());
      Expr written = requireNonNullElse(ofWrite.only(row, column), own);
      Expr deleted = requireNonNullElse(ofDelete.only(row, column), own);
      Expr value =
          deletedWhen == null || deleted.equals(written)
              ? written
              : Choices.choose(Sql.condition(deletedWhen), deleted, written);
      if (!value.equals(own)) {
        reduced.add(value.as(column.name()));
      }
    }
    if (!reduced.isEmpty()) {
      steps.add(
          "reduced",
          row.allReplacing(reduced)
              .noted(
                  "What nothing reads is not remembered, since no erasure could tell whose"
                      + " it is."));
    }
  }

  /** The target's rows, from the rows that have passed the checks. */
  Select currentOf(RowSteps passed) {
    return states(passed, false);
  }

  /** The row after each of those changes, with its {@link RowOutcome}. */
  public Select statesOf(RowSteps passed) {
    return states(passed, true);
  }

  /** The same for the merged changes, or only the target's rows if there is no history. */
  public Select statesOfMerged() {
    return states(null, consumer().history() != null);
  }

  private Select states(@Nullable RowSteps passed, boolean every) {
    boolean byEvents = ChangeSteps.isTimedByEvents(consumer().source());
    List<ChangeLog.Partial> awaited = awaited();
    List<String> helpers =
        new ArrayList<>(
            every
                ? List.of(ChangeSteps.KEY, ChangeSteps.POSITION, ChangeSteps.DELETED)
                : List.of());
    if (every) {
      helpers.add(ChangeSteps.TIME);
    }
    if (!awaited.isEmpty()) {
      helpers.add(ChangeSteps.COMPLETE);
    }
    Consumer<Steps> settle =
        steps -> {
          ChangeSteps changes = passed == null ? changes(steps, true) : mark(steps, false);
          if (passed != null) {
            if (!passed.isDefinition()) {
              new Traces(plan(), steps, changes).addRemembered();
            }
            changes.complete();
            changes.number();
          }
          changes.states().settle(every, awaited);
        };
    RowSteps rows =
        passed == null
            ? RowSteps.ofChanges(context, MERGED, helpers, settle)
            : passed.settled(helpers, settle);
    Condition complete = awaited.isEmpty() ? Condition.NONE : Sql.flag(ChangeSteps.COMPLETE);
    if (!every) {
      return rows.targetRows(complete);
    }
    Condition live = Condition.all(Sql.flag(ChangeSteps.DELETED).not(), complete);
    rows.judge(
        "judged",
        RowOutcome.of(rows.where().isAbsent() ? live : Choices.only(live, rows.where()).holds()),
        Condition.NONE);
    Map<String, Expr> carried = new LinkedHashMap<>();
    Stream.of(ChangeSteps.KEY, ChangeSteps.POSITION)
        .forEach(name -> carried.put(name, rows.row.column(name)));
    carried.put(
        ChangeSteps.TIME,
        byEvents
            ? Choices.choose(
                Sql.flag(ChangeSteps.DELETED), rows.row.column(ChangeSteps.TIME), rows.eventTime())
            : rows.row.column(ChangeSteps.TIME));
    return rows.withHelpers(carried, Condition.NONE, Condition.NONE);
  }

  /**
   * The columns that a change can leave out, and that a REQUIRED column of the target is made from.
   */
  private List<ChangeLog.Partial> awaited() {
    Set<String> read =
        consumer().assignments().stream()
            .filter(each -> each.target().mode() == Column.Mode.REQUIRED)
            .flatMap(
                each ->
                    each instanceof BoundConsumer.Computed computed
                        ? Reads.namesInRow(computed.sql()).stream()
                        : Stream.of(((BoundConsumer.Copied) each).from().name()))
            .collect(Collectors.toSet());
    return Dependencies.partialsBehind(consumer().source(), read);
  }

  /** A definition's rows lack the commit time, and are as they are written already. */
  Select versionsOf(RowSteps defining) {
    Row row = context.as().batch();
    return versions(
        Steps.from(row, "outcomes", statesOf(defining)),
        row.columns(
            consumer().assignments().stream()
                .filter(each -> !each.copies(Appends.COMMITTED_AT))
                .map(BoundConsumer.Assignment::name)
                .toList()));
  }

  /** The history's rows, from a temporary table of states. */
  public Select versions(String states) {
    Row row = context.as().batch();
    return versions(Steps.from(row, states), context.target().asWritten(row));
  }

  /** The target's rows, from the temporary table of {@link #statesOfMerged}. */
  public Select current(String states) {
    Row row = context.as().batch();
    return Select.of(context.target().asWritten(row))
        .from(row.of(states))
        .qualify(consumer().history() == null ? Condition.NONE : isCurrent(row::column));
  }

  /**
   * The QUALIFY condition that picks the target's rows from the states of a consumer with a
   * history.
   */
  public static Condition isCurrent(Function<String, Expr> column) {
    Expr position = column.apply(ChangeSteps.POSITION);
    return Condition.all(
        RowOutcome.DELIVER.holds(),
        position.eq(Windows.among(Aggregates.max(position), column.apply(ChangeSteps.KEY))));
  }

  /**
   * A version is a run of states that agree in the tracked columns. It has the values of the last
   * of them.
   */
  private Select versions(Steps steps, List<Expr> written) {
    History history = requireNonNull(consumer().history());
    Row row = steps.row();
    UnaryOperator<Expr> inOrder =
        value ->
            Windows.over(
                value,
                List.of(row.column(ChangeSteps.KEY)),
                List.of(row.column(ChangeSteps.POSITION)));
    Expr time = row.column(ChangeSteps.TIME);
    Column bound = requireNonNull(history.table().column(History.VALID_FROM));
    Expr known =
        bound.kind() == TypeKind.TIMESTAMP ? Choices.ifNull(time, Casts.lowest(bound)) : time;

    steps.add(
        "timed",
        row.allExcept(List.of(ChangeSteps.TIME)),
        inOrder
            .apply(Aggregates.max(known))
            .noted("Time never runs backwards, whatever the clocks say.")
            .as(ChangeSteps.TIME),
        Choices.only(
                RowOutcome.DELIVER.holds(),
                Jsons.jsonOf(
                    Jsons.exactly(
                        history.tracked(), column -> context.target().asWritten(row, column))))
            .noted("The tracked values; NULL while the key has no row.")
            .as(VALUES));
    Expr values = row.column(VALUES);
    steps.add(
        "compared",
        row.all(),
        values.isDistinctFrom(inOrder.apply(Windows.before(values))).as(STARTS),
        values.isDistinctFrom(inOrder.apply(Windows.after(values))).as(ENDS));
    List<Expr> columns = new ArrayList<>(written);
    columns.add(
        inOrder.apply(Aggregates.max(Choices.only(Sql.flag(STARTS), time))).as(History.VALID_FROM));
    columns.add(inOrder.apply(Windows.after(time)).as(History.VALID_TO));
    return steps.last(columns).qualify(RowOutcome.DELIVER.holds(), Sql.flag(ENDS));
  }
}
