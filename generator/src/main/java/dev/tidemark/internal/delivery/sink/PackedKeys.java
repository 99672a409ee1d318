package dev.tidemark.internal.delivery.sink;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.optional;
import static dev.tidemark.internal.value.Sequences.prepend;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.KeyPlan;
import dev.tidemark.internal.delivery.plan.KeyStore;
import dev.tidemark.internal.delivery.plan.Thresholds;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Bytes;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Numbers;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.sql.Windows;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The statements on the packs of a {@link KeyStore}. A pack never changes: to change one of its
 * keys, a commit loosens the whole pack, and a later one packs those keys again.
 */
record PackedKeys(Context context, KeyStore store) {
  /** The rows of the two tables. */
  static final Variable LOOSE = Variables.count("loose");

  static final Variable PACKED = Variables.count("packed");

  /** The packs that the next statement reads. */
  static final Variable PACKS = Variable.arrayOf("tidemark_packs", TypeKind.INT64);

  /** The temporary table of the packed keys that a search has found. */
  static final String HITS = "tidemark_hits";

  static final Expr KEY = Sql.name(KeyStore.KEY);
  static final Expr PACK = Sql.name(KeyStore.PACK);
  static final Expr SOUGHT = Sql.name("tidemark_sought");

  private static final String CANDIDATES = "tidemark_candidates";
  private static final Expr BUCKET = Sql.name(KeyStore.BUCKET);
  private static final Expr SPAN = Sql.name(KeyStore.SPAN);
  private static final Expr SLOT = Sql.name("tidemark_slot");
  private static final Expr SHIFT = Sql.name("tidemark_shift");
  private static final int DIGEST_BYTES = 16;
  private static final int BUCKET_BYTES = 3;

  boolean exist() {
    return store.packed() != null;
  }

  private Row buckets() {
    return context.as().pack();
  }

  Row hit() {
    return context.as().hit();
  }

  private From table() {
    return From.table(requireNonNull(store.packed()).name());
  }

  private Thresholds.Packing packing() {
    return context.plan().thresholds().packing();
  }

  /** Counting is free. */
  Map<Variable, Expr> counts() {
    Map<Variable, Expr> counts = new LinkedHashMap<>(Map.of(LOOSE, Target.rowCount(store.loose())));
    optional(store.packed()).forEach(table -> counts.put(PACKED, Target.rowCount(table)));
    return counts;
  }

  /** The rows of both tables, as they were last counted. */
  Expr size() {
    return exist() ? LOOSE.plus(PACKED) : LOOSE;
  }

  Statement truncate() {
    return Statement.of(store.tables().stream().map(table -> Dml.truncate(table.name())).toList());
  }

  private static Expr bucket(Expr key) {
    return Numbers.shifted(Bytes.number(key, BUCKET_BYTES), SHIFT);
  }

  private int widestShift() {
    return 8 * BUCKET_BYTES - packing().fewestBits();
  }

  private Expr head(Expr key) {
    return Bytes.part(key, Sql.number(BUCKET_BYTES + 1), packing().headBytes());
  }

  private int tailBytes() {
    return DIGEST_BYTES - BUCKET_BYTES - packing().headBytes();
  }

  private Expr tail(Expr key) {
    return Texts.lastCharacters(key, tailBytes());
  }

  private static Expr inSlot(String column, int size) {
    return Bytes.part(Sql.name(column), Sql.number(size).times(SLOT).plus(Sql.ONE), size);
  }

  /** The numbers of all packs. */
  Select all() {
    return Select.of(SPAN.field("pack")).from(table()).where(SPAN.isNotNull());
  }

  /** The number and the rank of each pack whose keys all have the same one. */
  Select ofOneRank() {
    Expr rank = SPAN.field(KeyStore.first(KeyStore.RANK));
    return Select.asStruct(List.of(SPAN.field("pack"), rank))
        .from(table())
        .where(rank.eq(SPAN.field(KeyStore.last(KeyStore.RANK))));
  }

  /** Those whose range of that column comes so near to one of the {@link #SOUGHT} values. */
  Select reaching(String spanned, Select sought, long margin) {
    Expr last = SPAN.field(KeyStore.last(spanned));
    Expr first = SPAN.field(KeyStore.first(spanned));
    Expr apart = Sql.number(margin);
    return Select.distinct(List.of(SPAN.field("pack")))
        .from(table().crossJoin(sought.rows()))
        .where(
            margin == 0
                ? SOUGHT.between(first, last)
                : SOUGHT.between(first.minus(apart), last.plus(apart)));
  }

  /** Those with a key that meets the condition, which is on these columns. */
  Select having(Row row, List<String> columns, Condition chosen) {
    return Select.distinct(List.of(PACK))
        .from(row.of(unpacked(List.of(PACK), columns).rows()))
        .where(chosen);
  }

