package dev.tidemark.internal.sql;

/** BigQuery's functions on BYTES. */
public final class Bytes {
  private Bytes() {}

  /** So many bytes from this one, which is counted from 1. */
  public static Expr part(Expr bytes, Expr first, int count) {
    return Expr.call("SUBSTR", bytes, first, count);
  }

  public static Expr length(Expr bytes) {
    return Expr.call("LENGTH", bytes);
  }

  public static Condition contain(Expr bytes, Expr part) {
    return Expr.call("STRPOS", bytes, part).gt(0);
  }

  /** Those of a group, one after another. */
  public static Expr joined(Expr bytes, Expr order) {
    return Expr.of("STRING_AGG(", bytes, ", b'' ORDER BY ", order, ")");
  }

  /** The first bytes as a number, after a bit of 1 that shows how many bits it has. */
  public static Expr number(Expr bytes, int count) {
    return Expr.of("CAST('0x1' || ", Texts.hex(Texts.firstCharacters(bytes, count)), " AS INT64)");
  }
}
