package dev.tidemark.internal.delivery.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Columns;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a consumer does about a source that loses or changes rows, of which APPENDS shows nothing.
 *
 * @param part the column whose time partitions are told apart; null if each table counts as one
 */
public record RewritePlan(
    BoundConsumer consumer, ConsumerSpec.Rewrites rule, @Nullable ColumnRef part) {
  public static final String UPSTREAM_REVISION = "upstream_revision";
  public static final String DOUBTED_UNTIL = "doubted_until";
  public static final String SHARDS = "shards";
  public static final String COPIES_SPAN_SHARDS = "copies_span_shards";

  /** Why a source that counts as one partition can't be followed while it has an expiry. */
  public static final String UNPLACED =
      "no column says which partition a row is from, so an expired row would look deleted";

  public static RewritePlan of(BoundConsumer consumer) {
    ConsumerSpec.Rewrites usual =
        consumer.shards() != null || (consumer.upstream() != null && obstacle(consumer) == null)
            ? ConsumerSpec.Rewrites.FOLLOW
            : ConsumerSpec.Rewrites.STOP;
    return new RewritePlan(
        consumer, requireNonNullElse(consumer.spec().rewrites(), usual), partOf(consumer));
  }

  private static @Nullable ColumnRef partOf(BoundConsumer consumer) {
    Table table = consumer.source().table();
    return hasTimePartitions(table) ? requireNonNull(table.partition()).column() : null;
  }

  /** Only such partitions can expire. */
  public static boolean hasTimePartitions(Table table) {
    return table.partition() != null && table.partition().range() == null;
  }

  /** Why the consumer can't deliver a partition again, if it can't. */
  public static @Nullable String obstacle(BoundConsumer consumer) {
    ColumnRef part = partOf(consumer);
    ColumnRef carried = part == null ? null : consumer.inTarget(part);
    Table target = consumer.target();
    Column unwritten =
        target.columns().stream()
            .filter(each -> !consumer.writes(each.name()) && each.defaultValue().value() == null)
            .findFirst()
            .orElse(null);
    if (consumer.source().changeLog() != null) {
      return "it remembers the changes of its log, and can't take one back";
    } else if (!consumer.backfills()) {
      return "it has 'start: now', and a partition that is delivered again would bring the earlier"
          + " rows too";
    } else if (part == null
        && consumer.sources().stream().anyMatch(each -> each.table().expiry() != null)) {
      return UNPLACED;
    } else if (part != null && (carried == null || carried.kind() != part.kind())) {
      return target.brief()
          + " has no plain copy of the column '"
          + part
          + "', which says what partition a row is from";
    } else if (consumer.outlivesTarget()) {
      return "the rows that expire from " + target.brief() + " can't be taken out of its totals";
    } else if (unwritten != null) {
      return "a row that is delivered again would lose its "
          + unwritten.name()
          + ", which the consumer doesn't write";
    }
    return Replay.obstacle(consumer);
  }

  /** False if it needn't look, as where CHANGES shows every update and delete. */
  public boolean looks() {
    return rule != ConsumerSpec.Rewrites.KEEP && !consumer.source().isUpdatedInPlace();
  }

  /**
   * True if the target can hold rows that its definition has lost. A log's changes count anyway.
   */
  public boolean keepsLostRows() {
    return rule == ConsumerSpec.Rewrites.KEEP && consumer.source().changeLog() == null;
  }

  public boolean follows() {
    return rule == ConsumerSpec.Rewrites.FOLLOW && looks();
  }

  /** True if a key's next copy can lie outside the partitions that are delivered again. */
  public boolean revives() {
    Dedupe dedupe = consumer.source().dedupe();
    return follows()
        && dedupe != null
        && part != null
        && dedupe.key().stream().noneMatch(part::isSameAs);
  }

  /**
   * True if it remembers whether any key has copies in two shards, and searches the other shards
   * only then.
   */
  public boolean tracksCopies() {
    return consumer.shards() != null && revives();
  }

  /** None unless the source is daily shards. */
  public List<Column> shardColumns() {
    Columns columns = new Columns(consumer.spec().at());
    if (consumer.shards() != null) {
      columns.repeated(
          SHARDS,
          TypeKind.STRING,
          "The suffix of each delivered shard, with its last write and its count of rows.");
    }
    if (tracksCopies()) {
      columns.add(
          COPIES_SPAN_SHARDS, TypeKind.BOOL, "True once a key has had copies in two shards.");
    }
    return columns.list();
  }

  List<Column> watermarkColumns() {
    return consumer.upstream() == null || !looks()
        ? shardColumns()
        : new Columns(consumer.spec().at())
            .text(
                UPSTREAM_REVISION, "Changes when the consumer that writes the source updates rows.")
            .time(DOUBTED_UNTIL, "When a call last saw that change.")
            .list();
  }
}
