package dev.tidemark.internal.sql;

import dev.tidemark.internal.syntax.Literals;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/** A BOOL value. One that is {@link #NONE} drops out of whatever it is a part of. */
public final class Condition extends Expr {
  public static final Condition NONE = new Condition(Doc.text("TRUE"), Binding.TERM);
  public static final Condition TRUE = of(true);
  public static final Condition FALSE = of(false);

  /** What AND or OR joins here, or what NOT denies. */
  private final List<Condition> operands;

  Condition(Doc doc, Binding binding) {
    this(doc, binding, List.of());
  }

  private Condition(Doc doc, Binding binding, List<Condition> operands) {
    super(doc, binding);
    this.operands = operands;
  }

  public static Condition of(boolean value) {
    return new Condition(Doc.text(value ? "TRUE" : "FALSE"), Binding.TERM);
  }

  @SuppressWarnings("ReferenceEquality") // It is one instance, and prints as TRUE does.
  public boolean isAbsent() {
    return this == NONE;
  }

  public static Condition all(Condition... operands) {
    return all(Arrays.asList(operands));
  }

  public static Condition all(List<Condition> operands) {
    return join(Binding.AND, operands);
  }

  public static Condition any(Condition... operands) {
    return any(Arrays.asList(operands));
  }

  public static Condition any(List<Condition> operands) {
    return join(Binding.OR, operands);
  }

  private static Condition join(Binding operator, List<Condition> given) {
    List<Condition> operands = new ArrayList<>(given.size());
    for (Condition each : given) {
      boolean isAlike = each.binding == operator && !each.operands.isEmpty();
      for (Condition operand : isAlike ? each.operands : List.of(each)) {
        // Looking for a repeat among many would take longer than it could save.
        if (!operand.isAbsent() && (operands.size() > 16 || !operands.contains(operand))) {
          operands.add(operand);
        }
      }
    }
    if (operands.size() <= 1) {
      return operands.isEmpty() ? NONE : operands.get(0);
    }
    List<Doc> docs = new ArrayList<>(operands.size());
    // An AND inside an OR needs no brackets, but its reader does.
    operands.forEach(each -> docs.add(each.beside(Binding.AND)));
    return new Condition(Doc.items(Doc.Style.between(operator.name()), docs), operator, operands);
  }

  /** The opposite of no condition is none either. */
  public Condition not() {
    return isAbsent()
        ? this
        : new Condition(Doc.of("NOT ", beside(Binding.COMPARISON)), Binding.NOT, List.of(this));
  }

  /** Its value, given those of the simple tests that it is made of. */
  boolean holdsIf(Predicate<String> simple) {
    if (operands.isEmpty()) {
      return isAbsent() || simple.test(sql());
    }
    Predicate<Condition> holds = each -> each.holdsIf(simple);
    return binding == Binding.AND
        ? operands.stream().allMatch(holds)
        : binding == Binding.OR
            ? operands.stream().anyMatch(holds)
            : operands.stream().noneMatch(holds);
  }

  /** This condition if the fact holds, and else none. */
  public Condition onlyIf(boolean fact) {
    return fact ? this : NONE;
  }

  @Override
  public Condition noted(String comment) {
    return isAbsent() ? this : new Condition(notedDoc(comment), binding);
  }

  public static Condition exists(Select query) {
    return Expr.of("EXISTS ", Doc.bracketed(query)).holds();
  }

  public static Condition exists(From rows, Condition... chosen) {
    return exists(Select.of(Sql.ONE).from(rows).where(chosen));
  }

  /** Fails the query unless this is false, and is true otherwise. */
  public Condition fails(String message) {
    return Expr.of(
            "IF(",
            not(),
            ", TRUE,",
            Doc.items(Doc.Style.WORDS, List.of("", "ERROR(" + Literals.string(message) + ")")),
            ")")
        .holds();
  }
}
