package dev.tidemark.internal.engine;

/** Opens connections to BigQuery. */
public interface WarehouseEngine {
  /** Jobs run in, and are billed to, the given project. */
  Warehouse open(Connection connection, String project, FrontEnd console);
}
