package dev.tidemark.internal.doctor;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** The questions about APPENDS, CHANGES, time travel and a table's metadata. */
final class HistoryQuestions {
  private static final Duration PAST_THE_LAG = Duration.ofSeconds(70);
  private static final String MINUTE_AGO = "TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL 1 MINUTE)";

  static final List<Question> ALL =
      List.of(
          new Question(
              "Does APPENDS take script variables as its bounds?",
              "Every consumer, and the appends scripts.",
              lab -> {
                lab.run("CREATE TABLE $.bounds (id STRING)", "INSERT $.bounds VALUES ('a')");
                return lab.gives(
                    """
                    DECLARE start_at TIMESTAMP DEFAULT TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL 1 HOUR);
                    DECLARE end_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP();
                    SELECT id FROM APPENDS(TABLE $.bounds, start_at, end_at)\
                    """,
                    "a");
              }),
          new Question(
              "Can APPENDS read a table that requires a partition filter?",
              "appends on such a table.",
              lab ->
                  readsFiltered(lab, "by_day", "day")
                      && readsFiltered(lab, "by_ingestion", "_PARTITIONDATE")),
          new Question(
              "Does APPENDS show everything up to a minute ago, on a table that is streamed to and"
                  + " on an idle one?",
              "The default lag.",
              lab -> {
                lab.run("CREATE TABLE $.idle (id STRING)", "CREATE TABLE $.streamed (id STRING)");
                lab.stream("streamed", Map.of("id", "a"));
                lab.pause(PAST_THE_LAG);
                return lab.gives("SELECT id FROM APPENDS(TABLE $.idle, NULL, " + MINUTE_AGO + ")")
                    && lab.gives(
                        "SELECT id FROM APPENDS(TABLE $.streamed, NULL, " + MINUTE_AGO + ")", "a");
              }),
          new Question(
              "Does time travel end exactly where APPENDS begins, for written and for freshly"
                  + " streamed rows?",
              "The hand-over from a backfill, a replay, the audit, and noticing a rewrite.",
              lab -> {
                lab.run("CREATE TABLE $.edge (id STRING)", "INSERT $.edge VALUES ('written')");
                lab.stream("edge", Map.of("id", "streamed"));
                lab.pause(PAST_THE_LAG);
                return handsOver(lab, "written", 0) && handsOver(lab, "streamed", 1);
              }),
          new Question(
              "Does CHANGES accept an end of now?",
              "t_changes.",
              lab -> {
                lab.run(
                    "CREATE TABLE $.changed (id STRING) OPTIONS (enable_change_history = TRUE)",
                    "INSERT $.changed VALUES ('a')");
                return lab.gives(
                    "SELECT id FROM CHANGES(TABLE $.changed, NULL, CURRENT_TIMESTAMP())", "a");
              }),
          new Question(
              "Does CHANGES show an update as a row that goes and a row that comes, with one commit"
                  + " time?",
              "The consumers under changes.",
              lab -> {
                lab.run(
                    "CREATE TABLE $.rekeyed (id STRING) OPTIONS (enable_change_history = TRUE)",
                    "INSERT $.rekeyed VALUES ('a')",
                    "UPDATE $.rekeyed SET id = 'b' WHERE id = 'a'");
                return lab.gives(
                    "SELECT STRING_AGG(IF(_CHANGE_TYPE = 'DELETE', '-', '+') || id, ' ' ORDER BY"
                        + " id) FROM CHANGES(TABLE $.rekeyed, NULL, CURRENT_TIMESTAMP()) GROUP BY"
                        + " _CHANGE_TIMESTAMP ORDER BY _CHANGE_TIMESTAMP",
                    "+a",
                    "-a +b");
              }),
          new Question(
              "Do APPENDS and CHANGES show the earlier values of a renamed column under its new"
                  + " name?",
              "The rows that a consumer has yet to deliver when a column is renamed.",
              lab -> {
                lab.run(
                    "CREATE TABLE $.renamed (id STRING, total STRING) OPTIONS"
                        + " (enable_change_history = TRUE)",
                    "INSERT $.renamed VALUES ('a', 'kept')",
                    "ALTER TABLE $.renamed RENAME COLUMN total TO amount");
                return lab.gives("SELECT amount FROM APPENDS(TABLE $.renamed, NULL, NULL)", "kept")
                    && lab.gives(
                        "SELECT amount FROM CHANGES(TABLE $.renamed, NULL, CURRENT_TIMESTAMP())",
                        "kept");
              }),
          Question.harmless(
              "Does APPENDS accept an empty window?",
              "The script t_appends_window, if you give it one.",
              lab -> {
                lab.run("CREATE TABLE $.windowed (id STRING)");
                return lab.gives(
                    "SELECT id FROM APPENDS(TABLE $.windowed, CURRENT_TIMESTAMP(),"
                        + " CURRENT_TIMESTAMP())");
              }),
          Question.harmless(
              "Does a table's history start afresh when it is replaced?",
              "Nothing, because a consumer stops at a source that was made again.",
              lab -> {
                lab.run(
                    "CREATE TABLE $.replaced AS SELECT 'old' AS id",
                    "CREATE OR REPLACE TABLE $.replaced AS SELECT 'new' AS id");
                return lab.gives("SELECT id FROM APPENDS(TABLE $.replaced, NULL, NULL)", "new");
              }),
          new Question(
              "Does a table's creation time stay through a write, and differ at once when it is"
                  + " replaced, or swapped for an older one by a rename?",
              "Noticing a recreated or swapped source.",
              lab -> {
                lab.run("CREATE TABLE $.older (id STRING)", "CREATE TABLE $.created (id STRING)");
                List<String> first = creation(lab);
                lab.run("INSERT $.created VALUES ('a')");
                List<String> written = creation(lab);
                lab.run("CREATE OR REPLACE TABLE $.created (id STRING)");
                List<String> replaced = creation(lab);
                lab.run("DROP TABLE $.created", "ALTER TABLE $.older RENAME TO created");
                List<String> swapped = creation(lab);
                return first.equals(written)
                    && Stream.of(first, replaced, swapped).flatMap(List::stream).distinct().count()
                        == 3;
              }),
          Question.harmless(
              "Does time travel give the columns of its own moment?",
              "Nothing, because a replay calls the consumer first if it can't read a new column.",
              lab -> {
                lab.run("CREATE TABLE $.widened AS SELECT 'a' AS id");
                String before = lab.values("SELECT UNIX_MICROS(CURRENT_TIMESTAMP())").get(0);
                lab.run("ALTER TABLE $.widened ADD COLUMN added STRING");
                return lab.gives(
                    "SELECT TO_JSON_STRING(t) FROM $.widened AS t FOR SYSTEM_TIME AS OF"
                        + " TIMESTAMP_MICROS("
                        + before
                        + ")",
                    "{\"id\":\"a\"}");
              }),
          new Question(
              "Does INFORMATION_SCHEMA.PARTITIONS show an UPDATE at once?",
              "Noticing an updated source or a changed shard, and how soon erase and lookups:"
                  + " follow act.",
              lab -> {
                lab.run("CREATE TABLE $.updated AS SELECT 'a' AS id");
                String written =
                    "SELECT IFNULL(UNIX_MICROS(MAX(last_modified_time)), 0) FROM"
                        + " $.INFORMATION_SCHEMA.PARTITIONS WHERE table_name = 'updated'";
                List<String> before = lab.values(written);
                lab.run("UPDATE $.updated SET id = 'b' WHERE TRUE");
                return !lab.values(written).equals(before);
              }));

