package dev.tidemark.internal.sql;

import dev.tidemark.internal.model.TypeKind;
import java.util.List;

/** A script's variable, and its value. {@link Script} declares each one that is assigned. */
public final class Variable extends Expr {
  private final String type;

  public Variable(String name, String type) {
    super(Doc.text(name), Binding.TERM);
    this.type = type;
  }

  public static Variable of(String name, TypeKind kind) {
    return new Variable(name, kind.name());
  }

  public static Variable arrayOf(String name, TypeKind kind) {
    return new Variable(name, "ARRAY<" + kind + ">");
  }

  public String name() {
    return doc().text;
  }

  public String type() {
    return type;
  }

  public Condition isPositive() {
    return gt(0);
  }

  public Condition isZero() {
    return eq(0);
  }

  /** For an array. */
  public Condition has(Expr element) {
    return element.isIn(this);
  }

  public Condition hasAny() {
    return Lists.length(this).gt(0);
  }

  public Expr noElements() {
    return Expr.of(type, "[]");
  }

  public Statement set(Expr value) {
    return new Statement.Assign(List.of(this), value);
  }

  public Statement add(Expr amount) {
    return set(plus(amount));
  }
}
