package dev.tidemark.internal.delivery.plan;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Columns;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A target with the winning copy of each key, if that copy passes {@code where}, and with the rows
 * that have no key. Its table of keys has the order of each winner and the place of that row in the
 * target. It also knows the winners that {@code where} left out.
 *
 * @param order the values that put copies in the order of the views
 * @param erased the key to erase by, if the source has one
 * @param part says which partition of the source a winner is from, if rewrites are followed
 * @param values the key, the order, the key to erase by and then that partition, each once
 */
public record KeyPlan(
    BoundConsumer consumer,
    Dedupe dedupe,
    Map<ColumnRef, KeyValue> key,
    List<KeyValue> order,
    @Nullable KeyValue erased,
    @Nullable KeyValue part,
    List<KeyValue> values,
    Search search,
    Table table,
    String fingerprint)
    implements TargetPlan {
  public static final String HASH = "tidemark_hash";
  public static final String PLACE = "tidemark_place";
  public static final String DELIVERED = "tidemark_delivered";
  public static final String DEFINITION = "keys_definition";
  public static final String WATERMARK = "keys_watermark";
  public static final String COUNT = "keys_count";

  /** Which partitions of the table of keys a call reads to find the copies of its batch. */
  public sealed interface Search {}

  /** Copies share a time that is part of their key, so they lie in that time's partition. */
  public record ByTimeInKey(Clock clock) implements Search {}

  /**
   * The user has said how far apart copies can lie in the time that the target is partitioned by.
   */
  public record Nearby(Column time, Duration within) implements Search {}

  /**
   * Nothing says where a copy lies, so a hash of every key is read to learn which days to compare.
   *
   * @param time a column of the target that spreads the keys over the days, if it has one
   */
  public record ByHash(@Nullable Column time) implements Search {}

  static KeyPlan of(BoundConsumer consumer, Dedupe dedupe, Fingerprints hashes) {
    Descriptor source = consumer.source();
    Map<ColumnRef, KeyValue> key = new LinkedHashMap<>();
    dedupe
        .key()
        .forEach(part -> key.put(part, KeyValue.stored(consumer, part, "key_" + (key.size() + 1))));
    List<KeyValue> order = order(consumer, dedupe);
    Erasure erasure = source.erasure();
    KeyValue erased =
        erasure == null
            ? null
            : key.entrySet().stream()
                .filter(part -> part.getKey().isSameAs(erasure.key()))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElseGet(() -> KeyValue.stored(consumer, erasure.key(), "erase"));
    RewritePlan rewrites = RewritePlan.of(consumer);
    KeyValue partition =
        rewrites.follows() && rewrites.part() != null
            ? KeyValue.stored(consumer, rewrites.part(), "part")
            : null;
    Set<String> names = new HashSet<>();
    List<KeyValue> values =
        Stream.of(
                key.values().stream(),
                order.stream(),
                Stream.ofNullable(erased),
                Stream.ofNullable(partition))
            .flatMap(each -> each)
            .filter(each -> names.add(each.column().name()))
            .toList();
    Search search = search(consumer, dedupe);
    List<Column> columns = values.stream().map(KeyValue::column).toList();
    // The other two searches store the same rows, so that a table outlasts a change of 'within'.
    String layout =
        search instanceof ByTimeInKey byTime ? "key " + hashes.reading(byTime.clock()) : "hash";
    return new KeyPlan(
        consumer,
        dedupe,
        key,
        order,
        erased,
        partition,
        values,
        search,
        table(consumer, columns, search),
        hashes.ofKeys(layout, columns, consumer.place()));
  }

  private static List<KeyValue> order(BoundConsumer consumer, Dedupe dedupe) {
    List<KeyValue> order = new ArrayList<>();
    for (Dedupe.SortKey each : consumer.source().copyOrder()) {
      Clock clock = each.clock();
      String role = "order_" + (order.size() + 1);
      if (dedupe.key().stream().noneMatch(each.column()::isSameAs)) {
        order.add(
            clock != null && clock.canBeUnreadable()
                ? KeyValue.parsed(consumer, clock, role)
                : KeyValue.stored(consumer, each.column(), role));
      }
    }
    if (consumer.source().eventTime() != null) {
      order.add(KeyValue.eventTime(consumer));
    }
    if (dedupe.tieBreak() == Dedupe.TieBreak.ROW) {
      order.add(KeyValue.rowHash(consumer));
    }
    return order;
  }

  private static Search search(BoundConsumer consumer, Dedupe dedupe) {
    Clock clock = consumer.source().timeInKey();
    Duration within = dedupe.within();
    ColumnRef partition = consumer.clockPartition();
    if (clock != null) {
      return new ByTimeInKey(clock);
    }
    // Beyond a year, reading every hash costs less than reading every key in reach.
    return within != null && partition != null && within.toDays() <= 366
        ? new Nearby(partition.column(), within)
        : new ByHash(partition != null ? partition.column() : consumer.eventTimeInTarget());
  }

  private static Table table(BoundConsumer consumer, List<Column> values, Search search) {
    Location at = consumer.spec().at();
    Columns columns = new Columns(at).addAll(values);
    if (!(search instanceof ByTimeInKey)) {
      columns.count(HASH, "A hash of the key, which narrows a search.");
    }
    if (consumer.place() != null) {
      columns.add(
          PLACE, consumer.place().kind(), "The row's value of the target's partition column.");
    }
    if (consumer.leavesRowsOut()) {
      columns.add(DELIVERED, TypeKind.BOOL, "False if the row was left out of the target.");
    }
    return Bookkeeping.working(
        consumer,
        "keys",
        "The keys that "
            + consumer.address()
            + " has seen. Its partitions stand for days, folded into the "
            + Text.number(Bookkeeping.FOLDED_DAYS)
            + " that one statement can write.",
        columns.list(),
        Bookkeeping.foldedDays(at));
  }

  /** For a part of the key, or else for the column that says which partition a row is from. */
  public KeyValue partOfKey(ColumnRef column) {
    return requireNonNull(key.getOrDefault(column, part));
  }

  /**
   * Only the source knows the winners that {@code where} left out. With {@code start: now}, it
   * can't say which of them count.
   */
  @Override
  public boolean recallsSource() {
    return consumer.leavesRowsOut() && consumer.backfills();
  }

  /**
   * True if a later commit can bring an update that ties with the row before it. Copies with one
   * ingestion time came in one write, so those have no order to lose.
   */
  public boolean dependsOnCommits() {
    return dedupe.keep() == Dedupe.Keep.LAST
        && dedupe.tieBreak() != Dedupe.TieBreak.ROW
        && consumer.source().ingestionColumn() == null;
  }

  @Override
  public @Nullable Duration within() {
    return search instanceof Nearby nearby ? nearby.within() : null;
  }

  @Override
  public boolean replacesRowsOften() {
    return dedupe.keep() == Dedupe.Keep.LAST;
  }

  @Override
  public List<DerivedColumn> derivedColumns() {
    Descriptor source = consumer.source();
    return values.stream()
        .flatMap(
            value ->
                value
                    .reveals(source)
                    .map(
                        origin ->
                            new DerivedColumn(
                                table.name(),
                                value.column().name(),
                                source.name(),
                                origin.toString())))
        .toList();
  }

  @Override
  public List<Column> watermarkColumns() {
    return new Columns(consumer.spec().at())
        .text(DEFINITION, "A hash of the key and order that the table of keys is for.")
        .time(WATERMARK, "The watermark that the table of keys has kept up with.")
        .count(COUNT, "The rows that the table of keys had then; NULL for none.")
        .list();
  }
}
