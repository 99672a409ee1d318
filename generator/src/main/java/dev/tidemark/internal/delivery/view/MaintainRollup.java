package dev.tidemark.internal.delivery.view;

import static dev.tidemark.internal.value.Sequences.concat;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.PartitionSet;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.RollupDefinition;
import dev.tidemark.internal.delivery.plan.AggregateStrategy;
import dev.tidemark.internal.delivery.plan.AuditScope;
import dev.tidemark.internal.delivery.plan.RollupPlan;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Table;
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
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Brings one rollup up to date with a change of its basis. */
record MaintainRollup(Context context, RollupPlan plan, Delta delta, Condition basisIsNew)
    implements Operator {
  /** True if every period of the rollup is written again. */
  private static final Variable REBUILD = Variables.flag("rebuild");

  /**
   * Totals that are made from the parts and other measures list the sums a second time. A wider
   * rollup stages them once instead, because a procedure's length is limited.
   */
  private static final int MOST_LISTED_TWICE = 100;

  private Rollup rollup() {
    return plan.rollup();
  }

  private RollupDefinition definition() {
    return new RollupDefinition(rollup());
  }

  private RollupWrite writer() {
    return new RollupWrite(context, plan, delta.slices(), definition()::isWhole, "");
  }

  private RollupTotals totals() {
    return new RollupTotals(context, plan, writer(), definition()::isWhole);
  }

  private Row row() {
    return definition().row();
  }

  @Override
  public Statement apply() {
    return section(
        true,
        touched ->
            touched.setFrom(
                definition().period(row()),
                Delta.WHOLE.not(),
                delta.rows(row()),
                Condition.any(Delta.WHOLE.not(), REBUILD.holds())));
  }

  /**
   * It writes the periods that the audit has compared too, and no others: elsewhere the target may
   * be wrong and the rollup right.
   */
  @Override
  public Statement repair() {
    return section(
        false,
        touched -> {
          Expr period = Sql.name(Rollup.PERIOD);
          Expr first = definition().period(Sql.parameter(AuditScope.START_PARAMETER));
          Expr last =
              definition().period(Times.safeJustBefore(Sql.parameter(AuditScope.END_PARAMETER)));
          Select known =
              Select.of(definition().period(row()).as(period), Delta.WHOLE)
                  .from(delta.rows(row()))
                  .unionAll(
                      Select.of(row().column(Rollup.PERIOD), Condition.TRUE)
                          .from(row().of(rollup().table().name()))
                          .where(PartitionSql.ifRequired(rollup().table(), row())));
          return touched.setFrom(
              period,
              known.rows(),
              Condition.any(
                  Delta.WHOLE.not(),
                  period.between(Choices.ifNull(first, period), Choices.ifNull(last, period))));
        });
  }

  /**
   * @param spansRebuild true if the range of periods that it finds has all of them in a rebuild
   */
  private Statement section(boolean spansRebuild, Function<PartitionSet, Statement> findPeriods) {
    Table parts = plan.parts();
    RollupWrite writer = writer();
    boolean prunes = plan.prunes() && (!plan.recomputed().isEmpty() || rereadsMerged());
    boolean hasOthers = plan.subtracted().size() < plan.strategies().size();
    boolean throughParts =
        spansRebuild
            && parts != null
            && rollup().basis().table().expiry() == null
            && (!hasOthers || plan.strategies().size() <= MOST_LISTED_TWICE);
    Statement periods =
        !rollup().hasPeriods()
            ? Statement.NOTHING
            : Statement.of(
                Statement.comment(
                    "Only the periods of the change are written again, and always the period NULL,"
                        + " which a list can't hold."),
                findPeriods.apply(writer.touched()));
    Condition due =
        Condition.any(REBUILD.holds(), writer.touched().list().has(Sql.name(Rollup.PERIOD)));
    OlderPeriods older =
        context.consumer().outlivesTarget() ? new OlderPeriods(context, plan, delta) : null;
    Statement revise = revise(spansRebuild);
    return Statement.section(
        "Keep up " + rollup().table().brief() + ".",
        story(),
        REBUILD.set(Condition.any(Views.isStale(rollup().table()), basisIsNew)),
        periods,
        new Statement.Choice(
            REBUILD.holds(),
            Statement.of(
                writer.empty(rollup().table()), prunes ? reach().everywhere() : Statement.NOTHING),
            prunes && rollup().hasPeriods() ? reachTouched() : Statement.NOTHING),
        parts == null
            ? Statement.NOTHING
            : Statement.when(Variables.AFRESH.holds(), writer.empty(parts)),
        throughParts
            ? writer.writeThroughParts(
                totals().ofParts(delta.rows(row()), Views.isWhole(Variables.AFRESH)),
                stageTotals(writer.inRange(due)).onlyIf(hasOthers),
                writer.inRange(due),
                revise.onlyIf(older == null))
            : Statement.of(
                stageTotals(null),
                writer.write(due.onlyIf(!plan.onlyRecomputes()), revise.onlyIf(older == null))),
        older == null ? Statement.NOTHING : Statement.of(older.keepUp(), writer.inSlices(revise)));
  }

  private Statement revise(boolean isCommit) {
    if (plan.revisions() == null) {
      return Statement.NOTHING;
    }
    AppendRevisions revisions =
        new AppendRevisions(context, plan, plan.revisions(), delta.slices());
    return revisions.write(
        writer().touched(), isCommit ? revisions.cause(REBUILD.holds()) : Mode.REPLAY.value());
  }

  /**
   * True if a commit that does not start afresh can make the stored values of merged measures
   * useless.
   */
  private boolean rereadsMerged() {
    return !plan.merged().isEmpty() && plan.rowsLeave();
  }

  /**
   * @param inParts the periods whose sums and counts the parts have already; null if the change
   *     must be added here
   */
  private Statement stageTotals(@Nullable Condition inParts) {
    RollupWrite writer = writer();
    RollupTotals totals = totals();
    From basis = row().of(rollup().basis().table().name());
    Condition inPeriods =
        Condition.all(
            plan.prunes()
                ? reach().has(row(), REBUILD.holds())
                : PartitionSql.ifRequired(rollup().basis().table(), row()),
            definition().test(this::isDue));
    Condition due = Views.isWhole(Variables.AFRESH);
    if (plan.onlyRecomputes()) {
      return writer.stage(totals.recomputed(basis, inPeriods));
    }
    if (!rereadsMerged()) {
      return writer.stage(
          totals.of(
              inParts == null
                  ? totals.added(delta.rows(row()), due, true)
                  : concat(
                      totals.inParts(inParts), totals.from(plan.merged(), delta.rows(row()), due)),
              totals.stored(plan.merged(), Variables.AFRESH.holds().not()),
              totals.from(plan.recomputed(), basis, inPeriods)));
    }
    String merged = "tidemark_merged_" + plan.position();
    Select rows = Select.of(row().columns(Column.names(plan.reads(plan.merged()))));
    Condition rereads = Condition.all(delta.go().isPositive(), Variables.AFRESH.holds().not());
    return Statement.of(
        new Statement.Choice(
            rereads,
            rows.from(basis).where(inPeriods).into(merged),
            rows.from(delta.rows(row())).where(due).into(merged)),
        writer.stage(
            totals.of(
                inParts == null
                    ? totals.added(delta.rows(row()), due, false)
                    : totals.inParts(inParts),
                totals.from(plan.merged(), row().of(merged), Condition.NONE),
                totals.stored(
                    plan.merged(),
                    Condition.all(delta.go().isZero(), Variables.AFRESH.holds().not())),
                totals.from(plan.recomputed(), basis, inPeriods))));
  }

  private Condition isDue(Expr period) {
    return Condition.any(REBUILD.holds(), writer().touched().list().has(period), period.isNull());
  }

  private TimeReach reach() {
    return new TimeReach(rollup().basis(), "partition");
  }

  private Statement reachTouched() {
    Expr period = Sql.name(Rollup.PERIOD);
    return reach()
        .setFrom(
            reach()
                .stretches(
                    definition().start(period),
                    definition().end(period),
                    From.unnest(writer().touched().list(), Rollup.PERIOD)));
  }

  /** Says how each measure is kept up, and why. */
  private List<String> story() {
    String basis =
        rollup().basis().table().name().equals(context.consumer().target().name())
            ? "target"
            : "table of sessions";
    String source = (plan.prunes() ? "the touched days of the " : "the whole ") + basis;
    Map<String, List<String>> sentences = new LinkedHashMap<>();
    for (AggregateStrategy strategy : plan.strategies()) {
      String how =
          strategy instanceof AggregateStrategy.Recomputed recomputed
              ? "recomputed from " + source + ", because " + recomputed.reason()
              : strategy instanceof AggregateStrategy.Merged && plan.rowsLeave()
                  ? "merged with the old totals, but recomputed from " + source + " if a row leaves"
                  : "added " + (plan.rowsLeave() ? "and subtracted" : "to the old totals");
      sentences
          .computeIfAbsent(how, unused -> new ArrayList<>())
          .add(strategy.measure().column().name());
    }
    if (sentences.size() == 1) {
      return sentences.keySet().stream().map(how -> "Each measure is " + how + ".").toList();
    }
    return sentences.entrySet().stream()
        .map(
            each ->
                (each.getValue().size() == 1 ? "The measure " : "The measures ")
                    + Text.some(each.getValue())
                    + (each.getValue().size() == 1 ? " is " : " are ")
                    + each.getKey()
                    + ".")
        .toList();
  }
}
