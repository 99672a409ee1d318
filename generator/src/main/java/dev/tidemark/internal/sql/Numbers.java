package dev.tidemark.internal.sql;

import dev.tidemark.internal.model.RoundingRule;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.syntax.Literals;
import java.math.BigDecimal;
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

  public static Expr negated(Expr value) {
    return Expr.of("-", value);
  }
}
