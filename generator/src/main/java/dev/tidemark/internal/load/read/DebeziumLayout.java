package dev.tidemark.internal.load.read;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.syntax.ColumnSql;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads from a table's columns how Debezium's events lie in it: as an envelope or flattened, and
 * from which database.
 */
record DebeziumLayout(LogLayer layer) {

  private static final List<String> ENVELOPE =
      List.of("before", "after", "source", "op", "ts_ms", "ts_us", "ts_ns", "transaction");

  void describe() {
    boolean isEnvelope = layer.first("after") != null && layer.first("op") != null;
    if (isEnvelope) {
      unpack();
    } else {
      flatten();
    }
    String op = layer.first(isEnvelope ? "op" : "__op");
    if (op != null) {
      layer.condition("truncated_when", op + " = 't'");
      describeSnapshots(op);
    }
    Stream.ofNullable(fromSource("ts_ms")).forEach(layer::changedAt);
    if (!orderBy(op)) {
      layer.lacks(
          "order_by",
          "these columns don't give the order of Debezium's events",
          "declare op, with source.lsn from PostgreSQL or source.file, pos and row from MySQL;"
              + " flattened events get those through add.fields");
    }
    String position = fromSource(fromSource("lsn") != null ? "lsn" : "pos");
    if (op != null && position != null) {
      layer.condition(
          "ignored_when",
          op
              + " IS NULL AND "
              + position
              + " IS NULL"
              + (isEnvelope
                  ? " AND after IS NULL"
                  : layer.find("__deleted") == null ? "" : " AND __deleted IS NULL"));
      layer.doubtPositions();
    }
  }

  /** MySQL writes every value. */
  private boolean leavesValuesOut() {
    return fromSource("pos") == null;
  }

  /**
   * The rows of an incremental snapshot have no LSN. The marks of a full one are words, or in old
   * versions only true.
   */
  private void describeSnapshots(String op) {
    String snapshot = fromSource("snapshot");
    if (snapshot != null && requireNonNull(layer.find(snapshot)).kind() == TypeKind.STRING) {
      layer.condition("snapshot_ends_when", snapshot + " IN ('last', 'last_in_data_collection')");
    }
    if (fromSource("lsn") != null && fromSource("ts_ms") != null) {
      layer.condition("no_position_when", op + " = 'r' AND " + fromSource("lsn") + " IS NULL");
    }
  }

  private void flatten() {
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
    if (leavesValuesOut()) {
      layer.allowPlaceholders(false);
    }
  }

  /**
   * Makes a computed column of each field of the row. A delete has its key only in {@code before},
   * and needs nothing else from there.
   */
  private void unpack() {
    ENVELOPE.stream().filter(name -> layer.find(name) != null).forEach(layer.metadata::add);
    List<Column> fields = requireNonNull(layer.find("after")).fields();
    if (fields.isEmpty() || layer.find("before") == null) {
      layer.lacks(
          "deleted_when",
          "an envelope shows its rows and deletes only if before and after are STRUCTs",
          "declare both with their fields");
    }
    layer.condition("deleted_when", "op = 'd'");

    for (Column field : fields) {
      String name = nameOf(field);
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
    }
    if (leavesValuesOut()) {
      allowPlaceholders(fields);
    }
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

  /**
   * A column of the user's own that decodes a field is left out with that field, whatever its type
   * is.
   */
  private void allowPlaceholders(List<Column> fields) {
    Map<String, List<Column>> readers = new LinkedHashMap<>();
    fields.forEach(field -> readers.put(nameOf(field), List.of(field)));
    Map<String, String> own = layer.ownComputed();
    own.forEach(
        (name, sql) ->
            readers.put(
                readers.keySet().stream().filter(name::equalsIgnoreCase).findFirst().orElse(name),
                fields.stream()
                    .filter(
                        field ->
                            Pattern.compile(
                                    "(?i)\\bafter\\.`?" + Pattern.quote(field.name()) + "(?!\\w)")
                                .matcher(sql)
                                .find())
                    .toList()));
    readers.forEach(
        (name, read) -> {
          List<String> tests =
              read.stream()
                  .flatMap(
                      field ->
                          Stream.ofNullable(
                              ToastValues.test(
                                  "after." + Identifiers.quote(field.name()), field, false)))
                  .toList();
          if (tests.isEmpty() || layer.decides(name)) {
            return;
          }
          if (read.size() == 1) {
            layer.unchanged.put(name, tests.get(0));
          } else {
            layer.refuseComputed(
                name,
                "'"
                    + name
                    + "' reads several fields of after, and a change can leave out some of them",
                "read the columns "
                    + Text.some(read.stream().map(this::nameOf).toList())
                    + " instead, which keep their earlier values");
          }
        });
  }

  private String nameOf(Column field) {
    return layer.find(field.name()) == null ? field.name() : "after_" + field.name();
  }
}
