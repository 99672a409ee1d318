package dev.tidemark.internal.delivery.view;

import static dev.tidemark.internal.value.Sequences.append;
import static dev.tidemark.internal.value.Sequences.concat;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.PartitionSet;
import dev.tidemark.internal.delivery.core.Slices;
import dev.tidemark.internal.delivery.core.Span;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.RollupDefinition;
import dev.tidemark.internal.delivery.plan.RollupPlan;
import dev.tidemark.internal.delivery.plan.RunLog;
import dev.tidemark.internal.delivery.source.Restart;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Revisions;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Windows;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Compares a rollup with the last revision of each group, and appends what differs. So it does not
 * matter how the rollup came by its figures.
 */
record AppendRevisions(Context context, RollupPlan plan, Table revisions, Slices slices) {

  /** The cause of a commit's revisions. If it has several, the rarest is given. */
  Expr cause(Condition rebuilds) {
    Condition tookRows = Variables.REMOVED.isPositive();
    Map<Condition, Expr> causes = new LinkedHashMap<>();

    causes.put(
        Condition.all(
            Condition.any(rebuilds, Views.isStale(revisions)),
            Variables.WATERMARK.isNotNull().onlyIf(!context.consumer().backfills())),
        Sql.string(Revisions.REBUILD));
    if (!context.redelivers().isAbsent()) {
      causes.put(context.redelivers(), Sql.string("rewrite"));
    }
    if (context.erases()) {
      causes.put(Condition.all(Variables.ERASING.holds(), tookRows), Sql.string("erasure"));
    }
    if (context.plan().watches().lookups() != null) {
      causes.put(Condition.all(Variables.FOLLOWING.holds(), tookRows), Sql.string("lookup"));
    }
    return Restart.kindOfRun(context, Choices.firstThatHolds(causes, Sql.string(RunLog.APPEND)));
  }

  /**
   * Comes once a slice of the rollup is written. A commit that starts afresh compares every period.
   */
  Statement write(PartitionSet touched, Expr cause) {
    Rollup rollup = plan.rollup();
    Expr period = Sql.name(Rollup.PERIOD);
    TypeKind kind = new RollupDefinition(rollup).periodKind();
    Condition afresh = Variables.AFRESH.holds();
    Span all = Span.named("period", kind);
    Condition isDue =
        Condition.all(
                Condition.any(
                    period.between(
                        Choices.choose(afresh, all.lowest(), touched.first()),
                        Choices.choose(afresh, all.highest(), touched.last())),
                    period.isNull()),
                Condition.any(afresh, touched.list().has(period), period.isNull()),
                slices.hasRow(period, kind).onlyIf(Delta.isSliced(plan)))
            .onlyIf(rollup.hasPeriods());
    List<Expr> keys = Sql.names(rollup.keyNames());
    List<Expr> own = Sql.names(rollup.columnNames());
    Expr group = Sql.name(Revisions.GROUP);
    Expr number = Sql.name(Revisions.NUMBER);
    Condition isRemoved = Sql.flag(Revisions.IS_REMOVED);
    Row old = context.as().old();
    Select sides =
        Select.of(concat(own, List.of(isRemoved, group, number)))
            .from(old.of(revisions.name()))
            .unionAll(
                Select.of(concat(own, List.of(Condition.FALSE, Jsons.shortDigest(keys), Sql.NULL)))
                    .from(old.of(rollup.table().name()))
                    .where(PartitionSql.ifRequired(rollup.table(), Row.BARE)));
    Expr text = Sql.name("tidemark_text");
    Steps steps = Steps.from(Row.BARE, "tidemark_sides", sides);
    List<Expr> compared =
        Jsons.exactly(
            revisions.columns().subList(0, own.size()), column -> Sql.name(column.name()));
    steps.add(
        "tidemark_due",
        steps.passing(Jsons.jsonOf(append(compared, isRemoved)).as(text)).where(isDue));

    List<Expr> cells =
        concat(
            keys,
            own.stream()
                .skip(keys.size())
                .map(measure -> Choices.only(number.isNull(), measure))
                .toList(),
            List.of(
                Times.now(),
                cause,
                number.isNotNull(),
                group,
                Choices.ifNull(
                    Windows.among(Aggregates.max(number), group).plus(Sql.ONE), firstNumber())));
    Condition isNews =
        Condition.all(
            Windows.number(List.of(group), List.of(number.descending())).eq(1),
            isRemoved.not(),
            Condition.any(
                number.isNotNull(),
                text.isDistinctFrom(
                    Windows.over(
                        Windows.after(text), List.of(group), List.of(number.descending())))));
    return Statement.of(
        Statement.comment(
            "Add a revision for each group that has changed or is gone. The rollup's own row has no"
                + " number."),
        Dml.insert(
            revisions.name(),
            Column.names(revisions.columns()),
            steps.last(cells).qualify(isNews)));
  }

  /**
   * It is 0 if earlier commits did not keep the revisions, so that {@code _as_of} can refuse their
   * time.
   */
  private Expr firstNumber() {
    return Choices.choose(
        Condition.all(Views.isStale(revisions), Variables.WATERMARK.isNotNull()),
        Sql.ZERO,
        Sql.ONE);
  }
}
