package dev.tidemark.internal.delivery.script;

import static dev.tidemark.internal.value.Sequences.append;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.ReportDifferences;
import dev.tidemark.internal.delivery.core.State;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.Copies;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.KeyPlan;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.protocol.LogRun;
import dev.tidemark.internal.delivery.rows.Redefinition;
import dev.tidemark.internal.delivery.rows.RowFlags;
import dev.tidemark.internal.delivery.rows.RowSteps;
import dev.tidemark.internal.delivery.rows.SetAside;
import dev.tidemark.internal.delivery.rows.StageBatch;
import dev.tidemark.internal.delivery.rows.Unlisting;
import dev.tidemark.internal.delivery.sink.Erase;
import dev.tidemark.internal.delivery.sink.FirstCall;
import dev.tidemark.internal.delivery.sink.FollowLookups;
import dev.tidemark.internal.delivery.sink.TargetOperator;
import dev.tidemark.internal.delivery.sink.Withdraw;
import dev.tidemark.internal.delivery.source.FormerMembers;
import dev.tidemark.internal.delivery.source.HoldCalls;
import dev.tidemark.internal.delivery.source.ReadSource;
import dev.tidemark.internal.delivery.source.Restart;
import dev.tidemark.internal.delivery.source.SourceGuard;
import dev.tidemark.internal.delivery.source.SourceOffsets;
import dev.tidemark.internal.delivery.source.WatchTables;
import dev.tidemark.internal.delivery.view.ViewState;
import dev.tidemark.internal.delivery.view.Views;
import dev.tidemark.internal.sql.Condition;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The operators of a consumer's commit, in their order. */
record Operators(Context context, Delta delta, TargetOperator target) {
  static Operators of(ConsumerPlan plan, @Nullable Replay replay) {
    Context context = Context.of(plan, replay);
    Delta delta = Delta.ofTarget(plan);
    return new Operators(context, delta, TargetOperator.of(context, delta));
  }

  ReadSource read() {
    boolean gainsTime = context.plan().stagesBatchAtOnce() && context.source().eventTime() != null;
    return new ReadSource(
        context,
        rows -> gainsTime ? RowSteps.passed(context, rows).targetRows(Condition.NONE) : rows,
        gainsTime ? StageBatch.story(context, "") : List.of());
  }

  StageBatch batch() {
    return new StageBatch(context, target.story(), target.batch());
  }

  /** Those that find out where the consumer stands, and read the source. */
  private List<Operator> opening() {
    List<Operator> operators =
        new ArrayList<>(
            List.of(
                SourceOffsets.of(context),
                target.memory(),
                read(),
                new Restart(context),
                new FormerMembers(context),
                new WatchTables(context)));
    if (context.erases()) {
      operators.add(new Unlisting(context));
    }
    return operators;
  }

  private SourceGuard guard() {
    return new SourceGuard(context, RowFlags.of(context)::withComputed);
  }

  /** A preview guards nothing, but its steps go by what the guard has stored. */
  List<Operator> ofPreview() {
    return append(
        opening(),
        new Operator() {
          @Override
          public void declare(State state) {
            guard().declare(state);
          }
        });
  }

  List<Operator> all() {
    List<Operator> operators = opening();
    operators.add(0, new HoldCalls(context));
    operators.addAll(List.of(Operator.staging(target.recall()), guard()));
    if (context.plan().rewrites().follows()) {
      operators.add(
          new Withdraw(
              context,
              delta,
              context.plan().target() instanceof KeyPlan keys ? new Copies(context, keys) : null,
              read().staged()));
    }
    operators.addAll(List.of(new Redefinition(context), batch(), new ReportDifferences(context)));
    if (context.plan().viewState() != null) {
      operators.add(new ViewState(context, context.plan().viewState(), delta));
    }
    operators.addAll(List.of(new FirstCall(context), new SetAside(context), target));
    if (context.erases()) {
      operators.add(new Erase(context, delta));
    }
    if (context.plan().watches().lookups() != null) {
      operators.add(new FollowLookups(context, context.plan().watches().lookups(), delta));
    }
    operators.addAll(Views.of(context, delta));
    operators.add(Operator.applying(Views.eraseGroups(context)));
    return logged(operators, LogRun.Entry.of(context));
  }

  /** Those of a commit that leaves the target as it is. */
  List<Operator> ofViews() {
    List<Operator> operators =
        new ArrayList<>(
            List.of(
                Operator.staging(Variables.END.set(Variables.WATERMARK)),
                new ViewState(context, requireNonNull(context.plan().viewState()), delta),
                Operator.applying(delta.cut(Condition.NONE, Condition.NONE))));
    operators.addAll(Views.of(context, delta));
    return logged(operators, LogRun.Entry.REBUILD);
  }

  private List<Operator> logged(List<Operator> operators, LogRun.Entry entry) {
    if (context.plan().runLog() != null) {
      operators.add(new LogRun(context, context.plan().runLog(), entry));
    }
    return operators;
  }
}
