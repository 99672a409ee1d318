package dev.tidemark.internal.sql;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.syntax.ColumnSql;
import dev.tidemark.internal.syntax.Literals;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;

/** Values of a column's type. */
public final class Casts {
  private Casts() {}

  public static Expr nullOf(Column column) {
    return coerced(Sql.NULL, column);
  }

  /**
   * The value as an INSERT into that column would convert it. No such conversion depends on a zone.
   */
  public static Expr coerced(Expr value, Column column) {
    return Expr.of("CAST(", value, " AS ", ColumnSql.valueType(column), ")");
  }

  /** A cast to a date or time would depend on the default zone, so those are never cast. */
  public static Expr as(Column type, Expr value) {
    return type.kind().isCalendar() && !type.isRepeated() ? value : coerced(value, type);
  }

  /** A number in another type of number. */
  public static Expr number(Expr value, TypeKind kind) {
    return Expr.of("CAST(", value, " AS ", kind, ")");
  }

  /**
   * The value in the column's type, or NULL if it does not fit. A type with parameters names the
   * value twice.
   */
  public static Expr fitted(Column type, Expr value) {
    Expr cast = Expr.of("SAFE_CAST(", value, " AS ", ColumnSql.valueType(type), ")");
    Condition fits =
        Condition.all(
            hasNoNullElement(cast, type),
            type.isRepeated() || type.type().parameters().isEmpty()
                ? Condition.NONE
                : Expr.of(ColumnSql.fits(type, cast.sql())).holds());
    return Choices.only(fits, cast);
  }

  /** No table can store an array with a NULL in it. */
  private static Condition hasNoNullElement(Expr value, Column type) {
    return type.isRepeated()
        ? Condition.exists(From.unnest(value, "tidemark_item"), Sql.name("tidemark_item").isNull())
            .not()
        : Condition.all(
            type.fields().stream()
                .map(field -> hasNoNullElement(value.field(field.name()), field))
                .toList());
  }

  /** Some value of the type, to stand in for NULL where values are compared. */
  public static Expr standIn(Column column) {
    return Expr.of(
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

  /** The value of the type that sorts before every other. */
  public static Expr lowest(Column column) {
    return switch (column.kind()) {
      case INT64 -> Sql.number(Long.MIN_VALUE);
      case NUMERIC -> Expr.of("NUMERIC '-", "9".repeat(29), ".", "9".repeat(9), "'");
      case BIGNUMERIC ->
          Expr.of("BIGNUMERIC '", new BigDecimal(BigInteger.TWO.pow(255).negate(), 38), "'");
      case FLOAT64 -> Expr.of("CAST('nan' AS FLOAT64)");
      case DATE, DATETIME, TIMESTAMP -> Times.literal(LocalDate.of(1, 1, 1), column.kind());
      case INTERVAL -> Expr.of("INTERVAL '-10000-0 -3660000 -87840000:0:0' YEAR TO SECOND");
      case RANGE -> Expr.of(column.type(), " '[UNBOUNDED, 0001-01-02)'");
      case BOOL, STRING, BYTES, TIME, GEOGRAPHY, JSON, STRUCT -> standIn(column);
    };
  }
}
