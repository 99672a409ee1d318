package dev.tidemark.internal.delivery.rows;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.plan.ChangeChecks;
import dev.tidemark.internal.delivery.plan.TargetChecks;
import dev.tidemark.internal.delivery.plan.Validation;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.query.ChangeOrder;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.query.ChangeValues;
import dev.tidemark.internal.query.ComputedSteps;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The columns that say which tests of a {@link Validation} a row fails. */
public record RowFlags(Context context, Validation validation) {
  /** The temporary table of the rows that are not erased, each with a flag for each test. */
  public static final String TABLE = "tidemark_validated";

  /**
   * More flags than this are joined into one before a check depends on them, so that the SQL grows
   * only as the checks do.
   */
  private static final int MOST_GUARDS = 4;

  private static final String HELD = "tidemark_held_";

  public static RowFlags of(Context context) {
    return new RowFlags(context, context.plan().validation());
  }

  static String flag(RowCheck check) {
    return "tidemark_fails_" + check.name();
  }

  String flag(ComputedColumn misfit) {
    return "tidemark_misfit_" + (context.source().computed().indexOf(misfit) + 1);
  }

  /** The flags of these checks and columns, each with its name. */
  Map<String, String> named(List<RowCheck> checks, List<ComputedColumn> misfits) {
    Map<String, String> names = new LinkedHashMap<>();
    checks.forEach(check -> names.put(flag(check), check.name()));
    misfits.forEach(each -> names.put(flag(each), each.column().name()));
    return names;
  }

  List<RowCheck> rules(Predicate<Validation.Check> chosen) {
    return validation.checks().stream().filter(chosen).map(Validation.Check::rule).toList();
  }

  /** The columns that a validated row has besides its own. */
  Set<String> all() {
    return named(rules(unused -> true), validation.misfits()).keySet();
  }

  static Condition anyOf(Collection<String> flags) {
    return Condition.any(flags.stream().map(Sql::flag).toList());
  }

  public Condition fails(RowCheck.Otherwise otherwise) {
    return anyOf(named(validation.checks(otherwise), List.of()).keySet());
  }

  /** True for a validated row that goes no further. */
  public Condition isHeldBack() {
    return anyOf(named(rules(check -> !check.rule().keepsRow()), validation.unfollowed()).keySet());
  }

  /** True for a log of changes, in which one that is set aside still counts. */
  boolean isOfLog() {
    return context.source().changeLog() != null && !context.source().isUpdatedInPlace();
  }

  /** True for a validated row that no later step needs. */
  public Condition isDropped() {
    return isOfLog()
        ? anyOf(named(rules(check -> ChangeChecks.isOwn(check.rule())), List.of()).keySet())
        : isHeldBack();
  }

  /** True for a validated change that has a key and an order, but leaves that key without a row. */
  public Condition isSetAside() {
    return anyOf(
        named(
                rules(
                    check ->
                        check.rule().otherwise() == RowCheck.Otherwise.SET_ASIDE
                            && !ChangeChecks.isOwn(check.rule())),
                validation.unfollowed())
            .keySet());
  }

  /**
   * False for a validated change that is erased, and so is neither counted nor shown; no condition
   * if none is validated.
   */
  public Condition isUnerased() {
    return Sql.flag(ChangeSteps.ERASED)
        .not()
        .onlyIf(!ChangeSteps.erasingChanges(context.source()).isEmpty());
  }

  public ChangeValues changeValues() {
    return new ChangeValues(
        context.source(),
        context.consumer().spec().checks().stream()
            .filter(
                own ->
                    rules(check -> check.isEarly() && !check.rule().keepsRow()).stream()
                        .anyMatch(early -> early.name().equals(own.name())))
            .map(RowCheck::sql)
            .toList(),
        context::pinned);
  }

  private List<String> earlyHolders() {
    return rules(check -> check.isEarly() && !check.rule().keepsRow()).stream()
        .map(RowFlags::flag)
        .toList();
  }

  /** The columns that show whether an early check holds a row back. */
  private List<String> earlyGuards() {
    List<String> flags = earlyHolders();
    return flags.size() > MOST_GUARDS ? List.of(HELD + "early") : flags;
  }

  /** Adds the early checks and these computed columns. */
  public void addComputed(Steps steps, List<ComputedColumn> columns) {
    if (columns.isEmpty()) {
      return;
    }
    addFlags(true, List.of(), (suffix, flags) -> steps.add("checked_as_stored" + suffix, flags));
    if (earlyHolders().size() > MOST_GUARDS) {
      steps.add("held_as_stored", Map.of(earlyGuards().get(0), anyOf(earlyHolders())));
    }
    // A row that is set aside must still say whose it is.
    List<ComputedColumn> always =
        context.plan().lineage().computedBehind(context.source().erasureColumns(), List.of());
    Condition failedEarly = anyOf(earlyGuards());
    if (isOfLog()) {
      changeValues().add(steps, columns, failedEarly, validation.misfits()::contains);
      return;
    }
    new ComputedSteps(context.source(), steps)
        .add(
            columns,
            each -> {
              Expr value = Sql.value(context.pinned(each.sql()));
              return always.contains(each)
                  ? ComputedSteps.safelyIf(failedEarly, context.pinned(each.sql()))
                  : failedEarly.isAbsent() ? value : Choices.choose(failedEarly, Sql.NULL, value);
            },
            validation.misfits()::contains);
  }

  /** Steps that give these rows the computed columns among those named. */
  public Steps withComputed(Select rows, Set<String> columns) {
    Steps steps = Steps.from(Row.beside(context.source().columns()), "stored", rows);
    addComputed(steps, context.plan().lineage().computedBehind(columns, List.of()));
    return steps;
  }

