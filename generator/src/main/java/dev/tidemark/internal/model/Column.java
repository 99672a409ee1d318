package dev.tidemark.internal.model;

import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column, or a field of a STRUCT.
 *
 * @param was the name that it had before, if the descriptor says so
 */
public record Column(
    String name,
    ColumnType type,
    Mode mode,
    List<Column> fields,
    Setting<String> description,
    Setting<UserSql> defaultValue,
    @Nullable String collation,
    @Nullable RoundingRule rounding,
    @Nullable String was,
    Location at) {

  /** Whether a column may be NULL, must not be, or is an array. */
  public enum Mode {
    NULLABLE,
    REQUIRED,
    REPEATED
  }

  public Column {
    fields = List.copyOf(fields);
  }

  public static Column of(
      String name, ColumnType type, Mode mode, List<Column> fields, Location at) {
    return new Column(
        name, type, mode, fields, Setting.unstated(), Setting.unstated(), null, null, null, at);
  }

  public static Column of(String name, TypeKind kind, Location at) {
    return of(name, ColumnType.of(kind), Mode.NULLABLE, List.of(), at);
  }

  public static Column timestamp(String name, Location at) {
    return of(name, TypeKind.TIMESTAMP, at);
  }

  /** The column of this name in any letter case, as BigQuery finds it. */
  public static @Nullable Column find(List<Column> columns, String name) {
    for (Column column : columns) {
      if (column.isNamed(name)) {
        return column;
      }
    }
    return null;
  }

  /** The columns by lower-case name, for many look-ups in a wide table. */
  public static Map<String, Column> index(List<Column> columns) {
    Map<String, Column> index = new LinkedHashMap<>();
    columns.forEach(column -> index.putIfAbsent(Text.lower(column.name()), column));
    return index;
  }

  public boolean isNamed(String other) {
    return name.length() == other.length() && (name.equals(other) || name.equalsIgnoreCase(other));
  }

  public TypeKind kind() {
    return type.kind();
  }

  public boolean isRepeated() {
    return mode == Mode.REPEATED;
  }

  /** The type as a message shows it. */
  public String typeName() {
    return isRepeated() ? "ARRAY<" + type + ">" : type.toString();
  }

  public Column withDefault(Setting<UserSql> value) {
    return new Column(name, type, mode, fields, description, value, collation, rounding, was, at);
  }

  public Column withDescription(String text) {
    return new Column(
        name, type, mode, fields, Setting.of(text), defaultValue, collation, rounding, was, at);
  }

  public Column withFields(List<Column> others) {
    return new Column(
        name, type, mode, others, description, defaultValue, collation, rounding, was, at);
  }

  /** A plain column that Tidemark adds. */
  public static Column described(String name, TypeKind kind, Location at, String description) {
    return of(name, kind, at).withDescription(description);
  }

  /** The path of this column, or those of its fields, where the others lack them. */
  public Stream<String> missingFrom(List<Column> others, String parent) {
    Column found = counterpartIn(others);
    return found == null
        ? Stream.of(parent + name)
        : fields.stream().flatMap(field -> field.missingFrom(found.fields(), parent + name + "."));
  }

  public Column nullable() {
    Mode lax = mode == Mode.REQUIRED ? Mode.NULLABLE : mode;
    return new Column(
        name, type, lax, fields, description, defaultValue, collation, rounding, was, at);
  }

  /** The path of this column, or those of its innermost fields. */
  public Stream<String> leaves(String parent) {
    return fields.isEmpty()
        ? Stream.of(parent + name)
        : fields.stream().flatMap(field -> field.leaves(parent + name + "."));
  }

  public Column formerly(@Nullable String earlier) {
    return new Column(
        name, type, mode, fields, description, defaultValue, collation, rounding, earlier, at);
  }

  /** The column of its name among these, or else the one of the name that it had. */
  public @Nullable Column counterpartIn(List<Column> others) {
    Column found = find(others, name);
    return found != null || was == null ? found : find(others, was);
  }

  /** True if a decimal type with parameters rounds its values, or those of a field. */
  public boolean rounds() {
    return (kind().isDecimal() && !type.parameters().isEmpty())
        || (!fields.isEmpty() && fields.stream().anyMatch(Column::rounds));
  }

  public boolean collates() {
    return collation != null || fields.stream().anyMatch(Column::collates);
  }

  public static List<String> names(List<Column> columns) {
    return columns.stream().map(Column::name).toList();
  }
}
