package dev.tidemark.internal.sql;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.syntax.ColumnSql;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Literals;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.WindowSpecification;

/** BigQuery's functions, other than those on times, as far as the queries need them. */
public final class Functions {
  private Functions() {}

  public static <T> Field<T> ifNull(Field<T> value, Field<T> otherwise) {
    return Parts.call(value.getDataType(), "IFNULL", value, otherwise);
  }

  public static <T> Field<T> firstOf(List<Field<T>> values) {
    return values.size() == 1
        ? values.get(0)
        : Parts.call(
            values.get(0).getDataType(),
            values.size() == 2 ? "IFNULL" : "COALESCE",
            values.toArray());
  }

  public static <T> Field<T> choose(Condition test, Field<T> then, Field<T> otherwise) {
    return Parts.call(then.getDataType(), "IF", Sql.clause(test), then, otherwise);
  }

  /** The value where the test holds, and else NULL. */
  public static <T> Field<T> only(Condition test, Field<T> value) {
    return Junction.isAbsent(test)
        ? value
        : Parts.call(value.getDataType(), "IF", Sql.clause(test), value, "NULL");
  }

  /** The same for a long test or value, which gets a line of its own. */
  public static <T> Field<T> onlyOnLines(Condition test, Field<T> value) {
    return Junction.isAbsent(test)
        ? value
        : Parts.of(
            value.getDataType(),
            "IF(",
            Sql.clause(test),
            ",",
            Parts.indented(List.of(Parts.list(List.of(value, "NULL")))),
            ")");
  }

  public static Field<Object> nullOf(Column column) {
    return Parts.of(Parts.ANY, "CAST(NULL AS " + ColumnSql.valueType(column) + ")");
  }

  /** Some value of the type, to stand in for NULL where values are compared. */
  public static Field<Object> standIn(Column column) {
    return Parts.of(
        Parts.ANY,
        switch (column.kind()) {
          case INT64, NUMERIC, BIGNUMERIC, FLOAT64 -> "0";
          case BOOL -> "FALSE";
          case STRING -> "''";
          case BYTES -> "b''";
          case DATE, DATETIME -> column.kind() + " '1970-01-01'";
          case TIMESTAMP -> Literals.timestamp(Instant.EPOCH);
          case TIME -> "TIME '00:00:00'";
          case INTERVAL -> "INTERVAL 0 DAY";
          case RANGE -> column.type() + " '[UNBOUNDED, UNBOUNDED)'";
          case GEOGRAPHY, JSON, STRUCT ->
              throw new IllegalArgumentException(column.kind() + " can't be compared");
        });
  }

  /** A cast to a date or time would depend on the default zone, so those are never cast. */
  public static Field<Object> as(Column type, Field<Object> value) {
    return type.kind().isCalendar() && !type.isRepeated()
        ? value
        : Parts.of(Parts.ANY, "CAST(", value, " AS " + ColumnSql.valueType(type) + ")");
  }

  /** A condition as a BOOL value that can be compared. */
  public static Field<Object> outcome(Condition condition) {
    return Parts.of(Parts.ANY, "(", Sql.clause(condition), ")");
  }

  public static Field<Long> countRows() {
    return Parts.of(Parts.INT64, "COUNT(*)");
  }

  public static Field<Long> countIf(Condition test) {
    return Parts.call(Parts.INT64, "COUNTIF", Sql.clause(test));
  }

  public static <T> Field<T> sum(Field<T> value) {
    return Parts.call(value.getDataType(), "SUM", value);
  }

  public static <T> Field<T> min(Field<T> value) {
    return Parts.call(value.getDataType(), "MIN", value);
  }

  public static <T> Field<T> max(Field<T> value) {
    return Parts.call(value.getDataType(), "MAX", value);
  }

  /** The values that are not NULL, in an order. */
  public static Field<Object> arrayOf(Field<?> value, List<Field<?>> order) {
    return Parts.of(
        Parts.ANY, "ARRAY_AGG(", value, "\n  IGNORE NULLS ORDER BY ", Parts.list(order), ")");
  }

  public static Field<Long> abs(Field<Long> value) {
    return Parts.call(Parts.INT64, "ABS", value);
  }

  public static Field<Long> times(long factor, Field<Long> value) {
    return Parts.of(Parts.INT64, factor + " * ", value);
  }

