package dev.tidemark.internal.delivery.check;

import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.plan.RewritePlan;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.ShardedSource;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.problem.Problems;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks that a consumer can do what its {@code rewrites} and {@code old_rows} ask of it. */
record RewriteRules(BoundConsumer consumer, RewritePlan rewrites, Problems problems) {
  void check() {
    checkRewrites();
    checkOldRows();
  }

  private void checkShards(@Nullable String obstacle) {
    ConsumerSpec spec = consumer.spec();
    Dedupe dedupe = consumer.source().dedupe();
    ObjectName matched =
        Stream.concat(consumer.results().stream().map(Table::name), Stream.of(consumer.watermark()))
            .filter(consumer.source().name()::covers)
            .findFirst()
            .orElse(null);
    if (matched != null) {
      problems.error(
          spec.into().at(),
          "the wildcard "
              + consumer.source().brief()
              + " would match "
              + matched.brief()
              + ", and take its columns for those of the shards",
          "put the consumer's tables into another dataset");
    } else if (!rewrites.follows()) {
      problems.error(
          spec.at(),
          "a consumer of daily shards always follows their rewrites",
          "remove 'rewrites'");
    } else if (obstacle != null) {
      problems.error(
          spec.at(),
          consumer.address() + " must deliver a shard again when it changes, but " + obstacle,
          consumer.writes(ShardedSource.DAY)
              ? "remove that cause, or read the shards through their views"
              : "declare {name: " + ShardedSource.DAY + ", type: DATE} in the target");
    } else if (dedupe != null && dedupe.tieBreak() == Dedupe.TieBreak.ROW) {
      problems.error(
          dedupe.at(),
          "tie_break: row hashes all columns, and a consumer of shards has "
              + ShardedSource.DAY
              + " too, so it could keep another copy than the views do",
          "name the columns that break a tie in order_by");
    }
  }

  private void checkOldRows() {
    ConsumerSpec spec = consumer.spec();
    String obstacle =
        consumer.backfills()
            ? Replay.obstacle(consumer)
            : "it has 'start: now', and a replay would deliver the earlier rows too";
    if (spec.oldRows() == ConsumerSpec.OldRows.REPLAY && obstacle != null) {
      problems.error(
          spec.at(),
          consumer.address() + " can't replay by itself, because " + obstacle,
          "remove 'old_rows'");
    } else if (spec.oldRows() == ConsumerSpec.OldRows.KEEP
        && consumer.source().changeLog() != null) {
      problems.error(
          spec.at(),
          "the consumer of a change log works every key out again when its definition changes, so"
              + " it can't keep old rows",
          "remove 'old_rows', or write old_rows: replay");
    }
  }

  private void checkRewrites() {
    ConsumerSpec spec = consumer.spec();
    String obstacle = RewritePlan.obstacle(consumer);
    if (spec.rewrites() != null && consumer.source().isUpdatedInPlace()) {
      problems.error(
          spec.at(),
          "a consumer under 'changes' sees every update and delete, so 'rewrites' means nothing to"
              + " it",
          "remove 'rewrites'");
    } else if (consumer.shards() != null) {
      checkShards(obstacle);
    } else if (spec.rewrites() == ConsumerSpec.Rewrites.FOLLOW && obstacle != null) {
      problems.error(
          spec.at(),
          consumer.address() + " can't follow rewrites, because " + obstacle,
          "remove that cause; or write rewrites: stop, and replay after each rewrite");
    }
  }
}
