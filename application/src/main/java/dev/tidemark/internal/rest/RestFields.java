package dev.tidemark.internal.rest;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnType;
import dev.tidemark.internal.model.Partition;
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

  public static List<Column> columns(Resource table) {
    return table.child("schema").list("fields").stream().map(RestFields::column).toList();
  }

  /** Aliases and a missing mode come out as the one canonical form. */
  public static Column column(Resource field) {
    // A type newer than this code can't be declared, so any stand-in that equals nothing will do.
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
        LIVE);
  }

  /** A new field. It has no default, since BigQuery can't add a column with one. */
  public static Resource field(Column column) {
    Map<String, @Nullable Object> json =
        Json.object(
            "name",
            column.name(),
            "type",
            column.kind().restName(),
            "mode",
            column.mode().name(),
            "description",
            column.description().value(),
            "collation",
            column.collation());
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

  /** A live table's partitioning, worded as {@link #partitioning(Partition)} words the same one. */
  public static String partitioning(Resource table) {
    Resource time = table.child("timePartitioning");
    Resource ranges = table.child("rangePartitioning");
    if (!ranges.isEmpty()) {
      Resource range = ranges.child("range");
      return byRange(
          String.valueOf(ranges.text("field")),
          range.text("start"),
          range.text("end"),
          range.text("interval"));
    }
    return time.isEmpty()
        ? "not partitioned"
        : byTime(
            requireNonNullElse(time.text("field"), Partition.PSEUDO_COLUMN),
            requireNonNullElse(time.text("type"), "DAY"));
  }

  public static String partitioning(@Nullable Partition partition) {
    if (partition == null) {
      return "not partitioned";
    }
    Partition.Range range = partition.range();
    return range == null
        ? byTime(partition.columnName(), partition.granularity().name())
        : byRange(partition.columnName(), range.start(), range.end(), range.interval());
  }

  public static boolean requiresFilter(Resource table) {
    return Boolean.parseBoolean(
        requireNonNullElse(
            table.text("requirePartitionFilter"),
            String.valueOf(table.child("timePartitioning").text("requirePartitionFilter"))));
  }

  private static String byTime(String column, String granularity) {
    return "partitioned by " + Text.lower(granularity) + " on " + column;
  }

  private static String byRange(
      String column, @Nullable Object start, @Nullable Object end, @Nullable Object interval) {
    return "partitioned on " + column + " from " + start + " to " + end + " by " + interval;
  }
}