  public static Field<Long> minusOne(Field<Long> value) {
    return Parts.of(Parts.INT64, value, " - 1");
  }

  public static Field<Double> dividedBy(Field<Long> value, long divisor) {
    return Parts.of(Parts.FLOAT64, value, " / " + divisor);
  }

  /** NULL if the whole is zero. */
  public static Field<Double> share(Field<Long> part, Field<Long> whole) {
    return Parts.call(Parts.FLOAT64, "SAFE_DIVIDE", part, whole);
  }

  /**
   * The power of the base that reaches the value's size, with its sign. Sizes start at the floor.
   */
  public static Field<Long> signedLog(Field<Long> value, long floor, BigDecimal base) {
    return Parts.of(
        Parts.INT64,
        "SIGN(",
        value,
        ") * CAST(CEIL(LOG(GREATEST(",
        abs(value),
        ", " + floor + "), " + base + ")) AS INT64)");
  }

  public static Field<Long> fingerprint(Field<?> value) {
    return Parts.of(Parts.INT64, "FARM_FINGERPRINT(TO_JSON_STRING(", value, "))");
  }

  /** A STRUCT on one line, with its fields named by the keys. */
  public static Field<Object> struct(Map<String, Field<?>> fields) {
    return Parts.call(Parts.ANY, "STRUCT", Parts.list(named(fields)));
  }

  /** An array with each element on a line of its own. */
  public static Field<Object> array(List<? extends Field<?>> elements) {
    return Parts.lines(Parts.ANY, "[", elements, "]");
  }

  /** The select list of a query that sets several variables at once. */
  public static Field<Object> asStruct(List<? extends Field<?>> values) {
    return Parts.lines(Parts.ANY, "AS STRUCT", values, "");
  }

  /** An aggregate over a window. */
  public static <T> Field<T> over(
      Field<T> aggregate, List<? extends Field<?>> partition, List<? extends Field<?>> order) {
    return Parts.of(
        aggregate.getDataType(),
        aggregate,
        " OVER (",
        partition.isEmpty() ? "" : "PARTITION BY ",
        Parts.list(partition),
        order.isEmpty() ? "" : partition.isEmpty() ? "ORDER BY " : " ORDER BY ",
        Parts.list(order),
        ")");
  }

  private static List<Field<?>> named(Map<String, Field<?>> fields) {
    return fields.entrySet().stream()
        .<Field<?>>map(
            field ->
                Parts.of(Parts.ANY, field.getValue(), " AS " + Identifiers.quote(field.getKey())))
        .toList();
  }

  /** jOOQ's own would be in lower case, unlike every other function in the file. */
  public static Field<Long> rowNumber(WindowSpecification window) {
    return Parts.of(Parts.INT64, "ROW_NUMBER() OVER (", window, ")");
  }

  public static Condition matches(Field<String> text, String pattern) {
    return Parts.condition("REGEXP_CONTAINS(", text, ", " + Literals.string(pattern) + ")");
  }

  public static Field<String> lastCharacters(Field<String> text, int count) {
    return Parts.call(Parts.STRING, "RIGHT", text, count);
  }

  public static Field<Object> arrayFrom(Select<?> query) {
    return Parts.lines(Parts.ANY, "ARRAY(", List.of(query), ")");
  }

  public static Condition isIn(Field<?> value, Field<?> array) {
    return Parts.condition(value, " IN UNNEST(", array, ")");
  }

  public static Field<Object> merged(Rollup.Merge merge, Field<?> value) {
    return Parts.call(Parts.ANY, merge.name(), value);
  }

  /**
   * The value as an INSERT into that column would convert it. No such conversion depends on a zone.
   */
  public static Field<Object> coerced(Field<?> value, Column column) {
    return Parts.of(Parts.ANY, "CAST(", value, " AS " + ColumnSql.valueType(column) + ")");
  }

  public static Field<Long> countDistinct(Field<?> value) {
    return Parts.of(Parts.INT64, "COUNT(DISTINCT ", value, ")");
  }

  public static Field<String> json(Field<?> value) {
    return Parts.call(Parts.STRING, "TO_JSON_STRING", value);
  }

  /** A query of one row and one column, as a value. */
  public static Field<Object> valueFrom(Select<?> query) {
    return Parts.lines(Parts.ANY, "(", List.of(query), ")");
  }
}
