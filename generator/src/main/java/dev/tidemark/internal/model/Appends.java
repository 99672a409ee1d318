package dev.tidemark.internal.model;

import dev.tidemark.internal.problem.Location;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is generated on a table's APPENDS history. */
public record Appends(@Nullable Lookback lookback, List<ConsumerSpec> consumers, Location at) {
  public static final String COMMITTED_AT = "committed_at";
}
