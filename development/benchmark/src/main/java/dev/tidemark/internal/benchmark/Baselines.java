package dev.tidemark.internal.benchmark;

/**
 * The hourly SQL of a careful dbt user. That user passes the hour's bounds in, overwrites whole
 * partitions with a DELETE that is free, and reads only the columns that are needed.
 */
final class Baselines {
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
      "INSERT dbt.orders (%s, timestamp) SELECT %1$s, %s FROM raw.orders WHERE "
          .formatted(STORED, TIME);
  private static final String TOTALS =
      """
      DELETE dbt.daily WHERE period >= DATE(%1$s);
      INSERT dbt.daily SELECT DATE(timestamp), country, SUM(total), COUNT(*) FROM dbt.orders
      WHERE timestamp >= %1$s AND status = 'paid' GROUP BY 1, 2;
      """;

  static final String APPEND = INSERT + IS_NEW + ";";
  static final String WEEK_OF_TOTALS = TOTALS.formatted(daysAgo(7));

  /** Sets the variable that a model which gets every row right goes back to. */
  static final String FIND_EARLIEST =
      "DECLARE earliest DEFAULT (SELECT TIMESTAMP_TRUNC(MIN(%s), DAY) FROM raw.orders WHERE %s);"
          .formatted(TIME, IS_NEW);

  static final String TOUCHED_TOTALS = TOTALS.formatted("earliest");

  static final String WEEK_OF_ROWS =
      "DELETE dbt.orders WHERE timestamp >= %1$s; %2$s received_at >= %1$s AND %3$s >= %1$s %4$s;"
          .formatted(daysAgo(7), INSERT, TIME, IS_FIRST);

  static final String MERGE_OF_LAST_COPIES =
      merge("", "received_at DESC", "TRUE", "WHEN MATCHED THEN " + update(STORED), "TRUE");

  static final String MERGE_OF_CHANGES =
      merge(
          ", lsn, op",
          "lsn DESC",
          "TRUE",
          "WHEN MATCHED AND s.lsn > t.lsn AND s.op = 'd' THEN DELETE WHEN MATCHED AND s.lsn > t.lsn"
              + " THEN "
              + update(STORED + ", lsn, op"),
          "s.op <> 'd'");

  private Baselines() {}

  /** Inserts the hour's keys that the target lacks, as far as its rows meet the condition. */
  static String newKeys(String searched) {
    return merge("", "received_at", searched, "", "TRUE");
  }

  private static String merge(
      String more, String order, String searched, String matched, String inserted) {
    return """
    MERGE dbt.orders AS t
    USING (SELECT %1$s, %2$s AS timestamp FROM raw.orders WHERE %3$s QUALIFY ROW_NUMBER() OVER (PARTITION BY id ORDER BY %4$s) = 1) AS s
    ON t.id = s.id AND %5$s
    %6$s
    WHEN NOT MATCHED AND %7$s THEN INSERT (%1$s, timestamp) VALUES (%1$s, timestamp);
    """
        .formatted(STORED + more, TIME, IS_NEW, order, searched, matched, inserted);
  }

  private static String update(String columns) {
    return "UPDATE SET " + (columns + ", timestamp").replaceAll("\\w+", "$0 = s.$0");
  }

  static String sessionsFrom(String time) {
    return """
    DELETE dbt.sessions WHERE started_at >= %1$s;
    INSERT dbt.sessions (user_id, session_id, started_at, ended_at, total)
    SELECT user_id, TO_HEX(MD5(CONCAT(user_id, MIN(timestamp)))), MIN(timestamp), MAX(timestamp), SUM(total)
    FROM (
      SELECT *, COUNTIF(starts) OVER (PARTITION BY user_id ORDER BY timestamp) AS visit
      FROM (
        SELECT user_id, timestamp, total,
          timestamp >= TIMESTAMP_ADD(LAG(timestamp) OVER (PARTITION BY user_id ORDER BY timestamp), INTERVAL 30 MINUTE) AS starts
        FROM dbt.orders WHERE timestamp >= %1$s))
    GROUP BY user_id, visit;
    """
        .formatted(time);
  }

  static String daysAgo(int days) {
    return "TIMESTAMP_TRUNC(TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL " + days + " DAY), DAY)";
  }
}
