package dev.tidemark.internal.sandbox.script;

import static java.util.stream.Collectors.joining;

import com.google.zetasql.ZetaSQLValue.ValueProto;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.sandbox.storage.StoredTable;
import dev.tidemark.internal.sandbox.zeta.NotModelled;
import dev.tidemark.internal.sandbox.zeta.Rows;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import dev.tidemark.internal.sandbox.zeta.TableSchema;
import dev.tidemark.internal.sandbox.zeta.Tree;
import dev.tidemark.internal.sandbox.zeta.Types;
import dev.tidemark.internal.sandbox.zeta.Zeta;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** As much of INFORMATION_SCHEMA as consumers read. */
record InformationSchema(Session session, String dataset) {
  private static final int MOST_TABLES = 1000;
  private static final Rows.Heading NAME = new Rows.Heading("table_name", Types.STRING);

  static Rows view(Session session, String path) {
    String view = path.substring(path.lastIndexOf('.') + 1);
    String suffix = ".INFORMATION_SCHEMA." + view;
    if (!path.endsWith(suffix)) {
      throw new NotModelled(path);
    }
    String table =
        session.database.qualify(path.substring(0, path.length() - suffix.length()) + ".TABLES");
    InformationSchema schema =
        new InformationSchema(session, table.substring(0, table.lastIndexOf('.')));
    return switch (view) {
      case "TABLES" -> schema.tables();
      case "COLUMNS" -> schema.columns();
      case "TABLE_OPTIONS" -> schema.options();
      case "PARTITIONS" -> schema.partitions();
      default -> throw new NotModelled(path);
    };
  }

  /**
   * BigQuery refuses a query on the PARTITIONS of more than 1,000 tables, unless a filter on their
   * names leaves fewer.
   */
  static void checkLimit(Session session, Tree select) {
    for (Tree from : select.children("from_clause", "table_expression")) {
      String path =
          from.is("TablePathExpression") && from.find("path_expr") != null
              ? from.child("path_expr").name()
              : "";
      String tables = path.replaceFirst("PARTITIONS$", "TABLES");
      if (session.mode == Session.Mode.RUN
          && !tables.equals(path)
          && view(session, tables).values().size() > MOST_TABLES) {
        String filters =
            select.children("where_clause", "expression").stream()
                .flatMap(
                    each ->
                        each.is("AndExpr") ? each.children("conjuncts").stream() : Stream.of(each))
                .map(Tree::text)
                .filter(text -> text.matches("table_name (=|IN) (?s).*"))
                .map(text -> " AND " + text)
                .collect(joining());
        Binder binder = new Binder(session);
        String sql =
            binder.bind(Zeta.parse("SELECT 1 FROM `" + tables + "` WHERE TRUE" + filters).get(0));
        if (Zeta.query(sql, binder.scope).values().size() > MOST_TABLES) {
          throw new SqlError(
              "INFORMATION_SCHEMA.PARTITIONS query attempted to read too many tables. Please add"
                  + " more restrictive filters.");
        }
      }
    }
  }

  private Rows tables() {
    return new Rows(
        List.of(NAME, new Rows.Heading("creation_time", Types.TIMESTAMP)),
        session.database.creationTimes(dataset).entrySet().stream()
            .map(each -> List.of(Types.of(each.getKey()), Types.of(each.getValue())))
            .toList());
  }

  private Rows columns() {
    return new Rows(
        List.of(
            NAME,
            new Rows.Heading("column_name", Types.STRING),
            new Rows.Heading("is_hidden", Types.STRING)),
        session.database.creationTimes(dataset).keySet().stream()
            .flatMap(
                name ->
                    Stream.ofNullable(session.database.table(dataset + "." + name))
                        .flatMap(table -> table.schema.columns().stream())
                        .map(
                            column ->
                                List.of(Types.of(name), Types.of(column.name()), Types.of("NO"))))
            .toList());
  }

  private Rows options() {
    List<List<ValueProto>> rows = new ArrayList<>();
    for (String name : session.database.creationTimes(dataset).keySet()) {
      StoredTable table = session.database.ifNamed(dataset + "." + name);
      TableSchema.Partitioning by = table == null ? null : table.schema.partitioning();
      if (by != null && by.expiry() != null) {
        rows.add(
            List.of(
                Types.of(name),
                Types.of("partition_expiration_days"),
                Types.of(String.valueOf(by.expiry().toSeconds() / 86_400.0))));
      }
    }
    return new Rows(
        List.of(
            NAME,
            new Rows.Heading("option_name", Types.STRING),
            new Rows.Heading("option_value", Types.STRING)),
        rows);
  }

  /** A partition without rows is not listed. */
  private Rows partitions() {
    List<List<ValueProto>> rows = new ArrayList<>();
    session
        .database
        .creationTimes(dataset)
        .forEach(
            (name, created) -> {
              StoredTable table = session.database.ifNamed(dataset + "." + name);
              Map<ValueProto, Long> sizes =
                  table == null
                      ? Map.of()
                      : table.rowsAt(session.now()).stream()
                          .collect(
                              Collectors.groupingBy(
                                  row -> idOf(table, row), Collectors.counting()));
              lastWrites(table, created)
                  .forEach(
                      (id, time) -> {
                        if (Types.isNull(id) || sizes.containsKey(id)) {
                          rows.add(
                              List.of(
                                  Types.of(name),
                                  id,
                                  Types.of(time),
                                  Types.of(sizes.getOrDefault(id, 0L))));
                        }
                      });
            });
    return new Rows(
        List.of(
            NAME,
            new Rows.Heading("partition_id", Types.STRING),
            new Rows.Heading("last_modified_time", Types.TIMESTAMP),
            new Rows.Heading("total_rows", Types.INT64)),
        rows);
  }

  /** A table without partitions has one, whose id is NULL. */
  private Map<ValueProto, Instant> lastWrites(@Nullable StoredTable table, Instant created) {
    Map<ValueProto, Instant> times = new LinkedHashMap<>();
    if (table == null || table.schema.partitioning() == null) {
      times.put(Types.NULL, created);
    }
    if (table == null) {
      return times;
    }
    List<StoredTable.Row> rows = List.of();
    for (StoredTable.Commit commit : table.commits()) {
      StoredTable.Write write = commit.write();
      Stream.of(
              rows.stream().filter(row -> write.removed().contains(row.id())),
              write.updated().stream(),
              write.appended().stream())
          .flatMap(some -> some)
          .forEach(row -> times.put(idOf(table, row), commit.time()));
      rows = commit.rowsAfter();
    }

    return times;
  }

  private static ValueProto idOf(StoredTable table, StoredTable.Row row) {
    TableSchema.Partitioning by = table.schema.partitioning();
    if (by == null) {
      return Types.NULL;
    }
    ValueProto value = row.cell(by.column());
    Instant start = by.partitionOf(value);
    if (start == null) {
      return Types.of(Types.isNull(value) ? "__NULL__" : "__UNPARTITIONED__");
    }
    String hour = DateTimeFormatter.ofPattern("uuuuMMddHH").withZone(ZoneOffset.UTC).format(start);
    return Types.of(
        hour.substring(0, 10 - 2 * by.granularity().compareTo(Partition.Granularity.HOUR)));
  }
}
