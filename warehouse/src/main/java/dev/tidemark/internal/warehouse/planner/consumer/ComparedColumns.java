package dev.tidemark.internal.warehouse.planner.consumer;

import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The columns that a consumer compares or groups by, in each of its tables. A collation follows a
 * value into the temporary tables, so the source's columns behind such a value count too.
 */
final class ComparedColumns {
  private final Map<ObjectName, Set<String>> paths = new HashMap<>();

  ComparedColumns(ConsumerPlan plan) {
    BoundConsumer consumer = plan.consumer();
    List<ColumnRef> keys = consumer.source().referencedColumns();
    for (Table table : consumer.targetAndHistory()) {
      keys.stream()
          .flatMap(key -> Stream.ofNullable(consumer.inTarget(key)))
          .forEach(key -> add(table, key.toString()));
    }
    for (Summary summary : consumer.summaries()) {
      Table basis = summary.basis().table();
      summary.by().forEach(group -> add(basis, group.toString()));
      addRead(basis, summary.measures().stream().map(ComputedColumn::sql).toList());
      summary.columnNames().forEach(name -> add(summary.table(), name));
    }
    plan.workingTables()
        .forEach(table -> table.columns().forEach(column -> add(table, column.name())));
    for (Erasure erasure : consumer.source().erasures()) {
      paths
          .computeIfAbsent(erasure.list(), unused -> new HashSet<>())
          .add(erasure.key().column().name());
    }
    addOrigins(plan, keys);
  }

  /** True for such a column, and for each field in it. */
  boolean has(Table table, String path) {
    return of(table).stream().anyMatch(each -> isWithin(path, each));
  }

  private void addOrigins(ConsumerPlan plan, List<ColumnRef> keys) {
    BoundConsumer consumer = plan.consumer();
    Set<String> origins = new HashSet<>();
    keys.forEach(key -> origins.add(key.toString()));
    List<UserSql> expressions = new ArrayList<>();
    for (BoundConsumer.Assignment each : consumer.assignments()) {
      for (String path : of(consumer.target())) {
        if (!isWithin(path, each.name()) || !mayHoldText(each.target())) {
          continue;
        }
        if (each instanceof BoundConsumer.Copied copied) {
          origins.add(copied.from().name() + path.substring(each.name().length()));
        } else {
          expressions.add(((BoundConsumer.Computed) each).sql());
        }
      }
    }
    Set<String> roots = new HashSet<>();
    origins.forEach(path -> roots.add(path.replaceFirst("\\..*", "")));
    Stream.ofNullable(consumer.unnest())
        .filter(
            unnest -> roots.contains(unnest.item().name()) || isRead(unnest.item(), expressions))
        .forEach(unnest -> expressions.add(unnest.array()));
    plan.lineage().computedBehind(roots, expressions).stream()
        .filter(each -> mayHoldText(each.column()))
        .forEach(each -> expressions.add(each.sql()));
    consumer
        .sources()
        .forEach(
            source -> {
              origins.forEach(path -> add(source.table(), path));
              addRead(source.table(), expressions);
            });
  }

  private void addRead(Table table, List<UserSql> expressions) {
    table.columns().stream()
        .filter(column -> isRead(column, expressions))
        .forEach(column -> add(table, column.name()));
  }

  private void add(Table table, String path) {
    of(table).add(path);
  }

  private Set<String> of(Table table) {
    return paths.computeIfAbsent(table.name(), unused -> new HashSet<>());
  }

  private static boolean isRead(Column column, List<UserSql> expressions) {
    return expressions.stream().anyMatch(sql -> sql.mayRead(column.name()));
  }

  private static boolean mayHoldText(Column column) {
    return column.kind() == TypeKind.STRING || column.kind() == TypeKind.STRUCT;
  }

  private static boolean isWithin(String path, String outer) {
    return Text.lower(path + ".").startsWith(Text.lower(outer + "."));
  }
}
