package dev.tidemark.internal.sql;

import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.syntax.Literals;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** BigQuery's functions that make JSON of rows, and that compare rows by it. */
public final class Jsons {
  private Jsons() {}

  public static Expr json(Expr value) {
    return Expr.call("TO_JSON_STRING", value);
  }

  /** The values, or the items of a select list, as the text of one JSON object. */
  public static Expr jsonOf(List<Expr> values) {
    return json(values.isEmpty() ? Sql.string("") : Structs.of(values));
  }

  /** The same as one JSON value. */
  public static Expr jsonValueOf(List<Expr> values) {
    return jsonValue(Structs.of(values));
  }

  private static Expr jsonValue(Expr value) {
    return Expr.call("TO_JSON", value, "stringify_wide_numbers => TRUE");
  }

  /** Stands for these values together. Unlike a hash of 64 bits, it can be trusted to differ. */
  public static Expr digest(List<Expr> values) {
    return digestOf(jsonOf(values));
  }

  /** The same in 128 bits, whatever the values' columns are called. */
  public static Expr shortDigest(List<Expr> values) {
    return Expr.call(
        "LEFT",
        digestOf(
            json(
                values.size() > 1
                    ? Structs.tuple(values)
                    : values.isEmpty() ? Sql.ZERO : values.get(0))),
        16);
  }

  public static Expr checksum(List<Expr> values) {
    return Expr.call("TO_HEX", digestOf(json(Structs.tuple(values))));
  }

  public static Expr digestOf(Expr text) {
    return Expr.call("SHA256", text);
  }

  /** Each name and plain value in JSON text, at any depth, but for NULLs. */
  public static Expr valuesIn(Expr json) {
    return Expr.call(
        "REGEXP_EXTRACT_ALL", json, "r'\"[^\"]+\":(?:\"(?:[^\"\\\\]|\\\\.)*\"|[-\\dtf][^,}]*)'");
  }

  /** True if the row or STRUCT holds anything but NULLs and empty arrays. */
  public static Condition holdsAValue(Expr row) {
    return Expr.of("REGEXP_CONTAINS(", json(row), ", r'\":([^n[]|\\[[^]])')").holds();
  }

  /** An empty array goes too, since that is what a table stores for NULL. */
  public static Expr withoutNulls(Expr json) {
    return Expr.call("JSON_STRIP_NULLS", json, "remove_empty => TRUE");
  }

  /** What a JSON value has under these names; NULL if it lacks one. */
  public static Expr member(Expr json, List<String> path) {
    return Expr.of(
        json, path.stream().map(name -> "[" + Literals.string(name) + "]").collect(joining()));
  }

  /** The object with one of its members under another name. */
  public static Expr renamed(Expr json, String from, String to) {
    UnaryOperator<String> path = name -> Literals.string("$.\"" + name + "\"");
    return Expr.call(
        "JSON_SET",
        Expr.call("JSON_REMOVE", json, path.apply(from)),
        path.apply(to),
        member(json, List.of(from)));
  }

  /** A column's text, bytes or exact number from the JSON of its row. */
  public static Expr valueIn(Expr json, ColumnRef column) {
    return parsed(Expr.call("JSON_VALUE", member(json, column.path())), column.kind());
  }

  /** A plain value from the text of a JSON object. */
  public static Expr valueIn(Expr text, String name, TypeKind kind) {
    return parsed(Expr.call("JSON_VALUE", text, Literals.string("$." + name)), kind);
  }

  private static Expr parsed(Expr text, TypeKind kind) {
    return switch (kind) {
      case STRING -> text;
      case BYTES -> Expr.call("SAFE.FROM_BASE64", text);
      default -> Expr.of("SAFE_CAST(", text, " AS ", kind, ")");
    };
  }

