package dev.tidemark.internal.engine;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.rest.Resource;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An open connection to BigQuery. */
public interface Warehouse extends AutoCloseable {
  /** Reads the live objects and works out what would make them match. Changes nothing. */
  Planned plan(Build build, PlanOptions options);

  /** Runs a script where the dataset is, and waits for it. */
  void execute(String sql, DatasetName dataset);

  /** The same in a location, for a script that creates or drops a dataset. */
  void executeIn(String sql, String location);

  /** Runs a script without BigQuery's cache, and returns the bytes that it read. */
  long bytesRead(String sql, DatasetName dataset);

  /** Streams one row into a table. */
  void stream(ObjectName table, Map<String, String> row);

  void pause(Duration length);

  /**
   * True if BigQuery itself found fault with a statement, as opposed to access, quotas or the
   * network.
   */
  boolean isRefusal(Failure failure);

  /** The bytes that a query would read. */
  long dryRun(String sql, DatasetName dataset);

  /**
   * The rows of a query, or of a script's last one. Its columns must be STRING or INT64, and not
   * NULL.
   */
  List<List<String>> rows(Query query);

  /** The same for a query whose one column is a JSON object. */
  default List<Resource> objects(Query query) {
    return rows(query).stream()
        .map(row -> Resource.of(Documents.json("a query's result", row.get(0))))
        .toList();
  }

  /** The resource of a table or view; null if there is none. */
  @Nullable Resource table(ObjectName name);

  @Nullable Resource routine(ObjectName name);

  /**
   * The JSON resources of those of the dataset's tables and views that the function picks by name.
   */
  List<String> tableResources(DatasetName dataset, UnaryOperator<List<String>> pick);

  /** The names of a dataset's tables and views; none if it does not exist. */
  Set<String> tableNames(DatasetName dataset);

  /**
   * The project's scheduled queries by the name in their mark. One whose last run failed has that
   * run as {@code lastFailure}.
   */
  Map<ObjectName, Resource> schedules(Build build);

  /**
   * Asks for each key at once, within the limit on concurrency. The request must not call this in
   * its turn.
   */
  <K, V> Map<K, V> concurrently(Collection<K> keys, Function<K, V> request);

  @Override
  void close();

  /** A plan that can be shown and carried out. */
  interface Planned {
    /** Without the full SQL, a replaced object is shown as a difference. JSON always has it. */
    String render(ReportFormat format, boolean fullSql);

    /** The text plan without the SQL and the patches. */
    String summary();

    /** The same plan, after BigQuery has dry-run what it can of it. */
    Planned validated();

    /** True if anything differs: a change, a refusal, or an object that is no longer described. */
    boolean hasDrift();

    /** The consumers that it covers. */
    List<BoundConsumer> consumers();

    int refusals();

    void execute();
  }
}
