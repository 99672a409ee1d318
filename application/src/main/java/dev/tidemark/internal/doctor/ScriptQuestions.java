package dev.tidemark.internal.doctor;

import java.util.List;

/** The questions about scripts and transactions. */
final class ScriptQuestions {
  private static final String AVOIDED = "Nothing, because no generated script does that.";

  static final List<Question> ALL =
      List.of(
          new Question(
              "Can a transaction set variables and fill a temporary table, which is dropped after"
                  + " the commit as _SESSION.name, like one that does not exist?",
              "Every consumer, and the audit.",
              lab ->
                  lab.gives(
                      """
                      DECLARE total INT64 DEFAULT 0;
                      WHILE total < 6 DO
                        BEGIN TRANSACTION;
                        CREATE TEMP TABLE staged AS SELECT 1 AS n;
                        INSERT staged VALUES (2);
                        SET total = total + (SELECT SUM(n) FROM staged);
                        COMMIT TRANSACTION;
                        DROP TABLE IF EXISTS _SESSION.staged;
                        DROP TABLE IF EXISTS _SESSION.never_made;
                      END WHILE;
                      SELECT total\
                      """,
                      "6")),
          new Question(
              "Can a procedure that another one calls run a transaction, take a query parameter as"
                  + " its argument, and hand an array back?",
              "Every consumer, and its replay and catch-up.",
              lab -> {
                lab.run(
                    """
                    CREATE PROCEDURE $.callee(since TIMESTAMP, unset TIMESTAMP, OUT years ARRAY<INT64>)
                    BEGIN
                      BEGIN TRANSACTION;
                      CREATE TEMP TABLE staged AS SELECT IFNULL(unset, since) AS moment;
                      SET years = ARRAY(SELECT EXTRACT(YEAR FROM moment AT TIME ZONE 'UTC') FROM staged);
                      COMMIT TRANSACTION;
                      DROP TABLE IF EXISTS _SESSION.staged;
                    END\
                    """,
                    """
                    CREATE PROCEDURE $.caller(since TIMESTAMP, OUT years ARRAY<INT64>)
                    BEGIN
                      CALL $.callee(since, NULL, years);
                    END\
                    """);
                return lab.ofAllHistory(
                        "DECLARE years ARRAY<INT64>; CALL $.caller(@replay_end, years); SELECT"
                            + " years[0]")
                    .equals(List.of(List.of("9999")));
              }),
          Question.harmless(
              "Can a script drop a temporary table that does not exist by its bare name?",
              AVOIDED,
              lab ->
                  lab.gives(
                      "BEGIN DROP TABLE IF EXISTS never_made; END; SELECT 'dropped'", "dropped")),
          Question.harmless(
              "Can a transaction replace a temporary table, and change one from before it began?",
              AVOIDED,
              lab ->
                  lab.gives(
                      """
                      DECLARE total INT64;
                      CREATE TEMP TABLE earlier AS SELECT 1 AS n;
                      BEGIN TRANSACTION;
                      INSERT earlier VALUES (2);
                      CREATE OR REPLACE TEMP TABLE later AS SELECT n FROM earlier;
                      SET total = (SELECT SUM(n) FROM later);
                      COMMIT TRANSACTION;
                      SELECT total\
                      """,
                      "3")),
          new Question(
              "Does the limit of 4,000 partitions hold for each statement of a transaction, and can"
                  + " those be partitions of the 1970s by _PARTITIONTIME?",
              "The table of keys, and a call whose rows have widely scattered times.",
              lab -> {
                String insert =
                    "INSERT $.scattered (_PARTITIONTIME, n) SELECT"
                        + " TIMESTAMP(DATE_FROM_UNIX_DATE(n), 'UTC'), n FROM ";
                lab.run(
                    "CREATE TABLE $.scattered (n INT64) PARTITION BY _PARTITIONDATE",
                    "BEGIN TRANSACTION; "
                        + insert
                        + "UNNEST(GENERATE_ARRAY(0, 2000)) AS n; "
                        + insert
                        + "UNNEST(GENERATE_ARRAY(2001, 4001)) AS n; COMMIT TRANSACTION;");
                return lab.gives("SELECT COUNT(*) FROM $.scattered", "4002");
              }),
          new Question(
              "Does a table's numRows show the rows of a transaction as soon as it has committed?",
              "Whether plan asks for --adopt, and the hand-over to a renamed consumer.",
              lab -> {
                lab.run(
                    "CREATE TABLE $.counted (id STRING)",
                    "BEGIN TRANSACTION; INSERT $.counted VALUES ('a'); COMMIT TRANSACTION;");
                return "1".equals(lab.table("counted").text("numRows"));
              }),
          new Question(
              "Can a query have an EXISTS under OR?",
              "A replay with dedupe.",
              lab -> {
                lab.run(
                    "CREATE TABLE $.outer_rows AS SELECT n FROM UNNEST([1, 2, 3]) AS n",
                    "CREATE TABLE $.inner_rows AS SELECT 2 AS n");
                return lab.gives(
                    "SELECT o.n FROM $.outer_rows AS o WHERE o.n = 1 OR EXISTS (SELECT 1 FROM"
                        + " $.inner_rows AS i WHERE i.n = o.n) ORDER BY 1",
                    "1",
                    "2");
              }),
          new Question(
              "Can a correlated subquery read a table that another subquery filters?",
              "A lookup in a table that has erase.",
              lab -> {
                lab.run(
                    "CREATE TABLE $.people AS SELECT who FROM UNNEST(['a', 'b']) AS who",
                    "CREATE TABLE $.listed AS SELECT 'a' AS who");
                return lab.gives(
"""
SELECT MIN((
  SELECT MAX(p.who) FROM (SELECT * FROM $.people WHERE (who IN (SELECT who FROM $.listed)) IS NOT TRUE) AS p
  WHERE p.who = t.who))
FROM $.people AS t\
""",
                    "b");
              }),
          new Question(
              "Can a lookup with time travel take the latest rate before a row's own time?",
              "A followed lookup of that form, in your own SQL.",
              lab -> {
                lab.run(
                    "CREATE TABLE $.priced AS SELECT 'EUR' AS currency, 2 AS day",
                    "CREATE TABLE $.quotes AS SELECT 'EUR' AS currency, day, 10 * day AS rate FROM"
                        + " UNNEST([1, 2, 3]) AS day");
                return lab.gives(
                    """
                    DECLARE moment TIMESTAMP DEFAULT CURRENT_TIMESTAMP();
                    SELECT (
                      SELECT ARRAY_AGG(q.rate ORDER BY q.day DESC LIMIT 1)[SAFE_OFFSET(0)] FROM $.quotes AS q FOR SYSTEM_TIME AS OF moment
                      WHERE q.currency = t.currency AND q.day <= t.day)
                    FROM $.priced AS t\
                    """,
                    "20");
              }));

  private ScriptQuestions() {}
}
