package dev.tidemark.internal.delivery.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A value by which copies are told apart or put in order.
 *
 * @param column its column in the table of keys
 * @param inTarget where the target holds what it is made from; null if it does not
 * @param inBatch the column or field in which a batch has it
 */
public record KeyValue(
    Column column, Origin origin, @Nullable ColumnRef inTarget, ColumnRef inBatch) {
  /** What it is made from. */
  public sealed interface Origin {}

  /** A column as the source stores it. */
  public record Stored(ColumnRef column) implements Origin {}

  /** A stored time that has to be parsed. */
  public record Parsed(Clock clock) implements Origin {}

  /** A digest that stands for these columns, and shows none of their values. */
  public record Digest(List<KeyValue> parts) implements Origin {}

  /** The row's event time. */
  public record EventTimeOfRow() implements Origin {}

  /** A hash of the whole row, which the target gives only if it has every column. */
  public record RowHash(boolean isInTarget) implements Origin {}

  public boolean isInTarget() {
    return inTarget != null || (origin instanceof RowHash hash && hash.isInTarget());
  }

  /**
   * True if values that differ, or that are equal, stay so. A value that is too long is an error.
   */
  public static boolean keepsValues(Column from, Column to) {
    if (!Objects.equals(from.collation(), to.collation())) {
      return false;
    }
    if (to.kind().isDecimal()) {
      return from.kind() == TypeKind.INT64 || to.type().scale() >= from.type().scale();
    }
    return from.kind() == to.kind()
        && (to.kind() != TypeKind.TIMESTAMP || from.type().equals(to.type()));
  }

  static KeyValue stored(BoundConsumer consumer, ColumnRef column, String role) {
    Column from = column.column();
    // A type in the name lets the descriptor change without changing a column's type.
    String spare = "tidemark_" + role + "_" + Text.lower(from.kind().name());
    String name = column.isNested() ? spare : from.name();
    ColumnRef carried = consumer.inTarget(column);
    boolean standsIn =
        consumer.source().isReplaced(column.root())
            && consumer.carrierOf(requireNonNull(consumer.source().eventTime()).names().stored())
                == null;
    Location at = consumer.spec().at();
    return new KeyValue(
        new Column(
            name,
            from.kind() == TypeKind.TIMESTAMP ? from.type() : from.type().withoutParameters(),
            Column.Mode.NULLABLE,
            List.of(),
            Setting.of("The source's " + column + "."),
            Setting.unstated(),
            from.collation(),
            null,
            column.isNested() ? null : from.was(),
            at),
        new Stored(column),
        carried != null && keepsValues(from, carried.column()) ? carried : null,
        carried != null && !standsIn
            ? carried
            : new ColumnRef(
                List.of(consumer.target().column(name) == null ? name : spare), from, at));
  }

  static KeyValue parsed(BoundConsumer consumer, Clock clock, String role) {
    Column column =
        own(
            consumer,
            role + "_timestamp",
            TypeKind.TIMESTAMP,
            "The source's " + clock + ", read as a time.");
    return new KeyValue(
        column, new Parsed(clock), consumer.inTarget(clock.column()), ColumnRef.to(column));
  }

  static KeyValue eventTime(BoundConsumer consumer) {
    Column column = own(consumer, "event_time", TypeKind.TIMESTAMP, "When the event happened.");
    Column carrier = consumer.eventTimeInTarget();
    return new KeyValue(
        column,
        new EventTimeOfRow(),
        carrier == null ? null : ColumnRef.to(carrier),
        ColumnRef.to(requireNonNullElse(carrier, column)));
  }

  static KeyValue digest(
      BoundConsumer consumer, List<KeyValue> parts, String role, String description) {
    Column column = own(consumer, role, TypeKind.BYTES, description);
    return new KeyValue(column, new Digest(parts), null, ColumnRef.to(column));
  }

  /** False if equal values can be spelt differently, so that their digests would differ. */
  public boolean hasOneSpelling() {
    return column.collation() == null
        && column.kind() != TypeKind.INTERVAL
        && column.kind() != TypeKind.FLOAT64;
  }

  static KeyValue rowHash(BoundConsumer consumer) {
    Column column =
        own(consumer, "row_hash", TypeKind.INT64, "A hash of the row, which breaks a tie.");
    return new KeyValue(
        column, new RowHash(consumer.carriesWholeRow()), null, ColumnRef.to(column));
  }

  private static Column own(
      BoundConsumer consumer, String role, TypeKind kind, String description) {
    return Column.described("tidemark_" + role, kind, consumer.spec().at(), description);
  }

  /** The source's columns that it reveals. A digest lets a reader confirm a guess of its parts. */
  Stream<ColumnRef> reveals(Descriptor source) {
    if (origin instanceof Digest digest) {
      return digest.parts().stream().flatMap(part -> part.reveals(source));
    }
    return origin instanceof Stored stored
        ? Stream.of(stored.column())
        : origin instanceof Parsed parsed
            ? Stream.of(parsed.clock().column())
            : origin instanceof EventTimeOfRow
                ? source.clocks().stream().map(Clock::column)
                : Stream.empty();
  }
}
