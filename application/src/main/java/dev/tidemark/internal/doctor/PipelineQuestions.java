package dev.tidemark.internal.doctor;

import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.Thresholds;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The questions that are answered by applying descriptors, and by running what they generate. */
final class PipelineQuestions {
  private static final Duration PAST_THE_LAG = Duration.ofSeconds(10);

  private static final String PIPELINE =
      """
      table: $.rates
      columns: [{name: currency, type: STRING}, {name: rate, type: INT64}]
      ---
      table: $.erased
      columns: [{name: buyer, type: STRING}]
      ---
      table: $.orders
      columns:
        - {name: id, type: STRING}
        - {name: buyer, type: STRING}
        - {name: currency, type: STRING}
        - {name: total, type: INT64}
        - {name: paid_at, type: TIMESTAMP}
      computed:
        - name: worth
          type: INT64
          sql: t.total * (SELECT MAX(r.rate) FROM ref('$.rates') AS r WHERE r.currency = t.currency)
      ingestion_time: ingested_at
      partition: {by: ingested_at}
      event_time: {original: paid_at, sent: none, received: ingested_at}
      dedupe: {key: id, keep: last}
      erase: {key: buyer, listed_in: $.erased}
      appends:
        consumers:
          - name: facts
            into: $.facts
            lag: 5s
            partition_by: event_time
            lookups: follow
            checks: {name: has_total, sql: total >= 0}
            rollups: {into: $.daily, measures: {name: worth, type: INT64, sql: SUM(worth)}}
      """;

  private static final String LOG =
      """
      table: $.notes
      columns: [{name: id, type: STRING}, {name: lsn, type: INT64}, {name: body, type: STRING}]
      change_log: {key: id, order_by: lsn, deleted_when: lsn = 9, unchanged_when: {body: body IS NULL}}
      appends: {consumers: {name: sync, into: $.live, lag: 5s, history: {into: $.versions}}}
      """;

  private static final String MEMBER =
"""
table: $.TABLE
columns: [{name: buyer, type: STRING}, {name: items, type: ARRAY<INT64>}, {name: seen, type: TIMESTAMP}, OTHERS]
event_time: {original: none, sent: none, received: seen}
union: $.shops
appends:
  consumers:
    name: facts
    of_union: true
    into: $.lines
    lag: 5s
    partition_by: event_time
    unnest: {column: items}
    sessions: {into: $.visits, by: buyer, measures: {name: total, type: INT64, sql: SUM(item)}}
    rollups: {into: $.buyers, every: none, measures: {name: sketch, type: BYTES, sql: HLL_COUNT.INIT(buyer)}}
""";

  private static final String REWRITTEN =
      """
      table: $.loads
      columns: [{name: day, type: DATE}, {name: n, type: INT64}]
      partition: {by: day}
      appends: {consumers: {name: copy, into: $.loaded, lag: 5s, rewrites: follow}}
      """;

  private static final String INSERT =
      "INSERT $.orders (id, buyer, currency, total, paid_at) VALUES ";

  static final List<Question> ALL =
      List.of(
          new Question(
              "Do a view's query, nested descriptions, change history and grouped column changes"
                  + " come back as they were sent?",
              "An empty plan after apply.",
              lab -> {
                String table =
                    "{table: $.shaped, event_time: {original: none, sent: none, received: seen},"
                        + " columns: [{name: seen, type: TIMESTAMP}, {name: place, fields: [{name:"
                        + " city, type: STRING, description: Nested.}]}, ";
                return comesBack(lab, table + "{name: n, type: INT64}, {name: m, type: INT64}]}")
                    && comesBack(
                        lab,
                        table
                            + "{name: n, type: NUMERIC}, {name: m, type: NUMERIC, default: 1}],"
                            + " changes: {}}");
              }),
          new Question(
              "Does a pipeline give the right totals through a backfill, an idle call, a late row,"
                  + " a copy, a bad row, an erasure and a changed lookup, and then through an audit"
                  + " and a repair?",
              "Every consumer.",
              PipelineQuestions::runsAPipeline),
          new Question(
              "Does a change log give the right rows and history through a partial update, a delete"
                  + " and a late change?",
              "Every consumer with change_log or under changes.",
              PipelineQuestions::followsALog),
          new Question(
              "Do packed keys give the right rows through a copy that loses, one that wins, and a"
                  + " later change of a log?",
              "Every consumer with dedupe or change_log, once it has a million keys.",
              PipelineQuestions::packsKeys),
          new Question(
              "Does a union's consumer give the right elements, sessions and sketches through a"
                  + " late row and a member that joins? It reads time travel at a time from a"
                  + " JSON variable.",
              "A union's consumer, sessions and unnest.",
              PipelineQuestions::keepsShapes),
          new Question(
              "Does a consumer follow a deleted and an updated row, keep an expired one, and see"
                  + " that no old row has a new column?",
              "rewrites, and noticing a changed definition.",
              PipelineQuestions::followsRewrites));

  private PipelineQuestions() {}

  private static boolean comesBack(Lab lab, String descriptors) {
    return !lab.plan(lab.apply(descriptors)).hasDrift();
  }

