package dev.tidemark.internal.delivery.plan;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.optional;
import static dev.tidemark.internal.value.Sequences.prepend;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ColumnType;
import dev.tidemark.internal.model.Columns;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a consumer knows of each key, under the key's digest. New keys are loose, with a row each.
 * Once there are many, they are moved into packs: partitions that never change, with a bucket of
 * keys in each row. A search reads about four bytes of a packed key.
 *
 * @param packed null if a digest can't stand for the keys, which then all stay loose
 * @param values the loose columns that a bucket has an array of
 * @param bounded those of which a bucket also has the greatest value
 */
public record KeyStore(
    Table loose, @Nullable Table packed, List<Column> values, List<Column> bounded) {
  public static final String KEY = "tidemark_key";

  /** The number of the day that a key is filed under. The keys of a day are packed together. */
  public static final String DAY = "tidemark_day";

  /**
   * A number that rises with the key, if that is a sequence or a UUID of version 7. The span of a
   * log has the days of its rows instead.
   */
  public static final String RANK = "tidemark_rank";

  private static final List<String> SPANNABLE = List.of(DAY, RANK);
  public static final String PLACE = "tidemark_place";
  public static final String PACK = "tidemark_pack";
  public static final String BUCKET = "tidemark_bucket";
  public static final String HEADS = "tidemark_heads";
  public static final String TAILS = "tidemark_tails";

  /** One row of each pack has only this, so that reading it bills nothing for the other rows. */
  public static final String SPAN = "tidemark_span";

  /** An array can't hold NULL, so a value that can be NULL is this field of a STRUCT. */
  public static final String VALUE = "value";

  /** One statement can write them all, and the partition that any further packs share. */
  public static final int MOST_PACKS = 3_999;

  static KeyStore of(
      BoundConsumer consumer, List<Column> values, List<Column> bounded, boolean packs) {
    Location at = consumer.spec().at();
    // Release 0.3 made the table with these partitions, which can't be altered.
    Table loose =
        Bookkeeping.working(
            consumer,
            "keys",
            "The keys that " + consumer.address() + " has seen, and has not packed.",
            values,
            Partition.lasting(null, Partition.Granularity.DAY, at));
    Column pack = Column.described(PACK, TypeKind.INT64, at, "The number of the pack.");
    Columns span = new Columns(at).count("pack", "The number of the pack.");
    // A STRUCT can't lose a field, so it has both, whatever the descriptor.
    SPANNABLE.forEach(
        name ->
            span.count(first(name), "The least " + noun(name) + " of its keys.")
                .count(last(name), "The greatest " + noun(name) + " of its keys."));
    Columns columns =
        new Columns(at)
            .addAll(
                List.of(
                    pack,
                    Column.of(
                            SPAN,
                            ColumnType.of(TypeKind.STRUCT),
                            Column.Mode.NULLABLE,
                            span.list(),
                            at)
                        .withDescription(
                            "What the pack holds. Each pack has one row with this, and with no"
                                + " keys.")))
            .count(BUCKET, "The first bits that the digests of this row share.")
            .add(HEADS, TypeKind.BYTES, "The next few bytes of each digest, which narrow a search.")
            .add(TAILS, TypeKind.BYTES, "The rest of each digest, which decides.")
            .addAll(
                bounded.stream()
                    .map(
                        each ->
                            named(latest(bounded, each), each)
                                .withDescription("The greatest " + each.name() + " of this row."))
                    .toList())
            .addAll(
                values.stream()
                    .map(
                        each ->
                            (canBeNull(each.name())
                                    ? Column.of(
                                        each.name(),
                                        ColumnType.of(TypeKind.STRUCT),
                                        Column.Mode.REPEATED,
                                        List.of(named(VALUE, each)),
                                        at)
                                    : Column.of(
                                            each.name(),
                                            each.type(),
                                            Column.Mode.REPEATED,
                                            List.of(),
                                            at)
                                        .withDescription(
                                            requireNonNull(each.description().value())))
                                .formerly(each.was()))
                    .toList());
    Table packed =
        Bookkeeping.working(
            consumer,
            "packs",
            "The older keys that "
                + consumer.address()
                + " has seen. Each row has a bucket of them, with an array for each column of "
                + loose.id().written().brief()
                + ".",
            columns.list(),
            new Partition(
                ColumnRef.to(pack),
                Partition.Granularity.DAY,
                new Partition.Range(0, MOST_PACKS, 1),
                null,
                Setting.unstated(),
                Setting.unstated(),
                at));
    return new KeyStore(loose, packs ? packed : null, values, bounded);
  }

  public static boolean canBeNull(String column) {
    return !Set.of(KEY, DAY, RANK).contains(column);
  }

  private static Column named(String name, Column like) {
    return new Column(
        name,
        like.type(),
        Column.Mode.NULLABLE,
        List.of(),
        like.description(),
        Setting.unstated(),
        like.collation(),
        null,
        null,
        like.at());
  }

  /** The columns of which the span of a pack has the range. */
  public List<String> spanned() {
    return SPANNABLE.stream().filter(name -> loose.column(name) != null).toList();
  }

  private static String noun(String spanned) {
    return spanned.equals(RANK) ? RANK + ", or for a change log the day of the row," : spanned;
  }

  public static String first(String spanned) {
    return spanned.replace("tidemark_", "first_");
  }

  public static String last(String spanned) {
    return spanned.replace("tidemark_", "last_");
  }

  /** A type in the name lets the descriptor change without changing a column's type. */
  private static String latest(List<Column> bounded, Column column) {
    return "tidemark_latest_"
        + (bounded.indexOf(column) + 1)
        + "_"
        + Text.lower(column.kind().name());
  }

  public String latest(Column column) {
    return latest(bounded, column);
  }

  public List<Table> tables() {
    return prepend(loose, optional(packed));
  }

  /**
   * The columns of both tables that show a loose column, which comes from that one of the source.
   */
  Stream<DerivedColumn> derived(String name, Descriptor source, ColumnRef origin) {
    List<String> inPacked =
        concat(
            List.of(canBeNull(name) ? name + "." + VALUE : name),
            name.equals(KEY) ? List.of(HEADS, TAILS) : List.of(),
            name.equals(RANK)
                ? List.of(SPAN + "." + first(RANK), SPAN + "." + last(RANK))
                : List.of(),
            bounded.stream().filter(each -> each.isNamed(name)).map(this::latest).toList());
    return tables().stream()
        .flatMap(
            table ->
                (table.equals(loose) ? Stream.of(name) : inPacked.stream())
                    .map(
                        path ->
                            new DerivedColumn(
                                table.name(), path, source.name(), origin.toString())));
  }
}
