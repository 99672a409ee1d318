package dev.tidemark.internal.delivery.plan;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.optional;
import static dev.tidemark.internal.value.Sequences.prepend;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Columns;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A target with the winning copy of each key, if that copy passes {@code where}, and with the rows
 * that have no key. Its table of keys has the order of each winner and the place of that row in the
 * target. It also knows the winners that {@code where} left out.
 *
 * @param digest stands for the key in that table
 * @param order the values that put copies in the order of the views
 * @param owners what that table has of each key to erase by
 * @param part says which partition of the source a winner is from, if rewrites are followed
 * @param stored the values that the table has, each once
 * @param plainFingerprint the fingerprint of a table that has the keys themselves
 */
public record KeyPlan(
    BoundConsumer consumer,
    Dedupe dedupe,
    Map<ColumnRef, KeyValue> key,
    KeyValue digest,
    List<KeyValue> order,
    Map<ColumnRef, KeyValue> owners,
    @Nullable KeyValue part,
    List<KeyValue> stored,
    Search search,
    KeyStore store,
    String plainFingerprint)
    implements TargetPlan {

  public static final String DELIVERED = "tidemark_delivered";
  public static final String DEFINITION = "keys_definition";
  public static final String WATERMARK = "keys_watermark";
  public static final String COUNT = "keys_count";

  /** Which packs a call reads to find the copies of its batch. */
  public sealed interface Search {
    /** The column of the target whose day a key is filed under, if it is filed by one. */
    default @Nullable Column time() {
      return null;
    }
  }

  /** Copies share a time that is part of their key, so they are filed under the same day. */
  public record ByTimeInKey(Clock clock) implements Search {}

  /**
   * The user has said how far apart copies can lie in the time that the target is partitioned by.
   */
  public record Nearby(Column time, Duration within) implements Search {}

  /**
   * Nothing says where a copy lies, so every pack is searched, unless the keys rise with time.
   *
   * @param time a column of the target that spreads the keys over the days, if it has one
   */
  public record Anywhere(@Nullable Column time) implements Search {}

  static KeyPlan of(BoundConsumer consumer, Dedupe dedupe, Fingerprints hashes) {
    Descriptor source = consumer.source();
    Map<ColumnRef, KeyValue> key = new LinkedHashMap<>();
    dedupe
        .key()
        .forEach(part -> key.put(part, KeyValue.stored(consumer, part, "key_" + (key.size() + 1))));
    List<KeyValue> order = order(consumer, dedupe);
    List<KeyValue> plainOwners = new ArrayList<>();
    Map<ColumnRef, KeyValue> owners = new LinkedHashMap<>();
    for (ColumnRef owner : source.erasureKeys()) {
      String suffix = owners.isEmpty() ? "" : "_" + (owners.size() + 1);
      KeyValue plain =
          key.entrySet().stream()
              .filter(part -> part.getKey().isSameAs(owner))
              .map(Map.Entry::getValue)
              .findFirst()
              .orElseGet(() -> KeyValue.stored(consumer, owner, "erase" + suffix));
      plainOwners.add(plain);
      owners.put(
          owner,
          !plain.hasOneSpelling()
              ? plain
              : KeyValue.digest(
                  consumer,
                  List.of(plain),
                  "owner" + suffix,
                  "A digest of " + owner + ", by which the row is erased."));
    }
    KeyValue digest =
        KeyValue.digest(
            consumer,
            key.values().stream().filter(KeyValue::hasOneSpelling).toList(),
            "key",
            "A digest of the key.");
    List<KeyValue> undigested =
        key.entrySet().stream()
            .filter(
                part ->
                    !part.getValue().hasOneSpelling() || !dedupe.ownKey().contains(part.getKey()))
            .map(Map.Entry::getValue)
            .toList();
    RewritePlan rewrites = RewritePlan.of(consumer);
    KeyValue partition =
        rewrites.follows() && rewrites.part() != null
            ? KeyValue.stored(consumer, rewrites.part(), "part")
            : null;
    List<KeyValue> stored =
        eachOnce(concat(List.of(digest), undigested, order, owners.values(), optional(partition)));
    List<KeyValue> plain = eachOnce(concat(key.values(), order, plainOwners, optional(partition)));
    Search search = search(consumer, dedupe);
    // The other two searches store the same rows, so that a table outlasts a change of 'within'.
    String layout =
        search instanceof ByTimeInKey byTime ? "key " + hashes.reading(byTime.clock()) : "hash";
    return new KeyPlan(
        consumer,
        dedupe,
        key,
        digest,
        order,
        owners,
        partition,
        stored,
        search,
        KeyStore.of(
            consumer,
            columns(consumer, stored, !(search instanceof ByTimeInKey) && !ranked(key).isEmpty()),
            order.stream()
                .limit(dedupe.keep() == Dedupe.Keep.FIRST ? 1 : 0)
                .map(KeyValue::column)
                .toList(),
            key.values().stream().allMatch(KeyValue::hasOneSpelling)),
        hashes.ofKeys(layout, plain.stream().map(KeyValue::column).toList(), consumer.place()));
  }

  private static List<KeyValue> eachOnce(List<KeyValue> values) {
    Set<String> names = new HashSet<>();
    return values.stream().filter(each -> names.add(each.column().name())).toList();
  }

  @Override
  public String fingerprint() {
    return Fingerprints.hash(List.of(plainFingerprint, "packed"));
  }

  /**
   * The column of the keys that has the target's partition column, or else its event time. A key
   * that was left out may have a value there too.
   */
  public String holding(Column inTarget) {
    return holding(stored, inTarget).orElse(KeyStore.PLACE);
  }

  private static Optional<String> holding(List<KeyValue> stored, Column inTarget) {
    return stored.stream()
        .filter(
            each ->
                each.inTarget() != null
                    && ColumnRef.to(inTarget).equals(each.inBatch())
                    && each.column().type().equals(inTarget.type()))
        .map(each -> each.column().name())
        .findFirst();
  }

  /** The values that a batch has: those that are stored, and the parts of the key. */
  public List<KeyValue> inBatch() {
    return eachOnce(concat(key.values(), stored));
  }

  /** The rule that tells keys apart by their digest, and by the parts that it can't stand for. */
  public Dedupe identity() {
    return dedupe.withKey(
        prepend(
            digest.inBatch(),
            dedupe.key().stream().filter(each -> !partOfKey(each).hasOneSpelling()).toList()));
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
    return within != null && partition != null && within.toDays() <= 366
        ? new Nearby(partition.column(), within)
        : new Anywhere(partition != null ? partition.column() : consumer.eventTimeInTarget());
  }

  private static List<KeyValue> ranked(Map<ColumnRef, KeyValue> key) {
    return key.values().stream()
        .filter(KeyValue::hasOneSpelling)
        .filter(
            part ->
                part.column().kind().isDecimal()
                    || Set.of(TypeKind.INT64, TypeKind.STRING).contains(part.column().kind()))
        .toList();
  }

  /** The parts of the key that its {@link KeyStore#RANK} is made from. */
  public List<KeyValue> ranked() {
    return ranked(key);
  }

  private static List<Column> columns(
      BoundConsumer consumer, List<KeyValue> stored, boolean isRanked) {
    Columns columns =
        new Columns(consumer.spec().at()).addAll(stored.stream().map(KeyValue::column).toList());
    if (consumer.place() != null && holding(stored, consumer.place()).isEmpty()) {
      columns.add(
          KeyStore.PLACE,
          consumer.place().kind(),
          "The row's value of the target's partition column.");
    }
    if (consumer.leavesRowsOut()) {
      columns.add(DELIVERED, TypeKind.BOOL, "False if the row was left out of the target.");
    }
    columns.count(KeyStore.DAY, "The row's day, counted from 1970; 0 if it has none.");
    if (isRanked) {
      columns.count(
          KeyStore.RANK, "A coarse number that rises with a sequence or a UUID of version 7.");
    }
    return columns.list();
  }

  @Override
  public Table table() {
    return store.loose();
  }

  @Override
  public List<Table> tables() {
    return store.tables();
  }

  /**
   * For the digest or a part of the key, or else for the column that says which partition a row is
   * from.
   */
  public KeyValue partOfKey(ColumnRef column) {
    return column.equals(digest.inBatch())
        ? digest
        : requireNonNull(key.getOrDefault(column, part));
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
    Stream<DerivedColumn> ranks =
        ranked().stream()
            .filter(unused -> store.spanned().contains(KeyStore.RANK))
            .flatMap(part -> part.reveals(source))
            .flatMap(origin -> store.derived(KeyStore.RANK, source, origin));
    return Stream.concat(
            stored.stream()
                .flatMap(
                    value ->
                        value
                            .reveals(source)
                            .flatMap(
                                origin -> store.derived(value.column().name(), source, origin))),
            ranks)
        .toList();
  }

  @Override
  public List<Column> watermarkColumns() {
    return new Columns(consumer.spec().at())
        .text(DEFINITION, "A hash of the key and order that the table of keys is for.")
        .time(WATERMARK, "The watermark that the tables of keys have kept up with.")
        .count(COUNT, "The rows that the tables of keys had then; NULL for none.")
        .list();
  }
}
