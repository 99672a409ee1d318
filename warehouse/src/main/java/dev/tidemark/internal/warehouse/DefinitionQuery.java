package dev.tidemark.internal.warehouse;

import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.script.ConsumerSql;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.UserSql;
import java.util.List;
import java.util.stream.Stream;

/**
 * The plain SELECT that defines one of a consumer's tables.
 *
 * @param reads the tables that it names, starting with one that its rows come from
 */
record DefinitionQuery(ObjectName table, String sql, List<ObjectName> reads) {
  static List<DefinitionQuery> of(ConsumerPlan plan) {
    return new ConsumerSql(plan)
        .definitions().entrySet().stream()
            .map(
                each ->
                    new DefinitionQuery(
                        each.getKey().name(),
                        each.getValue(),
                        reads(plan.consumer(), each.getKey())))
            .toList();
  }

  private static List<ObjectName> reads(BoundConsumer consumer, Table table) {
    for (Summary summary : consumer.summaries()) {
      if (summary.table().name().equals(table.name())) {
        return withLookups(Stream.of(summary.basis().table().name()), summary.userSql());
      }
    }
    return withLookups(
        consumer.sources().stream().flatMap(source -> source.tablesRead().stream()),
        consumer.expressions().stream());
  }

  private static List<ObjectName> withLookups(
      Stream<ObjectName> tables, Stream<UserSql> expressions) {
    return Stream.concat(tables, expressions.flatMap(sql -> sql.lookups().stream())).toList();
  }
}
