package dev.tidemark.internal.sql;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.syntax.Identifiers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Makes STRUCT values. It rebuilds nested ones by the names of their fields, where BigQuery would
 * go by position.
 */
public final class Structs {
  private Structs() {}

  /** A column gives its field its own name. */
  public static Expr of(List<Expr> fields) {
    return Expr.call("STRUCT", fields.toArray());
  }

  /** The keys name the fields. */
  public static Expr of(Map<String, Expr> fields) {
    return Expr.call(
        "STRUCT",
        fields.entrySet().stream()
            .map(each -> Doc.of(each.getValue(), " AS ", Identifiers.quote(each.getKey())))
            .toArray());
  }

  /** Two or more values without names. */
  public static Expr tuple(List<? extends Expr> values) {
    return Expr.call("", values.toArray());
  }

  /** The column in another shape. A field that only the shape has is NULL. */
  public static Expr reshaped(Row row, Column column, Column shape) {
    return reshaped(row.column(column.name()), column, shape, 1);
  }

  private static Expr reshaped(Expr value, Column from, Column shape, int depth) {
    if (shape.fields().isEmpty()) {
      return value;
    }
    String element = "tidemark_item" + depth;
    Expr item = shape.isRepeated() ? Sql.name(element) : value;
    List<Expr> fields = new ArrayList<>();
    for (Column field : shape.fields()) {
      Column same = Column.find(from.fields(), field.name());
      Expr own =
          same == null
              ? Casts.nullOf(field)
              : reshaped(item.field(field.name()), same, field, depth + 1);
      // A path names its field by its last part.
      fields.add(same != null && field.fields().isEmpty() ? own : own.as(field.name()));
    }
    String offset = "tidemark_offset" + depth;
    return shape.isRepeated()
        ? Select.asStruct(fields)
            .from(From.numbered(value, element, offset))
            .orderBy(Sql.name(offset))
            .array()
        : Choices.choose(value.isNull(), Sql.NULL, of(fields));
  }
}
