package dev.tidemark.internal.sql;

import dev.tidemark.internal.model.RoundingRule;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.syntax.Literals;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** BigQuery's functions on numbers. */
public final class Numbers {
  private Numbers() {}

  public static Expr abs(Expr value) {
    return Expr.call("ABS", value);
  }

  /** NULL if the whole is zero. */
  public static Expr share(Expr part, Expr whole) {
    return Expr.call("SAFE_DIVIDE", part, whole);
  }

  public static Expr remainder(Expr value, long divisor) {
    return Expr.call("MOD", value, divisor);
  }

  /**
   * The power of the base that reaches the value's size, with its sign. Sizes start at the floor.
   */
  public static Expr signedLog(Expr value, long floor, BigDecimal base) {
    Expr power = Expr.call("LOG", Expr.call("GREATEST", abs(value), floor), base);
    return Expr.call("SIGN", value).times(Casts.number(Expr.call("CEIL", power), TypeKind.INT64));
  }

  public static Expr rounded(Expr value, long digits, @Nullable RoundingRule rule) {
    return rule == null
        ? Expr.call("ROUND", value, digits)
        : Expr.call("ROUND", value, digits, Literals.string(rule.name()));
  }

  public static Condition isNan(Expr value) {
    return Expr.call("IS_NAN", value).holds();
  }

  /**
   * True if two FLOAT64 totals differ by no more than the order of their additions explains.
   *
   * @param size the {@link #roundingOf} what was added
   */
  public static Condition isClose(Expr one, Expr other, Expr size) {
    Expr two = Sql.number(2);
    return abs(one.dividedBy(two).minus(other.dividedBy(two)))
        .lt(Expr.of("5e-10").times(abs(one)).plus(Choices.orZero(size)));
  }

  /** An aggregate of how far a total of these values can be off where they cancel out. */
  public static Expr roundingOf(Expr value) {
    return Aggregates.sum(Expr.of("1e-14").times(abs(Casts.number(value, TypeKind.FLOAT64))));
  }

  /** The whole part of a division. */
  public static Expr quotient(Expr value, Expr divisor) {
    return Expr.call("DIV", value, divisor);
  }

  /** The number without its last bits. */
  public static Expr shifted(Expr value, Expr bits) {
    return new Expr(Doc.of(value.beside(Expr.Binding.SUM), " >> ", bits), Expr.Binding.COMPARISON);
  }

  /** The bits that it takes to number so many things. */
  public static Expr bitsFor(Expr count) {
    return Expr.of("CAST(CEIL(LOG(", count, ", 2)) AS INT64)");
  }

  /**
   * The same for equal keys. It rises by one for each million of a sequence, and for each 4.7 hours
   * of a UUID of version 7. Any other key gives 0.
   */
  public static Expr rank(Expr key, TypeKind kind) {
    Expr ofNumber =
        shifted(
            kind == TypeKind.INT64 ? key : Expr.of("SAFE_CAST(", key, " AS INT64)"),
            Sql.number(20));
    Expr ofUuid =
        Expr.of("SAFE_CAST('0x' || ", Texts.extract(key, "^(\\w{6})\\w\\w-\\w{4}-7"), " AS INT64)");
    return (kind == TypeKind.STRING
            ? Choices.firstOf(List.of(ofNumber, ofUuid, Sql.ZERO))
            : Choices.orZero(ofNumber))
        .noted("This rises with a sequence or a UUID of version 7, and is 0 for any other key.");
  }
}
