package dev.tidemark.internal.delivery.definition;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.rows.RowSteps;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Sessions;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.text.Text;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * One plain SELECT for each table that a consumer delivers. The audit compares each table with the
 * same query.
 */
public final class Definitions {
  private Definitions() {}

  /** By its table: the target, the history, the sessions and then each rollup. */
  public static Map<Table, Select> of(Context pinned) {
    Context context = pinned.unpinned();
    BoundConsumer consumer = context.consumer();
    Map<Table, Select> queries = new LinkedHashMap<>();
    queries.put(
        consumer.target(),
        TargetDefinition.of(context, RowSteps.defining(context), TargetDefinition.Ties.ANY));
    // A table that is updated in place keeps no past, so only its open versions have a definition.
    if (consumer.history() != null) {
      queries.put(
          consumer.history().table(),
          context.source().isUpdatedInPlace()
              ? RowSteps.defining(context).targetRows(Condition.NONE)
              : new LogDefinition(context).versionsOf(RowSteps.defining(context)));
    }
    for (Sessions sessions : consumer.sessions()) {
      SessionsDefinition definition = new SessionsDefinition(sessions);
      queries.put(
          sessions.table(),
          definition.of(
              basis(sessions, definition.row()),
              everyRow(sessions, definition.row()),
              sessions.measures(),
              measures(sessions)));
    }
    for (Rollup rollup : consumer.rollups()) {
      RollupDefinition definition = new RollupDefinition(rollup);
      queries.put(
          rollup.table(),
          definition.of(
              basis(rollup, definition.row()),
              everyRow(rollup, definition.row()),
              measures(rollup)));
    }
    return queries;
  }

  private static From basis(Summary summary, Row row) {
    return row.of(summary.basis().table().name());
  }

  private static Condition everyRow(Summary summary, Row row) {
    return PartitionSql.ifRequired(summary.basis().table(), row);
  }

  public static List<Expr> measures(Summary summary) {
    return measures(summary, summary.measures(), Column::rounds);
  }

  /**
   * The select list of these measures. Those that are chosen get the type and the rounding of their
   * columns.
   */
  public static List<Expr> measures(
      Summary summary, List<ComputedColumn> measures, Predicate<Column> converted) {
    Map<String, Column> stored = new HashMap<>();
    summary.table().columns().forEach(column -> stored.put(Text.lower(column.name()), column));
    return measures.stream()
        .map(
            measure -> {
              Column column =
                  stored.getOrDefault(Text.lower(measure.column().name()), measure.column());
              Expr value = Sql.value(measure.sql());
              return (converted.test(column)
                      ? Target.rounded(Casts.as(column, value), column, summary.table())
                      : value)
                  .as(measure.column().name());
            })
        .toList();
  }
}
