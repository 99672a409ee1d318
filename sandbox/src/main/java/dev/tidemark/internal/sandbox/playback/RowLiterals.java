package dev.tidemark.internal.sandbox.playback;

import static java.util.stream.Collectors.joining;

import com.google.zetasql.ZetaSQLType.StructFieldProto;
import com.google.zetasql.ZetaSQLType.TypeKind;
import com.google.zetasql.ZetaSQLType.TypeProto;
import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.sandbox.zeta.NotModelled;
import dev.tidemark.internal.sandbox.zeta.Types;
import dev.tidemark.internal.syntax.Literals;
import dev.tidemark.internal.text.Suggestions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes a test's YAML values as SQL of a given type, for ZetaSQL to convert. */
final class RowLiterals {
  private RowLiterals() {}

  /** A value that is left out is NULL. */
  static String of(@Nullable Node value, TypeProto type) {
    String name = Types.name(type);
    if (type.hasArrayType()) {
      List<Node> items =
          value == null || value.isNull()
              ? List.of()
              : value instanceof Node.Sequence ? value.asList() : List.of(value);
      return items.stream()
          .map(item -> of(item, type.getArrayType().getElementType()))
          .collect(joining(", ", name + "[", "]"));
    }
    if (value == null || value.isNull()) {
      return "CAST(NULL AS " + name + ")";
    }
    if (type.hasStructType() && value instanceof Node.Mapping mapping) {
      List<StructFieldProto> fields = type.getStructType().getFieldList();
      Map<String, Node> given =
          byName(mapping, fields.stream().map(StructFieldProto::getFieldName).toList());
      return fields.stream()
          .map(field -> of(given.get(field.getFieldName()), field.getFieldType()))
          .collect(joining(", ", name + "(", ")"));
    }
    if (type.getTypeKind() == TypeKind.TYPE_JSON) {
      String text =
          Literals.string(
              value instanceof Node.Scalar scalar ? scalar.text() : Json.compact(value));
      return "IFNULL(SAFE.PARSE_JSON(" + text + "), TO_JSON(" + text + "))";
    }
    if (type.getTypeKind() == TypeKind.TYPE_GEOGRAPHY) {
      throw new NotModelled("GEOGRAPHY values other than NULL");
    }
    if (!(value instanceof Node.Scalar scalar) || type.hasStructType()) {
      throw new Mismatch(value.at(), "this value can't be a " + name, List.of());
    }
    String text = Literals.string(scalar.text());
    String cast = "CAST(" + text + " AS " + name + ")";
    // A test's times are in UTC unless they say otherwise, whatever the default zone is.
    return type.getTypeKind() == TypeKind.TYPE_TIMESTAMP
        ? "IFNULL(SAFE.TIMESTAMP(" + text + ", 'UTC'), " + cast + ")"
        : cast;
  }

  /** A row's values under the columns' own spelling. */
  static Map<String, Node> byName(Node.Mapping row, List<String> columns) {
    Map<String, Node> values = new HashMap<>();
    row.entries()
        .forEach(
            (key, entry) -> {
              String column =
                  columns.stream()
                      .filter(key::equalsIgnoreCase)
                      .findFirst()
                      .orElseThrow(
                          () ->
                              new Mismatch(
                                  entry.keyAt(),
                                  "there is no column '" + key + "'",
                                  List.of("hint: " + Suggestions.hint(key, columns))));
              values.put(column, entry.value());
            });
    return values;
  }
}
