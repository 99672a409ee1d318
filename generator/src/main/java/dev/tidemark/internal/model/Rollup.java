package dev.tidemark.internal.model;

import java.util.List;
import java.util.stream.Stream;

/**
 * A rollup joined to its consumer's target.
 *
 * @param time the target's column that holds the event time
 * @param reads the target's columns that the rollup may read
 */
public record Rollup(
    RollupSpec spec,
    Table table,
    boolean tableIsGenerated,
    Column time,
    Zone zone,
    List<ColumnRef> by,
    List<Column> reads,
    Upkeep upkeep) {
  public static final String PERIOD = "period";

  /** Where a touched period's new rows come from. */
  public sealed interface Upkeep {}

  /** The old totals and those of the new rows, joined as listed for each measure. */
  public record Additive(List<Merge> merges) implements Upkeep {}

  /** The target's rows. The reason follows the word "because". */
  public record Recomputed(String reason) implements Upkeep {}

  /** The aggregate that makes one total of two. */
  public enum Merge {
    SUM,
    MIN,
    MAX
  }

  public boolean isAdditive() {
    return upkeep instanceof Additive;
  }

  public boolean isHourly() {
    return spec.every() == RollupSpec.Every.HOUR;
  }

  /** The columns that a row is identified by: the period, and then those of {@code by}. */
  public List<String> keyNames() {
    return Stream.concat(Stream.of(PERIOD), by.stream().map(each -> each.column().name())).toList();
  }

  public List<String> columnNames() {
    return Stream.concat(
            keyNames().stream(), spec.measures().stream().map(each -> each.column().name()))
        .toList();
  }
}
