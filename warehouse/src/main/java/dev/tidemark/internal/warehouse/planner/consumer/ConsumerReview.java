package dev.tidemark.internal.warehouse.planner.consumer;

import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.Renames;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.Expected;
import dev.tidemark.internal.warehouse.plan.Findings;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Runs every check of a consumer against what is deployed. One that is not selected can still have
 * its tables changed.
 */
public record ConsumerReview(
    Live live, Expected expected, Writers writers, Function<Name, Findings> about) {
  public void check(ConsumerPlan plan, boolean selected) {
    BoundConsumer consumer = plan.consumer();
    ConsumerChecks checks = new ConsumerChecks(plan, live);
    List<Column> target = expected.reconciled(consumer.target().name());
    // A table's mark or a watermark, once written, would pass for proof of whose the table is.
    boolean claims = selected || expected.reconciled(consumer.watermark()) != null;
    consumer.results().stream()
        .filter(table -> claims || expected.reconciled(table.name()) != null)
        .forEach(table -> writers.check(consumer, table, about));
    if (selected || target != null) {
      checks.checkWatermark(about.apply(consumer.watermark()));
      new RollupChecks(plan, live, about).check(selected);
      checks.checkFilters(about);
      checks.checkWatched(about);
      checks.checkErasable(about.apply(consumer.target().name()));
    }
    if (selected) {
      if (live.tables().containsKey(consumer.watermark())
          || !writers.predecessors(consumer).isEmpty()) {
        new OldRows(plan, live, new Renames(plan, writers.lastWriter(consumer)).followed())
            .warn(about.apply(consumer.target().name()));
      }
      Stream.ofNullable(writers.lastWriter(consumer))
          .forEach(new RollupChecks(plan, live, about)::checkRevisions);
      checks.checkRemembered(about);
      checks.warnOfOtherColumns(about);
      consumer.sources().forEach(source -> new Protection(plan, source.name(), live).check(about));
      new MemberChecks(plan, live).check(about.apply(consumer.procedure()));
      plan.bookkeeping().forEach(table -> checks.checkIsOwn(table, about.apply(table.name())));
    }
    if (!selected && target != null) {
      checks.checkLeftOut(target, about.apply(consumer.procedure()));
    }
  }
}
