package dev.tidemark.internal.status;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.delivery.plan.RunLog;
import dev.tidemark.internal.text.Text;
import java.util.function.ToLongFunction;

/** The run log's counts in words. */
public final class RowCounts {
  private RowCounts() {}

  /** Those besides the rows read and written that are not zero, each after a comma. */
  public static String others(ToLongFunction<String> count) {
    return RunLog.OUTCOMES.stream()
        .filter(column -> count.applyAsLong(column) != 0)
        .map(
            column ->
                ", "
                    + Text.number(count.applyAsLong(column))
                    + " "
                    + column.substring("rows_".length()))
        .collect(joining());
  }
}
