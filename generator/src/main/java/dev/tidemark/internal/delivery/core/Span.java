package dev.tidemark.internal.delivery.core;

import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.time.LocalDate;
import java.util.List;

/**
 * A range of a time column, held in two variables so that BigQuery can prune by it. Both ends
 * belong to it.
 */
public record Span(Variable from, Variable through, TypeKind kind) {
  public static Span named(String noun, TypeKind kind) {
    return new Span(
        Variable.of("tidemark_" + noun + "_from", kind),
        Variable.of("tidemark_" + noun + "_through", kind),
        kind);
  }

  public Statement set(Expr first, Expr last) {
    return Statement.setAll(List.of(from, through), List.of(first, last));
  }

  /** An end that is NULL, as past the years that BigQuery knows, is open. */
  public Statement setOrOpen(Expr first, Expr last) {
    return set(Choices.ifNull(first, lowest()), Choices.ifNull(last, highest()));
  }

  public Statement open() {
    return set(lowest(), highest());
  }

  public Expr lowest() {
    return kind == TypeKind.INT64
        ? Sql.number(Long.MIN_VALUE)
        : Times.literal(LocalDate.of(1, 1, 1), kind);
  }

  public Expr highest() {
    return kind == TypeKind.INT64 ? Sql.number(Long.MAX_VALUE) : Times.last(kind);
  }

  public Condition holds(Expr column) {
    return column.between(from, through);
  }

  public Condition holdsOrIsNull(Expr column) {
    return Condition.any(holds(column), column.isNull());
  }
}
