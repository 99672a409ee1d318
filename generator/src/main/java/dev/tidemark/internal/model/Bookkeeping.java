package dev.tidemark.internal.model;

import dev.tidemark.internal.problem.Location;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables beside a consumer's watermark in which it records its work. They never expire. */
public final class Bookkeeping {
  private Bookkeeping() {}

  /** Null if the consumer keeps no log. */
  public static @Nullable Table runLog(BoundConsumer consumer) {
    Location at = consumer.spec().at();
    return !consumer.spec().log()
        ? null
        : table(
            consumer,
            "runs",
            "One row for each window that " + consumer.address() + " delivered.",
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
                    "The source's rows in the window. For a catch-up or replay, those that passed"
                        + " where and dedupe."),
                Column.described(
                    "rows_written",
                    TypeKind.INT64,
                    at,
                    "The rows that were inserted into the target."),
                Column.described(
                    "kind", TypeKind.STRING, at, "One of backfill, append, catch_up and replay.")));
  }

  /** Null if the consumer has no rollups. */
  public static @Nullable Table rollupState(BoundConsumer consumer) {
    Location at = consumer.spec().at();
    return consumer.rollups().isEmpty()
        ? null
        : table(
            consumer,
            "rollups",
            "How "
                + consumer.address()
                + " left each rollup. One that is found otherwise is rebuilt.",
            List.of(
                Column.described("rollup_table", TypeKind.STRING, at, "The rollup's full name."),
                Column.described(
                    "definition",
                    TypeKind.STRING,
                    at,
                    "A hash of its period, groups, filter and measures."),
                Column.described(
                    "watermark",
                    TypeKind.TIMESTAMP,
                    at,
                    "The consumer's watermark when the rollup was last kept up."),
                Column.described(
                    "row_count", TypeKind.INT64, at, "The rows that the rollup had then.")));
  }

  public static List<Table> tables(BoundConsumer consumer) {
    return Stream.of(runLog(consumer), rollupState(consumer)).filter(Objects::nonNull).toList();
  }

  private static Table table(
      BoundConsumer consumer, String suffix, String description, List<Column> columns) {
    String name = consumer.source().stem().name() + "_" + consumer.spec().name() + "_" + suffix;
    TableName id =
        new TableName(
            consumer.spec().into().written().datasetName().object(name),
            consumer.watermark().datasetName().object(name),
            consumer.spec().at());
    return new Table(
        id,
        true,
        columns,
        null,
        Setting.unstated(),
        TableOptions.described(description).withoutExpiry());
  }
}
