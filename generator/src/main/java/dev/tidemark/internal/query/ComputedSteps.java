package dev.tidemark.internal.query;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.syntax.Measures;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** The steps that give rows their computed columns. A value that does not fit its type is NULL. */
public final class ComputedSteps {
  private static final String UNFITTED = "tidemark_unfitted_";

  private final Descriptor descriptor;
  private final Steps steps;
  private final Map<String, Expr> step = new LinkedHashMap<>();
  private final Map<String, Expr> fitted = new LinkedHashMap<>();
  private final Set<String> pending = new HashSet<>();
  private int count = 1;

  public ComputedSteps(Descriptor descriptor, Steps steps) {
    this.descriptor = descriptor;
    this.steps = steps;
  }

  /**
   * Adds the steps for these columns.
   *
   * @param value the value before it gets the column's type
   * @param staysApart true if later steps need that value too, as {@link #unfitted}
   */
  public void add(
      List<ComputedColumn> columns,
      Function<ComputedColumn, Expr> value,
      Predicate<ComputedColumn> staysApart) {
    for (ComputedColumn computed : columns) {
      Column column = computed.column();
      // A column that uses an earlier one starts a new step.
      if (pending.stream().anyMatch(computed.sql()::mayRead)) {
        flush("_" + count++);
      }
      pending.add(column.name());
      if (staysApart.test(computed) || isBounded(column)) {
        step.put(unfitted(descriptor, computed), value.apply(computed));
        fitted.put(
            column.name(),
            Casts.fitted(column, steps.row().column(unfitted(descriptor, computed))));
      } else {
        step.put(
            column.name(),
            canMisfit(descriptor, computed)
                ? Casts.fitted(column, value.apply(computed))
                : Expressions.isCastTo(computed.sql().text(), column.kind())
                    ? value.apply(computed)
                    : Casts.as(column, value.apply(computed)));
      }
    }
    flush(count == 1 ? "" : "_" + count);
  }

  private void flush(String suffix) {
    steps.add("computed" + suffix, step);
    steps.add("fitted" + suffix, fitted);
    step.clear();
    fitted.clear();
    pending.clear();
  }

  public static String unfitted(Descriptor descriptor, ComputedColumn computed) {
    return UNFITTED + (descriptor.computed().indexOf(computed) + 1);
  }

  private static boolean isBounded(Column column) {
    return !column.isRepeated()
        && !column.kind().isCalendar()
        && !column.type().parameters().isEmpty();
  }

  /** False if the SQL shows that each of its values fits the column. */
  public static boolean canMisfit(Descriptor descriptor, ComputedColumn computed) {
    Column column = computed.column();
    if (isBounded(column) || column.isRepeated()) {
      return true;
    }
    if (Expressions.isCastTo(computed.sql().text(), column.kind())) {
      return false;
    }
    return switch (column.kind()) {
      case DATE, DATETIME, TIMESTAMP, JSON, GEOGRAPHY, BYTES -> false;
      case STRING ->
          descriptor.columns().stream()
              .anyMatch(
                  each -> each.kind() == TypeKind.BYTES && computed.sql().mayRead(each.name()));
      default -> {
        TypeKind given = Measures.typeOf(computed.sql().text(), descriptor.columns());
        yield given == null || !(given == column.kind() || given.widensTo(column.kind()));
      }
    };
  }

  /** For a value that a row must give if it can, even if a check holds that row back. */
  public static Expr safelyIf(Condition isHeldBack, UserSql sql) {
    String safe = Expressions.safely(sql.text());
    return isHeldBack.isAbsent() || safe.equals(sql.text())
        ? Sql.value(sql)
        : Choices.choose(isHeldBack, Sql.value(new UserSql(safe, sql.at())), Sql.value(sql));
  }
}
