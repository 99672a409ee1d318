package dev.tidemark.internal.benchmark;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.testserver.ByteMeter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CancellationException;

/**
 * Counts the bytes that hourly calls read in a steady state, beside those of an hourly rebuild of
 * the last 7 days.
 */
final class Cost {
  private static final Instant START = Instant.parse("2025-01-01T00:00:00Z");
  private static final int ROWS_PER_HOUR = 50;
  private static final Duration LOOKBACK = Duration.ofDays(7);
  private static final Duration LONGEST_DELAY = Duration.ofDays(14);
  private static final List<String> COUNTRIES =
      List.of("US", "DE", "IN", "BR", "JP", "GB", "FR", "MX");
  private static final String TIMED_KEY = "{key: [id, original_timestamp]}";
  private static final String DESCRIPTOR =
      """
      table: raw.orders
      columns:
        - {name: id, type: STRING}
        - {name: user_id, type: STRING}
        - {name: country, type: STRING}
        - {name: status, type: STRING}
        - {name: total, type: NUMERIC}
        - {name: original_timestamp, type: TIMESTAMP}
        - {name: sent_at, type: TIMESTAMP}
        - {name: received_at, type: TIMESTAMP}
      partition: {by: received_at}
      event_time: {}
      dedupe: %s
      appends:
        consumers:
          - name: facts
            into: mart.orders
            partition_by: event_time
            rollups:
              - {into: mart.daily, by: country, where: status = 'paid', measures: [{name: revenue, type: NUMERIC, sql: SUM(total)}, {name: n, type: INT64, sql: '%s'}]}
      """;

  /** What a model with a lookback runs: it reads only the columns that the figures need. */
  private static final String BASELINE =
      """
      SELECT DATE(TIMESTAMP_SUB(t.received_at, INTERVAL TIMESTAMP_DIFF(t.sent_at, t.original_timestamp, SECOND) SECOND)), t.country, SUM(t.total), %s
      FROM raw.orders AS t
      WHERE t.received_at >= TIMESTAMP_TRUNC(TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL 7 DAY), DAY) AND t.status = 'paid'%s
      GROUP BY 1, 2\
      """;

  private final Random random = new Random(1);
  private final Database database;
  private final String baseline;
  private long rows;
  private long missed;

  private Cost(Path folder, String dedupe, String measure) {
    StagedFiles.write(folder.resolve("tidemark.yaml"), "project: acme-prod\n");
    StagedFiles.write(folder.resolve("tables/orders.yaml"), DESCRIPTOR.formatted(dedupe, measure));
    this.database = new Database(new Blueprint(Build.of(folder, null, new Problems())), START);
    this.baseline =
        BASELINE.formatted(measure, dedupe.equals("none") ? "" : " AND t.id IS NOT NULL");
  }

  /** One line for each kind of pipeline. */
  static List<String> report(Path folder) {
    return List.of(
        "additive, 14 days of history: " + new Cost(folder, "none", "COUNT(*)").after(14),
        "additive, 56 days of history: " + new Cost(folder, "none", "COUNT(*)").after(56),
        "additive with dedupe: " + new Cost(folder, "{key: id}", "COUNT(*)").after(14),
        "additive with a time in the key: " + new Cost(folder, TIMED_KEY, "COUNT(*)").after(14),
        "recomputed: " + new Cost(folder, "none", "COUNT(DISTINCT user_id)").after(14));
  }

  private String after(int days) {
    for (int day = 1; day <= days; day++) {
      arrive(24);
      // One backfill takes the first two weeks, which is about as much as the engine takes at once.
      if (day >= LONGEST_DELAY.toDays()) {
        database.run("CALL raw.orders_facts()");
      }
    }
    ByteMeter ours = new ByteMeter();
    ByteMeter theirs = new ByteMeter();
    // The same day's rows for every length of history, so that only the history differs.
    random.setSeed(2);
    for (int hour = 0; hour < 24; hour++) {
      arrive(1);
      metered(ours, "CALL raw.orders_facts()");
      measureOnly(theirs);
    }
    ByteMeter idle = new ByteMeter();
    database.advanceTo(database.now().plus(Duration.ofHours(1)));
    metered(idle, "CALL raw.orders_facts()");
    return String.format(
        Locale.ROOT,
        "%,d bytes a call against %,d (%.1f times fewer); %d statements a call, %d when idle; the"
            + " baseline misses %.2f%% of rows",
        ours.bytes / 24,
        theirs.bytes / 24,
        (double) theirs.bytes / (double) ours.bytes,
        ours.statements / 24,
        idle.statements,
        100.0 * (double) missed / (double) rows);
  }

  /**
   * The baseline's result is of no interest, and the engine takes no table as large as the longest
   * history.
   */
  private void measureOnly(ByteMeter meter) {
    database.meterWith(
        (sql, scope) -> {
          meter.measure(sql, scope);
          throw new CancellationException();
        });
    try {
      database.run(baseline);
    } catch (CancellationException measured) {
      database.meterWith((sql, scope) -> {});
    }
  }

  private void metered(ByteMeter meter, String script) {
    database.meterWith(meter::measure);
    database.run(script);
    database.meterWith((sql, scope) -> {});
  }

  /**
   * Nine rows in ten come within a minute. The others' delays are spread evenly on a logarithmic
   * scale, up to 14 days.
   */
  private void arrive(int hours) {
    List<String> values = new ArrayList<>();
    for (int i = 0; i < hours * ROWS_PER_HOUR; i++) {
      Instant received = database.now().plusSeconds(random.nextInt(hours * 3600 - 120));
      long delay =
          random.nextInt(10) > 0
              ? random.nextInt(60)
              : (long) (60 * Math.pow((double) LONGEST_DELAY.toMinutes(), random.nextDouble()));
      Instant happened = received.minusSeconds(delay);
      rows++;
      missed += happened.isBefore(received.minus(LOOKBACK).truncatedTo(ChronoUnit.DAYS)) ? 1 : 0;
      values.add(
          String.format(
              Locale.ROOT,
              "('%s', 'user-%06d', '%s', '%s', %d, '%s', '%s', '%7$s')",
              new UUID(random.nextLong(), rows),
              random.nextInt(5000),
              COUNTRIES.get(random.nextInt(COUNTRIES.size())),
              random.nextInt(10) > 0 ? "paid" : "refunded",
              1 + random.nextInt(200),
              happened,
              received));
    }
    database.advanceTo(database.now().plus(Duration.ofHours(hours)).minusSeconds(120));
    database.run("INSERT raw.orders VALUES " + String.join(", ", values));
    database.advanceTo(database.now().plusSeconds(120));
  }
}
