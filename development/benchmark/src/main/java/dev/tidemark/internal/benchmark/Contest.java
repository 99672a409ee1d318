package dev.tidemark.internal.benchmark;

import java.util.List;

/**
 * A pipeline, as a descriptor and as the hourly run of a careful dbt user. That user passes the
 * hour's bounds in, lists the partitions to overwrite, and reads only the columns that are needed.
 * The sandbox runs no MERGE, so each stands here as the DELETE and INSERT that bill the same.
 *
 * @param results the tables that both write, in the datasets mart and dbt
 * @param repeatedDays each of the last so many days has a row that comes again
 */
record Contest(String name, String keys, String baseline, List<String> results, int repeatedDays) {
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
  private static final String LOG =
      "change_log: {key: id, order_by: lsn, deleted_when: op = 'd', changed_at: received_at}\n";

  private static final String STORED =
      "id, user_id, country, status, total, original_timestamp, sent_at, received_at";
  private static final String TIME =
      "TIMESTAMP_SUB(received_at, INTERVAL TIMESTAMP_DIFF(sent_at, original_timestamp, MICROSECOND)"
          + " MICROSECOND)";
  private static final String IS_NEW =
      "received_at >= TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL 1 HOUR)";
  private static final String IS_FIRST =
      " QUALIFY ROW_NUMBER() OVER (PARTITION BY id ORDER BY received_at) = 1";
  private static final String INSERT =
      "INSERT dbt.orders (%s, timestamp) SELECT %s, %s FROM raw.orders AS t WHERE "
          .formatted(STORED, STORED, TIME);
  private static final String APPEND = INSERT + IS_NEW + ";";
  private static final String WEEK_OF_TOTALS =
      """
      DELETE dbt.daily WHERE period >= DATE(%1$s);
      INSERT dbt.daily SELECT DATE(timestamp), country, SUM(total), COUNT(*) FROM dbt.orders
      WHERE timestamp >= %1$s AND status = 'paid' GROUP BY 1, 2;\
      """
          .formatted(daysAgo(7));
  private static final String THREE_DAYS_OF_SESSIONS =
      """
      DELETE dbt.sessions WHERE started_at >= %1$s;
      INSERT dbt.sessions (user_id, session_id, started_at, ended_at, total)
      SELECT user_id, TO_HEX(MD5(CONCAT(user_id, MIN(timestamp)))), MIN(timestamp), MAX(timestamp), SUM(total)
      FROM (
        SELECT *, COUNTIF(starts) OVER (PARTITION BY user_id ORDER BY timestamp) AS visit
        FROM (
          SELECT user_id, timestamp, total,
            timestamp >= TIMESTAMP_ADD(LAG(timestamp) OVER (PARTITION BY user_id ORDER BY timestamp), INTERVAL 30 MINUTE) AS starts
          FROM dbt.orders WHERE timestamp >= %1$s))
      GROUP BY user_id, visit;\
      """
          .formatted(daysAgo(3));
  private static final String MERGE_OF_CHANGES =
      """
      CREATE TEMP TABLE changes AS SELECT %1$s, lsn, op, %2$s AS timestamp FROM raw.orders WHERE %3$s
      QUALIFY ROW_NUMBER() OVER (PARTITION BY id ORDER BY lsn DESC) = 1;
      DELETE dbt.orders AS t WHERE EXISTS (SELECT 1 FROM changes WHERE changes.id = t.id AND changes.lsn > t.lsn);
      INSERT dbt.orders (%1$s, lsn, op, timestamp) SELECT * FROM changes WHERE op <> 'd';\
      """
          .formatted(STORED, TIME, IS_NEW);

  static final Contest TOTALS_ALONE =
      new Contest(
          "totals without dedupe", TOTALS, APPEND + WEEK_OF_TOTALS, List.of("orders", "daily"), 14);
  static final Contest DEFAULT_DEDUPE =
      new Contest(
          "default dedupe and totals",
          "dedupe: {key: id}\n" + TOTALS,
          INSERT
              + IS_NEW
              + " AND NOT EXISTS (SELECT 1 FROM dbt.orders AS old WHERE old.id = t.id)"
              + IS_FIRST
              + ";"
              + WEEK_OF_TOTALS,
          List.of("orders", "daily"),
          14);
  static final Contest NEARBY =
      new Contest(
          "dedupe within 14 days, and totals",
          "dedupe: {key: id, within: 14d}\n" + TOTALS,
          INSERT
              + IS_NEW
              + " AND NOT EXISTS (SELECT 1 FROM dbt.orders AS old WHERE old.timestamp >= "
              + daysAgo(14)
              + " AND old.id = t.id)"
              + IS_FIRST
              + ";"
              + WEEK_OF_TOTALS,
          List.of("orders", "daily"),
          14);
  static final Contest TIME_IN_KEY = timeInKey("a time in the key, and totals", 14);

  static final List<Contest> ALL =
      List.of(
          TOTALS_ALONE,
          DEFAULT_DEDUPE,
          NEARBY,
          TIME_IN_KEY,
          new Contest(
              "sessions",
              SESSIONS,
              APPEND + THREE_DAYS_OF_SESSIONS,
              List.of("orders", "sessions"),
              14),
          new Contest(
              "change log", LOG + CONSUMER.formatted(""), MERGE_OF_CHANGES, List.of("orders"), 14),
          new Contest(
              "change log, with updates to every day",
              LOG + CONSUMER.formatted(""),
              MERGE_OF_CHANGES,
              List.of("orders"),
              365));

  private static Contest timeInKey(String name, int repeatedDays) {
    String week =
        "DELETE dbt.orders WHERE timestamp >= "
            + daysAgo(7)
            + ";"
            + INSERT
            + "received_at >= "
            + daysAgo(7)
            + " AND "
            + TIME
            + " >= "
            + daysAgo(7)
            + IS_FIRST
            + ";";
    return new Contest(
        name,
        "dedupe: {key: [id, original_timestamp]}\n" + TOTALS,
        week + WEEK_OF_TOTALS,
        List.of("orders", "daily"),
        repeatedDays);
  }

  private static String daysAgo(int days) {
    return "TIMESTAMP_TRUNC(TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL " + days + " DAY), DAY)";
  }

  boolean isLog() {
    return keys.startsWith(LOG);
  }

  String descriptor() {
    return TABLE.formatted(isLog() ? ", {name: lsn, type: INT64}, {name: op, type: STRING}" : "")
        + keys;
  }
}
