package dev.tidemark.internal.rules;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks that each rollup can stay equal to its GROUP BY. */
public final class RollupRules {
  /**
   * A transaction may change 100 tables, and the consumer's own and its temporary ones are among
   * them.
   */
  private static final int MAX_ROLLUPS = 90;

  private RollupRules() {}

  /** Checks the columns that a rollup needs, and that the table of a descriptor has them. */
  public static void checkColumns(
      Table needed, List<ColumnRef> by, @Nullable Table declared, Problems problems) {
    by.stream()
        .filter(group -> !group.kind().canOrder())
        .forEach(
            group ->
                problems.error(
                    group.at(),
                    "rows can't be grouped by '" + group + "', which is " + group.kind(),
                    "name a field of it, or work a value out under 'computed'"));
    Set<String> names = new HashSet<>();
    for (Column column : needed.columns()) {
      Column own = declared == null ? column : declared.column(column.name());
      if (!names.add(Text.lower(column.name()))
          || Text.lower(column.name()).startsWith("tidemark_")) {
        problems.error(
            column.at(),
            "the rollup can't have "
                + (column.isNamed(Rollup.PERIOD)
                        || !Text.lower(column.name()).startsWith("tidemark_")
                    ? "a second"
                    : "the reserved")
                + " column '"
                + column.name()
                + "'",
            "give the measure another name, or group by a computed column of another name");
      } else if (own == null || !own.typeName().equals(column.typeName())) {
        problems.error(
            column.at(),
            needed.name().brief()
                + " has a descriptor, which needs the column '"
                + column.name()
                + "' as "
                + column.typeName(),
            "declare it there, or remove that descriptor to have the table generated");
      }
    }
    if (declared != null && !declared.name().equals(needed.name())) {
      problems.error(
          needed.at(),
          "in this environment, the rollup would still be written to " + declared.name(),
          "that table is not managed here, so name its dataset in the environment's 'datasets'"
              + " map");
    }
  }

  static void check(BoundConsumer consumer, Problems problems) {
    if (consumer.rollups().size() > MAX_ROLLUPS) {
      problems.error(
          consumer.spec().at(),
          "a consumer can have "
              + MAX_ROLLUPS
              + " rollups, because BigQuery lets a transaction change 100 tables",
          "give the others to a second consumer");
    }
    Set<Risk> accepted = consumer.spec().accepted();
    for (Rollup rollup : consumer.rollups()) {
      rollup
          .spec()
          .userSql()
          .filter(sql -> !sql.lookups().isEmpty())
          .limit(1)
          .forEach(
              sql ->
                  Risk.ROLLUP_LOOKUP.warn(
                      accepted,
                      problems,
                      sql.at(),
                      "a change in "
                          + sql.lookups().get(0).brief()
                          + " reaches only the periods that get a row afterwards",
                      "look the value up in the consumer's 'select', or join it to the rollup in a"
                          + " query"));
      if (rollup.upkeep() instanceof Rollup.Recomputed recomputed
          && !consumer.isPartitionedByEventTime()
          && consumer.retention() == null) {
        Risk.ROLLUP_FULL_SCAN.warn(
            accepted,
            problems,
            rollup.spec().at(),
            "every call reads the whole of "
                + consumer.target().name().brief()
                + ": this rollup is recomputed, because "
                + recomputed.reason(),
            consumer.targetIsGenerated()
                ? "write partition_by: event_time in the consumer"
                : "partition the target by the event time");
      }
      checkRetention(consumer, rollup, problems);
    }
  }

  /** A total must never be worked out from rows of which some have expired. */
  private static void checkRetention(BoundConsumer consumer, Rollup rollup, Problems problems) {
    Duration retention = consumer.retention();
    Duration shortest =
        Duration.ofDays(
            switch (rollup.spec().every()) {
              case HOUR -> 2;
              case DAY -> 3;
              case MONTH -> 33;
            });
    if (retention != null && !consumer.isPartitionedByEventTime()) {
      problems.error(
          rollup.spec().at(),
          "the partitions of "
              + consumer.target().name().brief()
              + " expire, and there is no telling which periods they take rows from",
          "partition it by the event time, or remove its expire_after");
    } else if (retention != null && retention.compareTo(shortest) < 0) {
      problems.error(
          rollup.spec().at(),
          "the first rows of a period would expire from "
              + consumer.target().name().brief()
              + " before the last ones arrive",
          "raise its expire_after to at least " + Durations.brief(shortest));
    }
  }
}
