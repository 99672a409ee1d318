package dev.tidemark.internal.warehouse.planner.consumer;

import dev.tidemark.internal.delivery.plan.ConsumerMark;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.Renames;
import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.rest.TableResource;
import dev.tidemark.internal.value.Durations;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.AlterTable;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Outlook;
import dev.tidemark.internal.warehouse.plan.Refusal;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/**
 * Says what a plan means for a consumer's rollups and sessions, and refuses what would make their
 * totals wrong.
 */
record RollupChecks(ConsumerPlan plan, Live live, Function<Name, Findings> about) {
  private BoundConsumer consumer() {
    return plan.consumer();
  }

  /** The procedure may be left out of the plan while its target is in it. */
  void check(boolean withProcedure) {
    ConsumerMark deployed = new Renames(plan, live.markOf(consumer())).followed();
    if (deployed != null && withProcedure) {
      compare(deployed.fingerprints(), plan.mark().fingerprints());
    }
    if (!consumer().summaries().isEmpty()) {
      checkExpiry(about.apply(consumer().target().name()));
    }
  }

  private void compare(Map<String, String> deployed, Map<String, String> wanted) {
    for (Summary rollup : consumer().summaries()) {
      String topic = ConsumerMark.topicOf(rollup);
      boolean exists =
          deployed.containsKey(topic) && live.tables().containsKey(rollup.table().name());
      String periods = topic + ConsumerMark.PERIODS;
      if (consumer().retention() != null
          && mayHoldFigures(rollup, deployed.containsKey(periods))
          && !Objects.equals(deployed.get(periods), wanted.get(periods))) {
        about
            .apply(rollup.table().name())
            .refuseUnlike(
                "Its periods change, but the old figures can't be worked out again once the"
                    + " partitions of "
                    + consumer().target().brief()
                    + " have expired. They would be taken for figures of the new periods.",
                "Give the rollup another table with 'into'. This one keeps its figures.");
      } else if (!exists || !Objects.equals(deployed.get(topic), wanted.get(topic))) {
        about
            .apply(rollup.table().name())
            .expect(Outlook.Effect.REBUILT)
            .warn(
                (exists ? "Its definition changes" : "It is new")
                    + ", so the next call of "
                    + consumer().address()
                    + " "
                    + (exists ? "rebuilds" : "builds")
                    + " it from the whole of "
                    + rollup.basis().table().brief()
                    + "."
                    + (exists && rollup instanceof Rollup each && each.spec().revisions()
                        ? " Its revisions keep the earlier values, for anyone who can read them."
                        : "")
                    + (consumer().retention() == null
                        ? ""
                        : " Periods of which rows may have expired there "
                            + (exists ? "keep their old figures." : "are left out.")));
      }
    }
    deployed.keySet().stream()
        .filter(topic -> !wanted.containsKey(topic) && ConsumerMark.isTable(topic))
        .forEach(
            topic ->
                about
                    .apply(consumer().procedure())
                    .expect(Outlook.Effect.LEFT_BEHIND, topic)
                    .warn(
                        "It no longer keeps up %s. That table stays, and will fall behind."
                            .formatted(topic)));
  }

  /** The procedure knows which periods are whole only from the descriptor's expire_after. */
  private void checkExpiry(Findings target) {
    Partition partition = consumer().target().partition();
    Resource current = live.tables().get(consumer().target().name());
    Long inherited =
        live.dataset(consumer().target().name()).number("defaultPartitionExpirationMs");
    Duration before =
        current != null
            ? new TableResource(current).partitionExpiry()
            : inherited == null || partition == null || partition.range() != null
                ? null
                : Duration.ofMillis(inherited);
    Duration declared = consumer().retention();
    if (before == null || (declared != null && declared.compareTo(before) <= 0)) {
      return;
    }
    if (partition == null || !consumer().target().managed() || !partition.expireAfter().stated()) {
      target.refuseUnlike(
          "Its partitions expire after "
              + Durations.brief(before)
              + ", which its descriptor doesn't say, so its rollups could be worked out from what"
              + " is left.",
          "Describe the target, with that expire_after or with expire_after: none.");
    } else if (current != null
        && consumer().summaries().stream()
            .anyMatch(rollup -> live.tables().containsKey(rollup.table().name()))) {
      target.require(
          PlanOptions.Permit.EXPIRY,
          "Its rows older than "
              + Durations.brief(before)
              + " may be gone. With a longer expiry, its rollups take those periods for whole"
              + " again, and a rebuild or a late row can make their totals smaller.");
    }
  }

  private boolean mayHoldFigures(Summary rollup, boolean keptUp) {
    Resource table = live.tables().get(rollup.table().name());
    return table != null && (keptUp || !"0".equals(table.text("numRows")));
  }

  /** The last writer may be this consumer under an earlier name. */
  void checkRevisions(ConsumerMark lastWriter) {
    plan.revisions().stream()
        .filter(
            table ->
                !lastWriter.fingerprints().containsKey(table.brief())
                    && live.table(table.name()).count("numRows") > 0)
        .forEach(
            table ->
                about
                    .apply(table.name())
                    .refuse(
                        Refusal.Reason.UNLIKE_DESCRIPTOR,
                        "It has missed the changes made while revisions were off, so it would give"
                            + " wrong figures for that time.",
                        "Move it aside as below and apply again. The revisions then begin anew.",
                        AlterTable.moveAside(table.name())));
  }
}
