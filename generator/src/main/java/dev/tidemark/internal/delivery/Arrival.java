package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * The TIMESTAMP that says when a row arrived, where the target holds it unchanged. It tells a row
 * from before the consumer's start whose own clock ran ahead.
 */
record Arrival(ColumnRef inSource, BoundConsumer.Assignment inTarget) {
  static @Nullable Arrival of(BoundConsumer consumer) {
    return consumer.source().arrivalClocks().stream()
        .map(Clock::column)
        .filter(
            column ->
                !column.isNested()
                    && column.kind() == TypeKind.TIMESTAMP
                    && !consumer.source().isReplaced(column.root()))
        .flatMap(
            column ->
                consumer.assignments().stream()
                    .filter(each -> each.target().equals(consumer.carrierOf(column.root())))
                    .map(each -> new Arrival(column, each)))
        .findFirst()
        .orElse(null);
  }

  /** For a row with the target's columns. */
  Expr inRow(Row row) {
    return row.column(inTarget.target().name());
  }

  /** For a row of the rejected table. */
  Expr inEntry(Row entry) {
    return Jsons.valueIn(entry.column(Rejected.SOURCE_ROW), inSource);
  }

  /** A row whose arrival is unknown passes. */
  static Condition isNotBefore(Expr arrival, Expr moment) {
    return arrival.ge(moment).isNotFalse();
  }
}