  /**
   * These columns, and whether each JSON value in them is NULL. JSON text spells a JSON null and a
   * NULL alike.
   */
  public static List<Expr> exactly(List<Column> columns, Function<Column, Expr> value) {
    return concat(columns.stream().map(value).toList(), nulls(columns, value));
  }

  /** Only those tests. */
  public static List<Expr> nulls(List<Column> columns, Function<Column, Expr> value) {
    List<Expr> tests =
        columns.stream().flatMap(column -> nulls(column, value.apply(column), 1)).toList();
    return tests.isEmpty()
        ? tests
        : List.of(
            (tests.size() == 1 ? tests.get(0) : Structs.tuple(tests)).as("tidemark_null_json"));
  }

  private static Stream<Expr> nulls(Column column, Expr value, int depth) {
    if (column.fields().isEmpty()) {
      return column.kind() == TypeKind.JSON && !column.isRepeated()
          ? Stream.of(value.isNull())
          : Stream.empty();
    }
    String element = "tidemark_item" + depth;
    String offset = "tidemark_offset" + depth;
    Expr item = column.isRepeated() ? Sql.name(element) : value;
    List<Expr> tests =
        column.fields().stream()
            .flatMap(field -> nulls(field, item.field(field.name()), depth + 1))
            .toList();
    return tests.isEmpty() || !column.isRepeated()
        ? tests.stream()
        : Stream.of(
            Select.asStruct(tests)
                .from(From.numbered(value, element, offset))
                .orderBy(Sql.name(offset))
                .array());
  }

  /** A row's INT64 column, or NULL if the row has no such column. */
  public static Expr countIn(Expr row, String column) {
    return Casts.number(
        Expr.call("JSON_VALUE", json(row), Literals.string("$." + column)), TypeKind.INT64);
  }

  /** Text that stands for these values, whatever their columns are called. */
  public static Expr idOf(List<Expr> values) {
    List<Expr> texts =
        values.stream().flatMap(value -> Stream.of(Sql.string(","), json(value))).skip(1).toList();
    return Expr.call("TO_HEX", Expr.call("MD5", Texts.joined(texts)));
  }

  /** An aggregate that makes one JSON object of times by their names. */
  public static Expr timesByName(Expr name, Expr time) {
    return Expr.call(
        "JSON_OBJECT",
        Aggregates.arrayOf(name),
        Aggregates.arrayOf(Choices.orZero(Times.epoch(time, Clock.Unit.MICROS))));
  }

  /** One of those times. */
  public static Expr timeIn(Expr json, String name) {
    return Expr.call("TIMESTAMP_MICROS", Expr.call("INT64", member(json, List.of(name))));
  }

  /** The same by a name that each row has. */
  public static Expr timeIn(Expr json, Expr name) {
    return Expr.call("TIMESTAMP_MICROS", Expr.call("INT64", member(json, name)));
  }

  /** A row's JSON text without its names, and without the later columns that have no value. */
  public static Expr bareValues(Expr text) {
    return Expr.call("REGEXP_REPLACE", text, "r',\"[^\"]+\":(?:null|\\[])|\"\\w+\":'", "''");
  }

  /** The dotted paths that a JSON value has, through arrays too. */
  public static Expr pathsIn(Expr json) {
    return Expr.call("JSON_KEYS", json, "mode => 'lax recursive'");
  }

  /** JSON text as a value, without its nulls and its empty arrays and objects. */
  public static Expr knownIn(Expr text) {
    return Expr.call(
        "JSON_STRIP_NULLS",
        Expr.call("PARSE_JSON", text, "wide_number_mode => 'round'"),
        "remove_empty => TRUE");
  }

  public static Expr toJson(Expr value) {
    return Expr.call("TO_JSON", value);
  }

  public static Expr member(Expr json, Expr name) {
    return Expr.of(json, "[", name, "]");
  }

  /** The names of an object's own members. */
  public static Expr namesIn(Expr json) {
    return Expr.call("JSON_KEYS", json, "1");
  }
}
