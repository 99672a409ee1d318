package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The statements that bring one rollup up to date with a change of its basis. */
final class RollupUpkeep {

  private static final String MERGED = "tidemark_merged";
  private static final Variable REBUILD = Variable.of("tidemark_rebuild", TypeKind.BOOL);
  private static final Variable RECOUNT = Variable.of("tidemark_recount", TypeKind.BOOL);

  private final RollupPlan plan;
  private final Rollup rollup;
  private final Delta delta;
  private final Periods periods;
  private final RollupTotals totals;
  private final Row row;
  private final RollupWrite writer;
  private final RollupState state;
  private final Scope scope;

  RollupUpkeep(RollupPlan plan, Scope scope, Delta delta) {
    this.scope = scope;
    this.state = new RollupState(plan.consumer());
    this.plan = plan;
    this.rollup = plan.rollup();
    this.delta = delta;

    this.periods = new Periods(plan.consumer(), rollup);
    this.totals = new RollupTotals(plan, periods, periods::isWhole);
    this.writer = new RollupWrite(plan, periods, periods::isWhole);
    this.row = Row.beside(rollup.basis().table().columns());
  }

  Statement section() {
    OlderPeriods older =
        plan.consumer().outlivesTarget() ? new OlderPeriods(plan, periods, scope, delta) : null;
    return new Statement.Section(
        "Keep up the rollup " + rollup.table().name().brief() + ".",
        plan.story(delta.removes()),
        Statement.of(
            checkState(),
            older == null ? Statement.NOTHING : older.readState(),
            Statement.when(
                scope.repairs()
                    ? Condition.NONE
                    : Condition.any(startsAfresh(), delta.isNotEmpty()),
                new Statement.Block(
                    Statement.of(findPeriods(), stageTotals(), write()), List.of())),
            older == null ? Statement.NOTHING : older.keepUp()));
  }

  private Statement checkState() {
    Table parts = plan.parts();
    Expr stale = state.isStale(plan, rollup.table(), delta);
    // A row that was edited by hand is in the sums with its earlier values, so it can't be
    // subtracted.
    Condition doubtful =
        scope.repairs()
            ? Condition.TRUE
            : scope instanceof Scope.Range ? delta.hasRemoved() : Condition.NONE;
    Map<Variable, Expr> tests = new LinkedHashMap<>(Map.of(REBUILD, stale));
    if (parts != null) {
      tests.put(RECOUNT, Condition.any(doubtful, state.isStale(plan, parts, delta)));
    }
    return Statement.of(
        Statement.comment(
            "A table that is new or changed, or is not as the last commit left it, is filled from"
                + " the whole "
                + plan.basisNoun()
                + "."),
        Seal.unlessIntact(scope, tests));
  }

  private Condition startsAfresh() {
    return Condition.any(
        REBUILD.isTrue(), plan.parts() == null ? Condition.NONE : RECOUNT.isTrue());
  }

  /** True if a commit that is no rebuild can read the target. */
  private boolean readsPeriods() {
    return !plan.of(Way.Recomputed.class).isEmpty()
        || (!plan.of(Way.Merged.class).isEmpty() && rereadsMerged());
  }

  /**
   * True if the old values of the merged measures can be of no use, in a commit that is no rebuild.
   */
  private boolean rereadsMerged() {
    return delta.removes() || scope.repairs();
  }

  private boolean onlyRecomputes() {
    return plan.of(Way.Recomputed.class).size() == plan.ways().size();
  }

