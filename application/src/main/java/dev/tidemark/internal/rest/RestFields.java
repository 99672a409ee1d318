package dev.tidemark.internal.rest;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnType;
import dev.tidemark.internal.model.RoundingRule;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.text.Text;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Converts between the model's columns and the fields of a REST schema. */
public final class RestFields {
  private static final Location LIVE = Location.of("BigQuery");

  private RestFields() {}

  /** Aliases and a missing mode come out as the one canonical form. */
  public static Column column(Resource field) {
    // No descriptor can declare a type that is newer than this code, so it gets a stand-in that
    // matches no declared type.
    TypeKind kind =
        requireNonNullElse(
            TypeKind.named(requireNonNullElse(field.text("type"), "")), TypeKind.RANGE);
    List<Long> parameters =
        Stream.of("maxLength", "timestampPrecision", "precision", "scale")
            .map(field::number)
            .filter(Objects::nonNull)
            .toList();
    String defaultValue = field.text("defaultValueExpression");
    return new Column(
        String.valueOf(field.text("name")),
        new ColumnType(
            kind,
            parameters,
            TypeKind.named(requireNonNullElse(field.child("rangeElementType").text("type"), ""))),
        Column.Mode.valueOf(Text.upper(requireNonNullElse(field.text("mode"), "NULLABLE"))),
        field.list("fields").stream().map(RestFields::column).toList(),
        Setting.of(field.text("description")),
        Setting.of(
            defaultValue == null || defaultValue.equalsIgnoreCase("NULL")
                ? null
                : new UserSql(defaultValue, LIVE)),
        field.text("collation"),
        Arrays.stream(RoundingRule.values())
            .filter(rule -> rule.name().equals(field.text("roundingMode")))
            .findFirst()
            .orElse(null),
        null,
        LIVE);
  }

  /** A new field. It has no default, since BigQuery can't add a column with one. */
  public static Resource field(Column column) {
    Map<String, @Nullable Object> json =
        Json.object("name", column.name())
            .with("type", column.kind().restName())
            .with("mode", column.mode().name())
            .with("description", column.description().value())
            .with("collation", column.collation());
    List<String> keys =
        column.kind().isDecimal()
            ? List.of("precision", "scale")
            : List.of(column.kind() == TypeKind.TIMESTAMP ? "timestampPrecision" : "maxLength");
    for (int i = 0; i < column.type().parameters().size(); i++) {
      json.put(keys.get(i), column.type().parameters().get(i).toString());
    }
    json.put("roundingMode", column.rounding() == null ? null : column.rounding().name());
    json.put(
        "rangeElementType",
        column.type().rangeOf() == null ? null : Map.of("type", column.type().rangeOf().name()));
    json.put(
        "fields",
        column.fields().isEmpty()
            ? null
            : column.fields().stream().map(RestFields::field).toList());
    json.values().removeIf(Objects::isNull);
    return Resource.of(json);
  }
}
