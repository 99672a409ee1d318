package dev.tidemark.internal.delivery.check;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.plan.AggregateStrategy;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.RollupPlan;
import dev.tidemark.internal.delivery.plan.ViewPlan;
import dev.tidemark.internal.model.Basis;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Revisions;
import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Sessions;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks that each summary can stay equal to its GROUP BY. */
final class RollupRules {
  private RollupRules() {}

  static void check(ConsumerPlan of, Problems problems) {
    BoundConsumer consumer = of.consumer();
    if (ViewPlan.neededTables(consumer) > ViewPlan.MAX_TABLES) {
      problems.error(
          consumer.spec().at(),
          "a consumer can have "
              + ViewPlan.MAX_TABLES
              + " rollups, of which a table of sessions or a rollup with revisions counts as two,"
              + " because BigQuery lets a transaction change 100 tables",
          "give the others to a second consumer");
    }
    if (consumer.outlivesTarget() && !consumer.spec().log()) {
      problems.error(
          consumer.spec().at(),
          "the rows of "
              + consumer.target().brief()
              + " expire, and only the run log could tell of a late row that its rollups can't"
              + " count",
          "remove log: none");
    }
    Set<Risk> accepted = consumer.spec().accepted();
    for (Summary summary : consumer.summaries()) {
      summary
          .userSql()
          .filter(sql -> !sql.lookups().isEmpty())
          .limit(1)
          .forEach(
              sql ->
                  Risk.ROLLUP_LOOKUP.refuse(
                      accepted,
                      problems,
                      sql.at(),
                      "a change in "
                          + sql.lookups().get(0).brief()
                          + " reaches only the "
                          + (summary instanceof Sessions ? "sessions" : "periods")
                          + " that get a row afterwards",
                      "look the value up in the consumer's 'select', or join it to the "
                          + summary.noun()
                          + " in a query"));
    }
    consumer
        .sessions()
        .forEach(sessions -> new SessionsRules(consumer, sessions, problems).check());
    for (RollupPlan plan : of.rollups()) {
      Rollup rollup = plan.rollup();
      boolean ofTarget = rollup.basis().table().equals(consumer.target());
      String scan = fullScan(plan, !ofTarget || of.target().replacesRowsOften());
      if (scan != null && !plan.prunes() && consumer.retention() == null) {
        Risk.ROLLUP_FULL_SCAN.warn(
            accepted,
            problems,
            rollup.spec().at(),
            scan,
            !rollup.hasPeriods()
                ? "keep that measure by day, and combine the days in a query; HLL_COUNT.INIT counts"
                    + " distinct values that way"
                : partitionHint(consumer, rollup.basis()));
      }
      checkRetention(consumer, rollup, ofTarget ? consumer.retention() : null, problems);
      if (plan.revisions() != null) {
        checkRevisions(plan, problems);
      }
    }
  }

  private static void checkRevisions(RollupPlan plan, Problems problems) {
    Rollup rollup = plan.rollup();
    rollup.columnNames().stream()
        .filter(name -> Revisions.COLUMNS.contains(Text.lower(name)))
        .forEach(
            name ->
                problems.error(
                    rollup.at(),
                    "the revisions of "
                        + rollup.table().brief()
                        + " have a column '"
                        + name
                        + "' of their own",
                    "give that group or measure another name"));
    if (rollup.table().expiry() != null && !plan.isByPeriod(rollup.table())) {
      problems.error(
          rollup.at(),
          "the revisions of "
              + rollup.table().brief()
              + " can't tell which of its rows have expired",
          "partition it by period, or remove its expire_after");
    }
  }

  static String partitionHint(BoundConsumer consumer, Basis basis) {
    return consumer.targetIsGenerated() && basis.table().equals(consumer.target())
        ? "write partition_by: event_time in the consumer"
        : "partition " + basis.table().brief() + " by " + requireNonNull(basis.time()).name();
  }

  /** A total must never be worked out from rows of which some have expired. */
  private static void checkRetention(
      BoundConsumer consumer, Rollup rollup, @Nullable Duration retention, Problems problems) {
    Duration shortest =
        Duration.ofDays(
            switch (rollup.spec().every()) {
              case HOUR -> 2;
              case DAY -> 3;
              case WEEK -> 9;
              case MONTH, NONE -> 33;
            });
    Table expiring = retention != null ? consumer.target() : rollup.table();
    if (!rollup.hasPeriods() && expiring.expiry() != null) {
      problems.error(
          rollup.spec().at(),
          "totals of all time can't be worked out again once rows have expired from "
              + expiring.brief(),
          "remove its expire_after; or keep totals by month, and add them up in a query");
    } else if (retention != null && !consumer.isPartitionedByEventTime()) {
      problems.error(
          rollup.spec().at(),
          "the partitions of %s expire, and there is no telling which periods they take rows from"
              .formatted(consumer.target().brief()),
          "partition it by the event time, or remove its expire_after");
    } else if (retention != null && retention.compareTo(shortest) < 0) {
      problems.error(
          rollup.spec().at(),
          "the first rows of a period would expire from %s before the last ones arrive"
              .formatted(consumer.target().brief()),
          "raise its expire_after to at least " + Durations.brief(shortest));
    }
  }

  /**
   * With {@code keep: first} a row seldom leaves, so a measure that is merged until then is worth
   * no warning.
   */
  private static @Nullable String fullScan(RollupPlan plan, boolean rowsLeaveOften) {
    String reads = "reads the whole of " + plan.rollup().basis().table().brief() + ": the measure ";
    if (!plan.recomputed().isEmpty()) {
      AggregateStrategy.Recomputed first = plan.recomputed().get(0);
      return "every call %s%s is recomputed, because %s"
          .formatted(reads, first.measure().column().name(), first.reason());
    }
    return !rowsLeaveOften || plan.merged().isEmpty()
        ? null
        : "every call that replaces a row %s%s can't be subtracted from"
            .formatted(reads, plan.merged().get(0).measure().column().name());
  }
}
