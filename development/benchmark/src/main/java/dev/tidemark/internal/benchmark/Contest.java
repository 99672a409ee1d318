package dev.tidemark.internal.benchmark;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline, as a descriptor and as the hourly run of a careful dbt user.
 *
 * @param baseline the usual model, which looks back a fixed number of days
 * @param exact the cheapest model that gets every row right; null if the usual one has no lookback
 * @param results the tables that both write, in the datasets mart and dbt
 * @param repeatedDays each of the last so many days has a row that comes again
 */
record Contest(
    String name,
    String keys,
    String baseline,
    @Nullable String exact,
    List<String> results,
    int repeatedDays) {
  private static final String TABLE =
      """
      table: raw.orders
      columns: [{name: id, type: STRING}, {name: user_id, type: STRING}, {name: country, type: STRING}, {name: status, type: STRING},
        {name: total, type: NUMERIC}, {name: original_timestamp, type: TIMESTAMP}, {name: sent_at, type: TIMESTAMP},
        {name: received_at, type: TIMESTAMP}%s]
      partition: {by: received_at}
      event_time: {}
      """;
  private static final String CONSUMER =
      "appends: {consumers: {name: facts, into: mart.orders, partition_by: event_time%s}}\n";
  private static final String TOTALS =
      CONSUMER.formatted(
          ", rollups: {into: mart.daily, by: country, where: status = 'paid', measures: [{name:"
              + " total, type: NUMERIC, sql: SUM(total)}, {name: n, type: INT64, sql: COUNT(*)}]}");
  private static final String SESSIONS =
      CONSUMER.formatted(
          ", sessions: {into: mart.sessions, by: user_id, gap: 30m, measures: [{name: total, type:"
              + " NUMERIC, sql: SUM(total)}]}");
  private static final String DEDUPE = "dedupe: {key: id}\n";
  private static final String RISING = "default dedupe of UUIDv7 keys, and totals";
  private static final String LOG =
      "change_log: {key: id, order_by: lsn, deleted_when: op = 'd', changed_at: sent_at}\n";

  private static final List<String> WITH_TOTALS = List.of("orders", "daily");

  static final List<Contest> ALL =
      List.of(
          withTotals("totals without dedupe", "", Baselines.APPEND, Baselines.APPEND, 14),
          withTotals(
              "default dedupe and totals",
              DEDUPE,
              Baselines.newKeys("TRUE"),
              Baselines.newKeys("TRUE"),
              14),
          withTotals(
              "dedupe within 14 days, and totals",
              "dedupe: {key: id, within: 14d}\n",
              Baselines.newKeys("t.timestamp >= " + Baselines.daysAgo(14)),
              Baselines.newKeys("t.timestamp >= TIMESTAMP_SUB(earliest, INTERVAL 14 DAY)"),
              14),
          withTotals(
              "a time in the key, and totals",
              "dedupe: {key: [id, original_timestamp]}\n",
              Baselines.WEEK_OF_ROWS,
              Baselines.newKeys(
                  "t.original_timestamp = s.original_timestamp AND t.timestamp >= earliest"),
              14),
          new Contest(
              "sessions",
              SESSIONS,
              Baselines.APPEND + Baselines.sessionsFrom(Baselines.daysAgo(3)),
              Baselines.APPEND + Baselines.sessionsFrom(Baselines.daysAgo(14)),
              List.of("orders", "sessions"),
              14),
          log("change log", 14),
          log("change log, with updates to every day", 365),
          withTotals(
              RISING,
              DEDUPE,
              Baselines.newKeys("TRUE"),
              Baselines.newKeys("t.timestamp >= earliest"),
              14),
          withTotals(
              "default dedupe, with copies of every day",
              DEDUPE,
              Baselines.newKeys("TRUE"),
              Baselines.newKeys("TRUE"),
              365),
          withTotals(
              "keep: last, with copies that win",
              "dedupe: {key: id, keep: last}\n",
              Baselines.MERGE_OF_LAST_COPIES,
              Baselines.MERGE_OF_LAST_COPIES,
              14));

  private static Contest withTotals(
      String name, String dedupe, String rows, String exactRows, int repeatedDays) {
    return new Contest(
        name,
        dedupe + TOTALS,
        rows + Baselines.WEEK_OF_TOTALS,
        Baselines.FIND_EARLIEST + exactRows + Baselines.TOUCHED_TOTALS,
        WITH_TOTALS,
        repeatedDays);
  }

  private static Contest log(String name, int repeatedDays) {
    return new Contest(
        name,
        LOG + CONSUMER.formatted(""),
        Baselines.MERGE_OF_CHANGES,
        null,
        List.of("orders"),
        repeatedDays);
  }

  boolean hasRisingKeys() {
    return name.equals(RISING);
  }

  boolean isLog() {
    return keys.startsWith(LOG);
  }

  String descriptor() {
    return TABLE.formatted(isLog() ? ", {name: lsn, type: INT64}, {name: op, type: STRING}" : "")
        + keys;
  }
}