  private static boolean runsAPipeline(Lab lab) {
    ConsumerPlan consumer = lab.apply(PIPELINE).plans().all().get(0);
    call(
        lab,
        "INSERT $.rates VALUES ('EUR', 2)",
        INSERT
            + "('a', 'stays', 'EUR', 10, '2025-05-02 10:00:00Z'), ('b', 'leaves', 'EUR', 100,"
            + " '2025-05-02 11:00:00Z')");
    call(lab);
    if (!totalsAre(lab, "2025-05-02 220")) {
      return false;
    }
    call(
        lab,
        INSERT
            + "('late', 'stays', 'EUR', 1, '2025-05-01 10:00:00Z'), ('a', 'stays', 'EUR', 10,"
            + " '2025-05-02 10:00:00Z'), ('bad', 'stays', 'EUR', -1, '2025-05-02 12:00:00Z')",
        "INSERT $.erased VALUES ('leaves')",
        "UPDATE $.rates SET rate = 3 WHERE TRUE");
    return totalsAre(lab, "2025-05-01 3", "2025-05-02 30")
        && lab.gives("SELECT JSON_VALUE(source_row.id) FROM $.orders_facts_rejected", "bad")
        && lab.findings(consumer) == 0
        && repairs(lab, consumer);
  }

  private static boolean followsALog(Lab lab) {
    ConsumerPlan consumer = lab.apply(LOG).plans().all().get(0);
    for (String changes :
        List.of(
            "('a', 1, 'first'), ('a', 3, NULL), ('b', 9, NULL)",
            "('a', 2, 'late'), ('b', 1, 'gone')")) {
      lab.run("INSERT $.notes VALUES " + changes);
      lab.pause(PAST_THE_LAG);
      lab.run("CALL $.notes_sync()");
    }
    return lab.gives("SELECT body FROM $.live", "late")
        && lab.gives("SELECT body FROM $.versions ORDER BY id, valid_from", "first", "late", "gone")
        && lab.findings(consumer) == 0;
  }

  private static boolean packsKeys(Lab lab) {
    String table =
        """
        table: $.%s
        columns: [{name: id, type: STRING}, {name: n, type: INT64}, {name: seen, type: TIMESTAMP}]
        event_time: {original: none, sent: none, received: seen}
        %s: {key: id, order_by: n}
        appends: {consumers: {name: c, into: $.%1$s_rows, lag: 5s, partition_by: event_time}}
        """;
    Thresholds usual = Thresholds.DEFAULT;
    lab.apply(
        table.formatted("sent", "dedupe") + "---\n" + table.formatted("edited", "change_log"),
        new Thresholds(0, usual.sliceSize(), usual.groupSize(), usual.packing()));
    for (String rows : List.of("('a', 2), ('b', 2)", "('a', 3), ('b', 1), ('c', 4)")) {
      Stream.of("sent", "edited")
          .forEach(
              name ->
                  lab.run(
                      "INSERT $.%s SELECT *, TIMESTAMP '2025-05-01 10:00:00Z' FROM UNNEST(ARRAY<STRUCT<id STRING, n INT64>>[%s])"
                          .formatted(name, rows)));
      lab.pause(PAST_THE_LAG);
      lab.run("CALL $.sent_c()", "CALL $.edited_c()");
    }
    return lab.gives("SELECT n FROM $.sent_rows ORDER BY id", "2", "1", "4")
        && lab.gives("SELECT n FROM $.edited_rows ORDER BY id", "3", "2", "4");
  }

  private static boolean keepsShapes(Lab lab) {
    String web = MEMBER.replace("TABLE", "web").replace(", OTHERS", "");
    lab.apply(web);
    lab.run(
        "INSERT $.web VALUES ('a', [1, 2], '2025-05-01 23:40:00Z'), ('a', [4], '2025-05-02"
            + " 00:20:00Z')");
    lab.pause(PAST_THE_LAG);
    lab.run("CALL $.shops_facts()");
    ConsumerPlan consumer =
        lab.apply(
                web
                    + "---\n"
                    + MEMBER
                        .replace("TABLE", "app")
                        .replace("OTHERS", "{name: device, type: STRING}"))
            .plans()
            .all()
            .get(0);
    lab.run(
        "INSERT $.app VALUES ('a', [8], '2025-05-02 00:00:00Z', 'phone')",
        "INSERT $.web VALUES ('b', [16], '2025-05-02 00:00:00Z')");
    lab.pause(PAST_THE_LAG);
    lab.run("CALL $.shops_facts()");
    return lab.gives("SELECT total FROM $.visits ORDER BY buyer", "15", "16")
        && lab.gives("SELECT HLL_COUNT.EXTRACT(sketch) FROM $.buyers", "2")
        && lab.findings(consumer) == 0;
  }

  private static boolean followsRewrites(Lab lab) {
    lab.apply(REWRITTEN);
    for (String change :
        List.of(
            "INSERT $.loads SELECT DATE_SUB(CURRENT_DATE('UTC'), INTERVAL n DAY), n FROM UNNEST([1,"
                + " 2, 30]) AS n",
            "DELETE $.loads WHERE n = 1",
            "UPDATE $.loads SET n = 3 WHERE n = 2",
            "ALTER TABLE $.loads SET OPTIONS (partition_expiration_days = 10)")) {
      lab.run(change);
      lab.pause(PAST_THE_LAG);
      lab.run("CALL $.loads_copy()");
    }
    lab.apply(REWRITTEN.replace("INT64}", "INT64}, {name: added, type: STRING}"));
    lab.pause(PAST_THE_LAG);
    lab.run("CALL $.loads_copy()");
    return lab.gives("SELECT n FROM $.loaded ORDER BY n", "3", "30");
  }

  private static boolean repairs(Lab lab, ConsumerPlan consumer) {
    lab.run("DELETE $.facts WHERE id = 'late'");
    boolean found = lab.findings(consumer) == 1;
    lab.repair(consumer);
    return found && lab.findings(consumer) == 0;
  }

  private static void call(Lab lab, String... before) {
    lab.run(before);
    lab.pause(PAST_THE_LAG);
    lab.run("CALL $.orders_facts()");
  }

  private static boolean totalsAre(Lab lab, String... expected) {
    return lab.gives(
        "SELECT FORMAT('%t %t', period, worth) FROM $.daily ORDER BY period", expected);
  }
}
