package dev.tidemark.internal.testserver;

import static java.util.stream.Collectors.joining;

import com.google.zetasql.ZetaSQLType.TypeProto;
import dev.tidemark.internal.sandbox.zeta.Rows;
import dev.tidemark.internal.sandbox.zeta.Tree;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** REST schemas: how they follow from SQL, and which changes to them BigQuery refuses. */
final class Schemas {
  private static final Map<String, String> REST_NAMES =
      Map.of(
          "INT64", "INTEGER", "FLOAT64", "FLOAT", "DOUBLE", "FLOAT", "BOOL", "BOOLEAN", "STRUCT",
          "RECORD");
  private static final Map<String, String> SQL_NAMES =
      Map.of("INTEGER", "INT64", "FLOAT", "FLOAT64", "BOOLEAN", "BOOL");
  private static final List<String> PARAMETERS =
      List.of("maxLength", "precision", "scale", "timestampPrecision");
  private static final Set<String> WIDENINGS =
      Set.of(
          "INTEGER NUMERIC",
          "INTEGER BIGNUMERIC",
          "INTEGER FLOAT",
          "NUMERIC BIGNUMERIC",
          "NUMERIC FLOAT");

  private Schemas() {}

  /** The field for a column definition. As on BigQuery, a NULLABLE one has no mode. */
  static Doc field(String name, Tree schema) {
    boolean array = schema.is("ArrayColumnSchema");
    Tree type = array ? schema.child("element_schema") : schema;
    String kind =
        type.is("StructColumnSchema")
            ? "STRUCT"
            : type.is("RangeColumnSchema") ? "RANGE" : Text.upper(type.child("type_name").name());
    boolean required = !schema.children("attributes", "values").isEmpty();
    if (array && required) {
      throw ApiError.invalid("NOT NULL cannot be applied to ARRAY field " + name);
    }
    Doc field =
        Doc.of("name", name)
            .with("type", REST_NAMES.getOrDefault(kind, kind))
            .with("mode", array ? "REPEATED" : required ? "REQUIRED" : null);
    List<Tree> parameters = type.children("type_parameters", "parameters");
    List<String> keys =
        kind.endsWith("NUMERIC")
            ? List.of("precision", "scale")
            : List.of(kind.equals("TIMESTAMP") ? "timestampPrecision" : "maxLength");
    IntStream.range(0, parameters.size())
        .forEach(i -> field.put(keys.get(i), parameters.get(i).text()));
    type.children("collate", "collation_name")
        .forEach(collation -> field.put("collation", collation.string("string_value")));
    schema
        .children("default_expression")
        .forEach(value -> field.put("defaultValueExpression", value.text()));
    Options.of(schema)
        .forEach(
            (option, value) ->
                field.put(
                    option.equals("rounding_mode") ? "roundingMode" : option,
                    value.string("string_value")));
    if (kind.equals("RANGE")) {
      field.put("rangeElementType", Doc.of("type", type.child("element_schema").text()));
    } else if (kind.equals("STRUCT")) {
      field.put("fields", fields(type.children("struct_fields")));
    }
    return field;
  }

  static List<Doc> fields(List<Tree> definitions) {
    return new ArrayList<>(
        definitions.stream()
            .map(each -> field(each.child("name").name(), each.child("schema")))
            .toList());
  }

  /** The field for a query's column. */
  static Doc field(String name, TypeProto type) {
    if (type.hasArrayType()) {
      Doc element = field(name, type.getArrayType().getElementType());
      element.put("mode", "REPEATED");
      return element;
    }
    String kind = type.getTypeKind().name().substring("TYPE_".length());
    return Doc.of("name", name)
        .with("type", REST_NAMES.getOrDefault(kind, kind))
        .with("mode", "NULLABLE")
        .with(
            "rangeElementType",
            type.hasRangeType()
                ? Doc.of("type", field("", type.getRangeType().getElementType()).text("type"))
                : null)
        .with(
            "fields",
            type.hasStructType()
                ? type.getStructType().getFieldList().stream()
                    .map(each -> field(each.getFieldName(), each.getFieldType()))
                    .toList()
                : null);
  }

  static Doc of(Rows result) {
    List<Doc> fields =
        result.headings().stream().map(heading -> field(heading.name(), heading.type())).toList();
    if (fields.stream().map(field -> Text.lower(field.text("name"))).distinct().count()
        < fields.size()) {
      throw ApiError.invalid("Duplicate column names in the result are not supported");
    }
    return Doc.of("fields", fields);
  }

