package dev.tidemark.internal.sql;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.syntax.Literals;
import java.util.ArrayList;
import java.util.List;

/** Reads a stored time as a TIMESTAMP. No value fails the query: one that can't be read is NULL. */
public final class Clocks {
  /** A step that brings text closer to the one form that BigQuery documents. */
  private record Rewrite(String pattern, String replacement, String purpose) {}

  private static final List<Rewrite> REWRITES =
      List.of(
          new Rewrite("^([\\d-]+)$", "\\1 00:00", "A date alone is its midnight."),
          new Rewrite("([ Tt]\\d+:\\d+)($|[^:\\d])", "\\1:00\\2", "Add missing seconds."),
          new Rewrite(
              "(\\.\\d{6})\\d+|\\s+([+-]\\d|[Zz]$)|\\[.+\\]$",
              "\\1\\2", "Cut nanoseconds, a space before the offset, and [a zone] after it."),
          new Rewrite("([+-]\\d\\d)(\\d\\d)$", "\\1:\\2", "Give the offset its colon."));

  private Clocks() {}

  public static Expr read(Clock clock, Expr column) {
    TypeKind kind = clock.column().kind();
    if (kind.isCalendar()) {
      return Times.instant(column, kind, clock.zone());
    }
    Expr value = scalar(clock, column);
    if (clock.unit() != null) {
      return fromEpoch(value, clock.unit(), kind);
    }
    Expr text =
        kind == TypeKind.INT64 ? Expr.of("CAST(", value, " AS STRING)") : Expr.call("TRIM", value);
    return clock.format() == null
        ? fromText(text, clock.zone())
        : Expr.call(
            "SAFE.PARSE_TIMESTAMP",
            Literals.string(clock.format()),
            text,
            Times.name(clock.zone()));
  }

  /**
   * True if the row has a value there, readable or not. Blank text and JSON's null are no value.
   */
  public static Condition isPresent(Clock clock, Expr column) {
    TypeKind kind = clock.column().kind();
    if (kind != TypeKind.STRING && kind != TypeKind.JSON) {
      return column.isNotNull();
    }
    if (kind == TypeKind.STRING && clock.jsonPath() == null) {
      return isFilled(column);
    }
    // JSON_VALUE gives NULL for an object, an array or a damaged document, which are values too.
    Expr json = Expr.call("JSON_QUERY", column, path(clock));
    Object text =
        kind == TypeKind.JSON ? Expr.of("NULLIF(TO_JSON_STRING(", json, "), 'null')") : json;
    Condition found =
        Expr.call("TRIM", Expr.call("COALESCE", scalar(clock, column), text, "''"))
            .ne(Sql.string(""));
    return kind == TypeKind.JSON
        ? found
        : Condition.any(
            found,
            Condition.all(
                isFilled(column),
                Expr.call("SAFE.PARSE_JSON", column, "wide_number_mode => 'round'").isNull()));
  }

  private static Condition isFilled(Expr text) {
    return Expr.call("IFNULL", Expr.call("TRIM", text), "''").ne(Sql.string(""));
  }

  private static Expr scalar(Clock clock, Expr column) {
    return clock.jsonPath() == null && clock.column().kind() != TypeKind.JSON
        ? column
        : Expr.call("JSON_VALUE", column, path(clock));
  }

  private static String path(Clock clock) {
    return Literals.string(requireNonNullElse(clock.jsonPath(), "$"));
  }

  private static Expr fromEpoch(Expr value, Clock.Unit unit, TypeKind kind) {
    if (kind == TypeKind.INT64) {
      return unit == Clock.Unit.NANOS
          ? Expr.of("TIMESTAMP_MICROS(DIV(", value, ", 1000))")
          : Expr.call("SAFE.TIMESTAMP_" + unit, value);
    }
    // BIGNUMERIC reads fractions and exponents, and holds every digit of a count of nanoseconds.
    Expr number = Expr.of("SAFE_CAST(", value, " AS BIGNUMERIC)");
    Expr micros =
        switch (unit) {
          case SECONDS -> Expr.call("SAFE_MULTIPLY", number, "1000000");
          case MILLIS -> Expr.call("SAFE_MULTIPLY", number, "1000");
          case MICROS -> number;
          case NANOS -> Expr.of(number, " / 1000");
        };
    // A FLOAT64 only comes near the decimal that it stands for, so it is rounded and not cut.
    return Expr.of(
        "SAFE.TIMESTAMP_MICROS(SAFE_CAST(",
        kind == TypeKind.FLOAT64 ? micros : Expr.call("TRUNC", micros),
        " AS INT64))");
  }

  /**
   * The last rewrite gives a zone to text that has none, so the cast never uses the default one.
   */
  private static Expr fromText(Expr text, Zone zone) {
    List<Rewrite> rewrites = new ArrayList<>(REWRITES);
    rewrites.add(
        new Rewrite(
            "^([\\d-]+[\\sTt]+[\\d:.]*)$",
            "\\1" + (zone.isOffset() ? "" : " ") + zone,
            "Text without a zone is in this one."));
    String lines =
        rewrites.stream()
            .map(
                each ->
                    "\n  r'"
                        + each.pattern()
                        + "', r'"
                        + each.replacement()
                        + "')"
                        + (rewrites.indexOf(each) < REWRITES.size() ? "," : "")
                        + "  -- "
                        + each.purpose())
            .collect(joining());
    return Expr.of(
        "SAFE_CAST(" + "REGEXP_REPLACE(".repeat(rewrites.size()),
        text,
        Doc.text("," + lines + "\n  AS TIMESTAMP)"));
  }
}
