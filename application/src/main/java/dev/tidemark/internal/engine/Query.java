package dev.tidemark.internal.engine;

import dev.tidemark.internal.model.DatasetName;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * SQL to run where a dataset is.
 *
 * @param maxBytesBilled the job fails rather than bill more than this
 */
public record Query(
    String sql,
    DatasetName dataset,
    Map<String, Instant> parameters,
    @Nullable Long maxBytesBilled) {
  public static Query of(String sql, DatasetName dataset) {
    return new Query(sql, dataset, Map.of(), null);
  }

  public Query with(Map<String, Instant> values) {
    return new Query(sql, dataset, values, maxBytesBilled);
  }

  public Query cappedAt(long bytes) {
    return new Query(sql, dataset, parameters, bytes);
  }
}
