package dev.tidemark.internal.delivery.source;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.ReportDifferences;
import dev.tidemark.internal.delivery.core.State;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.KnownDifference;
import dev.tidemark.internal.delivery.plan.RewritePlan;
import dev.tidemark.internal.delivery.plan.Watches;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Notices a source that was swapped or rewritten, of which APPENDS shows nothing. A source that
 * only grows is judged by its counts and its metadata alone.
 *
 * @param withComputed adds the named computed columns to rows of the source
 */
public record SourceGuard(Context context, BiFunction<Select, Set<String>, Steps> withComputed)
    implements Operator {
  private static final Variable REVISION = Variables.text("revision");
  private static final Variable SEEN = Variables.text("seen_revision");
  private static final Variable DOUBTED = Variables.time("doubted_until");

  private RewritePlan plan() {
    return context.plan().rewrites();
  }

  /** Null unless the source is written by a consumer whose updates matter. */
  private @Nullable BoundConsumer upstream() {
    return plan().looks() ? context.consumer().upstream() : null;
  }

  @Override
  public void declare(State state) {
    if (plan().looks()) {
      state.reads.put(Variables.STOPPED, State.keptUp(Watermark.OVERWRITTEN_AT).isTrue());
      state.next.put(Variables.STOPPED, Condition.FALSE);
    }
    if (plan().follows()) {
      state.reads.put(Variables.REWRITTEN, Condition.FALSE);
      state.next.put(Variables.REWRITTEN, Condition.FALSE);
    }
    if (upstream() != null) {
      state.reads.put(SEEN, Sql.name(RewritePlan.UPSTREAM_REVISION));
      state.writes.put(RewritePlan.UPSTREAM_REVISION, REVISION);
      state.keep(DOUBTED, RewritePlan.DOUBTED_UNTIL);
    }
  }

  @Override
  public Statement start() {
    BoundConsumer upstream = upstream();
    if (upstream == null) {
      return Statement.NOTHING;
    }
    Expr replayed = Jsons.json(Sql.name(Watermark.REPLAYED_AT));
    return Statement.of(
        Statement.comment(
            upstream.address()
                + " updates rows only when this changes. Until then, a partition that gains rows"
                + " has no other change."),
        Statement.setFrom(
            Map.of(
                REVISION,
                Watches.followsLookups(upstream)
                    ? Texts.joined(replayed, Sql.name(Watches.LOOKUPS_VERSION))
                    : replayed),
            From.table(upstream.watermark())),
        DOUBTED.set(Choices.choose(REVISION.eq(SEEN), DOUBTED, Times.now())));
  }

  @Override
  public Statement stage() {
    if (context.consumer().shards() != null) {
      return ofShards();
    }
    return Statement.section(
        "Stop if another table has taken the source's name"
            + (!plan().looks()
                ? ", even during the reading."
                : plan().follows()
                    ? ". Find the partitions that have lost or changed rows."
                    : ", or if it has lost or changed rows."),
        stopIfSwapped(context),
        plan().looks()
            ? Statement.when(
                Condition.all(
                    Mode.CALL.holds(),
                    Variables.WATERMARK.isNotNull().onlyIf(context.consumer().backfills())),
                look())
            : Statement.NOTHING);
  }

  private Statement ofShards() {
    Map<Variable, Expr> figures =
        new LinkedHashMap<>(Map.of(Variables.REWRITTEN, Aggregates.countRows().gt(0)));
    figures.putAll(new SourceParts(context).spanning(Redelivery.PARTS));
    return Statement.section(
        "Find the days that were delivered from another shard, or from an earlier state of this"
            + " one.",
        Statement.when(
            Condition.all(Mode.CALL.holds(), ShardOffsets.CHANGED.hasAny()),
            Statement.require(
                SourceOffsets.of(context).wasSwapped().not(),
                context.stopped("a shard was replaced while it was being read. Call it again.")),
            Statement.setFrom(figures, ShardOffsets.redelivered())));
  }

  static Statement stopIfSwapped(Context context) {
    return ReadSource.stopIf(
        Condition.all(Mode.CALL.holds(), SourceOffsets.of(context).wasSwapped()),
        List.of(
            Sql.string(
                context.stopped("its source was recreated or swapped after the watermark."))));
  }

  private Statement look() {
    SourceComparison comparison = new SourceComparison(context, withComputed);
    Statement stop =
        Statement.when(
            Variables.REWRITTEN.holds(),
            new ReportDifferences(context).stop(KnownDifference.REWRITE));
    return comparison
        .glance()
        .before(
            Condition.any(
                Variables.STOPPED.holds(), Variables.START.le(DOUBTED).onlyIf(upstream() != null)),
            new Statement.Handled(
                plan().follows()
                    ? comparison.run(new SourceParts(context).spanning(Redelivery.PARTS))
                    : Statement.of(comparison.run(Map.of()), stop),
                Statement.of(
                    Statement.comment(
                        "The next call must look again, even if the partition has gained rows by"
                            + " then."),
                    context.markStopped())));
  }
}
