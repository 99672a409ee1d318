package dev.tidemark.internal.artifact;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.model.Bookkeeping;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.query.RollupQueries;
import dev.tidemark.internal.query.WriteQueries;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Literals;
import dev.tidemark.internal.text.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** What the templates of a consumer's scripts get to know about its rollups. */
final class RollupValues {
  private RollupValues() {}

  static List<Map<String, Object>> of(
      BoundConsumer consumer, WriteQueries.Origin origin, boolean removesRows) {
    return consumer.rollups().stream()
        .map(rollup -> of(consumer, rollup, origin, removesRows))
        .toList();
  }

  private static Map<String, Object> of(
      BoundConsumer consumer, Rollup rollup, WriteQueries.Origin origin, boolean removesRows) {
    RollupQueries queries = new RollupQueries(consumer, rollup);
    Map<String, Object> values = new HashMap<>();
    BiConsumer<String, @Nullable String> put =
        (name, value) -> values.put(name, requireNonNullElse(value, ""));
    put.accept("title", Text.oneLine(rollup.table().name().brief()));
    put.accept("id", Literals.string(rollup.table().name().toString()));
    put.accept("definition", Literals.string(Fingerprints.of(consumer, rollup)));
    put.accept(
        "state", Identifiers.quote(requireNonNull(Bookkeeping.rollupState(consumer)).name()));
    put.accept("period_type", rollup.isHourly() ? "TIMESTAMP" : "DATE");
    put.accept("row_count", queries.rowCount());
    put.accept("delete_all", queries.deleteAll());
    put.accept("delete_touched", queries.deleteTouched());
    put.accept(
        "way",
        origin == WriteQueries.Origin.CATCH_UP
            ? "rebuild"
            : origin == WriteQueries.Origin.WINDOW && rollup.isAdditive() ? "add" : "recompute");
    if (origin == WriteQueries.Origin.CATCH_UP) {
      put.accept("rebuild", queries.rebuild());
    } else if (origin == WriteQueries.Origin.WINDOW
        && rollup.upkeep() instanceof Rollup.Additive additive) {
      put.accept("rebuild", queries.rebuild());
      put.accept("periods", queries.periodsIn("tidemark_batch"));
      put.accept("totals", queries.newAndOldTotals());
      put.accept("merge", queries.merge(additive));
    } else {
      put.accept("periods", queries.periodsIn(removesRows ? "tidemark_changed" : "tidemark_batch"));
      put.accept("days", queries.daysOfPeriods());
      put.accept("all_days", queries.allDays());
      put.accept("recompute", queries.recompute());
    }
    return values;
  }

  /** Says how a rollup is kept up, and why, for the comment that opens the procedure. */
  static List<String> story(BoundConsumer consumer, Rollup rollup) {
    String name = rollup.table().name().brief();
    return rollup.upkeep() instanceof Rollup.Recomputed recomputed
        ? List.of(
            "The rollup "
                + name
                + " recomputes each touched period from "
                + (consumer.isPartitionedByEventTime()
                    ? "its partitions of the target,"
                    : "the whole target,"),
            "  because " + recomputed.reason() + ".")
        : List.of(
            "The rollup "
                + name
                + " adds the new rows to its old totals without reading the target,",
            "  because every measure adds up and no row is ever replaced.");
  }
}