  private HistoryQuestions() {}

  private static boolean readsFiltered(Lab lab, String table, String partition) {
    lab.run(
        "CREATE TABLE $."
            + table
            + " (id STRING, day DATE) PARTITION BY "
            + partition
            + " OPTIONS (require_partition_filter = TRUE)",
        "INSERT $." + table + " (id) VALUES ('a')");
    return lab.gives("SELECT id FROM APPENDS(TABLE $." + table + ", NULL, NULL)", "a");
  }

  /**
   * Windows end on a whole millisecond, so the row must be missing just before its own, and there
   * just before the next.
   */
  private static boolean handsOver(Lab lab, String id, int earlierRows) {
    List<String> commits =
        lab.values(
            "SELECT UNIX_MILLIS(_CHANGE_TIMESTAMP) FROM APPENDS(TABLE $.edge, NULL, NULL) WHERE id"
                + " = '"
                + id
                + "'");
    LongFunction<String> count =
        end ->
            "SELECT COUNT(*) FROM $.edge FOR SYSTEM_TIME AS OF TIMESTAMP_SUB(TIMESTAMP_MILLIS("
                + end
                + "), INTERVAL 1 MICROSECOND)";
    return commits.size() == 1
        && lab.gives(count.apply(Long.parseLong(commits.get(0))), String.valueOf(earlierRows))
        && lab.gives(
            count.apply(Long.parseLong(commits.get(0)) + 1), String.valueOf(earlierRows + 1));
  }

  private static List<String> creation(Lab lab) {
    return lab.values(
        "SELECT UNIX_MICROS(creation_time) FROM $.INFORMATION_SCHEMA.TABLES WHERE table_name ="
            + " 'created'");
  }
}
