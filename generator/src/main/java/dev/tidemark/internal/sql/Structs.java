package dev.tidemark.internal.sql;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.syntax.Identifiers;
import java.util.ArrayList;
import java.util.List;
import org.jooq.Field;

/** Rebuilds nested values by the names of their fields, where BigQuery would go by position. */
public final class Structs {
  private Structs() {}

  /** The column in another shape. A field that only the shape has is NULL. */
  public static Field<Object> reshaped(Row row, Column column, Column shape) {
    return reshaped(row.alias() + "." + Identifiers.quote(column.name()), column, shape, 1);
  }

  private static Field<Object> reshaped(String path, Column from, Column shape, int depth) {
    if (shape.fields().isEmpty()) {
      return Parts.of(Parts.ANY, path);
    }
    String item = shape.isRepeated() ? "tidemark_item" + depth : path;
    List<Field<?>> fields = new ArrayList<>();
    // A path names its field by its last part, so a run of plain fields needs no aliases.
    List<String> plain = new ArrayList<>();
    for (Column field : shape.fields()) {
      String name = Identifiers.quote(field.name());
      Column same = Column.find(from.fields(), field.name());
      if (same != null && field.fields().isEmpty()) {
        plain.add(item + "." + name);
      } else {
        fields.addAll(Sql.packed(plain));
        plain.clear();
        fields.add(
            Parts.of(
                Parts.ANY,
                same == null
                    ? Functions.nullOf(field)
                    : reshaped(item + "." + name, same, field, depth + 1),
                " AS " + name));
      }
    }
    fields.addAll(Sql.packed(plain));
    boolean brief = fields.size() == 1 && shape.fields().get(0).fields().isEmpty();
    if (!shape.isRepeated()) {
      String open = "IF(" + path + " IS NULL, NULL, STRUCT(";
      return brief
          ? Parts.of(Parts.ANY, open, fields.get(0), "))")
          : Parts.lines(Parts.ANY, open, fields, "))");
    }
    String offset = "tidemark_offset" + depth;
    String rest =
        "FROM UNNEST("
            + path
            + ") AS "
            + item
            + " WITH OFFSET AS "
            + offset
            + " ORDER BY "
            + offset
            + ")";
    return brief
        ? Parts.of(Parts.ANY, "ARRAY(SELECT AS STRUCT ", fields.get(0), "\n  " + rest)
        : Parts.lines(Parts.ANY, "ARRAY(SELECT AS STRUCT", fields, rest);
  }
}
