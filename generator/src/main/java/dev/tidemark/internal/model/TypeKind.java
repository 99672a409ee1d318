package dev.tidemark.internal.model;

import dev.tidemark.internal.text.Text;
import org.jspecify.annotations.Nullable;

/** BigQuery's types under their canonical names. An array is a column's mode, not a type. */
public enum TypeKind {
  INT64,
  NUMERIC,
  BIGNUMERIC,
  FLOAT64,
  BOOL,
  STRING,
  BYTES,
  DATE,
  DATETIME,
  TIME,
  TIMESTAMP,
  INTERVAL,
  GEOGRAPHY,
  JSON,
  RANGE,
  STRUCT;

  /** The kind for a SQL or REST name in any letter case, if there is one. */
  public static @Nullable TypeKind named(String name) {
    String upper = Text.upper(name);
    for (TypeKind kind : values()) {
      if (kind.name().equals(upper)) {
        return kind;
      }
    }
    return switch (upper) {
      case "INT", "SMALLINT", "INTEGER", "BIGINT", "TINYINT", "BYTEINT" -> INT64;
      case "DECIMAL" -> NUMERIC;
      case "BIGDECIMAL" -> BIGNUMERIC;
      case "FLOAT" -> FLOAT64;
      case "BOOLEAN" -> BOOL;
      case "RECORD" -> STRUCT;
      default -> null;
    };
  }

  /** The name that BigQuery's REST API uses. */
  public String restName() {
    return switch (this) {
      case INT64 -> "INTEGER";
      case FLOAT64 -> "FLOAT";
      case BOOL -> "BOOLEAN";
      case STRUCT -> "RECORD";
      default -> name();
    };
  }

  public boolean isDecimal() {
    return this == NUMERIC || this == BIGNUMERIC;
  }

  /** True for the types that partition a table by time. */
  public boolean isCalendar() {
    return this == DATE || this == DATETIME || this == TIMESTAMP;
  }

  public boolean canCluster() {
    return switch (this) {
      case FLOAT64, BYTES, TIME, INTERVAL, JSON, STRUCT -> false;
      default -> true;
    };
  }

  public boolean canOrder() {
    return this != JSON && this != GEOGRAPHY && this != STRUCT;
  }

  /** True if BigQuery converts values of this kind to the other without being asked. */
  public boolean widensTo(TypeKind other) {
    return switch (this) {
      case INT64 -> other.isDecimal() || other == FLOAT64;
      case NUMERIC -> other == BIGNUMERIC || other == FLOAT64;
      default -> false;
    };
  }
}
