package dev.tidemark.internal.load.read;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.keys.EventKeys;
import dev.tidemark.internal.keys.Fields;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.rules.NameRules;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a time of a section: a column's name, or a mapping that says how to read it. */
record ClockReader(String section, Schema schema, Problems problems) {

  /** {@code fallback} is the column of a mapping that names none; {@code advice} ends a hint. */
  @Nullable Clock read(Node node, String key, Node.@Nullable Scalar fallback, String advice) {
    Node.Mapping keys =
        node instanceof Node.Scalar ? Node.Mapping.empty(node.at()).with("column", node) : null;
    Fields fields = Fields.of(keys == null ? node : keys, EventKeys.TIME, problems);
    Node.Scalar name =
        fields == null
            ? null
            : fields.raw("column") == null && fallback != null
                ? fallback
                : fields.required("column", "write {column: ts, unit: millis}");
    if (fields == null || name == null) {
      return null;
    }
    List<String> parts = List.of(name.text().split("\\.", -1));
    int columnParts = schema.lengthOfColumnIn(parts);
    ColumnRef column =
        schema.single(
            new Node.Scalar(String.join(".", parts.subList(0, columnParts)), true, name.at()),
            section + "." + key,
            advice);
    String inside = JsonPaths.of(parts.subList(columnParts, parts.size()));
    String path = fields.parse("path", JsonPaths::relative);
    Clock.Unit unit = fields.statedKeyword("unit", Clock.Unit.class);
    Zone zone = requireNonNull(fields.valueOrDefault("zone", Zone::parse));
    String format = fields.parse("format", ClockReader::format);
    if (column == null
        || (fields.has("unit") && unit == null)
        || (fields.has("format") && format == null)) {
      return null;
    }
    Clock clock =
        new Clock(
            column,
            inside.isEmpty() && path == null ? null : "$" + inside + requireNonNullElse(path, ""),
            unit,
            zone,
            format);
    try {
      check(clock, key, !inside.isEmpty(), fields.has("zone"));
      return clock;
    } catch (BadValue bad) {
      bad.report(name.at(), problems);
      return null;
    }
  }

  private static String format(String text) {
    if (!text.contains("%")) {
      throw new BadValue(
          "'" + text + "' is not a format of PARSE_TIMESTAMP",
          "write it with elements such as \"%d/%m/%Y %H:%M\"");
    }
    if (!text.matches("(?s).*%(E4)?[YyGgFDsxc].*")) {
      throw new BadValue(
          "'" + text + "' has no year, so every time would be in 1970",
          "join the date and the time in a computed column");
    }
    return NameRules.text(text, 256);
  }

  private static void check(Clock clock, String key, boolean dottedPath, boolean hasZone) {
    TypeKind kind = clock.column().kind();
    String column = "'" + clock.column() + "' is " + clock.column().column().typeName();
    boolean text = kind == TypeKind.STRING || kind == TypeKind.JSON;
    boolean number = kind == TypeKind.INT64 || kind == TypeKind.FLOAT64 || kind.isDecimal();
    if (!text && !number && !kind.isCalendar()) {
      throw new BadValue(
          column + ", which is not a time",
          !clock.column().column().fields().isEmpty()
              ? "name one of its fields, such as %s.%s"
                  .formatted(clock.column(), clock.column().column().fields().get(0).name())
              : "work the time out in a computed column, and name that");
    }
    if (clock.jsonPath() != null && !JsonPaths.VALID.matcher(clock.jsonPath()).matches()) {
      throw new BadValue(
          "'" + clock.jsonPath() + "' is not a path that JSON_VALUE takes",
          "write it like $.meta.time, $.items[0].time or $.\"sent at\"");
    }
    if (clock.jsonPath() != null && (!text || (dottedPath && kind != TypeKind.JSON))) {
      throw new BadValue(
          column + ", which has no fields",
          text
              ? "if it holds JSON, write %s: {column: %s, path: %s}"
                  .formatted(key, clock.column(), clock.jsonPath())
              : "remove the path");
    }
    if (number && clock.unit() == null && (clock.format() == null || kind != TypeKind.INT64)) {
      throw new BadValue(
          column + ", and a number is a time only with its unit",
          "write %s: {column: %s, unit: ...} with seconds, millis, micros or nanos"
              .formatted(key, clock.column()));
    }
    if (clock.unit() != null && (hasZone || clock.format() != null)) {
      throw new BadValue("a count since 1970 has no zone and no format", "keep only 'unit'");
    }
    if (kind.isCalendar()
        && (clock.unit() != null
            || clock.format() != null
            || (hasZone && kind == TypeKind.TIMESTAMP))) {
      throw new BadValue(
          column
              + ", which needs no "
              + (clock.unit() != null ? "unit" : clock.format() != null ? "format" : "zone"),
          hasZone
              ? "a TIMESTAMP is an instant; for the event's local date, use event_time.time_zone"
              : "name the column alone");
    }
  }
}
