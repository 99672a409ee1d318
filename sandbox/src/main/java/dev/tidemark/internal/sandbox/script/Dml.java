package dev.tidemark.internal.sandbox.script;

import com.google.zetasql.LocalService.EvaluateModifyResponse;
import com.google.zetasql.ZetaSQLValue.ValueProto;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.sandbox.billing.Charge;
import dev.tidemark.internal.sandbox.storage.StoredTable;
import dev.tidemark.internal.sandbox.zeta.NotModelled;
import dev.tidemark.internal.sandbox.zeta.Rows;
import dev.tidemark.internal.sandbox.zeta.Scope;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.sandbox.zeta.TableSchema;
import dev.tidemark.internal.sandbox.zeta.Tree;
import dev.tidemark.internal.sandbox.zeta.Types;
import dev.tidemark.internal.sandbox.zeta.Zeta;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * INSERT, UPDATE, DELETE and MERGE. ZetaSQL finds the changes; defaults and constraints are applied
 * here.
 */
record Dml(Session session) {

  void execute(Tree statement) {
    StoredTable table = session.existingTable(statement.child("target_path").name());
    session.checkWritable(table);
    List<Tree> parts =
        statement.is("MergeStatement") ? new Merge(statement).clauses() : List.of(statement);
    if (table.schema.isByIngestionTime()
        && parts.stream()
            .anyMatch(part -> part.is("InsertStatement") && part.find("column_list") == null)) {
      throw new SqlError(
          "Omitting the INSERT column list is unsupported for the ingestion-time partitioned table "
              + table.name);
    }
    Binder binder = new Binder(session);
    String sql = binder.bind(statement);
    if (session.mode == Session.Mode.ANALYSE || binder.scope.requiresAFilter()) {
      session.analyse(sql, binder.scope);
    }
    if (session.mode == Session.Mode.ANALYSE) {
      return;
    }
    if (statement.descendants().anyMatch(node -> node.is("DefaultLiteral"))) {
      throw new NotModelled("the DEFAULT keyword in DML");
    }
    boolean mutates = parts.stream().anyMatch(part -> !part.is("InsertStatement"));
    if (mutates) {
      session.claim(table);
    }
    session.database.meter(sql, binder.scope);
    Set<Long> removed = new HashSet<>();
    List<StoredTable.Row> updated = new ArrayList<>();
    List<StoredTable.Row> appended = new ArrayList<>();
    for (Tree part : parts) {
      Binder own = part.equals(statement) ? binder : new Binder(session);
      StoredTable.Write write =
          evaluate(table, part, part.equals(statement) ? sql : own.bind(part), own.scope);
      if (!Collections.disjoint(removed, write.removed())) {
        throw new SqlError("UPDATE/MERGE must match at most one source row for each target row");
      }
      removed.addAll(write.removed());
      updated.addAll(write.updated());
      appended.addAll(write.appended());
    }
    write(table, new StoredTable.Write(removed, updated, appended));
    session.bill(sql, binder, mutates ? new Charge.Rewrite(table.name, removed) : null);
    session.rowCount = (long) removed.size() + appended.size();
  }

  private StoredTable.Write evaluate(StoredTable table, Tree statement, String sql, Scope scope) {
    boolean insert = statement.is("InsertStatement");
    List<EvaluateModifyResponse.Row> changes = Zeta.modify(sql, scope, !insert);
    Rows written =
        new Rows(
            table.schema.headingsWithPseudoColumns(),
            changes.stream()
                .map(EvaluateModifyResponse.Row::getCellList)
                .filter(row -> !row.isEmpty())
                .toList());
    if (!insert) {
      return new StoredTable.Write(
          changes.stream()
              .map(change -> change.getOldPrimaryKey(0).getInt64Value())
              .collect(Collectors.toSet()),
          completed(table, written, name -> true),
          List.of());
    }
    List<String> listed =
        statement.children("column_list", "identifiers").stream()
            .map(name -> Text.lower(name.name()))
            .toList();
    return StoredTable.Write.append(
        completed(table, written, name -> listed.isEmpty() || listed.contains(Text.lower(name))));
  }

  void truncate(Tree statement) {
    StoredTable table = session.existingTable(statement.child("target_path").name());
    session.checkWritable(table);
    if (session.mode != Session.Mode.ANALYSE) {
      session.claim(table);
      session.write(
          table,
          new StoredTable.Write(
              session.rows(table).stream().map(StoredTable.Row::id).collect(Collectors.toSet()),
              List.of(),
              List.of()));
    }
  }

  void append(StoredTable table, Rows rows, Predicate<String> given) {
    write(table, StoredTable.Write.append(completed(table, rows, given)));
  }

  private void write(StoredTable table, StoredTable.Write write) {
    PartitionLimits.check(table, session.rows(table), write);
    session.write(table, write);
  }

  /** The rows as stored: with defaults, lengths, precisions, NOT NULL and their partition. */
  private List<StoredTable.Row> completed(StoredTable table, Rows rows, Predicate<String> given) {
    List<TableSchema.Definition> columns = table.schema.columns();
    TableSchema.Partitioning partitioning = table.schema.partitioning();
    List<StoredTable.Row> stored = new ArrayList<>();
    for (List<ValueProto> cells : withDefaults(columns, rows, given).values()) {
      Map<String, ValueProto> values = new HashMap<>();
      for (int i = 0; i < columns.size(); i++) {
        TableSchema.Definition column = columns.get(i);
        values.put(
            Text.lower(column.name()),
            Types.stored(cells.get(i), column.type(), column.annotations(), column.name()));
      }
      if (partitioning != null && partitioning.isByIngestionTime()) {
        Instant time =
            given.test(Partition.PSEUDO_COLUMN)
                ? Types.instant(cells.get(columns.size()))
                : session.now();
        values.put(
            Text.lower(Partition.PSEUDO_COLUMN),
            time == null ? Types.NULL : Types.of(partitioning.granularity().truncate(time)));
      }
      stored.add(new StoredTable.Row(session.database.next(), values));
    }
    return stored;
  }

  private Rows withDefaults(
      List<TableSchema.Definition> columns, Rows rows, Predicate<String> given) {
    List<String> replacements = new ArrayList<>();
    for (TableSchema.Definition column : columns) {
      String name = Identifiers.backticks(column.name());
      String type = Types.name(column.type(), column.annotations());
      String value = given.test(column.name()) ? null : column.defaultSql();
      if (value != null || !type.equals(Types.name(column.type()))) {
        replacements.add(
            "CAST("
                + (value != null ? value : "tidemark_written." + name)
                + " AS "
                + type
                + ") AS "
                + name);
      }
    }
    if (replacements.isEmpty() || rows.values().isEmpty()) {
      return rows;
    }
    Binder binder = new Binder(session);
    String sql =
        "SELECT * REPLACE (%s) FROM %s AS tidemark_written"
            .formatted(String.join(", ", replacements), binder.add(rows));
    return Zeta.query(binder.bind(Zeta.parse(sql).get(0)), binder.scope);
  }
}
