package dev.tidemark.internal.load.read;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.syntax.ColumnSql;
import dev.tidemark.internal.syntax.Identifiers;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads from a table's columns how Debezium's events lie in it: as an envelope or flattened, and
 * from which database.
 */
record DebeziumLayout(LogLayer layer) {
  private static final String PLACEHOLDER = "'__debezium_unavailable_value'";
  private static final List<String> ENVELOPE =
      List.of("before", "after", "source", "op", "ts_ms", "ts_us", "ts_ns", "transaction");

  void describe() {
    boolean isEnvelope = layer.first("after") != null && layer.first("op") != null;
    List<Column> row = isEnvelope ? unpack() : flattened();
    String op = layer.first(isEnvelope ? "op" : "__op");
    if (op != null) {
      layer.condition("truncated_when", op + " = 't'");
    }
    Stream.ofNullable(fromSource("ts_ms")).forEach(layer::changedAt);
    if (!orderBy(op)) {
      layer.lacks(
          "order_by",
          "these columns don't give the order of Debezium's events",
          "declare op, with source.lsn from PostgreSQL or source.file, pos and row from MySQL;"
              + " flattened events get those through add.fields");
    }
    if (fromSource("pos") == null) {
      row.stream().filter(column -> !layer.decides(column.name())).forEach(this::allowPlaceholder);
    }
  }

  private List<Column> flattened() {
    Column deleted = layer.find("__deleted");
    if (deleted == null) {
      layer.lacks(
          "deleted_when",
          "flattened events without __deleted can't show their deletes",
          "have the connector rewrite deletes, and declare that column");
    } else {
      layer.condition(
          "deleted_when",
          (deleted.kind() == TypeKind.BOOL ? "__deleted" : "__deleted = 'true'")
              + (layer.find("__op") == null ? "" : " OR __op = 'd'"));
    }
    layer.columns.stream()
        .map(Column::name)
        .filter(name -> name.startsWith("__"))
        .forEach(layer.metadata::add);
    return layer.columns.stream()
        .filter(column -> !layer.metadata.contains(column.name()))
        .toList();
  }

  /**
   * Makes a computed column of each field of the row. A delete has its key only in {@code before},
   * and needs nothing else from there.
   */
  private List<Column> unpack() {
    ENVELOPE.stream().filter(name -> layer.find(name) != null).forEach(layer.metadata::add);
    List<Column> fields = requireNonNull(layer.find("after")).fields();
    if (fields.isEmpty() || layer.find("before") == null) {
      layer.lacks(
          "deleted_when",
          "an envelope shows its rows and deletes only if before and after are STRUCTs",
          "declare both with their fields");
    }
    layer.condition("deleted_when", "op = 'd'");
    List<Column> row = new ArrayList<>();
    for (Column field : fields) {
      String name = layer.find(field.name()) == null ? field.name() : "after_" + field.name();
      String quoted = Identifiers.quote(field.name());
      String value =
          layer.find("before." + field.name()) == null || !layer.places(name)
              ? "after." + quoted
              : "IF(op = 'd', before." + quoted + ", after." + quoted + ")";
      String type = ColumnSql.valueType(field);
      boolean plain =
          !field.isRepeated()
              && (field.kind() == TypeKind.BOOL
                  || TypeKind.INT64.widensTo(field.kind())
                  || field.kind() == TypeKind.INT64);
      // The cast shows that the value fits, so that no test for that is generated.
      layer.compute(
          name,
          type,
          plain ? "CAST(" + value + " AS " + type + ")" : value,
          field.description().value(),
          field.was());
      row.add(Column.of(name, field.type(), field.mode(), field.fields(), field.at()));
    }
    return row;
  }

  /**
   * Flattening puts {@code __source_} or only {@code __} before the name. Its {@code __ts_ms} is
   * the connector's own clock.
   */
  private @Nullable String fromSource(String field) {
    return field.equals("ts_ms")
        ? layer.first("source.ts_ms", "__source_ts_ms")
        : layer.first("source." + field, "__source_" + field, "__" + field);
  }

  /** False for the layout of any other database. */
  private boolean orderBy(@Nullable String op) {
    String lsn = number("lsn");
    String file = fromSource("file");
    String position = number("pos");
    String row = number("row");
    if (op != null && lsn != null) {
      layer.orderBy(List.of(lsn, rank(op)));
    } else if (op != null && file != null && position != null && row != null) {
      layer.orderBy(List.of(layer.binlogNumber(file), position, rank(op), row));
    } else {
      return false;
    }
    return true;
  }

  /** Digits in text would sort wrongly. */
  private @Nullable String number(String field) {
    String path = fromSource(field);
    return path == null || requireNonNull(layer.find(path)).kind() == TypeKind.INT64
        ? path
        : layer.orderPart(
            "change_" + field,
            TypeKind.INT64,
            "SAFE_CAST(" + path + " AS INT64)",
            "The " + field + " of the change, as a number.");
  }

  private String rank(String op) {
    return layer.orderPart(
        "change_rank",
        TypeKind.INT64,
        "CAST(" + op + " != 'r' AS INT64)",
        "0 for a row of a snapshot, which loses to a change at its position, and otherwise 1.");
  }

  private void allowPlaceholder(Column column) {
    String name = Identifiers.quote(column.name());
    String value = column.isRepeated() ? name + "[SAFE_OFFSET(0)]" : name;
    switch (column.kind()) {
      case STRING -> layer.unchanged.put(column.name(), value + " = " + PLACEHOLDER);
      case BYTES -> layer.unchanged.put(column.name(), value + " = b" + PLACEHOLDER);
      case JSON -> layer.unchanged.put(column.name(), "JSON_VALUE(" + value + ") = " + PLACEHOLDER);
      default -> {}
    }
  }
}
