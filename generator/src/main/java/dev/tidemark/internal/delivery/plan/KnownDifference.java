package dev.tidemark.internal.delivery.plan;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.query.ChangeDoubts;
import dev.tidemark.internal.text.Text;
import java.util.List;

/**
 * Why a consumer knows that a table differs from its definition. The watermark's row lists each
 * cause for as long as it lasts, and calls, the health check and {@code status} all report it.
 */
public enum KnownDifference {
  DEFINITION,
  UNLISTED_KEY,
  ROWS_WITHOUT_KEY,
  REWRITE,
  RESTARTED_POSITIONS,
  MISSING_FROM_SNAPSHOT;

  public static final String COLUMN = "differences";

  /** Its name in that column, and in JSON. */
  public String word() {
    return Text.lower(name());
  }

  /** Those that this consumer can find. */
  public static List<KnownDifference> of(ConsumerPlan plan) {
    BoundConsumer consumer = plan.consumer();
    ChangeLog log = consumer.source().changeLog();
    return concat(
        onlyIf(consumer.spec().oldRows() != ConsumerSpec.OldRows.KEEP, DEFINITION),
        onlyIf(consumer.source().erases(), UNLISTED_KEY),
        onlyIf(
            consumer.source().erases() && consumer.spec().oldRows() == ConsumerSpec.OldRows.KEEP,
            ROWS_WITHOUT_KEY),
        onlyIf(plan.rewrites().looks() && !plan.rewrites().follows(), REWRITE),
        onlyIf(log != null && log.doubtsPositions(), RESTARTED_POSITIONS),
        onlyIf(log != null && log.doubtsSnapshots(), MISSING_FROM_SNAPSHOT));
  }

  /** Names the cause and the way on. Each sentence but the first starts with a space. */
  public List<String> sentences(BoundConsumer consumer) {
    boolean replays = Replay.obstacle(consumer) == null;
    String replay = Replay.command(consumer);
    return switch (this) {
      case DEFINITION ->
          List.of(
              consumer.address()
                  + " delivers its new rows, but its definition has changed, and the earlier rows"
                  + " may not agree with it.",
              (consumer.source().changeLog() == null
                      ? " To leave them as they are, write 'old_rows: keep'."
                      : "")
                  + (replays
                      ? " To correct them, run: " + replay
                      : " It can't be replayed, so to correct them, add a consumer with a new"
                          + " target."));
      case UNLISTED_KEY ->
          List.of(
              consumer.address()
                  + " delivers its new rows, but a key has left "
                  + consumer.source().erasureLists()
                  + ", so the views show its rows again.",
              " List it again. While it is listed, you can delete those rows from the source.",
              replays
                  ? " Or, to deliver them again, run: " + replay
                  : " They are not delivered again.");
      case ROWS_WITHOUT_KEY ->
          List.of(
              consumer.address()
                  + " delivers its new rows, but its earlier rows lack the key that it erases by,"
                  + " so an erasure misses them.",
              replays
                  ? " To fill it in, run this, with --allow-fewer if a key is listed already: "
                      + replay
                  : " It can't be replayed, so add a consumer with a new target, and drop this"
                      + " one.");
      case RESTARTED_POSITIONS ->
          List.of(
              consumer.address() + " delivers its new rows, but " + ChangeDoubts.RESTART_CAUSE,
              ChangeDoubts.RESTART_FIX);
      case MISSING_FROM_SNAPSHOT ->
          List.of(
              consumer.address() + " delivers its new rows, but " + ChangeDoubts.SNAPSHOT_CAUSE,
              ChangeDoubts.SNAPSHOT_FIX);
      case REWRITE ->
          concat(
              List.of(
                  consumer.address()
                      + " stopped: its source has lost or changed rows, which APPENDS does not"
                      + " show.",
                  howToFollow(consumer),
                  " To keep every row that it was given, write 'rewrites: keep'."),
              onlyIf(consumer.source().erases(), " Erasures wait until it goes on."),
              onlyIf(
                  replays,
                  " To agree with the source just this once, run: " + replay + " --allow-fewer"));
    };
  }

  private static String howToFollow(BoundConsumer consumer) {
    String obstacle = RewritePlan.obstacle(consumer);
    return obstacle == null
        ? " To deliver the changed partitions again, write 'rewrites: follow' in the consumer, and"
            + " apply."
        : " It can't have 'rewrites: follow', because " + obstacle + ".";
  }

  public String message(BoundConsumer consumer) {
    return String.join("", sentences(consumer));
  }
}
