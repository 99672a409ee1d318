package dev.tidemark.internal.query;

import static dev.tidemark.internal.value.Sequences.prepend;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Windows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** The signs that a log's own order may leave a key with a state that its table no longer has. */
public record ChangeDoubts(Descriptor source, Steps steps) {
  /** True for a change that loses to one which is clearly older. */
  public static final String REWOUND = "tidemark_rewound";

  /** True for the current row of a key that a later snapshot lacks. */
  public static final String OUTLIVED = "tidemark_outlived";

  /** A time by which the change had reached BigQuery. */
  public static final String SEEN = "tidemark_seen";

  /** True for a row that only stands for the end of a snapshot among a key's changes. */
  static final String PROBE = "tidemark_probe";

  public static final String RESTART_CAUSE =
      "the positions in its log have run backwards while time ran on, as after a failover, so later"
          + " changes lose to earlier ones.";
  public static final String RESTART_FIX =
      " Give the time of the failover under change_log, as in 'restarted_at: [2025-05-03"
          + " 08:00:00]', and apply. If only a clock was wrong, write 'clock_tolerance: none'"
          + " there.";
  public static final String SNAPSHOT_CAUSE =
      "a snapshot in its log lacks keys that were never deleted.";
  public static final String SNAPSHOT_FIX =
      " If its snapshots hold the whole table, write 'missing_from_snapshot: delete' under"
          + " change_log, and apply. If they are filtered, write 'missing_from_snapshot: keep'.";

  /** The database's clock and BigQuery's can differ by this much. */
  private static final Duration SKEW = Duration.ofMinutes(5);

  private ChangeLog log() {
    return requireNonNull(source.changeLog());
  }

  /**
   * @param isSeen true if the changes have {@link #SEEN}
   */
  boolean findsRestarts(boolean isSeen) {
    return log().doubtsPositions() && (isSeen || log().positions().tolerance().value() != null);
  }

  /** Adds the flags to numbered changes. */
  void add(boolean isSeen) {
    Row row = steps.row();
    Expr key = row.column(ChangeSteps.KEY);
    Expr position = row.column(ChangeSteps.POSITION);
    Condition isChange = row.column(PROBE).isNotTrue().onlyIf(log().doubtsSnapshots());
    List<Expr> flags = new ArrayList<>();
    if (findsRestarts(isSeen)) {
      flags.add(isRewound(row, isSeen).as(REWOUND));
    }
    if (log().doubtsSnapshots()) {
      flags.add(
          Condition.all(
                  row.column(ChangeSteps.DELETED).holds().not(),
                  position.eq(Windows.among(Aggregates.max(Choices.only(isChange, position)), key)),
                  position.lt(Windows.among(Aggregates.max(position), key)))
              .noted("A snapshot has ended since the key's last change.")
              .as(OUTLIVED));
    }
    if (!flags.isEmpty()) {
      steps.add("doubted", steps.next(prepend(row.all(), flags)).qualify(isChange));
    }
  }

  private Expr isRewound(Row row, boolean isSeen) {
    Expr key = row.column(ChangeSteps.KEY);
    Expr rank = row.column(ChangeOrder.RANK);
    Expr time = row.column(ChangeSteps.TIME);
    BiFunction<Expr, Duration, Expr> ofWinners =
        (value, margin) ->
            Times.safePlus(Windows.overHigher(Aggregates.min(value), key, rank), margin);
    Duration tolerance = log().positions().tolerance().value();
    return Condition.all(
            key.isNotNull().onlyIf(log().reachesEveryKey()),
            rank.isNotNull().onlyIf(log().positions().absentWhen() != null),
            Condition.any(
                Choices.least(time, row.column(SEEN))
                    .gt(ofWinners.apply(row.column(SEEN), SKEW))
                    .noted("It happened after a change with a higher position had already arrived.")
                    .onlyIf(isSeen),
                tolerance == null
                    ? Condition.NONE
                    : time.gt(ofWinners.apply(time, tolerance))
                        .noted("It is much younger than a change with a higher position.")))
        .isTrue();
  }

  /** Fails a query that meets either sign. */
  void refuse() {
    String start = source.brief() + " can't give its current rows: ";
    Condition isSound =
        Condition.all(
            Sql.flag(REWOUND)
                .fails(start + RESTART_CAUSE + RESTART_FIX)
                .onlyIf(findsRestarts(false)),
            Sql.flag(OUTLIVED)
                .fails(start + SNAPSHOT_CAUSE + SNAPSHOT_FIX)
                .onlyIf(log().doubtsSnapshots()));
    if (!isSound.isAbsent()) {
      steps.narrow("sound", isSound);
    }
  }
}
