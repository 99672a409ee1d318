package dev.tidemark.internal.delivery.plan;

import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.syntax.Measures;
import org.jspecify.annotations.Nullable;

/** How one measure is kept up: the cheapest way that is exact. */
public sealed interface AggregateStrategy {
  ComputedColumn measure();

  /**
   * From sums and counts that rows are added to and subtracted from.
   *
   * @param stem ends the names of its columns in the table of parts
   */
  record Subtracted(ComputedColumn measure, Measures.Call call, TypeKind averaged, String stem)
      implements AggregateStrategy {
    public boolean isAverage() {
      return call.aggregate() == Measures.Aggregate.AVG;
    }

    /** The column that is added up: the measure's own, or the sum behind an average. */
    public String total() {
      return isAverage() ? "tidemark_sum_" + stem : measure.column().name();
    }

    /**
     * The column that counts the values of a SUM or AVG, so that a total of no value is NULL; null
     * for a count.
     */
    public @Nullable String count() {
      return call.aggregate().canBeNull() ? "tidemark_count_" + stem : null;
    }
  }

  /** From the old total and that of the new rows. When a row leaves, its period is read again. */
  record Merged(ComputedColumn measure, Measures.Aggregate aggregate)
      implements AggregateStrategy {}

  /** From the basis's rows of each touched period. The reason follows the word "because". */
  record Recomputed(ComputedColumn measure, String reason) implements AggregateStrategy {}
}