  /**
   * Adds the other flags, to rows that have every column that {@code where} sees. Returns the
   * columns that only these steps need.
   */
  List<String> addChecks(Steps steps, Row row) {
    List<String> spent = new ArrayList<>(earlyGuards());
    spent.addAll(
        addFlags(
            false,
            earlyGuards(),
            (suffix, flags) ->
                steps.add(
                    "checked" + suffix,
                    Select.of(
                            prepend(
                                row.all(),
                                flags.entrySet().stream()
                                    .map(each -> each.getValue().as(each.getKey()))
                                    .toList()))
                        .from(steps.input(row)))));
    spent.removeIf(name -> !name.startsWith(HELD));
    return spent;
  }

  /**
   * A check that could itself fail on a row starts a new step, and is not run for a row that one
   * before it holds back. Returns the joined flags.
   *
   * @param guards the flags of a row for which none of these checks is run
   */
  private List<String> addFlags(
      boolean early, List<String> guards, BiConsumer<String, Map<String, Expr>> addStep) {
    List<Map<String, Expr>> steps = new ArrayList<>(List.of(new LinkedHashMap<>()));
    List<String> holding = new ArrayList<>(guards);
    List<String> joined = new ArrayList<>();
    boolean lastStepHolds = false;
    for (Validation.Check check :
        validation.checks().stream().filter(each -> each.isEarly() == early).toList()) {
      if (check.canFail() && holding.size() > MOST_GUARDS) {
        joined.add(HELD + (joined.size() + 1));
        steps.add(Map.of(joined.get(joined.size() - 1), anyOf(holding)));
        holding = new ArrayList<>(joined.subList(joined.size() - 1, joined.size()));
      }
      if (validation.ahead().checks().indexOf(check.rule()) == 0) {
        steps.addAll(filledAhead(anyOf(holding).not()));
        steps.add(new LinkedHashMap<>());
      }
      if (check.canFail() && lastStepHolds) {
        steps.add(new LinkedHashMap<>());
        lastStepHolds = false;
      }
      Condition spared = anyOf(check.canFail() ? holding : guards);
      Expr fails = test(check.rule()).isNotTrue();
      steps
          .get(steps.size() - 1)
          .put(
              flag(check.rule()),
              spared.isAbsent() ? fails : Choices.choose(spared, Condition.FALSE, fails));
      if (!check.rule().keepsRow()) {
        holding.add(flag(check.rule()));
        lastStepHolds = true;
      }
    }
    steps.removeIf(Map::isEmpty);
    for (int i = 0; i < steps.size(); i++) {
      addStep.accept(steps.size() == 1 ? "" : "_" + (i + 1), steps.get(i));
    }
    return joined;
  }

  private List<Map<String, Expr>> filledAhead(Condition passes) {
    UserSql where = validation.ahead().where();
    Map<String, Expr> values = new LinkedHashMap<>();
    validation
        .ahead()
        .values()
        .forEach(
            (name, sql) ->
                values.put(
                    name,
                    Choices.only(
                        where == null ? passes : Sql.flag(TargetChecks.WANTED),
                        Sql.value(context.pinned(sql)))));
    return where == null
        ? List.of(values)
        : List.of(
            Map.of(TargetChecks.WANTED, Choices.only(passes, Sql.value(context.pinned(where)))),
            values);
  }

  private Expr test(RowCheck check) {
    ChangeLog log = context.source().changeLog();
    if (log == null || !ChangeChecks.readsClocks(log, check)) {
      return Sql.value(context.pinned(check.sql()));
    }
    Row row = Row.beside(context.consumer().target().columns());
    ChangeChecks checks = new ChangeChecks(context.consumer(), log);
    return Condition.any(
        ChangeOrder.isKnown(log, column -> row.column(checks.asStored(column))),
        log.ignoredWhen() == null ? Condition.NONE : Sql.condition(log.ignoredWhen()));
  }

  private List<String> unfitted() {
    return validation.misfits().stream()
        .map(each -> ComputedSteps.unfitted(context.source(), each))
        .toList();
  }

  /** The columns of the earlier steps that {@link #addChecks} needs. */
  List<String> helpers() {
    return Stream.of(
            rules(Validation.Check::isEarly).stream().map(RowFlags::flag),
            earlyGuards().stream(),
            unfitted().stream())
        .flatMap(each -> each)
        .distinct()
        .toList();
  }

  /**
   * The select list of {@link #TABLE}. A check covers a value that does not fit if it holds the row
   * back, or reads that column.
   */
  List<Expr> columns(Row row, List<String> spent, Function<ColumnRef, Expr> stored) {
    List<Expr> columns = new ArrayList<>(List.of(row.allExcept(concat(unfitted(), spent))));
    for (ComputedColumn misfit : validation.misfits()) {
      Condition covered =
          anyOf(
              named(
                      rules(
                          check ->
                              !check.rule().keepsRow()
                                  || check.rule().sql().mayRead(misfit.column().name())),
                      List.of())
                  .keySet());
      columns.add(
          Condition.all(
                  stored.apply(ColumnRef.to(misfit.column())).isNull(),
                  row.column(ComputedSteps.unfitted(context.source(), misfit)).isNotNull(),
                  covered.not(),
                  isGiven(misfit))
              .as(flag(misfit)));
    }
    return columns;
  }

  private Condition isGiven(ComputedColumn computed) {
    ChangeLog log = context.source().changeLog();
    List<UserSql> lacks =
        log == null ? List.of() : changeValues().lacking(Set.of(computed.column().name()));
    return lacks.isEmpty()
        ? Condition.NONE
        : Condition.any(lacks.stream().map(Sql::condition).toList()).isNotTrue();
  }
}
