package dev.tidemark.internal.warehouse.plan;

import dev.tidemark.internal.rest.Resource;

/** One call to BigQuery. */
public sealed interface Operation {
  /** SQL, run as a job. */
  record Statement(String sql) implements Operation {}

  /** A REST patch, guarded by the etag of the resource as it was inspected. */
  record Patch(Resource inspected, Resource changes) implements Operation {}
}