  private Statement findPeriods() {
    boolean prunes = readsPeriods() && periods.prune() && !alwaysStartsAfresh();
    return new Statement.Choice(
        REBUILD.isTrue(),
        Statement.of(
            scope.repairs() ? Statement.NOTHING : state.requireOwnRows(rollup.table()),
            writer.empty(rollup.table()),
            prunes && onlyRecomputes() ? periods.reach().everywhere() : Statement.NOTHING),
        !rollup.hasPeriods()
            ? Statement.NOTHING
            : Statement.when(
                plan.parts() == null || scope.repairs() ? Condition.NONE : delta.isNotEmpty(),
                Statement.comment(
                    "Only the periods of the change are written again, and always the period NULL,"
                        + " which a list can't hold."),
                scope.repairs()
                    ? periods
                        .touched()
                        .setFrom(Sql.name(Rollup.PERIOD), periodsToRepair().rows(), Condition.NONE)
                    : periods
                        .touched()
                        .setFrom(periods.of(row), delta.rows().apply(row), Condition.NONE),
                prunes ? periods.reachTouched() : Statement.NOTHING));
  }

  /**
   * Those that the audit has compared, and no others: elsewhere the target may be wrong and the
   * rollup right.
   */
  private Select periodsToRepair() {
    Expr period = Sql.name(Rollup.PERIOD);
    Expr first = periods.of(Sql.parameter(Audit.START_PARAMETER));
    Expr last = periods.of(Times.safeJustBefore(Sql.parameter(Audit.END_PARAMETER)));
    Select known =
        Select.of(periods.of(row).as(Rollup.PERIOD))
            .from(target())
            .where(everyTargetRow())
            .unionAll(
                Select.of(row.column(Rollup.PERIOD))
                    .from(row.of(rollup.table().name()))
                    .where(PartitionSql.ifRequired(rollup.table(), row)));
    Select audited =
        Select.of(period)
            .from(known.rows())
            .where(period.between(Choices.ifNull(first, period), Choices.ifNull(last, period)));
    return scope instanceof Scope.Range
        ? audited.unionAll(Select.of(periods.of(row)).from(delta.rows().apply(row)))
        : audited;
  }

  private boolean alwaysStartsAfresh() {
    return scope.repairs() && plan.parts() != null;
  }

  private Statement stageTotals() {
    if (onlyRecomputes()) {
      return writer.stage(totals.plain(target(), targetRowsToRead(REBUILD.isTrue())));
    }
    Table parts = plan.parts();
    Statement afresh =
        Statement.of(
            parts == null ? Statement.NOTHING : writer.empty(parts),
            writer.stage(totals.plain(target(), everyTargetRow())));
    return alwaysStartsAfresh()
        ? afresh
        : new Statement.Choice(startsAfresh(), afresh, fromChange());
  }

  private Statement fromChange() {
    From change = delta.rows().apply(row);
    Condition read = targetRowsToRead(Condition.NONE);
    List<Way.Merged> merged = plan.of(Way.Merged.class);
    if (merged.isEmpty() || !rereadsMerged()) {
      return writer.stage(totals.all(delta, change, writer::touched, Condition.NONE, read));
    }
    Function<From, Select> rows =
        from ->
            Select.of(row.columns(plan.reads(merged).stream().map(Column::name).toList()))
                .from(from);
    Condition rereads = scope.repairs() ? Condition.TRUE : delta.hasRemoved();
    return Statement.of(
        new Statement.Choice(
            rereads,
            new Statement.Stage(MERGED, rows.apply(target()).where(read)),
            new Statement.Stage(MERGED, rows.apply(change))),
        writer.stage(totals.all(delta, row.of(MERGED), writer::touched, rereads.not(), read)));
  }

  private Statement write() {
    return writer.of(
        totals,
        startsAfresh(),
        period ->
            plan.parts() == null
                ? Condition.NONE
                : isDue(period, REBUILD.isTrue())
                    .noted(
                        "A recount has the totals of every period, but leaves a sound rollup's"
                            + " other periods alone."));
  }

  private Condition isDue(Expr period, Condition all) {
    return Condition.any(all, periods.touched().inList(period), period.isNull());
  }

  private Condition targetRowsToRead(Condition all) {
    return Condition.all(
        periods.prune() ? periods.reach().has(row, all) : everyTargetRow(),
        periods.test(row, period -> isDue(period, all)));
  }

  private Condition everyTargetRow() {
    return PartitionSql.ifRequired(rollup.basis().table(), row);
  }

  private From target() {
    return row.of(rollup.basis().table().name());
  }
}
