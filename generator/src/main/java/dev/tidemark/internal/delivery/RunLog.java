package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table with a row for each commit of a consumer. */
public final class RunLog {
  public static final String UNCOUNTED = "rows_uncounted";
  public static final String REJECTED = "rows_rejected";
  public static final String DUPLICATE = "rows_duplicate";
  public static final String FILTERED = "rows_filtered";
  public static final String REMOVED = "rows_removed";
  public static final String FLAGGED = "rows_flagged";

  public static final String TIED = "rows_tied";

  public static final String BILLED = "bytes_billed";

  /**
   * What the script had billed before a call's window. The call may be a part of a longer script.
   */
  static final Variable BILLED_BEFORE = Variable.of("tidemark_billed", TypeKind.INT64);

  /** What became of rows, other than being written. */
  public static final List<String> OUTCOMES =
      List.of(REJECTED, DUPLICATE, FILTERED, REMOVED, FLAGGED, TIED);

  private RunLog() {}

  record Entry(Expr kind, Expr start, Expr end) {}

  /** Null if the consumer keeps no log. */
  public static @Nullable Table table(BoundConsumer consumer) {
    return !consumer.spec().log()
        ? null
        : Bookkeeping.table(
            consumer,
            "runs",
            "One row for each window that " + consumer.address() + " delivered.",
            columns(consumer));
  }

  private static List<Column> columns(BoundConsumer consumer) {
    Location at = consumer.spec().at();
    List<Column> columns =
        new ArrayList<>(
            List.of(
                Column.described(
                    "window_start",
                    TypeKind.TIMESTAMP,
                    at,
                    "The first commit time of the window; NULL for a backfill. For a replay, the"
                        + " start of its range."),
                Column.described(
                    "window_end",
                    TypeKind.TIMESTAMP,
                    at,
                    "The commit time that the window ends before. For a replay, the end of its"
                        + " range."),
                Column.described(
                    "delivered_at",
                    TypeKind.TIMESTAMP,
                    at,
                    "When the transaction that wrote the rows began."),
                Column.described(
                    "rows_read",
                    TypeKind.INT64,
                    at,
                    "The rows that were read from the source, before dedupe and where."),
                Column.described(
                    "rows_written",
                    TypeKind.INT64,
                    at,
                    "The rows that were inserted into the target."),
                Column.described(
                    "kind", TypeKind.STRING, at, "One of backfill, append, catch_up and replay."),
                Column.described(
                    REJECTED, TypeKind.INT64, at, "The rows that were read and set aside."),
                Column.described(
                    DUPLICATE,
                    TypeKind.INT64,
                    at,
                    "The rows that lost to "
                        + (consumer.source().changeLog() == null ? "a copy" : "a later change")
                        + ", or that had been delivered already."),
                Column.described(
                    FILTERED,
                    TypeKind.INT64,
                    at,
                    "The rows that 'where' or 'erase' left out"
                        + (consumer.unnest() == null ? "" : ", or that have no element")
                        + (consumer.source().changeLog() == null ? "." : ", and the deletes.")),
                Column.described(REMOVED, TypeKind.INT64, at, "The rows that left the target.")));
    if (consumer.outlivesTarget()) {
      columns.add(
          Column.described(
              UNCOUNTED,
              TypeKind.INT64,
              at,
              "The rows that a rollup could not count in full, because rows of their period have"
                  + " expired."));
    }
    if (Screening.of(consumer).keepsFailures()) {
      columns.add(
          Column.described(
              FLAGGED, TypeKind.INT64, at, "The rows that failed a check with else: keep."));
    }
    if (new Tally(consumer).counters().contains(Variables.TIED)) {
      columns.add(
          Column.described(
              TIED,
              TypeKind.INT64,
              at,
              "The changes that have the key and the order of a different one."));
    }
    if (consumer.unnest() != null) {
      columns.add(
          Column.described(
              "rows_unnested",
              TypeKind.INT64,
              at,
              "The rows that 'unnest' added: each row's elements after its first."));
    }
    columns.add(
        Column.described(
            BILLED, TypeKind.INT64, at, "The bytes that the script billed for this commit."));
    return columns;
  }

  static Statement add(BoundConsumer consumer, Scope scope) {
    Table log = table(consumer);
    if (log == null) {
      return Statement.NOTHING;
    }
    Entry entry = scope.logEntry();
    Tally tally = new Tally(consumer);
    List<Expr> values =
        new ArrayList<>(
            List.of(
                entry.start(),
                entry.end(),
                Times.now(),
                tally.read(),
                Variables.WRITTEN.value(),
                entry.kind(),
                tally.orZero(Variables.REJECTED),
                tally.duplicates(),
                tally.orZero(Variables.FILTERED),
                scope instanceof Scope.Range
                    ? Variables.REMOVED.value()
                    : tally.orZero(Variables.REMOVED)));
    Stream.of(Variables.UNCOUNTED, Variables.FLAGGED, Variables.TIED, Variables.UNNESTED)
        .filter(tally.counters()::contains)
        .forEach(counter -> values.add(counter.value()));
    values.add(
        scope instanceof Scope.Window
            ? Sql.BYTES_BILLED.minus(BILLED_BEFORE.value())
            : Sql.BYTES_BILLED);
    return Dml.insert(
        log.name(), log.columns().stream().map(Column::name).toList(), Select.of(values));
  }

  /** The windows that were delivered since a time, oldest first, each as JSON. */
  public static String since(ObjectName log, String variable) {
    return Select.of(Jsons.json(Row.T.whole()))
        .from(Row.T.of(log))
        .where(Row.T.column("delivered_at").ge(Sql.name(variable)))
        .orderBy(Row.T.column("window_end"))
        .sql();
  }
}