  /** A value of the packed key at hand. */
  Expr value(String column) {
    Expr array = buckets().column(column);
    // The keys outlast a new 'where', so an older pack has no such flags.
    Expr element =
        column.equals(KeyPlan.DELIVERED) ? Lists.safeAt(array, SLOT) : Lists.at(array, SLOT);
    return KeyStore.canBeNull(column) ? element.field(KeyStore.VALUE) : element;
  }

  private Select unpacked(List<Expr> first, List<String> columns) {
    return Select.of(concat(first, columns.stream().map(name -> value(name).as(name)).toList()))
        .from(slots(columns.get(0)));
  }

  /** A row for each packed key. It reads only that column. */
  private From slots(String column) {
    return buckets()
        .of(table())
        .crossJoin(From.numbered(buckets().column(column), "tidemark_each", SLOT.sql()));
  }

  /** These columns of every key, loose or packed. */
  Select everyKey(List<String> columns) {
    Select loose = Select.of(Sql.names(columns)).from(From.table(store.loose().name()));
    return exist() ? loose.unionAll(unpacked(List.of(), columns)) : loose;
  }

  /**
   * Stages {@link #HITS} from the {@link #PACKS}.
   *
   * @param sought rows with a digest
   * @param carried their columns that the added ones read, as those of a {@link #hit}
   * @param added columns that can read a bucket's greatest values
   */
  Statement search(Row row, String sought, List<String> carried, List<Expr> added) {
    Expr key = row.column(KeyStore.KEY);
    Expr heads = Sql.name(KeyStore.HEADS);
    List<String> where = List.of(KeyStore.PACK, KeyStore.BUCKET, SLOT.sql());
    Expr slots =
        Lists.range(
            Sql.ZERO,
            Numbers.quotient(Bytes.length(heads), Sql.number(packing().headBytes()))
                .minus(Sql.ONE));
    return Statement.of(
        Statement.comment(
            "A digest's first bits choose its bucket, and its head says which packs may have it."
                + " Only their tails are read."),
        Select.of(concat(Sql.names(where), row.columns(prepend(KeyStore.KEY, carried))))
            .from(
                row.of(sought)
                    .crossJoin(
                        From.unnest(Lists.range(Sql.ZERO, Sql.number(widestShift())), SHIFT.sql()))
                    .join(table())
                    .on(BUCKET.eq(bucket(key)), Bytes.contain(heads, head(key)))
                    .crossJoin(From.unnest(slots, SLOT.sql())))
            .where(PACKS.has(PACK), inSlot(KeyStore.HEADS, packing().headBytes()).eq(head(key)))
            .into(CANDIDATES),
        PACKS.set(Select.distinct(List.of(PACK)).from(CANDIDATES).array()),
        Select.of(prepend(hit().all(), added))
            .from(buckets().of(table()).join(hit().of(CANDIDATES)).using(PACK, BUCKET))
            .where(
                areChosen(),
                inSlot(KeyStore.TAILS, tailBytes()).eq(tail(hit().column(KeyStore.KEY))))
            .into(HITS));
  }

  /** Sets the {@link #PACKS} to those of some hits. */
  Statement choose(Condition... chosen) {
    return PACKS.set(Select.distinct(List.of(PACK)).from(HITS).where(chosen).array());
  }

  /** Each hit beside its bucket, for {@link #value}. It needs {@link #areChosen} to prune. */
  From withBuckets() {
    return buckets().of(table()).join(hit().of(HITS)).using(PACK, BUCKET);
  }

  Condition areChosen() {
    return PACKS.has(buckets().column(KeyStore.PACK));
  }

  /**
   * Moves the keys of these packs to the loose table, as far as they meet the conditions. Deleting
   * whole partitions is free.
   */
  Statement loosen(Variable packs, Condition... kept) {
    List<String> columns = Column.names(store.values());
    return Statement.when(
        packs.hasAny(),
        Statement.comment(
            "A pack never changes. If one of its keys must, all of them become loose again."),
        Dml.insert(
            store.loose().name(),
            columns,
            Select.of(columns.stream().map(this::value).toList())
                .from(slots(KeyStore.KEY))
                .where(packs.has(PACK), Condition.all(kept))),
        Dml.delete(table(), packs.has(PACK)));
  }

