package dev.tidemark.internal.sql;

import dev.tidemark.internal.model.TypeKind;
import java.util.List;

/** A script's variable. {@link Script} declares each one that is assigned. */
public record Variable(String name, String type) {
  public static Variable of(String name, TypeKind kind) {
    return new Variable(name, kind.name());
  }

  public static Variable arrayOf(String name, TypeKind kind) {
    return new Variable(name, "ARRAY<" + kind + ">");
  }

  public Expr value() {
    return Expr.of(name);
  }

  public Condition isTrue() {
    return value().holds();
  }

  public Condition isPositive() {
    return value().gt(0);
  }

  public Condition isZero() {
    return value().eq(0);
  }

  public Condition isNull() {
    return value().isNull();
  }

  /** For an array. */
  public Condition has(Expr element) {
    return element.isIn(value());
  }

  public Condition hasAny() {
    return Lists.length(value()).gt(0);
  }

  public Expr noElements() {
    return Expr.of(type, "[]");
  }

  public Statement set(Expr value) {
    return new Statement.Assign(List.of(this), value);
  }

  public Statement add(Expr amount) {
    return set(value().plus(amount));
  }
}
