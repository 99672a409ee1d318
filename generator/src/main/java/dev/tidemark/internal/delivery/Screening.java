package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.query.ComputedSteps;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.syntax.Reads;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What comes between a row's times and its copies: erasure, the checks, and the test that each
 * computed value fits its type.
 *
 * @param misfits the computed columns in use whose values may not fit
 */
record Screening(BoundConsumer consumer, List<RowCheck> checks, List<ComputedColumn> misfits) {
  /** The temporary table of the rows that are not erased, each with a flag for each test. */
  static final String TABLE = "tidemark_screened";

  static Screening of(BoundConsumer consumer) {
    ChangeLog log = consumer.source().changeLog();
    return new Screening(
        consumer,
        log == null ? consumer.spec().checks() : new ChangeChecks(consumer, log).all(),
        new Lineage(consumer)
            .computedInUse().stream()
                .filter(each -> ComputedSteps.canMisfit(consumer.source(), each))
                .toList());
  }

  private Stream<RowCheck> checks(RowCheck.Otherwise otherwise) {
    return checks().stream().filter(check -> check.otherwise() == otherwise);
  }

  boolean isNeeded() {
    return consumer.source().erasure() != null || !checks().isEmpty() || !misfits.isEmpty();
  }

  boolean setsAside() {
    return flagsOfMisfits(false).findAny().isPresent()
        || checks(RowCheck.Otherwise.SET_ASIDE).findAny().isPresent();
  }

  boolean keepsFailures() {
    return checks(RowCheck.Otherwise.KEEP).findAny().isPresent();
  }

  /** True if a row is ever shown as JSON. */
  boolean showsRows() {
    return setsAside() || checks(RowCheck.Otherwise.STOP).findAny().isPresent();
  }

  private static String flag(RowCheck check) {
    return "tidemark_fails_" + check.name();
  }

  private String flag(ComputedColumn misfit) {
    return "tidemark_misfit_" + (consumer.source().computed().indexOf(misfit) + 1);
  }

  /** The columns that a screened row has besides its own. */
  List<String> flags() {
    return Stream.concat(checks().stream().map(Screening::flag), misfits.stream().map(this::flag))
        .toList();
  }

  /** The name of each flag's check or column. */
  Map<String, String> names() {
    Map<String, String> names = new LinkedHashMap<>();
    checks().forEach(check -> names.put(flag(check), check.name()));
    misfits.forEach(each -> names.put(flag(each), each.column().name()));
    return names;
  }

  /**
   * The flags that {@code failed_checks} lists. An entry is never updated, so it leaves out those
   * that keep a row and can change.
   */
  List<String> reasons() {
    return Stream.concat(
            checks().stream()
                .filter(
                    check -> !check.keepsRow() || !new AuditScope(consumer).canVary(check.sql()))
                .map(Screening::flag),
            flagsOfMisfits(false))
        .toList();
  }

  Stream<String> flagsOf(RowCheck.Otherwise otherwise) {
    return checks(otherwise).map(Screening::flag);
  }

  /**
   * A followed value that does not fit is NULL until its table is mended, since only a delivered
   * row can be followed.
   */
  Stream<String> flagsOfMisfits(boolean followed) {
    Following following = Following.of(consumer);
    return misfits.stream()
        .filter(
            each -> followed == (following != null && following.reach().computed().contains(each)))
        .map(this::flag);
  }

  static Condition anyOf(Stream<String> flags) {
    return Condition.any(flags.map(Sql::flag).toArray(Condition[]::new));
  }

  /** True for a screened row that goes no further. */
  Condition isHeldBack() {
    return anyOf(
        Stream.concat(
            checks().stream().filter(check -> !check.keepsRow()).map(Screening::flag),
            flagsOfMisfits(false)));
  }

  /**
   * The checks on stored columns. They come before the computed ones, so that they can keep a row
   * from SQL that would fail on it.
   */
  private List<RowCheck> earlyChecks() {
    Descriptor source = consumer.source();
    if (source.computed().isEmpty()
        || !Row.beside(source.columns()).equals(Row.beside(consumer.target().columns()))) {
      return List.of();
    }
    Set<String> later =
        Stream.concat(
                source.computed().stream().map(ComputedColumn::column),
                source.addedColumns().stream())
            .map(column -> Text.lower(column.name()))
            .collect(Collectors.toCollection(HashSet::new));
    Stream.ofNullable(source.eventTime())
        .forEach(rule -> later.add(Text.lower(rule.names().stored())));
    return checks().stream()
        .filter(
            check ->
                !check.sql().readsWholeRow()
                    && Collections.disjoint(Reads.namesInRow(check.sql()), later))
        .toList();
  }

  private List<String> earlyGuards() {
    return earlyChecks().stream().filter(check -> !check.keepsRow()).map(Screening::flag).toList();
  }

  /** Adds the early checks and these computed columns. */
  void addComputed(Steps steps, List<ComputedColumn> columns, UnaryOperator<UserSql> pinned) {
    if (columns.isEmpty()) {
      return;
    }
    addFlags(
        earlyChecks(),
        List.of(),
        pinned,
        (suffix, flags) -> steps.add("checked_as_stored" + suffix, flags));
    // A row that is set aside must still say whose it is.
    List<ComputedColumn> always =
        new Lineage(consumer)
            .computedBehind(
                Stream.ofNullable(consumer.source().erasure())
                    .map(each -> each.key().root())
                    .collect(Collectors.toSet()),
                List.of());
    new ComputedSteps(consumer.source(), steps)
        .add(
            columns,
            each ->
                always.contains(each)
                    ? Sql.value(pinned.apply(each.sql()))
                    : unlessFailedEarly(Sql.value(pinned.apply(each.sql()))),
            misfits::contains);
  }

