package dev.tidemark.internal.sql;

import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.text.Text;

/** A value. It knows how tightly it binds, so it gets brackets only where it needs them. */
public sealed class Expr extends Part permits Condition, Variable {
  /** From the loosest to the tightest. */
  enum Binding {
    UNKNOWN,
    OR,
    AND,
    NOT,
    COMPARISON,
    SUM,
    PRODUCT,
    TERM
  }

  private final Doc doc;
  final Binding binding;

  Expr(Doc doc, Binding binding) {
    this.doc = doc;
    this.binding = binding;
  }

  /** Pieces side by side, which need no brackets round them. */
  static Expr of(Object... pieces) {
    return new Expr(Doc.of(pieces), Binding.TERM);
  }

  static Expr call(String function, Object... arguments) {
    return of(function.concat("("), Doc.items(Doc.Style.LIST, arguments), ")");
  }

  @Override
  Doc doc() {
    return doc;
  }

  /** As the operand of something that binds this tightly. */
  Doc beside(Binding operator) {
    return binding.compareTo(operator) > 0 ? doc : Doc.of("(", doc, ")");
  }

  /** As an item of a select list, or a field of a STRUCT. */
  public Expr as(String name) {
    Doc named = Doc.of(doc, " AS ".concat(Identifiers.quote(name)));
    boolean isPlain = doc.isText() && doc.text.indexOf('(') < 0;
    return new Expr(isPlain ? named : named.apart(), Binding.TERM);
  }

  /** The same for one of a query's groups, which share their line. */
  public Expr asGroup(String name) {
    return new Expr(Doc.of(doc, " AS ", Identifiers.quote(name)), Binding.TERM);
  }

  /** The same, with the name of this bare column. */
  public Expr as(Expr column) {
    return as(column.doc.text);
  }

  /** With a comment that explains it. */
  public Expr noted(String comment) {
    return new Expr(notedDoc(comment), binding);
  }

  Doc notedDoc(String comment) {
    return doc.noted(Text.oneLine(comment));
  }

  private Condition compare(String operator, Expr other) {
    return new Condition(
        Doc.items(
            Doc.Style.between(operator),
            beside(Binding.COMPARISON),
            other.beside(Binding.COMPARISON)),
        Binding.COMPARISON);
  }

  private Condition is(Object... pieces) {
    return new Condition(Doc.of(beside(Binding.COMPARISON), Doc.of(pieces)), Binding.COMPARISON);
  }

  public Condition eq(Expr other) {
    return compare("=", other);
  }

  public Condition eq(long number) {
    return is(" = ", number);
  }

  public Condition ne(Expr other) {
    return compare("<>", other);
  }

  public Condition lt(Expr other) {
    return compare("<", other);
  }

  public Condition lt(long number) {
    return is(" < ", number);
  }

  public Condition le(Expr other) {
    return compare("<=", other);
  }

  public Condition gt(Expr other) {
    return compare(">", other);
  }

  public Condition gt(long number) {
    return is(" > ", number);
  }

  public Condition ge(Expr other) {
    return compare(">=", other);
  }

  public Condition isDistinctFrom(Expr other) {
    return compare("IS DISTINCT FROM", other);
  }

  /** Compares with NULL as equal to itself. */
  public Condition isSame(Expr other) {
    return compare("IS NOT DISTINCT FROM", other);
  }

  public Condition between(Expr first, Expr last) {
    return is(
        " BETWEEN ",
        Doc.items(
            Doc.Style.between("AND"),
            first.beside(Binding.COMPARISON),
            last.beside(Binding.COMPARISON)));
  }

  public Condition isNull() {
    return is(" IS NULL");
  }

  public Condition isNotNull() {
    return is(" IS NOT NULL");
  }

  /** False for NULL too. */
  public Condition isTrue() {
    return is(" IS TRUE");
  }

  /** True for FALSE and for NULL. */
  public Condition isNotTrue() {
    return is(" IS NOT TRUE");
  }

  /** True for TRUE and for NULL. */
  public Condition isNotFalse() {
    return is(" IS NOT FALSE");
  }

  public Condition isIn(Expr array) {
    return is(" IN UNNEST(", array, ")");
  }

  public Condition isIn(Select query) {
    return is(" IN ", Doc.bracketed(query));
  }

  /** True if the value is among those of the user's query. NULL is among none. */
  public Condition isIn(UserSql query) {
    return is(" IN ", Doc.bracketed(Expr.of(Doc.text(query.text()))));
  }

  /** A BOOL value as a condition. */
  public Condition holds() {
    return new Condition(doc, binding);
  }

  private Expr compute(String operator, Binding left, Binding own, Expr other) {
    return new Expr(Doc.items(Doc.Style.between(operator), beside(left), other.beside(own)), own);
  }

  public Expr plus(Expr other) {
    return compute("+", Binding.COMPARISON, Binding.SUM, other);
  }

  public Expr minus(Expr other) {
    return compute("-", Binding.COMPARISON, Binding.SUM, other);
  }

  public Expr times(Expr other) {
    return compute("*", Binding.SUM, Binding.PRODUCT, other);
  }

  public Expr dividedBy(Expr other) {
    return compute("/", Binding.SUM, Binding.PRODUCT, other);
  }

  /** A field of a STRUCT. */
  public Expr field(String name) {
    return of(beside(Binding.PRODUCT), ".", Identifiers.quote(name));
  }

  /** As a part of an order, in which NULL comes last. */
  public Expr nullsLast(boolean descending) {
    return of(doc, descending ? " DESC" : "", " NULLS LAST");
  }

  /** The same backwards, so that NULL comes first. */
  public Expr descending() {
    return of(doc, " DESC NULLS FIRST");
  }
}
