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
import dev.tidemark.internal.sql.Bytes;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Numbers;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Variable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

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

  /** For a hit, true if what was sought comes after every key of its bucket. */
  static final Condition IS_LATER = Sql.flag("tidemark_later");

  private static final String CANDIDATES = "tidemark_candidates";
  private static final Expr BUCKET = Sql.name(KeyStore.BUCKET);
  private static final Expr SPAN = Sql.name(KeyStore.SPAN);
  static final Expr SLOT = Sql.name("tidemark_slot");
  static final Expr SHIFT = Sql.name("tidemark_shift");
  private static final int DIGEST_BYTES = 16;
  static final int BUCKET_BYTES = 3;

  boolean exist() {
    return store.packed() != null;
  }

  private Row buckets() {
    return context.as().pack();
  }

  Row hit() {
    return context.as().hit();
  }

  From table() {
    return From.table(requireNonNull(store.packed()).name());
  }

  Thresholds.Packing packing() {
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

  static Expr bucket(Expr key) {
    return Numbers.shifted(Bytes.number(key, BUCKET_BYTES), SHIFT);
  }

  int widestShift() {
    return 8 * BUCKET_BYTES - packing().fewestBits();
  }

  Expr head(Expr key) {
    return Bytes.part(key, Sql.number(BUCKET_BYTES + 1), packing().headBytes());
  }

  private int tailBytes() {
    return DIGEST_BYTES - BUCKET_BYTES - packing().headBytes();
  }

  Expr tail(Expr key) {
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
  From slots(String column) {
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
}
