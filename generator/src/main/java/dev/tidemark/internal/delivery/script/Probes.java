package dev.tidemark.internal.delivery.script;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.rows.RowSteps;
import dev.tidemark.internal.delivery.source.SourceRows;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Script;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * For each of a consumer's own expressions, a statement that is wrong only if that expression is.
 */
public final class Probes {
  private Probes() {}

  public static Map<UserSql, String> of(ConsumerPlan plan) {
    BoundConsumer consumer = plan.consumer();
    // A check is probed on its own, so that its fault is blamed on nothing else.
    Context context = Context.of(plan, null);
    RowSteps rows = RowSteps.unchecked(context, SourceRows.of(context).current(true));
    Map<UserSql, String> probes = new LinkedHashMap<>();
    Stream.concat(
            consumer.spec().checks().stream().map(RowCheck::sql),
            Stream.ofNullable(consumer.spec().where()))
        .forEach(
            condition ->
                probes.put(
                    condition,
                    rows.select(List.of(Sql.ONE)).where(Sql.condition(condition)).sql()));
    rows.unnest(Condition.NONE, Condition.NONE);
    for (BoundConsumer.Assignment assignment : consumer.assignments()) {
      if (assignment instanceof BoundConsumer.Computed computed) {
        // A plain column beside the value makes the engine refuse an aggregate in the user's SQL.
        Select values =
            rows.select(
                List.of(rows.row.column(Appends.COMMITTED_AT), rows.value(computed).as("x")));
        probes.put(
            computed.sql(),
            insert(
                consumer.target(),
                computed.target(),
                Select.of(Sql.name("x")).from(values.rows())));
      }
    }
    consumer.summaries().forEach(summary -> probes.putAll(of(summary)));
    return probes;
  }

  private static Map<UserSql, String> of(Summary summary) {
    Table basis = summary.basis().table();
    Row row = Row.beside(basis.columns());
    var rows = row.of(basis.name());
    Condition filter = PartitionSql.ifRequired(basis, row);
    Map<UserSql, String> probes = new LinkedHashMap<>();
    UserSql where = summary.where();
    if (where != null) {
      probes.put(where, Select.of(Sql.ONE).from(rows).where(filter, Sql.condition(where)).sql());
    }
    for (ComputedColumn measure : summary.measures()) {
      probes.put(
          measure.sql(),
          insert(
              summary.table(),
              measure.column(),
              Select.of(Sql.value(measure.sql()))
                  .from(rows)
                  .where(filter)
                  .groupBy(summary.by().stream().map(row::column).toList())));
    }
    return probes;
  }

  private static String insert(Table table, Column column, Select value) {
    return Script.of(Dml.insert(table.name(), List.of(column.name()), value), null).sql();
  }
}
