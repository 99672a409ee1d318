package dev.tidemark.internal.delivery.plan;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.optional;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Columns;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says where the remembered changes of a large log's keys lie, and their rows in the target. An
 * entry that is out of date only widens a search. The changes alone are enough to fill it again.
 *
 * @param place the target's partition column; null unless it is a time that a replay would repeat
 * @param order the first value of a change's position; null unless a change that comes after all
 *     known ones decides its key's row alone
 * @param time the time of a change; null unless that must have risen too
 * @param barrier the watermark's column for the order of the last change that bears on every key;
 *     null unless a row without a position can come after such a change
 */
public record ChangeIndex(
    KeyStore store,
    @Nullable Column place,
    @Nullable Column order,
    @Nullable Column time,
    @Nullable Column barrier) {
  /** The hash of a key whose earlier entries, and perhaps changes, are out of date. */
  public static final String UNSETTLED = "tidemark_unsettled";

  public static final String ROWLESS = "tidemark_rowless";
  public static final String NOTED_AT = "tidemark_noted_at";

  public static final String DEFINITION = "index_definition";
  public static final String WATERMARK = "index_watermark";
  public static final String COUNT = "index_count";
  public static final String UNSETTLED_COUNT = "index_unsettled";

  /**
   * Null if working a key out again could change its row, since the index has that done at times.
   */
  static @Nullable ChangeIndex of(BoundConsumer consumer, ChangeLog log, boolean forgets) {
    if (Stream.concat(
            consumer.expressions().stream(),
            consumer.source().computed().stream().map(ComputedColumn::sql))
        .anyMatch(new Lineage(consumer)::canVary)) {
      return null;
    }
    Location at = consumer.spec().at();
    BoundConsumer.Assignment partition = RowTime.ofPartition(consumer);
    Column place = partition == null ? null : partition.target();
    boolean needsTime =
        log.positions().absentWhen() != null
            || !log.positions().restarts().isEmpty()
            || log.doubtsPositions();
    TypeKind kind =
        forgets
                && place != null
                && !log.isInPlace()
                && log.partials().isEmpty()
                && (!needsTime || log.changedAt() != null)
            ? comparable(log.orderBy().get(0))
            : null;
    Column order =
        kind == null
            ? null
            : Column.described(
                "tidemark_order_" + Text.lower(kind.name()),
                kind,
                at,
                "The first value of the latest change's position.");
    Column time =
        order == null || !needsTime
            ? null
            : Column.described(
                "tidemark_time", TypeKind.TIMESTAMP, at, "The time of the latest change.");
    List<Column> bounded = concat(optional(order), optional(time));
    Columns columns =
        new Columns(at)
            .add(KeyStore.KEY, TypeKind.BYTES, "A digest of the key's hash.")
            .count(
                KeyStore.DAY,
                "The partition that has some of the key's changes, as a number of days.")
            .addAll(bounded);
    if (place != null) {
      columns
          .add(
              KeyStore.PLACE,
              place.kind(),
              "The row's value of the target's partition column; NULL if there is no row.")
          .add(ROWLESS, TypeKind.BOOL, "TRUE if the key had no row then, and otherwise NULL.")
          .time(NOTED_AT, "The watermark of this entry's commit; NULL for a key's first entries.");
    }
    if (forgets) {
      columns.count(
          UNSETTLED, "The key's hash, if it has earlier entries that are yet to be deleted.");
    }
    return new ChangeIndex(
        KeyStore.of(consumer, columns.list(), bounded, true),
        place,
        order,
        time,
        kind == null || log.positions().absentWhen() == null || !log.reachesEveryKey()
            ? null
            : Column.described(
                "index_barrier_" + Text.lower(kind.name()),
                kind,
                at,
                "The position of the last truncate or end of a snapshot."));
  }

  /** Null if a stored copy of the value might compare otherwise than it sorts. */
  private static @Nullable TypeKind comparable(Dedupe.SortKey key) {
    Column column = key.column().column();
    return key.clock() != null
        ? TypeKind.TIMESTAMP
        : column.collation() != null || column.kind() == TypeKind.FLOAT64 ? null : column.kind();
  }

  public boolean settles() {
    return store.loose().column(UNSETTLED) != null;
  }

  /** What decides its entries, besides the definition of the changes. */
  public String fingerprint() {
    return Fingerprints.hash(
        concat(
            Column.names(store.values()),
            Column.names(concat(optional(place), optional(barrier)))));
  }

  Stream<DerivedColumn> derivedColumns(BoundConsumer consumer, ChangeLog log) {
    Descriptor source = consumer.source();
    List<DerivedColumn> columns = new ArrayList<>();
    log.key().forEach(part -> store.derived(KeyStore.KEY, source, part).forEach(columns::add));
    optional(order)
        .forEach(
            each ->
                store
                    .derived(each.name(), source, log.orderBy().get(0).column())
                    .forEach(columns::add));
    optional(time)
        .forEach(
            each ->
                store
                    .derived(each.name(), source, requireNonNull(log.changedAt()).column())
                    .forEach(columns::add));
    return columns.stream();
  }

  List<Column> watermarkColumns(Location at) {
    return new Columns(at)
        .text(DEFINITION, "A hash of what the tables of keys hold.")
        .time(
            WATERMARK,
            "The watermark that the tables of keys have kept up with; NULL while the log is too"
                + " small to need them.")
        .count(COUNT, "The rows that the tables of keys had then.")
        .count(
            UNSETTLED_COUNT,
            "How often a key has changed again since its old entries and changes were last"
                + " deleted.")
        .addAll(optional(barrier))
        .list();
  }
}
