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
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/**
 * Models the billed bytes of an hourly call of a change log's consumer, beside those of a MERGE
 * into the whole table.
 */
final class LogCost {
  private static final int ORDERS_PER_HOUR = 3;
  private static final int RECENT_DAYS = 3;
  private static final double SCALE = 1_000_000.0 / (24 * ORDERS_PER_HOUR);
  private static final int SHORT = 14;
  private static final int LONG = 42;
  private static final String DESCRIPTOR =
      """
      table: raw.orders
      columns: [{name: id, type: INT64}, {name: lsn, type: INT64}, {name: op, type: STRING}, {name: user_id, type: STRING},
        {name: address, type: STRING}, {name: status, type: STRING}, {name: total, type: NUMERIC}, {name: created_at, type: TIMESTAMP}, {name: changed_at, type: TIMESTAMP}]
      event_time: {original: created_at, sent: none, received: changed_at}
      change_log: {key: id, order_by: lsn, deleted_when: op = 'd', changed_at: changed_at}
      appends: {consumers: {name: sync, into: mart.orders, partition_by: event_time%s}}
      """;

  /** What such a MERGE bills at the least: its new changes, and the whole of its target once. */
  private static final String BASELINE =
      "SELECT * FROM APPENDS(TABLE raw.orders, TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL 1 HOUR),"
          + " NULL); SELECT id, lsn, op, user_id, address, status, total, created_at, changed_at"
          + " FROM mart.orders";

  /** In MiB. */
  private record Bill(double ours, double merge) {
    Bill extendedTo(int days, Bill longer) {
      double share = (double) (days - SHORT) / (LONG - SHORT);
      return new Bill(ours + share * (longer.ours - ours), merge + share * (longer.merge - merge));
    }

    @Override
    public String toString() {
      return String.format(Locale.ROOT, "%,.0f MiB against %,.0f", ours, merge);
    }
  }

  private final Random random = new Random(1);
  private final Database database;
  private final List<Instant> created = new ArrayList<>();
  private long position;

  private LogCost(Path folder, String keys, int days) {
    StagedFiles.write(folder.resolve("tidemark.yaml"), "project: acme-prod\n");
    StagedFiles.write(folder.resolve("tables/orders.yaml"), DESCRIPTOR.formatted(keys));
    this.database =
        new Database(
            new Blueprint(Build.of(folder, null, new Problems())),
            Instant.parse("2025-01-01T00:00:00Z"));
    for (int day = 1; day <= days; day++) {
      arrive(24, RECENT_DAYS);
      if (day % 2 == 0) {
        database.run("CALL raw.orders_sync()");
      }
    }
    arrive(12, RECENT_DAYS);
    database.run("CALL raw.orders_sync()");
  }

  static List<String> report(Path folder) {
    List<String> lines = new ArrayList<>();
    for (String keys : List.of("", ", history: {into: mart.history}")) {
      LogCost shorter = new LogCost(folder, keys, SHORT);
      LogCost longer = new LogCost(folder, keys, LONG);
      for (boolean everyDay : List.of(false, true)) {
        Bill first = shorter.call(everyDay ? SHORT : RECENT_DAYS);
        Bill second = longer.call(everyDay ? LONG : RECENT_DAYS);
        lines.add(
            "change log"
                + (keys.isEmpty() ? "" : " with history")
                + ", updates to "
                + (everyDay ? "every day" : "recent days")
                + ": "
                + first
                + " at "
                + SHORT
                + " days, "
                + second
                + " at "
                + LONG
                + ", "
                + first.extendedTo(365, second)
                + " extended to a year");
      }
    }
    return lines;
  }

  private Bill call(int reach) {
    arrive(1, reach);
    return new Bill(billed("CALL raw.orders_sync()"), billed(BASELINE));
  }

  private double billed(String script) {
    ByteMeter meter = new ByteMeter();
    database.meterWith(meter::measure);
    database.run(script);
    database.meterWith((sql, scope) -> {});
    return (double) meter.billed(SCALE) / (1 << 20);
  }

  /** Each hour brings new orders, and an update to an order of each of the last so many days. */
  private void arrive(int hours, int reach) {
    List<String> changes = new ArrayList<>();
    for (int hour = 0; hour < hours; hour++) {
      Instant now = database.now().plus(Duration.ofHours(hour));
      for (int i = 0; i < ORDERS_PER_HOUR; i++) {
        created.add(now);
        changes.add(change(created.size() - 1, now));
      }
      for (int id = created.size() - 1 - 24 * ORDERS_PER_HOUR, left = reach;
          id >= 0 && left > 0;
          id -= 24 * ORDERS_PER_HOUR, left--) {
        changes.add(change(id, now));
      }
    }
    database.advanceTo(database.now().plus(Duration.ofHours(hours)).minusSeconds(120));
    database.run("INSERT raw.orders VALUES " + String.join(", ", changes));
    database.advanceTo(database.now().plusSeconds(120));
  }

  private String change(int id, Instant now) {
    return String.format(
        Locale.ROOT,
        "(%d, %d, 'u', 'user-%06d', '%s', 'step-%04d', %d, '%s', '%s')",
        id,
        ++position,
        id % 5000,
        "x".repeat(60),
        random.nextInt(10_000),
        1 + id % 200,
        created.get(id),
        now);
  }
}