  /**
   * Comes once the rows are counted. It packs the loose keys if there are many. That happens once a
   * day, and whenever the condition holds.
   *
   * @param nullIsLatest true if a NULL comes after every value, so that its bucket has no greatest
   * @param rank a packed key's {@link KeyStore#RANK}; null if the keys have none
   */
  Statement packIfDue(Condition due, boolean nullIsLatest, @Nullable Expr rank) {
    if (!exist()) {
      return Statement.NOTHING;
    }
    long few = context.plan().thresholds().fewKeys();
    Condition isNewDay =
        Times.date(Variables.START, Zone.UTC).lt(Times.date(Variables.END, Zone.UTC));
    Expr numbers =
        Lists.range(Sql.ZERO, Choices.least(size(), Sql.number(3L * KeyStore.MOST_PACKS)));
    return Statement.when(
        Condition.all(LOOSE.gt(few), Condition.any(PACKED.isZero(), isNewDay, due)),
        Statement.comment(
            "Pack the loose keys, under unused numbers. A day with many gets its own pack, and"
                + " the days between share one."),
        PACKS.set(Select.all(From.unnest(numbers)).except(all()).orderBy(Sql.ONE).array()),
        insertBuckets(few, nullIsLatest),
        insertSpans(rank),
        Dml.truncate(store.loose().name()),
        Statement.setAll(List.of(LOOSE, PACKED), List.of(Sql.ZERO, Aggregates.rowsOf(table()))));
  }

  private Statement insertBuckets(long few, boolean nullIsLatest) {
    Row known = context.as().known();
    From loose = known.of(store.loose().name());
    Expr day = Sql.name(KeyStore.DAY);
    Expr size = Sql.name("size");
    Expr run = Sql.name("run");
    Expr count = Aggregates.countRows();
    // The days are cut where the count of keys up to their middle passes a multiple of half of
    // this.
    Expr stride =
        Choices.greatest(
            Windows.among(Aggregates.max(count)),
            Numbers.quotient(LOOSE, Sql.number(KeyStore.MOST_PACKS / 2 - 1))
                .plus(Sql.number(few + 1)));
    Select days =
        Select.of(
                day,
                count.as(size),
                Numbers.quotient(
                        Sql.number(2)
                            .times(Windows.over(Aggregates.sum(count), List.of(), List.of(day)))
                            .minus(count),
                        stride)
                    .as(run))
            .from(loose)
            .groupBy(1);
    Expr bits =
        Numbers.bitsFor(
            Windows.among(Aggregates.sum(size), run).dividedBy(Sql.number(packing().bucketSize())));
    Steps steps = Steps.from(Row.BARE, "days", days);
    From packs =
        steps.add(
            "packs",
            steps.next(
                List.of(
                    day,
                    Lists.at(PACKS, Windows.denseRank(List.of(), List.of(run)).minus(Sql.ONE))
                        .as(PACK),
                    Choices.greatest(
                            Sql.ZERO,
                            Choices.least(
                                Sql.number(widestShift()),
                                Sql.number(8 * BUCKET_BYTES).minus(bits)))
                        .as(SHIFT))));
    Map<String, Expr> cells = new LinkedHashMap<>(Map.of(KeyStore.PACK, PACK));
    cells.put(KeyStore.BUCKET, bucket(KEY));
    cells.put(KeyStore.HEADS, Bytes.joined(head(KEY), SLOT));
    cells.put(KeyStore.TAILS, Bytes.joined(tail(KEY), SLOT));
    for (Column column : store.bounded()) {
      Expr value = Sql.name(column.name());
      cells.put(
          store.latest(column),
          Choices.only(
              Aggregates.count(value).eq(count).onlyIf(nullIsLatest), Aggregates.max(value)));
    }
    store
        .values()
        .forEach(
            column ->
                cells.put(
                    column.name(),
                    Aggregates.inOrder(
                        KeyStore.canBeNull(column.name())
                            ? Structs.of(List.of(Sql.name(column.name())))
                            : Sql.name(column.name()),
                        SLOT)));
    // Any order will do, if all columns of a bucket have the same.
    Select ordered = Select.of(known.all(), Jsons.json(known.whole()).as(SLOT)).from(loose);
    return Dml.insert(
        table(),
        List.copyOf(cells.keySet()),
        steps
            .select(List.copyOf(cells.values()))
            .from(ordered.rows().join(packs).using(day))
            .groupBy(2));
  }

  private Statement insertSpans(@Nullable Expr rank) {
    List<Expr> span =
        List.of(
            PACK,
            Aggregates.min(value(KeyStore.DAY)),
            Aggregates.max(value(KeyStore.DAY)),
            rank == null ? Sql.NULL : Aggregates.min(rank),
            rank == null ? Sql.NULL : Aggregates.max(rank));
    return Dml.insert(
        table(),
        List.of(KeyStore.PACK, KeyStore.SPAN),
        Select.of(PACK, Structs.tuple(span))
            .from(slots(KeyStore.DAY))
            .where(PACKS.has(PACK))
            .groupBy(1));
  }
}
