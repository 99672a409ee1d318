package dev.tidemark.internal.delivery.script;

import static dev.tidemark.internal.value.Sequences.append;
import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.optional;
import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.delivery.plan.Bookkeeping;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.Validation;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Script;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.syntax.ColumnSql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Moves a consumer's position from the watermarks of its earlier names to its own.
 *
 * @param stored gives the columns that a table has now. A watermark of an earlier release lacks
 *     some.
 */
public record HandOver(ConsumerPlan plan, Function<ObjectName, List<Column>> stored) {
  public String sql(List<ObjectName> earlier) {
    BoundConsumer consumer = plan.consumer();
    List<ObjectName> all = prepend(consumer.watermark(), earlier);
    List<Column> kept =
        concat(
            Stream.of(
                    Watermark.COLUMN,
                    Watermark.CREATED_AT,
                    Watermark.SOURCE_CREATED_AT,
                    Watermark.OVERWRITTEN_AT)
                .map(name -> Column.timestamp(name, consumer.spec().at()))
                .toList(),
            plan.changes() == null ? List.of() : plan.target().watermarkColumns(),
            Watermark.ofDifferences(consumer),
            plan.rewrites().shardColumns(),
            Watermark.ofMembers(consumer));
    List<Variable> held =
        kept.stream()
            .map(each -> new Variable("tidemark_" + each.name(), ColumnSql.valueType(each)))
            .toList();
    Select latest =
        Select.asStruct(List.of(Sql.STAR))
            .from(Select.union(all.stream().map(name -> rowOf(name, kept)).toList(), false).rows())
            .orderBy(Sql.name(Watermark.COLUMN).nullsLast(true), Sql.name(Watermark.CREATED_AT))
            .first();
    Statement body =
        Statement.of(
            new Statement.Assign(held, latest.value()),
            Statement.comment(
                "An old watermark loses its row, so that no call under the old name can commit any"
                    + " more."),
            Statement.of(all.stream().map(name -> Dml.delete(From.table(name))).toList()),
            Statement.of(earlier.stream().map(this::leftBehind).toList()),
            Statement.comment("A new replayed_at has the first call rebuild the rollups."),
            Dml.insert(
                consumer.watermark(),
                append(Column.names(kept), Watermark.REPLAYED_AT),
                Select.of(append(held, Times.now()))));
    return Script.of(new Statement.Transaction(body, Condition.NONE), null).sql() + "\n";
  }

  private Select rowOf(ObjectName watermark, List<Column> columns) {
    Predicate<String> has =
        name ->
            watermark.equals(plan.consumer().watermark())
                || Column.find(stored.apply(watermark), name) != null;
    return Select.of(
            Column.names(columns).stream()
                .map(name -> has.test(name) ? Sql.name(name) : Sql.NULL)
                .toList())
        .from(From.table(watermark));
  }

  /**
   * The rejected rows and the remembered changes move along. No erasure would reach the old working
   * tables any more, so those are emptied.
   */
  private Statement leftBehind(ObjectName watermark) {
    String stem = watermark.name().substring(0, watermark.name().lastIndexOf('_'));
    int length = plan.consumer().watermark().name().lastIndexOf('_');
    List<Statement> statements = new ArrayList<>();
    for (Table table : concat(optional(plan.rejected()), plan.workingTables())) {
      ObjectName old = watermark.datasetName().object(stem + table.name().name().substring(length));
      if (Bookkeeping.isFilledByACall(table)) {
        statements.add(
            Dml.truncate(old)
                .onlyIf(plan.consumer().source().erases() && !stored.apply(old).isEmpty()));
      } else if (table.equals(plan.changes())
          ? !stored.apply(old).isEmpty()
          : Column.find(stored.apply(old), Validation.SOURCE_ROW) != null) {
        statements.add(move(old, table));
      }
    }
    return Statement.of(statements);
  }

  private Statement move(ObjectName old, Table table) {
    Map<String, Expr> origins = new LinkedHashMap<>();
    for (Column column : table.columns()) {
      optional(column.counterpartIn(stored.apply(old)))
          .forEach(found -> origins.put(column.name(), Sql.name(found.name())));
    }
    if (table.partition() != null) {
      origins.put(Partition.PSEUDO_COLUMN, Sql.name(Partition.PSEUDO_COLUMN));
    }
    return Statement.of(
        Dml.insert(
            table.name(),
            List.copyOf(origins.keySet()),
            Select.of(List.copyOf(origins.values())).from(From.table(old))),
        Dml.truncate(old));
  }
}
