package dev.tidemark.internal.model;

import dev.tidemark.internal.problem.Location;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What BigQuery stores for a table: enough to create it, or to compare it with a live one. */
public record Table(
    TableName id,
    boolean managed,
    List<Column> columns,
    @Nullable Partition partition,
    Setting<List<String>> clusterBy,
    TableOptions options) {

  public Table {
    columns = List.copyOf(columns);
  }

  public ObjectName name() {
    return id.actual();
  }

  public Location at() {
    return id.at();
  }

  public @Nullable Column column(String name) {
    return Column.find(columns, name);
  }

  public boolean requiresFilter() {
    return partition != null && partition.requiresFilter();
  }

  /** How long it keeps a partition; null if for ever. */
  public @Nullable Duration expiry() {
    return partition == null ? null : partition.expireAfter().value();
  }

  /** Its name as the descriptors have it, in every environment. */
  public String label() {
    return id.written().brief();
  }

  /** Its name without the project. */
  public String brief() {
    return name().brief();
  }
}
