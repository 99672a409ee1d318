package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Variable;
import java.util.List;

/**
 * Some of a table's partitions, held in variables. BigQuery documents that it prunes by the range.
 * The list may save the days in between, where one late row has stretched that range.
 */
record Days(Variable first, Variable last, Variable list) {
  /**
   * The variables are {@code tidemark_first_<noun>}, {@code tidemark_last_<noun>} and {@code
   * tidemark_<noun>s}.
   */
  static Days named(String given, TypeKind kind, TypeKind listed) {
    String noun = given.equals("period") && kind == TypeKind.TIMESTAMP ? "hour" : given;
    return new Days(
        Variable.of("tidemark_first_" + noun, kind),
        Variable.of("tidemark_last_" + noun, kind),
        Variable.arrayOf("tidemark_" + noun + "s", listed));
  }

  List<Variable> variables() {
    return List.of(first, last, list);
  }

  /** The aggregates that give {@link #variables} their values. */
  static List<Expr> spanning(Expr value, Expr listed) {
    return List.of(Aggregates.min(value), Aggregates.max(value), Aggregates.distinctValues(listed));
  }

  /** Sets the variables from the one column of these rows. */
  Statement setFrom(Expr value, From rows, Condition chosen) {
    Expr each = Sql.name("tidemark_value");
    return new Statement.Assign(
        variables(),
        Select.asStruct(spanning(each, each))
            .from(Select.of(value.as("tidemark_value")).from(rows).where(chosen).rows())
            .value());
  }

  Condition inRange(Expr column) {
    return column.between(first.value(), last.value());
  }

  Condition inList(Expr value) {
    return value.isIn(list.value());
  }

  /** An array can't hold NULL, so that partition always counts. */
  Condition holdsOrIsNull(Expr column, Expr listed) {
    return Condition.all(
        Condition.any(inRange(column), column.isNull()),
        Condition.any(inList(listed), column.isNull()));
  }
}
