package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Functions;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.time.LocalDate;
import java.util.List;
import org.jooq.Condition;
import org.jooq.Field;

/**
 * A range of a time column, held in two variables so that BigQuery can prune by it. Both ends
 * belong to it.
 */
record Span(Variable from, Variable through, TypeKind kind) {
  static Span named(String noun, TypeKind kind) {
    return new Span(
        Variable.of("tidemark_" + noun + "_from", kind),
        Variable.of("tidemark_" + noun + "_through", kind),
        kind);
  }

  Statement set(Field<?> first, Field<?> last) {
    return Statement.setAll(List.of(from, through), List.of(first, last));
  }

  /** An end that is NULL, as past the years that BigQuery knows, is open. */
  Statement setOrOpen(Field<Object> first, Field<Object> last) {
    return set(Functions.ifNull(first, lowest()), Functions.ifNull(last, highest()));
  }

  Statement open() {
    return set(lowest(), highest());
  }

  Field<Object> lowest() {
    return kind == TypeKind.INT64
        ? Sql.number(Long.MIN_VALUE).coerce(Object.class)
        : Times.literal(LocalDate.of(1, 1, 1), kind);
  }

  Field<Object> highest() {
    return kind == TypeKind.INT64
        ? Sql.number(Long.MAX_VALUE).coerce(Object.class)
        : Times.last(kind);
  }

  Condition holds(Field<Object> column) {
    return column.between(from.value(), through.value());
  }

  Condition holdsOrIsNull(Field<Object> column) {
    return Sql.either(holds(column), column.isNull());
  }
}
