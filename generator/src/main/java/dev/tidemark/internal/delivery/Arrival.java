package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Functions;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import java.time.Instant;
import org.jooq.Condition;
import org.jooq.Field;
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
  Field<?> inRow(Row row) {
    return row.column(inTarget.target().name());
  }

  /** For a row of the rejected table. */
  Field<?> inEntry(Row entry) {
    return Jsons.valueIn(entry.column(Rejected.SOURCE_ROW), inSource);
  }

  /** A row whose arrival is unknown passes. */
  static Condition isNotBefore(Field<?> arrival, Field<Instant> moment) {
    return Sql.holds(
        Functions.isNotFalse(Functions.outcome(arrival.coerce(Instant.class).ge(moment))));
  }
}
