package dev.tidemark.internal.delivery.plan;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Columns;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.problem.Location;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The other tables whose changes reach a consumer's rows: its list of erased keys, and the lookups
 * that it follows.
 *
 * @param list null without {@code erase}
 * @param followed null unless it follows a lookup
 */
public record Watches(
    @Nullable Watch list,
    @Nullable Watch followed,
    @Nullable ErasurePlan erasure,
    @Nullable LookupPlan lookups) {
  public static final String LOOKED_UP_AT = "looked_up_at";
  public static final String ERASABLE_COUNT = "erasable_count";
  public static final String LOOKUPS_VERSION = "lookups_version";

  /**
   * Tables that change together.
   *
   * @param rule a hash of how the tables are used, so that a new rule counts as a change
   */
  public record Watch(String noun, List<ObjectName> tables, String rule) {
    public String versionColumn() {
      return noun + "_version";
    }

    /** A procedure that was deployed without this watch moves the watermark, but not this. */
    public String watermarkColumn() {
      return noun + "_watermark";
    }
  }

  static Watches of(
      BoundConsumer consumer,
      @Nullable LookupPlan lookups,
      @Nullable Table rejected,
      Fingerprints hashes) {
    List<Erasure> erasures = consumer.source().erasures();
    // A table that comes back under the consumer has missed the erasures in between.
    List<ObjectName> withRows =
        Stream.concat(consumer.results().stream(), Stream.ofNullable(rejected))
            .map(Table::name)
            .toList();
    return new Watches(
        erasures.isEmpty()
            ? null
            : new Watch(
                "list",
                erasures.stream().map(Erasure::list).distinct().toList(),
                hashes.ofErasure(erasures, withRows)),
        lookups == null ? null : new Watch("lookups", lookups.tables(), hashes.ofRows()),
        erasures.isEmpty() ? null : new ErasurePlan(consumer),
        lookups);
  }

  /** True if the consumer updates its rows when a lookup changes. */
  public static boolean followsLookups(BoundConsumer consumer) {
    return LookupPlan.of(consumer, new Lineage(consumer)) != null;
  }

  public List<Watch> all() {
    return Stream.of(list, followed).filter(Objects::nonNull).toList();
  }

  public boolean isEmpty() {
    return list == null && followed == null;
  }

  public List<ObjectName> tables() {
    return all().stream().flatMap(watch -> watch.tables().stream()).distinct().toList();
  }

  /** See {@link ErasurePlan#revives}. */
  public boolean revives() {
    return erasure != null && erasure.revives();
  }

  List<Column> watermarkColumns(Location at) {
    Columns columns = new Columns(at);
    for (Watch watch : all()) {
      columns.text(
          watch.versionColumn(),
          "The state of the " + watch.noun() + " that the consumer's tables agree with.");
      columns.time(watch.watermarkColumn(), "The watermark up to which they agree with it.");
    }
    if (list != null) {
      columns.count(
          ERASABLE_COUNT,
          "The rows that the last commit left in the target and the rejected table.");
    }
    if (!isEmpty()) {
      columns.time(LOOKED_UP_AT, "The moment as of which the last commit read other tables.");
    }
    return columns.list();
  }
}
