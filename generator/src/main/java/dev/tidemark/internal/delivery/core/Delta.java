package dev.tidemark.internal.delivery.core;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;
import static dev.tidemark.internal.value.Sequences.prepend;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.RollupPlan;
import dev.tidemark.internal.delivery.plan.ViewPlan;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Variable;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a commit takes out of a table and puts into it. Whatever hangs on that table is
 * kept up from this alone, and all of them are written in the same slices.
 *
 * @param table the temporary table of those rows
 * @param columns those that the views and the slices need, after the {@link #SIGN} and {@link
 *     #WHOLE}
 * @param place the column by which the basis itself is written in slices, if it is
 */
public record Delta(
    Table basis,
    String table,
    List<Column> columns,
    List<? extends ViewPlan> views,
    @Nullable Column place,
    Slices slices,
    Variable come,
    Variable go) {
  /** 1 for a row that comes, and -1 for one that goes. */
  public static final Expr SIGN = Sql.name(ChangeSteps.SIGN);

  public static final Condition COMES = SIGN.gt(0);
  public static final Condition GOES = SIGN.lt(0);

  /** True for a row of the whole basis, which is fed to the views that start afresh. */
  public static final Condition WHOLE = Sql.flag("tidemark_whole");

  /**
   * The target is written in slices, unless a partition is a day of arrival, which no device's
   * clock decides.
   */
  public static Delta ofTarget(ConsumerPlan plan) {
    BoundConsumer consumer = plan.consumer();
    Column place = consumer.place();
    boolean byArrival =
        place != null
            && requireNonNull(consumer.target().partition()).granularity()
                == Partition.Granularity.DAY
            && Stream.concat(
                    Stream.of(Appends.COMMITTED_AT),
                    consumer.source().arrivalClocks().stream().map(clock -> clock.column().root()))
                .anyMatch(
                    name ->
                        !consumer.source().isReplaced(name)
                            && place.equals(consumer.carrierOf(name)));
    return of(
        plan,
        consumer.target(),
        "tidemark_change",
        byArrival ? null : place,
        plan.views(),
        Variables.WRITTEN,
        Variables.REMOVED);
  }

  public static Delta of(
      ConsumerPlan plan,
      Table basis,
      String table,
      @Nullable Column place,
      List<? extends ViewPlan> views,
      Variable come,
      Variable go) {
    Map<Table, Column> sliced = new LinkedHashMap<>();
    if (place != null && Slices.areNeeded(basis)) {
      sliced.put(basis, place);
    }
    Set<String> wanted = new HashSet<>();
    for (ViewPlan view : views) {
      view.wanted().forEach(column -> wanted.add(column.name()));
      if (view instanceof RollupPlan rollup && isSliced(rollup)) {
        sliced.put(rollup.rollup().table(), requireNonNull(rollup.rollup().time()));
      }
    }
    sliced.values().forEach(column -> wanted.add(column.name()));
    // A history is written between the target and its views, so it must leave their slices alone.
    boolean isHistory = plan.consumer().targetAndHistory().indexOf(basis) > 0;
    return new Delta(
        basis,
        table,
        basis.columns().stream().filter(column -> wanted.contains(column.name())).toList(),
        views,
        sliced.get(basis),
        Slices.of(sliced, isHistory ? "history_" : "", plan.thresholds()),
        come,
        go);
  }

  public static boolean isSliced(RollupPlan plan) {
    return plan.isByPeriod(plan.rollup().table()) && Slices.areNeeded(plan.rollup().table());
  }

  public List<String> names() {
    return Column.names(columns);
  }

  public From rows(Row alias) {
    return alias.of(table);
  }

  public Condition isNotEmpty() {
    return Condition.any(come.isPositive(), go.isPositive());
  }

  /** The start of a select list for rows of the change. */
  public List<Expr> signed(Expr sign, List<Expr> values) {
    return concat(
        List.of(Row.BARE.select(ChangeSteps.SIGN, sign)),
        onlyIf(!views.isEmpty(), Condition.FALSE.as(WHOLE)),
        values);
  }

  /** The same for a later branch of a union, or for {@link #add}. */
  public List<Expr> unnamed(Expr sign, List<Expr> values) {
    return unnamed(sign, Condition.FALSE, values);
  }

  private List<Expr> unnamed(Expr sign, Condition isWhole, List<Expr> values) {
    return concat(Stream.of(sign, isWhole).limit(views.isEmpty() ? 1 : 2).toList(), values);
  }

  /** Without a view, only the slices of a large commit need the change. */
  public Statement ifNeeded(Condition isLarge, Statement statement) {
    return columns.isEmpty()
        ? Statement.NOTHING
        : Statement.when(isLarge.onlyIf(views.isEmpty()), statement);
  }

  /** For a commit that has nothing to write, but views to rebuild. */
  public Statement stageEmpty() {
    Location at = basis.at();
    return new Statement.Empty(
        table,
        concat(
            List.of(
                Column.of(ChangeSteps.SIGN, TypeKind.INT64, at),
                Column.of(WHOLE.sql(), TypeKind.BOOL, at)),
            columns));
  }

  /** Adds rows to the change that is staged already. */
  public Statement add(Select rows) {
    List<String> start =
        views.isEmpty() ? List.of(ChangeSteps.SIGN) : List.of(ChangeSteps.SIGN, WHOLE.sql());
    return Dml.insert(From.named(table), concat(start, names()), rows);
  }

  /** Adds those of the basis's rows that are about to go. */
  public Statement addRemoved(Row row, Condition... chosen) {
    return add(
        Select.of(unnamed(Sql.number(-1), Condition.FALSE, Sql.names(names())))
            .from(row.of(basis.name()))
            .where(chosen));
  }

  /** Adds the whole basis, as it is after the change. */
  public Statement feed() {
    return add(ofBasis(unnamed(Sql.ONE, Condition.TRUE, Sql.names(names()))));
  }

  private Select ofBasis(List<Expr> values) {
    Row row = Row.beside(basis.columns());
    return Select.of(values).from(row.of(basis.name())).where(PartitionSql.ifRequired(basis, row));
  }

  /**
   * Cuts the slices, once the change is staged.
   *
   * @param reachesAll true if rows that are not in the change yet may be written, in any partition
   */
  public Statement cut(Condition isLarge, Condition reachesAll) {
    List<Column> times = slices.times();
    Condition everywhere =
        Condition.any(
            Variables.AFRESH
                .holds()
                .onlyIf(
                    views.stream()
                        .anyMatch(view -> view instanceof RollupPlan rollup && isSliced(rollup))),
            reachesAll);
    Select days =
        ofBasis(
                prepend(
                    Sql.ZERO,
                    times.stream().map(time -> Aggregates.min(Sql.name(time.name()))).toList()))
            .groupBy(
                times.stream()
                    .map(time -> slices.unit(Sql.name(time.name()), time.kind()))
                    .toList());
    return slices.cut(
        From.named(table),
        Condition.any(isLarge, everywhere),
        Statement.when(
                everywhere,
                Statement.comment(
                    "A row with the sign 0 stands for each day of the table, and counts in no"
                        + " total."),
                Dml.insert(From.named(table), prepend(ChangeSteps.SIGN, Column.names(times)), days))
            .onlyIf(!everywhere.isAbsent()));
  }

  /** The same for the target, which is erased from and updated after its own change. */
  public Statement cut(Context context, Condition isLarge) {
    return cut(
        isLarge,
        Condition.any(
            Variables.ERASING.holds().onlyIf(context.erases() && !views.isEmpty()),
            Variables.FOLLOWING.holds().onlyIf(context.plan().watches().lookups() != null)));
  }

  /** Stages the change from these rows. */
  public Statement stage(Expr sign, List<Expr> values, From rows, Condition... chosen) {
    return Select.of(signed(sign, values)).from(rows).where(chosen).into(table);
  }

  /** For a replay, once it has counted its rows. */
  public Statement doubtIfRowsGo() {
    return Statement.when(go.isPositive(), Variables.AFRESH.set(Condition.TRUE))
        .onlyIf(!views.isEmpty());
  }

  /**
   * Writes the basis itself, if the condition holds. The body gets the test of a row under an
   * alias.
   */
  public Statement inSlices(Condition due, Function<Function<Row, Condition>, Statement> body) {
    Column time = place;
    return time == null
        ? Statement.when(due, body.apply(unused -> Condition.NONE))
        : slices.each(due, body.apply(row -> slices.hasRow(row.column(time.name()), time.kind())));
  }
}
