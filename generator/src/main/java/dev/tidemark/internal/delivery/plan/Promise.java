package dev.tidemark.internal.delivery.plan;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.value.Durations;
import java.util.ArrayList;
import java.util.List;

/** Where a descriptor lets a table differ from its definition. */
public final class Promise {
  private Promise() {}

  /** A sentence for each way in which one of the consumer's results can differ. */
  public static List<String> exceptions(ConsumerPlan plan, Table table) {
    BoundConsumer consumer = plan.consumer();
    Summary summary =
        consumer.summaries().stream()
            .filter(each -> each.table().name().equals(table.name()))
            .findFirst()
            .orElse(null);
    List<String> all = summary == null ? ofRows(plan) : new ArrayList<>();
    if (summary != null) {
      AuditScope.gapsOf(summary).forEach(gap -> all.add("This can differ: " + gap));
    }
    Table basis = summary == null ? consumer.source().table() : summary.basis().table();
    if (basis.expiry() != null) {
      all.add("The rows that have expired from " + basis.brief() + " still count.");
    }
    if (table.expiry() != null) {
      all.add("It loses each partition after " + Durations.words(table.expiry()) + ".");
    }
    return all;
  }

  private static List<String> ofRows(ConsumerPlan plan) {
    List<String> all = new ArrayList<>();
    if (!plan.consumer().backfills()) {
      all.add(
          "It can lack the rows that were committed before the consumer was deployed"
              + (plan.target() instanceof KeyPlan ? ", or hold later copies of them." : "."));
    }
    if (plan.rewrites().rule() == ConsumerSpec.Rewrites.KEEP) {
      all.add("It keeps the rows that the source has lost or changed, as they were delivered.");
    }
    if (plan.consumer().spec().oldRows() == ConsumerSpec.OldRows.KEEP) {
      all.add("The rows that were delivered under an earlier definition stay as they are.");
    }
    ErasurePlan erasure = plan.watches().erasure();
    if (erasure != null && erasure.erasesWinners() && !erasure.revives()) {
      all.add("A copy that lost to a row which is erased later does not take its place.");
    }
    if (plan.target().within() != null) {
      all.add(
          "A copy that lies more than %s from the others can be delivered again."
              .formatted(Durations.words(plan.target().within())));
    }
    plan.lineage()
        .doubts()
        .forEach(
            (origin, applies) -> {
              Lineage.Reach reach = plan.lineage().of(applies);
              if (reach.decision() != null || !reach.assignments().isEmpty()) {
                all.add(
                    "What depends on " + origin + " stays as it was when the row was delivered.");
              }
            });
    plan.consumer().assignments().stream()
        .filter(
            each ->
                each.copies(Appends.COMMITTED_AT) && !each.target().isNamed(Appends.COMMITTED_AT))
        .forEach(
            each -> all.add("It also has the commit time, in the column " + each.name() + "."));
    return all;
  }
}
