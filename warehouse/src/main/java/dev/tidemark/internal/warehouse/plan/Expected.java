package dev.tidemark.internal.warehouse.plan;

import dev.tidemark.internal.delivery.plan.Plans;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Dataset;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.rest.TableResource;
import dev.tidemark.internal.warehouse.live.Live;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The warehouse as it will be once the plan is applied. */
public final class Expected {
  private static final String BIGQUERY_DEFAULT = "US";

  private final Project project;
  private final Live live;
  private final Map<ObjectName, Table> tables = new HashMap<>();

  private final Map<ObjectName, List<Column>> reconciled = new HashMap<>();

  private final Set<ObjectName> watermarks = new HashSet<>();

  public Expected(Project project, Plans plans, Live live) {
    this.project = project;
    this.live = live;
    project.consumers().forEach(consumer -> watermarks.add(consumer.watermark()));
    plans.tables().forEach(table -> tables.put(table.name(), table));
  }

  /** Null for a watermark, which nobody declares. */
  public @Nullable Table table(ObjectName name) {
    return tables.get(name);
  }

  /** Records the future columns of a table that the plan covers. */
  public void reconcile(ObjectName table, List<Column> columns) {
    reconciled.put(table, columns);
  }

  /** Null for a table that the plan leaves out. */
  public @Nullable List<Column> reconciled(ObjectName table) {
    return reconciled.get(table);
  }

  /** Where the object is, or will be. */
  public String location(Name name) {
    Dataset declared = project.datasets().get(name.datasetName());
    return Stream.of(
            live.location(name), declared == null ? null : declared.location(), project.location())
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(BIGQUERY_DEFAULT);
  }

  /** The columns that the table will have; null if it won't exist. */
  public @Nullable List<Column> columns(ObjectName table) {
    Resource current = live.tables().get(table);
    return reconciled.containsKey(table) || current == null
        ? reconciled.get(table)
        : new TableResource(current).columns();
  }

  public boolean isDescribed(ObjectName name) {
    return tables.containsKey(name) || watermarks.contains(name);
  }
}
