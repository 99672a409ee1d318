package dev.tidemark.internal.delivery.check;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.plan.KeyPlan;
import dev.tidemark.internal.delivery.plan.KeyValue;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;

/** Checks that a consumer tells copies apart in its target as the views do in the source. */
record CopyRules(BoundConsumer consumer, Dedupe dedupe, Problems problems) {
  void check(KeyPlan.Search search) {
    dedupe.comparedColumns().forEach(this::checkCarried);
    if (search instanceof KeyPlan.Nearby nearby) {
      checkReach(nearby);
    }
    if (isUnordered()) {
      Risk.UNORDERED_COPIES.warn(
          consumer.spec().accepted(),
          problems,
          dedupe.at(),
          "only their commits say which copy is the last, so a backfill, catch-up or replay of "
              + consumer.address()
              + " stops if it meets different ones",
          "name a column of the row in order_by");
    }
  }

  /** True if the last copy is to be kept, and nothing in a row says which that is. */
  private boolean isUnordered() {
    Descriptor source = consumer.source();
    return dedupe.keep() == Dedupe.Keep.LAST
        && source.copyOrder().isEmpty()
        && source.eventTime() == null
        && dedupe.tieBreak() != Dedupe.TieBreak.ROW;
  }

  private void checkCarried(ColumnRef column) {
    Descriptor source = consumer.source();
    ColumnRef carried = consumer.inTarget(column);
    String target = consumer.target().brief();
    String stored =
        source.isReplaced(column.root())
            ? requireNonNull(source.eventTime()).names().stored()
            : null;
    if (carried == null) {
      problems.error(
          consumer.spec().at(),
          "de-duplication needs '"
              + column
              + "' unchanged in "
              + target
              + (stored == null ? "" : ", where that name is the event time's"),
          stored == null
              ? "declare that column in the target, and don't transform it in 'select'"
              : "declare %s in the target, or give the event time another name with 'as'"
                  .formatted(stored));
    } else if (!KeyValue.keepsValues(column.column(), carried.column())) {
      problems.error(
          carried.column().at(),
          "'%s' is %s here but %s in %s, which can change how copies compare"
              .formatted(carried, shown(carried.column()), shown(column.column()), source.brief()),
          "give it the source's type and collation");
    } else if (stored != null
        && consumer.carrierOf(stored) == null
        && column.column().mode() != Column.Mode.REQUIRED
        && dedupe.key().contains(column)) {
      Risk.HIDDEN_COLUMN.refuse(
          consumer.spec().accepted(),
          problems,
          consumer.spec().at(),
          "%s has only the event time, so a row without '%s' can be taken for a copy"
              .formatted(target, column),
          "declare " + stored + " in the target");
    }
  }

  private static String shown(Column column) {
    return column.type() + (column.collation() == null ? "" : " with a collation");
  }

  private void checkReach(KeyPlan.Nearby search) {
    Duration within = search.within();
    Duration buffer = consumer.source().effectiveBuffer();
    if (buffer != null && buffer.compareTo(within) > 0) {
      Risk.NARROW_SEARCH.warn(
          consumer.spec().accepted(),
          problems,
          dedupe.at(),
          "the views merge copies that arrive %s apart, but %s searches only %s for them"
              .formatted(Durations.brief(buffer), consumer.address(), Durations.brief(within)),
          "remove 'within', or write within: " + Durations.brief(buffer));
    } else if (dedupe.keep() == Dedupe.Keep.LAST && isOrderedByVersion()) {
      Risk.NARROW_SEARCH.warn(
          consumer.spec().accepted(),
          problems,
          dedupe.at(),
          String.format(
              "keeping the last copy by %s suggests that rows are updated, but %s writes an update"
                  + " beside the old row if their %s is over %s apart",
              dedupe.orderBy().get(0),
              consumer.address(),
              search.time().name(),
              Durations.brief(within)),
          "remove 'within'");
    }
  }

  /** True if copies are ordered by something in the row, and not by when they arrived. */
  private boolean isOrderedByVersion() {
    return !dedupe.orderBy().isEmpty()
        && consumer.source().arrivalClocks().stream()
            .noneMatch(clock -> clock.column().isSameAs(dedupe.orderBy().get(0).column()));
  }
}
