package dev.tidemark.internal.delivery.plan;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Columns;
import dev.tidemark.internal.model.Sessions;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import java.util.List;

/**
 * A table of sessions with its rollups, and the table that says which sessions of earlier days can
 * reach into a day.
 */
public record SessionsPlan(
    Sessions sessions, int position, List<RollupPlan> rollups, List<Kept> kept)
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
    return new SessionsPlan(
        sessions,
        position,
        rollups,
        List.of(new Kept(sessions.table(), fingerprint), new Kept(spans, fingerprint)));
  }

  @Override
  public Summary summary() {
    return sessions;
  }

  @Override
  public List<Column> wanted() {
    return sessions.reads(List.of());
  }

  @Override
  public List<DerivedColumn> derivedColumns() {
    return List.of();
  }
}
