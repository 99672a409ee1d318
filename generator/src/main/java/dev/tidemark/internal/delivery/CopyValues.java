package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.DedupeSql;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Clocks;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Numbers;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The values by which copies are told apart and put in order, and where each is found: in the
 * source's row, in a batch, in the table of keys and in the target. The order is that of the views.
 */
final class CopyValues {
  /**
   * @param column its column in the table of keys
   * @param inTarget null if the target does not hold it
   * @param carrier the column or field of the target that a batch has it in already, if any
   * @param ownName the batch's column for it otherwise
   */
  record Value(
      Column column,
      Function<RowSteps, Expr> inSource,
      @Nullable Function<Row, Expr> inTarget,
      @Nullable ColumnRef carrier,
      String ownName) {
    Expr inBatch(Row row) {
      return carrier == null ? row.column(ownName) : row.column(carrier);
    }

    Expr inKeys(Row row) {
      return row.column(column.name());
    }
  }

  static final String EVENT_TIME = "tidemark_event_time";

  final Dedupe dedupe;
  final List<Value> order = new ArrayList<>();

  /** The key to erase by, if the source has one. */
  final List<Value> erased = new ArrayList<>();

  private final Map<ColumnRef, Value> key = new LinkedHashMap<>();
  private final BoundConsumer consumer;

  /** For each column of the table of keys, the columns of the source that it is made from. */
  final Map<String, List<ColumnRef>> origins = new LinkedHashMap<>();

  CopyValues(BoundConsumer consumer, Dedupe dedupe) {
    this.consumer = consumer;
    this.dedupe = dedupe;
    Descriptor source = consumer.source();
    dedupe.key().forEach(part -> key.put(part, stored(part, "key_" + (key.size() + 1))));
    for (Dedupe.SortKey each : source.copyOrder()) {
      Clock clock = each.clock();
      String role = "order_" + (order.size() + 1);
      if (dedupe.key().stream().noneMatch(each.column()::isSameAs)) {
        order.add(
            clock != null && clock.canBeUnreadable()
                ? reading(clock, role)
                : stored(each.column(), role));
      }
    }
    Stream.ofNullable(source.erasure())
        .forEach(
            each ->
                erased.add(
                    key.entrySet().stream()
                        .filter(part -> part.getKey().isSameAs(each.key()))
                        .map(Map.Entry::getValue)
                        .findFirst()
                        .orElseGet(() -> stored(each.key(), "erase"))));
    if (source.eventTime() != null) {
      Column carrier = consumer.eventTimeInTarget();
      origins.put(EVENT_TIME, source.clocks().stream().map(Clock::column).toList());
      order.add(
          new Value(
              own("event_time", TypeKind.TIMESTAMP, "When the event happened."),
              RowSteps::eventTime,
              carrier == null ? null : row -> row.column(carrier.name()),
              carrier == null ? null : ColumnRef.to(carrier),
              EVENT_TIME));
    }
    if (dedupe.tieBreak() == Dedupe.TieBreak.ROW) {
      order.add(
          new Value(
              own("row_hash", TypeKind.INT64, "A hash of the row, which breaks a tie."),
              rows -> DedupeSql.hash(source, rows::stored),
              consumer.carriesWholeRow() ? row -> DedupeSql.hash(source, keyInTarget(row)) : null,
              null,
              "tidemark_row_hash"));
    }
  }

  /** The key, the order and then the key to erase by. A column that is named twice stands once. */
  List<Value> all() {
    Set<String> names = new HashSet<>();
    return Stream.of(key.values(), order, erased)
        .flatMap(Collection::stream)
        .filter(each -> names.add(each.column().name()))
        .toList();
  }

  Value partOfKey(ColumnRef part) {
    return requireNonNull(key.get(part));
  }

  Function<ColumnRef, Expr> keyInBatch(Row row) {
    return part -> partOfKey(part).inBatch(row);
  }

  Function<ColumnRef, Expr> keyInKeys(Row row) {
    return part -> partOfKey(part).inKeys(row);
  }

