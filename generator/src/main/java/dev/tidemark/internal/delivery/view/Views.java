package dev.tidemark.internal.delivery.view;

import static dev.tidemark.internal.value.Sequences.optional;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.ErasurePlan;
import dev.tidemark.internal.delivery.plan.RollupPlan;
import dev.tidemark.internal.delivery.plan.SessionsPlan;
import dev.tidemark.internal.delivery.plan.ViewPlan;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.syntax.Expressions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The operators that keep the views of a table up from its change. */
public final class Views {
  private Views() {}

  /** Those of the target. They come once it is written. */
  public static List<Operator> of(Context context, Delta delta) {
    List<RollupPlan> outliving =
        context.consumer().outlivesTarget() ? context.plan().rollups() : List.of();
    Statement older =
        Statement.of(
            outliving.stream()
                .map(plan -> new OlderPeriods(context, plan, delta).readState())
                .toList());
    return List.of(
        Operator.applying(older),
        new Operator() {
          @Override
          public Statement stage() {
            return Statement.of(each(context, delta, Condition.NONE).map(Operator::stage).toList());
          }

          @Override
          public Statement apply() {
            return keepUp(context, delta, Condition.NONE, Operator::apply);
          }

          @Override
          public Statement repair() {
            return keepUp(context, delta, Condition.NONE, Operator::repair);
          }
        });
  }

  /**
   * Runs the views of one table.
   *
   * @param basisIsNew true if that table was itself filled again; no condition if it never is
   */
  static Statement keepUp(
      Context context, Delta delta, Condition basisIsNew, Function<Operator, Statement> phase) {
    Stream<Operator> views = each(context, delta, basisIsNew);
    return Statement.when(
            Condition.any(Variables.AFRESH.holds(), delta.isNotEmpty()),
            Statement.when(
                Variables.AFRESH.holds(),
                Statement.comment("To start afresh, the whole table is fed in as a change."),
                delta.feed()),
            Statement.of(views.map(phase).toList()))
        .onlyIf(!delta.views().isEmpty());
  }

  private static Stream<Operator> each(Context context, Delta delta, Condition basisIsNew) {
    return delta.views().stream()
        .map(
            view ->
                view instanceof RollupPlan rollup
                    ? new MaintainRollup(context, rollup, delta, basisIsNew)
                    : new MaintainSessions(context, (SessionsPlan) view, delta));
  }

  static Condition isStale(Table table) {
    return Variables.STALE.has(Sql.string(table.name().toString()));
  }

  /** The rows of the change that a view goes by. */
  static Condition isWhole(Variable afresh) {
    return Delta.WHOLE.eq(afresh);
  }

  /** Adds a hint to errors that one row can cause. */
  static Statement explained(Summary summary, Statement statement) {
    return Context.explained(
        summary.userSql().map(UserSql::text).anyMatch(Expressions::canFailOnARow), statement);
  }

  static Statement stage(Summary summary, String table, Select rows) {
    return explained(summary, rows.into(table));
  }

  /**
   * Deletes a listed key's own groups where they outlast its rows: in the periods that have expired
   * from the target, and in revisions.
   */
  public static Statement eraseGroups(Context context) {
    ErasurePlan erasure = context.plan().watches().erasure();
    if (erasure == null) {
      return Statement.NOTHING;
    }
    Row old = context.as().old();
    List<Statement> deletes = new ArrayList<>();
    List<Condition> due = new ArrayList<>(List.of(Variables.ERASING.holds()));
    for (RollupPlan plan : context.plan().rollups()) {
      Condition listed =
          Condition.any(
              context.source().erasures().stream()
                  .flatMap(
                      each ->
                          erasure.groupsHolding(plan.rollup(), each.key()).stream()
                              .map(
                                  group ->
                                      old.column(group.column().name())
                                          .isIn(context.pinned(each.keys()))))
                  .toList());
      if (!listed.isAbsent()) {
        // Revisions that were switched off for a while may have missed an erasure.
        optional(plan.revisions()).forEach(table -> due.add(isStale(table)));
        (context.consumer().outlivesTarget()
                ? plan.watched().stream().map(ViewPlan.Kept::table).toList()
                : optional(plan.revisions()))
            .forEach(
                table ->
                    deletes.add(
                        Dml.delete(
                            old.of(table.name()), PartitionSql.ifRequired(table, old), listed)));
      }
    }
    return Statement.section(
            "Erase those keys' groups where they outlast the target's rows.",
            Statement.when(Condition.any(due), Statement.of(deletes)))
        .onlyIf(!deletes.isEmpty());
  }
}
