package dev.tidemark.internal.delivery.plan;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Columns;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Sessions;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import java.util.List;

/**
 * A table of sessions with its rollups, and the table that says which sessions of earlier days can
 * reach into a day.
 *
 * @param merges true if new rows can be merged into the stored sessions
 * @param merged the measures that allow that
 */
public record SessionsPlan(
    Sessions sessions,
    int position,
    List<RollupPlan> rollups,
    List<Kept> kept,
    boolean merges,
    List<AggregateStrategy.Merged> merged)
    implements ViewPlan {
  public static final String STARTED_ON = "started_on";
  public static final String ENDED_ON = "ended_on";

  static SessionsPlan of(
      BoundConsumer consumer,
      Sessions sessions,
      int position,
      List<RollupPlan> rollups,
      Fingerprints hashes) {
    Table spans =
        Bookkeeping.working(
            consumer,
            Bookkeeping.suffixFor(consumer, sessions, "spans"),
            "The pairs of days between which a session of "
                + sessions.spec().into().written().brief()
                + " has run. They tell "
                + consumer.address()
                + " where to look for the start of a long one.",
            new Columns(sessions.at())
                .add(STARTED_ON, TypeKind.DATE, "The day of a session's start, in UTC.")
                .add(ENDED_ON, TypeKind.DATE, "A later day, on which it has ended.")
                .list(),
            null);
    String fingerprint = hashes.of(sessions);
    List<AggregateStrategy.Merged> merged =
        new StrategyChoice(sessions)
            .choose(false, false).stream()
                .filter(AggregateStrategy.Merged.class::isInstance)
                .map(AggregateStrategy.Merged.class::cast)
                .toList();
    return new SessionsPlan(
        sessions,
        position,
        rollups,
        List.of(new Kept(sessions.table(), fingerprint), new Kept(spans, fingerprint)),
        merged.size() == sessions.measures().size()
            && consumer.retention() == null
            && canBeRewritten(sessions),
        merged);
  }

  /**
   * True if a day of the table is whole partitions, and its rows stay the same when they are
   * written again.
   */
  private static boolean canBeRewritten(Sessions sessions) {
    Table table = sessions.table();
    Partition partition = table.partition();
    return sessions.asBasis().isPartitionedByTime()
        && partition != null
        && partition.kind() == TypeKind.TIMESTAMP
        && partition.granularity().compareTo(Partition.Granularity.DAY) <= 0
        && table.columns().size() == sessions.columnNames().size()
        && sessions.by().stream()
            .map(ColumnRef::column)
            .allMatch(
                group ->
                    !group.collates()
                        && table.columns().stream()
                            .anyMatch(
                                own ->
                                    own.isNamed(group.name())
                                        && !own.collates()
                                        && own.type().equals(group.type())));
  }

  @Override
  public Summary summary() {
    return sessions;
  }

  @Override
  public List<Column> wanted() {
    return sessions.reads(merges ? sessions.measures() : List.of());
  }

  @Override
  public List<DerivedColumn> derivedColumns() {
    return List.of();
  }
}