  /** The columns of a schema or RECORD as SQL, for the sandbox that checks queries on it. */
  static String sql(Doc parent) {
    return parent.list("fields").stream().map(Schemas::definition).collect(joining(", "));
  }

  private static String definition(Doc field) {
    String parameters =
        PARAMETERS.stream().filter(field::containsKey).map(field::text).collect(joining(", "));
    String type =
        switch (field.text("type")) {
          case "RECORD" -> "STRUCT<" + sql(field) + ">";
          case "RANGE" -> "RANGE<" + field.child("rangeElementType").text("type") + ">";
          default ->
              SQL_NAMES.getOrDefault(field.text("type"), field.text("type"))
                  + (parameters.isEmpty() ? "" : "(" + parameters + ")");
        };
    String value = field.text("defaultValueExpression");
    return "`%s` %s%s%s"
        .formatted(
            field.text("name"),
            mode(field).equals("REPEATED") ? "ARRAY<" + type + ">" : type,
            value.isEmpty() ? "" : " DEFAULT " + value,
            mode(field).equals("REQUIRED") ? " NOT NULL" : "");
  }

  /** Refuses what tables.patch refuses. */
  static void checkPatch(Doc before, Doc after) {
    List<Doc> old = before.list("fields");
    for (int i = 0; i < old.size(); i++) {
      Doc was = old.get(i);
      String name = was.text("name");
      Doc now = after.field(name);
      if (now == null || after.list("fields").indexOf(now) != i) {
        throw mismatch(
            "Field " + name + (now == null ? " is missing in new schema" : " has moved"));
      }
      if (!now.text("type").equals(was.text("type"))
          || PARAMETERS.stream().anyMatch(key -> !now.text(key).equals(was.text(key)))) {
        throw mismatch("Field " + name + " has changed type");
      }
      if (!mode(now).equals(mode(was))
          && !(mode(was).equals("REQUIRED") && mode(now).equals("NULLABLE"))) {
        throw mismatch(
            "Field " + name + " has changed mode from " + mode(was) + " to " + mode(now));
      }
      checkPatch(was, now);
    }
    after.list("fields").stream().skip(old.size()).forEach(Schemas::checkNew);
  }

  static void checkNew(Doc field) {
    if (mode(field).equals("REQUIRED")) {
      throw mismatch(
          "Cannot add required fields to an existing schema. (field: " + field.text("name") + ")");
    }
    if (field.containsKey("defaultValueExpression")) {
      throw ApiError.invalid(
          "Add field with default value to an existing table schema is not supported");
    }
  }

  /** SET DATA TYPE: a field keeps everything but its type, and a STRUCT its fields. */
  static void widen(Doc field, Doc wider) {
    List<String> names = field.list("fields").stream().map(each -> each.text("name")).toList();
    if (!names.equals(wider.list("fields").stream().map(each -> each.text("name")).toList())) {
      throw ApiError.invalid(
          "Incompatible field change within RECORD column " + field.text("name"));
    }
    if (!field.text("collation").equals(wider.text("collation"))) {
      throw ApiError.invalid(
          "Changing the collation of " + field.text("name") + " is not supported");
    }
    boolean same = field.text("type").equals(wider.text("type"));
    boolean narrower =
        same
            && PARAMETERS.stream()
                .anyMatch(
                    key ->
                        wider.containsKey(key)
                            && (!field.containsKey(key)
                                || Long.parseLong(wider.text(key))
                                    < Long.parseLong(field.text(key))));
    if (narrower || (!same && !WIDENINGS.contains(field.text("type") + " " + wider.text("type")))) {
      throw ApiError.invalid(
          "Narrowing type parameters is not compatible, or the existing column type is not"
              + " assignable to the new type");
    }
    field.put("type", wider.text("type"));
    PARAMETERS.forEach(key -> field.set(key, wider.get(key)));
    IntStream.range(0, names.size())
        .forEach(i -> widen(field.list("fields").get(i), wider.list("fields").get(i)));
  }

  private static String mode(Doc field) {
    return field.containsKey("mode") ? field.text("mode") : "NULLABLE";
  }

  private static ApiError mismatch(String detail) {
    return ApiError.invalid("Provided Schema does not match Table. " + detail);
  }
}
