package dev.tidemark.internal.doctor;

import java.util.List;

/** The questions about which bytes BigQuery reads. */
final class CostQuestions {
  /** A hundred days, each of which gets a row. */
  private static final String DAYS =
      "UNNEST(GENERATE_TIMESTAMP_ARRAY('2025-01-01 00:00:00Z', '2025-04-10 00:00:00Z', INTERVAL 1"
          + " DAY)) AS day";

  static final List<Question> ALL =
      List.of(
          new Question(
              "Does a table function skip partitions when it filters on its arguments OR"
                  + " _PARTITIONTIME IS NULL?",
              "The cost of t_between and t_lateness.",
              lab -> {
                lab.run(
                    "CREATE TABLE $.ingested (payload STRING) PARTITION BY _PARTITIONDATE",
                    "INSERT $.ingested (_PARTITIONTIME, payload) SELECT day, REPEAT('x', 1000) FROM"
                        + " "
                        + DAYS,
                    """
                    CREATE TABLE FUNCTION $.ranged(start_at TIMESTAMP, end_at TIMESTAMP) AS SELECT t.payload FROM $.ingested AS t
                    WHERE (t._PARTITIONTIME >= start_at AND t._PARTITIONTIME < end_at) OR t._PARTITIONTIME IS NULL\
                    """);
                return isATenth(
                    lab.bytesRead(
                        "SELECT MAX(payload) FROM $.ranged('2025-01-01 00:00:00Z', '2025-01-03"
                            + " 00:00:00Z')"),
                    lab.bytesRead("SELECT MAX(payload) FROM $.ingested"));
              }),
          new Question(
              "Does a filter on a range of days in variables skip partitions, beside a list of days"
                  + " and under OR ... IS NULL?",
              "The cost of rollups, a change log and the audit.",
              lab -> readsFewDays(lab, "near", "2025-01-02")),
          Question.harmless(
              "Does that list also skip the days inside the range that it lacks?",
              "Only a further saving when one very late row stretches the range.",
              lab -> readsFewDays(lab, "far", "2025-04-10")),
          new Question(
              "Does a list of suffixes in a variable skip the other shards of a wildcard?",
              "The cost of a consumer of daily shards.",
              lab -> {
                lab.run(
                    "CREATE TABLE $.wild_1 AS SELECT 'x' AS payload",
                    "CREATE TABLE $.wild_2 AS SELECT REPEAT('x', 1000) AS payload");
                return isATenth(
                    lab.bytesRead(
                        "DECLARE suffixes DEFAULT ['1']; SELECT MAX(payload) FROM $.wild_* WHERE"
                            + " _TABLE_SUFFIX IN UNNEST(suffixes)"),
                    lab.bytesRead("SELECT MAX(payload) FROM $.wild_2"));
              }),
          new Question(
              "Does a list in a variable skip the partitions of an integer range? Is a DELETE of"
                  + " such listed partitions, or of a range of days, free?",
              "The cost of packed keys and of sessions.",
              lab -> {
                lab.run(
                    "CREATE TABLE $.packed (pack INT64, payload STRING) PARTITION BY"
                        + " RANGE_BUCKET(pack, GENERATE_ARRAY(0, 3999, 1))",
                    "INSERT $.packed SELECT pack, REPEAT('x', 1000) FROM UNNEST(GENERATE_ARRAY(0,"
                        + " 99)) AS pack",
                    "CREATE TABLE $.dated PARTITION BY DATE(day) AS SELECT day FROM " + DAYS);
                return isATenth(
                        lab.bytesRead(
                            "DECLARE packs DEFAULT [0, 99]; SELECT MAX(payload) FROM $.packed WHERE"
                                + " pack IN UNNEST(packs)"),
                        lab.bytesRead("SELECT MAX(payload) FROM $.packed"))
                    && lab.bytesRead(
                            """
                            DECLARE packs DEFAULT [0, 99];
                            DECLARE last TIMESTAMP DEFAULT '2025-01-03 12:00:00Z';
                            DELETE $.packed WHERE pack IN UNNEST(packs);
                            DELETE $.dated WHERE day >= '2025-01-01 00:00:00Z' AND day < TIMESTAMP_TRUNC(last, DAY, 'UTC');\
                            """)
                        == 0;
              }),
          new Question(
              "Is _PARTITIONDATE free to read?",
              "The cost of a change log.",
              lab -> {
                lab.run(
                    "CREATE TABLE $.hashes (n INT64) PARTITION BY _PARTITIONDATE",
                    "INSERT $.hashes (_PARTITIONTIME, n) SELECT day, 1 FROM " + DAYS);
                return lab.bytesRead("SELECT SUM(n), MAX(_PARTITIONDATE) FROM $.hashes")
                    == lab.bytesRead("SELECT SUM(n) FROM $.hashes");
              }),
          new Question(
              "Can a procedure read @@script.bytes_billed inside a transaction?",
              "Every consumer with a run log.",
              lab -> {
                lab.run(
                    "CREATE TABLE $.bills (billed INT64)",
"""
CREATE PROCEDURE $.bill() BEGIN
  BEGIN TRANSACTION;
  INSERT $.bills VALUES (@@script.bytes_billed);
  COMMIT TRANSACTION;
END\
""",
                    "CALL $.bill()");
                return true;
              }),
          new Question(
              "Is COUNT(*) free with time travel, and inside a transaction?",
              "The cost of noticing a rewrite, a target that was changed by hand, and a"
                  + " changed lookup.",
              lab -> {
                lab.run("CREATE TABLE $.tallied AS SELECT day FROM " + DAYS);
                return lab.bytesRead(
                        """
                        DECLARE moment TIMESTAMP DEFAULT CURRENT_TIMESTAMP();
                        SELECT COUNT(*) FROM $.tallied AS t FOR SYSTEM_TIME AS OF moment;
                        BEGIN TRANSACTION;
                        SELECT COUNT(*) FROM $.tallied;
                        COMMIT TRANSACTION;\
                        """)
                    == 0;
              }));

  private CostQuestions() {}

  private static boolean isATenth(long part, long whole) {
    return part * 10 < whole;
  }

  private static boolean readsFewDays(Lab lab, String table, String lastDay) {
    lab.run(
        "CREATE TABLE $.%s (happened TIMESTAMP, payload STRING) PARTITION BY DATE(happened)"
            .formatted(table),
        "INSERT $." + table + " SELECT day, REPEAT('x', 1000) FROM " + DAYS);
    return isATenth(
        lab.bytesRead(
            """
            DECLARE tidemark_first TIMESTAMP DEFAULT '2025-01-01 00:00:00Z';
            DECLARE tidemark_last TIMESTAMP DEFAULT '%1$s 00:00:00Z';
            DECLARE tidemark_days DEFAULT [DATE '2025-01-01', DATE '%1$s'];
            SELECT MAX(t.payload) FROM $.%2$s AS t
            WHERE (t.happened BETWEEN tidemark_first AND tidemark_last OR t.happened IS NULL)
              AND (DATE(t.happened, 'UTC') IN UNNEST(tidemark_days) OR t.happened IS NULL)\
            """
                .formatted(lastDay, table)),
        lab.bytesRead("SELECT MAX(payload) FROM $." + table));
  }
}
