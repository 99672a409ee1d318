package dev.tidemark.internal.delivery.plan;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Columns;
import dev.tidemark.internal.model.RowCheck;
import dev.tidemark.internal.model.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The table with a row for each commit of a consumer. */
public final class RunLog {
  public static final String APPEND = "append";

  public static final String UNCOUNTED = "rows_uncounted";
  public static final String REJECTED = "rows_rejected";
  public static final String DUPLICATE = "rows_duplicate";
  public static final String FILTERED = "rows_filtered";
  public static final String REMOVED = "rows_removed";
  public static final String FLAGGED = "rows_flagged";
  public static final String TIED = "rows_tied";
  public static final String UNNESTED = "rows_unnested";
  public static final String BILLED = "bytes_billed";

  /** What became of rows, other than being written. */
  public static final List<String> OUTCOMES =
      List.of(REJECTED, DUPLICATE, FILTERED, REMOVED, FLAGGED, TIED);

  private RunLog() {}

  static @Nullable Table table(BoundConsumer consumer, Validation validation) {
    if (!consumer.spec().log()) {
      return null;
    }

    ChangeLog log = consumer.source().changeLog();
    Columns columns =
        new Columns(consumer.spec().at())
            .time(
                "window_start",
                "The first commit time of the window; NULL for a backfill. For a replay, the"
                    + " start of its range.")
            .time(
                "window_end",
                "The commit time that the window ends before. For a replay, the end of its"
                    + " range.")
            .time("delivered_at", "When the transaction that wrote the rows began.")
            .count("rows_read", "The rows that were read from the source, before dedupe and where.")
            .count("rows_written", "The rows that were inserted into the target.")
            .text("kind", "One of backfill, append, catch_up and replay.");

    columns.count(REJECTED, "The rows that were read and set aside.");
    columns.count(
        DUPLICATE,
        "The rows that lost to "
            + (log == null ? "a copy" : "a later change")
            + ", or that had been delivered already.");
    columns.count(
        FILTERED,
        "The rows that 'where' or 'erase' left out"
            + (consumer.unnest() == null ? "" : ", or that have no element")
            + (log == null ? "." : ", and the deletes."));
    columns.count(REMOVED, "The rows that left the target.");
    if (consumer.outlivesTarget()) {
      columns.count(
          UNCOUNTED,
          "The rows that a rollup could not count in full, because rows of their period have"
              + " expired.");
    }
    if (validation.has(RowCheck.Otherwise.KEEP)) {
      columns.count(FLAGGED, "The rows that failed a check with else: keep.");
    }
    if (log != null && !log.isInPlace()) {
      columns.count(TIED, "The changes that have the key and the order of a different one.");
    }
    if (consumer.unnest() != null) {
      columns.count(UNNESTED, "The rows that 'unnest' added: each row's elements after its first.");
    }
    columns.count(BILLED, "The bytes that the script billed for this commit.");
    return Bookkeeping.table(
        consumer,
        "runs",
        "One row for each window that " + consumer.address() + " delivered.",
        columns.list());
  }
}
