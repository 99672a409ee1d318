package dev.tidemark.internal.engine;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.model.DatasetName;
import java.util.List;
import java.util.function.UnaryOperator;

/** An open connection to BigQuery. */
public interface Warehouse extends AutoCloseable {
  /** Reads the live objects and works out what would make them match. Changes nothing. */
  Planned plan(Build build, PlanOptions options);

  /** Runs a script where the dataset is, and waits for it. */
  void execute(String sql, DatasetName dataset);

  /** The bytes that a query would read. */
  long dryRun(String sql, DatasetName dataset);

  /** The values of a query with one STRING column. It fails rather than bill more than the cap. */
  List<String> query(String sql, DatasetName dataset, long maxBytesBilled);

  /**
   * The JSON resources of those of the dataset's tables and views that the function picks by name.
   */
  List<String> tableResources(DatasetName dataset, UnaryOperator<List<String>> pick);

  @Override
  void close();

  /** A plan that can be shown and carried out. */
  interface Planned {
    String render(ReportFormat format);

    /** True if anything differs: a change, a refusal, or an object that is no longer described. */
    boolean hasDrift();

    int refusals();

    void execute();
  }
}
