package dev.tidemark.internal.delivery.plan;

import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ColumnType;
import dev.tidemark.internal.model.Columns;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.query.ComputedSteps;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.syntax.Reads;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What comes between a row's times and its copies: erasure, the checks, and the test that each
 * computed value fits its type.
 *
 * @param misfits the computed columns in use whose values may not fit
 * @param followed those of them that a lookup gives. Such a value is NULL until its table is
 *     mended, since only a delivered row can be followed.
 * @param shown the columns of a row that is set aside, or named in an error
 * @param showsOnlyTarget true if a row is set aside only where the target would have shown it
 * @param rejected the table of the rows that are set aside; null if none can be
 */
public record Validation(
    boolean isNeeded,
    List<Check> checks,
    TargetChecks.Ahead ahead,
    List<ComputedColumn> misfits,
    List<ComputedColumn> followed,
    List<Column> shown,
    boolean showsOnlyTarget,
    @Nullable Table rejected) {
  public static final Validation NONE =
      new Validation(
          false, List.of(), TargetChecks.Ahead.NONE, List.of(), List.of(), List.of(), false, null);
  public static final String FAILED_CHECKS = "failed_checks";
  public static final String SOURCE_ROW = "source_row";
  public static final String ROW_TIME = "row_time";

  /**
   * One test of each row.
   *
   * @param isEarly true if it reads only stored columns. It comes before the computed ones, and so
   *     can keep a row from SQL that would fail on it.
   * @param canFail true if some value could make the test itself fail
   * @param isReason true if a rejected row lists it. An entry is never updated, so it leaves out a
   *     check that keeps rows and can change.
   */
  public record Check(RowCheck rule, boolean isEarly, boolean canFail, boolean isReason) {}

  static Validation of(
      BoundConsumer consumer, Lineage lineage, List<Column> read, @Nullable LookupPlan lookups) {
    Descriptor source = consumer.source();
    ChangeLog log = source.changeLog();
    Predicate<UserSql> isEarly = earlyTest(consumer);
    List<Check> checks = new ArrayList<>();
    for (RowCheck rule :
        log == null ? consumer.spec().checks() : new ChangeChecks(consumer, log).all()) {
      checks.add(
          new Check(
              rule,
              isEarly.test(rule.sql()),
              Expressions.canFail(rule.sql().text())
                  || (log != null && ChangeChecks.readsClocks(log, rule)),
              !rule.keepsRow() || !lineage.canVary(rule.sql())));
    }
    List<ComputedColumn> misfits =
        lineage.computedInUse().stream()
            .filter(each -> ComputedSteps.canMisfit(source, each))
            .toList();
    List<ComputedColumn> followed =
        lookups == null
            ? List.of()
            : misfits.stream().filter(lookups.reach().computed()::contains).toList();
    boolean setsAside =
        misfits.size() > followed.size()
            || checks.stream()
                .anyMatch(check -> check.rule().otherwise() == RowCheck.Otherwise.SET_ASIDE);
    TargetChecks ofStorage = new TargetChecks(consumer, lineage);
    List<RowCheck> ofComputed =
        ofStorage.ofComputed(misfits.stream().filter(each -> !followed.contains(each)).toList());
    TargetChecks.Ahead ahead = ofStorage.ofTarget(ofComputed);
    List<RowCheck> stored = concat(ofComputed, ahead.checks());
    stored.forEach(
        rule ->
            checks.add(
                new Check(
                    log == null ? rule : new ChangeChecks(consumer, log).sparing(rule),
                    false,
                    true,
                    true)));
    boolean showsOnlyTarget = !setsAside && !stored.isEmpty();
    boolean isNeeded = source.erases() || !checks.isEmpty() || !misfits.isEmpty();
    return !isNeeded
        ? NONE
        : new Validation(
            true,
            checks,
            ahead,
            misfits,
            followed,
            shown(
                consumer,
                showsOnlyTarget
                    ? read.stream().filter(column -> isCarried(consumer, column)).toList()
                    : read),
            showsOnlyTarget,
            setsAside || showsOnlyTarget ? table(consumer) : null);
  }

  /** What the SQL of a check calls its row. */
  static String alias(BoundConsumer consumer) {
    return consumer.target().column("t") == null ? "t" : "tidemark_row";
  }

  private static boolean isCarried(BoundConsumer consumer, Column column) {
    ColumnRef carried = consumer.inTarget(ColumnRef.to(column));
    return carried != null
        && column
            .missingFrom(List.of(column.withFields(carried.column().fields())), "")
            .findAny()
            .isEmpty();
  }

  private static Predicate<UserSql> earlyTest(BoundConsumer consumer) {
    Descriptor source = consumer.source();
    if (source.computed().isEmpty()
        || (Column.find(source.columns(), "t") == null)
            != (consumer.target().column("t") == null)) {
      return unused -> false;
    }
    Set<String> later =
        Stream.concat(
                source.computed().stream().map(ComputedColumn::column),
                source.addedColumns().stream())
            .map(column -> Text.lower(column.name()))
            .collect(Collectors.toCollection(HashSet::new));
    if (source.eventTime() != null) {
      later.add(Text.lower(source.eventTime().names().stored()));
    }
    return sql -> !sql.readsWholeRow() && Collections.disjoint(Reads.namesInRow(sql), later);
  }

  /**
   * An authorised table's hidden columns stay out, unless the target has them. The key to erase by
   * is always there.
   */
  private static List<Column> shown(BoundConsumer consumer, List<Column> read) {
    Descriptor source = consumer.source();
    Stream<Column> visible =
        read.stream()
            .filter(
                column ->
                    !source.isAuthorised()
                        || source.expose().shows(column.name())
                        || consumer.inTarget(ColumnRef.to(column)) != null);
    return Stream.concat(
            visible,
            source.erasureKeys().stream()
                .map(key -> requireNonNull(Column.find(source.columns(), key.root()))))
        .distinct()
        .toList();
  }

  private static Table table(BoundConsumer consumer) {
    Location at = consumer.spec().at();
    return Bookkeeping.withValues(
        consumer,
        "rejected",
        "The rows that " + consumer.address() + " has set aside.",
        new Columns(at)
            .addAll(
                List.of(
                    Column.of(
                            FAILED_CHECKS,
                            ColumnType.of(TypeKind.STRING),
                            Column.Mode.REPEATED,
                            List.of(),
                            at)
                        .withDescription(
                            "The checks that the row fails, and the computed columns that it does"
                                + " not fit.")))
            .add(SOURCE_ROW, TypeKind.JSON, "The source's columns that the consumer reads.")
            .time(
                Appends.COMMITTED_AT,
                "When the row was committed to the source; NULL if it was not read by a window.")
            .time(ROW_TIME, "The time that puts the row in the range of a replay or an audit.")
            .list());
  }

  /** Without the checks that keep their rows, unless one of them may cover a misfit. */
  public Validation deciding() {
    return !misfits.isEmpty()
        ? this
        : new Validation(
            isNeeded,
            checks.stream().filter(each -> !each.rule().keepsRow()).toList(),
            ahead,
            misfits,
            followed,
            shown,
            showsOnlyTarget,
            rejected);
  }

  public List<RowCheck> checks(RowCheck.Otherwise otherwise) {
    return checks.stream().map(Check::rule).filter(rule -> rule.otherwise() == otherwise).toList();
  }

  /** True if it can set aside a change that has a key and an order. */
  boolean setsChangesAside() {
    return !unfollowed().isEmpty()
        || checks(RowCheck.Otherwise.SET_ASIDE).stream()
            .anyMatch(check -> !ChangeChecks.isOwn(check));
  }

  public boolean has(RowCheck.Otherwise otherwise) {
    return !checks(otherwise).isEmpty();
  }

  /** The misfits for which a row is set aside. */
  public List<ComputedColumn> unfollowed() {
    return misfits.stream().filter(each -> !followed.contains(each)).toList();
  }

  List<DerivedColumn> derivedColumns(BoundConsumer consumer) {
    return rejected == null
        ? List.of()
        : shown.stream()
            .flatMap(column -> column.leaves(""))
            .map(
                path ->
                    new DerivedColumn(rejected.name(), SOURCE_ROW, consumer.source().name(), path))
            .toList();
  }
}
