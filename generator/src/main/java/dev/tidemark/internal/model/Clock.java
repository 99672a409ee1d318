package dev.tidemark.internal.model;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A time as a source stores it, with what it takes to read it.
 *
 * @param jsonPath where the value is inside a column of JSON, or of text that holds JSON
 * @param unit set if the value counts from 1970
 * @param zone the zone of a value that names none
 * @param format the pattern of text that is not in the usual form
 */
public record Clock(
    ColumnRef column,
    @Nullable String jsonPath,
    @Nullable Unit unit,
    Zone zone,
    @Nullable String format) {
  /** What a number since 1970 counts. */
  public enum Unit {
    SECONDS,
    MILLIS,
    MICROS,
    NANOS
  }

  public static Clock of(ColumnRef column) {
    return new Clock(column, null, null, Zone.UTC, null);
  }

  /** True if some values may be present and yet not be a time. */
  public boolean canBeUnreadable() {
    return !column.kind().isCalendar() || !zone.equals(Zone.UTC);
  }

  /** True if this is the whole value of that column. */
  public boolean reads(@Nullable ColumnRef other) {
    return jsonPath == null && column.isSameAs(other);
  }

  public boolean isSameAs(@Nullable Clock other) {
    return other != null
        && column.isSameAs(other.column)
        && Objects.equals(jsonPath, other.jsonPath)
        && unit == other.unit
        && zone.equals(other.zone)
        && Objects.equals(format, other.format);
  }

  /** The same reading of a copy of the column. */
  public Clock in(ColumnRef copy) {
    return new Clock(copy, jsonPath, unit, zone, format);
  }

  @Override
  public String toString() {
    return column + (jsonPath == null ? "" : jsonPath.substring(1));
  }
}
