package dev.tidemark.internal.model;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table that a consumer writes, as the summaries that hang on it see it.
 *
 * @param time the column that puts a row in a period, if there is one
 * @param written the columns that the consumer writes
 * @param settled those of them that the rows of a change have just as the table stores them
 */
public record Basis(
    Table table,
    @Nullable Column time,
    Zone zone,
    boolean isPartitionedByTime,
    List<Column> written,
    List<Column> settled) {
  public static Basis targetOf(BoundConsumer consumer) {
    EventTime rule = consumer.source().eventTime();
    return new Basis(
        consumer.target(),
        consumer.eventTimeInTarget(),
        rule == null ? Zone.UTC : rule.zone(),
        consumer.isPartitionedByEventTime(),
        consumer.writtenColumns(),
        consumer.assignments().stream()
            .filter(Basis::isSettled)
            .map(BoundConsumer.Assignment::target)
            .toList());
  }

  /** False if a rounding or a collation applies to the value once it is written. */
  private static boolean isSettled(BoundConsumer.Assignment assignment) {
    Column column = assignment.target();
    return !column.collates()
        && (!column.rounds()
            || (assignment instanceof BoundConsumer.Copied copied
                && copied.from().type().equals(column.type())
                && copied.from().fields().equals(column.fields())));
  }

  /** The column that stands for a row of which no value is read. */
  public Column witness() {
    return Stream.of(Stream.ofNullable(time), settled.stream(), table.columns().stream())
        .flatMap(each -> each)
        .findFirst()
        .orElseThrow();
  }
}