  /**
   * A check that could itself fail on a row starts a new step, and is not run for a row that one
   * before it holds back.
   *
   * @param guards the flags of a row for which none of these checks is run
   */
  private static void addFlags(
      List<RowCheck> checks,
      List<String> guards,
      UnaryOperator<UserSql> pinned,
      BiConsumer<String, Map<String, Expr>> addStep) {
    List<String> holding = new ArrayList<>(guards);
    Map<String, Expr> step = new LinkedHashMap<>();
    int steps = 0;
    for (RowCheck check : checks) {
      boolean canFail = Expressions.canFail(check.sql().text());
      if (canFail && !Collections.disjoint(holding, step.keySet())) {
        addStep.accept("_" + ++steps, step);
        step = new LinkedHashMap<>();
      }
      Condition spared = anyOf((canFail ? holding : guards).stream());
      Expr fails = Sql.value(pinned.apply(check.sql())).isNotTrue();
      step.put(
          flag(check), spared.isAbsent() ? fails : Choices.choose(spared, Condition.FALSE, fails));
      if (!check.keepsRow()) {
        holding.add(flag(check));
      }
    }
    if (!step.isEmpty()) {
      addStep.accept(steps == 0 ? "" : "_" + (steps + 1), step);
    }
  }

  private Expr unlessFailedEarly(Expr value) {
    return earlyGuards().isEmpty()
        ? value
        : Choices.choose(anyOf(earlyGuards().stream()), Sql.NULL, value);
  }

  /** The columns of the earlier steps that {@link #addChecks} needs. */
  List<String> helpers() {
    return Stream.concat(
            earlyChecks().stream().map(Screening::flag),
            misfits.stream().map(each -> ComputedSteps.unfitted(consumer.source(), each)))
        .toList();
  }

  /** Adds the other flags, to rows that have every column that {@code where} sees. */
  void addChecks(Steps steps, Row row, UnaryOperator<UserSql> pinned) {
    addFlags(
        checks().stream().filter(check -> !earlyChecks().contains(check)).toList(),
        earlyGuards(),
        pinned,
        (suffix, flags) -> {
          List<Expr> columns = new ArrayList<>(List.of(row.all()));
          flags.forEach((name, value) -> columns.add(value.as(name)));
          steps.add("checked" + suffix, Select.of(columns).from(steps.input(row)));
        });
  }

  /**
   * The select list of {@link #TABLE}. A check covers a value that does not fit if it holds the row
   * back, or reads that column.
   */
  List<Expr> columns(Row row, Function<ColumnRef, Expr> stored) {
    List<Expr> columns =
        new ArrayList<>(
            List.of(
                row.allExcept(
                    misfits.stream()
                        .map(each -> ComputedSteps.unfitted(consumer.source(), each))
                        .toList())));
    for (ComputedColumn misfit : misfits) {
      Condition covered =
          anyOf(
              checks().stream()
                  .filter(check -> !check.keepsRow() || check.sql().mayRead(misfit.column().name()))
                  .map(Screening::flag));
      columns.add(
          Condition.all(
                  stored.apply(ColumnRef.to(misfit.column())).isNull(),
                  row.column(ComputedSteps.unfitted(consumer.source(), misfit)).isNotNull(),
                  covered.isAbsent() ? covered : covered.not(),
                  isGiven(misfit))
              .as(flag(misfit)));
    }
    return columns;
  }

  private Condition isGiven(ComputedColumn computed) {
    ChangeLog log = consumer.source().changeLog();
    Condition lacks =
        log == null
            ? Condition.NONE
            : new ChangeChecks(consumer, log).lacksOneOf(Set.of(computed.column().name()));
    return lacks.isAbsent() ? lacks : lacks.isNotTrue();
  }

  /** What becomes of a row, in sentences for the header. */
  List<String> story() {
    List<String> story = new ArrayList<>();
    Stream.ofNullable(consumer.source().erasure())
        .forEach(
            each ->
                story.add(
                    "It is left out if " + each.list().brief() + " lists its " + each.key() + "."));
    for (RowCheck.Otherwise otherwise : RowCheck.Otherwise.values()) {
      List<String> names = checks(otherwise).map(RowCheck::name).toList();
      if (!names.isEmpty()) {
        story.add(
            "If it fails "
                + Text.abbreviate(String.join(" or ", names), 200)
                + switch (otherwise) {
                  case SET_ASIDE -> ", it is set aside.";
                  case KEEP -> ", it is counted and goes on.";
                  case STOP -> ", the script stops.";
                });
      }
    }
    if (flagsOfMisfits(false).findAny().isPresent()) {
      story.add("It is set aside if a computed value does not fit its type.");
    }
    return story;
  }

  /** Ends the error of SQL that a row's values can make fail. */
  static Statement explained(Statement body) {
    return new Statement.Explained(
        body,
        "If a row caused this, put a check on its stored columns first in 'checks', and apply. The"
            + " next call sets it aside and skips nothing.");
  }
}