  Function<ColumnRef, Expr> keyInTarget(Row row) {
    return part -> row.column(requireNonNull(consumer.inTarget(part)));
  }

  /**
   * Keeps one of the rows of each key, and every row without a key. The commit time breaks what
   * ties are left.
   */
  Condition winner(RowSteps rows) {
    return DedupeSql.winner(dedupe, rows::stored, orderInSource(rows));
  }

  /** The same, but it keeps each of the copies that tie for the first place. */
  Condition isAmongBest(RowSteps rows) {
    return Condition.any(
        DedupeSql.keyless(dedupe, rows::stored),
        DedupeSql.rank(dedupe, rows::stored, orderInSource(rows)).eq(1));
  }

  /** The QUALIFY condition for a copy that ties with its key's winner, and differs from it. */
  Condition tiesWithWinner(RowSteps rows) {
    List<Expr> finer = new ArrayList<>(orderInSource(rows));
    finer.add(rows.storedAsJson());
    return Condition.all(
        DedupeSql.rank(dedupe, rows::stored, orderInSource(rows)).eq(1),
        DedupeSql.rank(dedupe, rows::stored, finer).gt(1));
  }

  /**
   * True if a later commit can bring an update that ties with the row before it. Copies with one
   * ingestion time came in one write, so those have no order to lose.
   */
  boolean dependsOnCommits() {
    return dedupe.keep() == Dedupe.Keep.LAST
        && dedupe.tieBreak() != Dedupe.TieBreak.ROW
        && consumer.source().ingestionColumn() == null;
  }

  private List<Expr> orderInSource(RowSteps rows) {
    return Stream.concat(
            order.stream().map(each -> each.inSource().apply(rows)),
            Stream.of(rows.row.column(Appends.COMMITTED_AT)))
        .toList();
  }

  /**
   * The same order between two rows, for one of its values: whether they differ in it, and then
   * whether the known copy wins.
   */
  Map<Condition, Condition> comparison(Value value, Row known, Row fresh) {
    boolean first = dedupe.keep() == Dedupe.Keep.FIRST;
    Expr old = value.inKeys(known);
    Expr young = value.inBatch(fresh);
    // NaN sorts before every number, but compares with none.
    Condition nan =
        value.column().kind() != TypeKind.FLOAT64
            ? Condition.NONE
            : first ? Numbers.isNan(old) : Condition.all(Numbers.isNan(young), old.isNotNull());
    return Map.of(
        old.isDistinctFrom(young),
        Condition.any(young.isNull(), first ? old.lt(young) : old.gt(young), nan));
  }

  private Value stored(ColumnRef column, String role) {
    Column from = column.column();
    // A type in the name lets the descriptor change without changing a column's type.
    String spare = "tidemark_" + role + "_" + Text.lower(from.kind().name());
    String name = column.isNested() ? spare : from.name();
    origins.put(name, List.of(column));
    ColumnRef carried = consumer.inTarget(column);
    boolean standsIn =
        consumer.source().isReplaced(column.root())
            && consumer.carrierOf(requireNonNull(consumer.source().eventTime()).names().stored())
                == null;
    return new Value(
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
            consumer.spec().at()),
        rows -> rows.stored(column),
        carried == null || !CopyRules.keepsValues(from, carried.column())
            ? null
            : row ->
                carried.kind() == from.kind()
                    ? row.column(carried)
                    : Casts.coerced(row.column(carried), from),
        standsIn ? null : carried,
        consumer.target().column(name) == null ? name : spare);
  }

  private Value reading(Clock clock, String role) {
    ColumnRef carried = consumer.inTarget(clock.column());
    Column column =
        own(role + "_timestamp", TypeKind.TIMESTAMP, "The source's " + clock + ", read as a time.");
    origins.put(column.name(), List.of(clock.column()));
    return new Value(
        column,
        rows -> rows.reading(clock),
        carried == null ? null : row -> Clocks.read(clock.in(carried), row.column(carried)),
        null,
        column.name());
  }

  private Column own(String role, TypeKind kind, String description) {
    return Column.described("tidemark_" + role, kind, consumer.spec().at(), description);
  }
}
