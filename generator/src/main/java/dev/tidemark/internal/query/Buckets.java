package dev.tidemark.internal.query;

import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Numbers;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Windows;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

/**
 * Percentiles of delays without sorting rows. Delays are counted in buckets that are each 2% wider
 * than the last, and a bucket stands for the longest delay in it. So a percentile is a delay that
 * some row had, never below the exact one and at most 2% or one millisecond above it.
 */
final class Buckets {
  static final Expr BUCKET = Sql.name("bucket");
  static final Expr ROWS = Sql.name("bucket_rows");
  static final Expr SECONDS = Sql.name("seconds");
  private static final List<Integer> PERCENTILES = List.of(50, 95, 99);
  private static final BigDecimal GROWTH = new BigDecimal("1.02");

  private Buckets() {}

  /** The columns of a query that is grouped by the bucket. A NULL delay has a NULL bucket. */
  static List<Expr> measures(Expr micros) {
    return List.of(
        Numbers.signedLog(micros, 1000, GROWTH)
            .noted("Each bucket is 2% wider than the one before, which spares sorting the rows.")
            .as("bucket"),
        Aggregates.max(micros).dividedBy(Sql.number(1_000_000)).as("seconds"),
        Aggregates.countRows().as("bucket_rows"));
  }

  /** Adds running totals to the buckets, within each of the given partitions. */
  static Select ranked(From buckets, List<Expr> partition) {
    Expr measured = Aggregates.sum(Choices.choose(BUCKET.isNull(), Sql.ZERO, ROWS));
    return Select.of(
            Sql.STAR,
            Windows.over(measured, partition, List.of(BUCKET)).as("rows_so_far"),
            Windows.over(measured, partition, List.of()).as("rows_measured"))
        .from(buckets);
  }

  /** Aggregates over those of the ranked buckets that meet the condition. */
  static List<Expr> percentiles(String name, Condition among) {
    List<Expr> columns = new ArrayList<>();
    for (int percentile : PERCENTILES) {
      Condition reached =
          Sql.number(100)
              .times(Sql.name("rows_so_far"))
              .ge(Sql.number(percentile).times(Sql.name("rows_measured")));
      columns.add(
          Aggregates.min(Choices.only(Condition.all(among, reached), SECONDS))
              .as(name + "_p" + percentile + "_s"));
    }
    columns.add(Aggregates.max(Choices.only(among, SECONDS)).as(name + "_max_s"));
    return columns;
  }
}
