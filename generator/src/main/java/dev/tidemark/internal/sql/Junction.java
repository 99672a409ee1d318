package dev.tidemark.internal.sql;

import java.util.ArrayList;
import java.util.List;
import org.jooq.Condition;
import org.jooq.Context;
import org.jooq.impl.CustomCondition;
import org.jooq.impl.DSL;

/** Conditions joined by AND or OR, in fewer lines than jOOQ gives them. */
final class Junction extends CustomCondition {
  private static final long serialVersionUID = 1L;

  private final String operator;
  private final transient List<Condition> operands;
  private final boolean onOneLine;
  private final boolean bracketed;

  private Junction(
      String operator, List<Condition> operands, boolean onOneLine, boolean bracketed) {
    this.operator = operator;
    this.operands = operands;
    this.onOneLine = onOneLine;
    this.bracketed = bracketed;
  }

  /** Leaves out each operand that is jOOQ's "no condition". */
  static Condition of(String operator, List<Condition> operands, boolean onOneLine) {
    List<Condition> present = new ArrayList<>();
    for (Condition operand : operands) {
      if (operand instanceof Junction same
          && same.operator.equals(operator)
          && same.onOneLine == onOneLine) {
        same.operands.stream()
            .filter(each -> present.stream().noneMatch(earlier -> isSame(earlier, each)))
            .toList()
            .forEach(present::add);
      } else if (!isAbsent(operand)
          && present.stream().noneMatch(earlier -> isSame(earlier, operand))) {
        present.add(operand);
      }
    }
    return present.isEmpty()
        ? DSL.noCondition()
        : present.size() == 1 ? present.get(0) : new Junction(operator, present, onOneLine, true);
  }

  @SuppressWarnings("ReferenceEquality") // It is one instance, and equals would render both sides.
  static boolean isAbsent(Condition condition) {
    return condition == DSL.noCondition();
  }

  @SuppressWarnings("ReferenceEquality") // As above.
  private static boolean isSame(Condition one, Condition other) {
    return one == other;
  }

  /** For a place where the condition stands alone. */
  static Condition withoutBrackets(Condition condition) {
    return condition instanceof Junction all
        ? new Junction(all.operator, all.operands, all.onOneLine, false)
        : condition;
  }

  @Override
  public void accept(Context<?> context) {
    context.sql(bracketed ? "(" : "", true).formatIndentStart();
    for (int i = 0; i < operands.size(); i++) {
      Parts.write(
          context, i == 0 ? "" : (onOneLine ? " " : "\n") + operator + " ", operands.get(i));
    }
    context.formatIndentEnd().sql(bracketed ? ")" : "", true);
  }
}
