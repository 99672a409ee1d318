package dev.tidemark.internal.delivery.plan;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.TypeKind;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The TIMESTAMP that says when a row arrived, where the target holds it unchanged. It tells a row
 * from before the consumer's start whose own clock ran ahead.
 */
public record Arrival(ColumnRef inSource, Column inTarget) {
  public static @Nullable Arrival of(BoundConsumer consumer) {
    return consumer.source().arrivalClocks().stream()
        .map(Clock::column)
        .filter(
            column ->
                !column.isNested()
                    && column.kind() == TypeKind.TIMESTAMP
                    && !consumer.source().isReplaced(column.root()))
        .flatMap(
            column ->
                Stream.ofNullable(consumer.carrierOf(column.root()))
                    .map(carrier -> new Arrival(column, carrier)))
        .findFirst()
        .orElse(null);
  }
}
