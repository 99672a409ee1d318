package dev.tidemark.internal.query;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Lexer;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;

/** The queries that stage a consumer's batch, in the shape of its target. */
public final class BatchQueries {
  private final BoundConsumer consumer;
  private final Descriptor source;

  public BatchQueries(BoundConsumer consumer) {
    this.consumer = consumer;
    this.source = consumer.source();
  }

  /** The rows committed in {@code [tidemark_start, tidemark_end)}. */
  public String appended() {
    String window = HistoryQueries.call("APPENDS", source, "tidemark_start", "tidemark_end");
    return batch(
        DSL.select(sourceColumns(Sql.column(HistoryQueries.COMMIT_TIME))).from(Sql.rows(window)));
  }

  /** The table as it was just before {@code tidemark_end}, where the next window starts. */
  public String snapshot() {
    String table =
        Identifiers.quote(source.name())
            + " AS "
            + Sql.ROW
            + "\n  FOR SYSTEM_TIME AS OF TIMESTAMP_SUB(tidemark_end, INTERVAL 1 MICROSECOND)";
    return batch(tableRows(Sql.from(table)));
  }

  /** A statement for each of the user's expressions that is wrong only if that expression is. */
  public Map<UserSql, String> probes() {
    String rows =
        " FROM (" + Sql.render(tableRows(Sql.rows(Identifiers.quote(source.name())))) + ") AS t";
    Map<UserSql, String> probes = new LinkedHashMap<>();
    UserSql where = consumer.spec().where();
    if (where != null) {
      probes.put(where, "SELECT 1" + rows + " WHERE " + Expressions.bracketed(where.text()));
    }
    for (BoundConsumer.Assignment assignment : consumer.assignments()) {
      if (assignment instanceof BoundConsumer.Computed computed) {
        String insert =
            "INSERT INTO "
                + Identifiers.quote(consumer.target().name())
                + " ("
                + Identifiers.quote(computed.target().name())
                + ")";
        probes.put(
            computed.sql(),
            insert
                + " SELECT x FROM (SELECT t.committed_at, "
                + Sql.render(value(computed))
                + " AS x"
                + rows
                + ")");
      }
    }
    return probes;
  }

  private Select<?> tableRows(org.jooq.Table<?> table) {
    return DSL.select(sourceColumns(Sql.text("CAST(NULL AS TIMESTAMP)")))
        .from(table)
        .where(PartitionSql.everything(source.table(), Sql.ROW));
  }

  private String batch(Select<?> rows) {
    UserSql where = consumer.spec().where();
    Dedupe dedupe = source.dedupe();
    boolean asRead = consumer.targetIsGenerated() && mentionedDiagnostics().isEmpty();
    if (asRead && where == null && dedupe == null) {
      return Sql.render(rows);
    }
    List<Field<Object>> tieBreaks = new ArrayList<>();
    if (source.eventTime() != null) {
      tieBreaks.add(Sql.column(source.eventTime().names().time()));
    }
    tieBreaks.add(Sql.column(Appends.COMMITTED_AT));
    return Sql.render(
        DSL.with(Sql.cte("source_rows", rows))
            .select(
                asRead
                    ? List.of(Sql.text("*"))
                    : consumer.assignments().stream().map(BatchQueries::targetColumn).toList())
            .from(Sql.rows("source_rows"))
            .where(
                where == null
                    ? DSL.noCondition()
                    : Sql.condition(Expressions.bracketed(where.text())))
            .qualify(
                dedupe == null ? DSL.noCondition() : DedupeSql.winner(source, dedupe, tieBreaks)),
        consumer.target().columns());
  }

  /** Declared columns and fields only, so that whatever the table gains changes nothing. */
  private List<Field<Object>> sourceColumns(Field<Object> committedAt) {
    EventTime rule = source.eventTime();
    List<Field<Object>> columns = new ArrayList<>();
    for (Column column : source.table().columns()) {
      if (rule == null || !column.isNamed(rule.names().time())) {
        columns.add(copy(column, column));
      }
    }
    if (rule != null) {
      columns.addAll(new EventTimeSql(rule).columns(mentionedDiagnostics()::contains));
    }
    columns.add(Sql.as(committedAt, Appends.COMMITTED_AT));
    return columns;
  }

  /** The added columns, other than the event time, that the target or the user's SQL takes. */
  private List<String> mentionedDiagnostics() {
    EventTime rule = source.eventTime();
    if (rule == null) {
      return List.of();
    }
    Set<String> mentioned = new HashSet<>();
    List<UserSql> expressions =
        new ArrayList<>(Stream.ofNullable(consumer.spec().where()).toList());
    for (BoundConsumer.Assignment assignment : consumer.assignments()) {
      if (assignment instanceof BoundConsumer.Computed computed) {
        expressions.add(computed.sql());
      } else if (assignment instanceof BoundConsumer.Copied copied) {
        mentioned.add(Text.lower(copied.from().name()));
      }
    }
    expressions.forEach(
        sql -> Lexer.tokens(sql.text()).forEach(token -> mentioned.add(Text.lower(token.value()))));
    return rule.names().diagnostics().stream()
        .filter(name -> mentioned.contains(Text.lower(name)) && source.table().column(name) == null)
        .toList();
  }

  private static Field<Object> targetColumn(BoundConsumer.Assignment assignment) {
    if (assignment instanceof BoundConsumer.Copied copied) {
      boolean sameShape = copied.from().fields().equals(copied.target().fields());
      return copy(
          copied.from(), sameShape ? copied.target().withFields(List.of()) : copied.target());
    }
    return Sql.as(value((BoundConsumer.Computed) assignment), assignment.target().name());
  }

  private static Field<Object> value(BoundConsumer.Computed computed) {
    String sql = computed.sql().text();
    if (sql.equalsIgnoreCase("NULL")) {
      // Staged on its own, NULL would become an INT64.
      return Sql.text("CAST(NULL AS " + ColumnSql.valueType(computed.target()) + ")");
    }
    String bracketed = Expressions.bracketed(sql);
    return Sql.text(bracketed.contains("\n") ? bracketed : sql);
  }

  private static Field<Object> copy(Column from, Column to) {
    if (to.fields().isEmpty() && from.name().equals(to.name())) {
      return Sql.column(from.name());
    }
    return Sql.as(rebuilt(Sql.ROW + "." + Identifiers.quote(from.name()), to, 1), to.name());
  }

  /**
   * BigQuery assigns a STRUCT's fields by position, so each is picked by name, in the target's
   * order.
   */
  private static Field<Object> rebuilt(String path, Column shape, int depth) {
    if (shape.fields().isEmpty()) {
      return Sql.text(path);
    }
    String item = shape.isRepeated() ? "tidemark_item" + depth : path;
    List<Field<Object>> fields = new ArrayList<>();
    for (Column field : shape.fields()) {
      String name = Identifiers.quote(field.name());
      fields.add(Sql.join(rebuilt(item + "." + name, field, depth + 1), " AS " + name));
    }
    if (!shape.isRepeated()) {
      return Sql.lines("IF(" + path + " IS NULL, NULL, STRUCT(", fields, "))");
    }
    String offset = "tidemark_offset" + depth;
    return Sql.lines(
        "ARRAY(SELECT AS STRUCT",
        fields,
        "FROM UNNEST("
            + path
            + ") AS "
            + item
            + " WITH OFFSET AS "
            + offset
            + " ORDER BY "
            + offset
            + ")");
  }
}
