package dev.tidemark.internal.sandbox;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Combines the keys of a descriptor at random, with SQL that is valid by itself. */
final class RandomDescriptor {
  private static final String COLUMNS =
      """
      [{name: id, type: STRING}, {name: uid, type: STRING}, {name: n, type: INT64},
       {name: lsn, type: INT64, mode: REQUIRED}, {name: total, type: "NUMERIC(10, 2)"},
       {name: ratio, type: FLOAT64}, {name: ok, type: BOOL}, {name: day, type: DATE},
       {name: at_local, type: DATETIME}, {name: ts, type: TIMESTAMP}, {name: sent, type: TIMESTAMP},
       {name: got, type: TIMESTAMP}, {name: payload, type: JSON}, {name: tags, type: ARRAY<STRING>},
       {name: label, type: STRING, collation: "und:ci"}, {name: order, type: BYTES},
       {name: meta, type: "STRUCT<a STRING, b INT64>"},
       {name: items, type: "ARRAY<STRUCT<sku STRING, quantity INT64>>"}]\
      """;
  private static final List<String> MEASURES =
      List.of(
          "INT64: COUNT(*)",
          "INT64: COUNTIF(ok)",
          "INT64: SUM(n)",
          "NUMERIC: SUM(total)",
          "NUMERIC: AVG(total)",
          "FLOAT64: AVG(n)",
          "FLOAT64: SUM(ratio)",
          "FLOAT64: SUM(n)",
          "TIMESTAMP: MAX(got)",
          "DATE: MIN(day)",
          "STRING: MAX(uid)",
          "BYTES: HLL_COUNT.INIT(uid)",
          "INT64: COUNT(DISTINCT uid)",
          "BOOL: LOGICAL_OR(ok)",
          "FLOAT64: SAFE_DIVIDE(SUM(n), COUNT(*))",
          "ARRAY<STRING>: ARRAY_AGG(uid IGNORE NULLS ORDER BY uid LIMIT 2)",
          "JSON: TO_JSON(MAX(n))",
          "STRUCT<low INT64, high INT64>: STRUCT(MIN(n) AS low, MAX(n) AS high)");

  private final Random random;
  private final int kind;
  private final boolean hasTime;
  private final boolean isUnion;

  private RandomDescriptor(Random random) {
    this.random = random;
    this.kind = random.nextInt(7);
    this.hasTime = random.nextInt(6) > 0;
    this.isUnion = !isInPlace() && random.nextInt(5) == 0;
  }

  static String of(long seed) {
    return new RandomDescriptor(Sandboxes.random(seed)).table()
        + "\n---\n{table: raw.erased, columns: {name: uid, type: STRING}}"
        + "\n---\n{table: raw.fx, columns: [{name: id, type: STRING}, {name: rate, type: INT64}]}";
  }

  private boolean isDeduped() {
    return kind == 2 || kind == 3 || kind == 4;
  }

  private boolean isLog() {
    return kind == 5;
  }

  private boolean isInPlace() {
    return kind == 6;
  }

  private String table() {
    boolean looksUp = random.nextInt(5) == 0;
    String consumers = "consumers: " + consumer(looksUp);
    return map(
        isUnion ? "table: [raw.t, raw.u], union: raw.all" : "table: raw.t",
        "columns: " + COLUMNS,
        "accept: [rollup_full_scan, rejected_rows, remembered_changes]",
        looksUp
            ? "computed: {name: x, type: INT64, sql: \"(SELECT MAX(rate) FROM ref('raw.fx') AS fx"
                + " WHERE fx.id = uid)\"}"
            : maybe(
                "computed: ",
                "{name: x, type: INT64, sql: \"JSON_VALUE(payload, '$.x')\"}",
                "[{name: x, type: \"STRING(3)\", sql: uid}, {name: y, type: DATE, sql: day}]"),
        maybe("ingestion_time: ", "got", "ingested_at", "{column: got, set_by: writer}"),
        maybe(
            "partition: ",
            map(
                "by: " + oneOf("got", "got", "_PARTITIONTIME", "ts", "day", "at_local"),
                rarely("granularity: ", "hour", "month"),
                rarely("expire_after: ", "90d"),
                rarely("require_filter: ", "true"))),
        hasTime ? "event_time: " + eventTime() : null,
        hasTime && !isLog()
            ? rarely(
                "late_data: ", map(maybe("buffer: ", "none", "2d"), maybe("completeness: ", "99%")))
            : null,
        isDeduped() ? "dedupe: " + dedupe() : null,
        isLog() ? "change_log: " + changeLog() : null,
        rarely("erase: ", "{key: uid, listed_in: raw.erased}"),
        rarely("expose: ", "{except: ratio}"),
        rarely("health: ", "{}"),
        isInPlace() ? "changes: " + map("key: " + key(), consumers) : "appends: " + map(consumers));
  }

  private String eventTime() {
    return map(
        "original: "
            + oneOf("ts", "ts", "none", "payload.at", "{column: n, unit: millis}", "at_local"),
        "sent: " + oneOf("sent", "none"),
        "received: got",
        rarely("as: ", "ts", "event_at"),
        rarely("max_future: ", "1h"),
        maybe("time_zone: ", "America/New_York", "\"+05:30\""));
  }

  private String key() {
    return oneOf("id", "id", "[id, n]", "[id, day]", "[id, got]", "label", "order", "meta.a");
  }

  private String dedupe() {
    return map(
        "key: " + key(),
        "order_by: " + oneOf("lsn", "got", "[ratio, ts]", "meta.b"),
        maybe("keep: ", "last"),
        rarely("nulls: ", "equal"),
        rarely("within: ", "2d"),
        rarely("tie_break: ", "row"));
  }

  private String changeLog() {
    return map(
        "key: " + key(),
        "order_by: " + oneOf("lsn", "got", "[got, lsn]"),
        maybe("deleted_when: ", "NOT ok"),
        rarely("unchanged_when: ", "{total: total IS NULL}", "{payload: n = 0, tags: n = 1}"),
        rarely("truncated_when: ", "n = -1"),
        maybe("changed_at: ", "sent"),
        rarely("metadata: ", "at_local"));
  }

  private String consumer(boolean looksUp) {
    boolean changes = isLog() || isInPlace();
    return map(
        "name: c, into: mart.t",
        looksUp ? "lookups: " + oneOf("follow", "frozen") : null,
        changes ? maybe("history: ", "{into: mart.h}", "{into: mart.h, track: total}") : null,
        changes ? null : rarely("start: ", "now"),
        changes ? null : rarely("log: ", "none"),
        hasTime ? maybe("partition_by: ", "event_time") : null,
        maybe("where: ", "n > 0", "uid != 'test' OR ok"),
        maybe(
            "checks: ",
            list(
                i ->
                    map(
                        "name: c" + i,
                        "sql: " + oneOf("total >= 0", "n > 0 AND ok", "ARRAY_LENGTH(tags) > 0"),
                        maybe("else: ", "keep", "stop")))),
        rarely("unnest: ", "{column: items}", "{column: tags, as: tag}", "{column: payload.list}"),
        maybe("rollups: ", list(this::rollup), list(this::rollup)),
        rarely("rewrites: ", "follow", "follow", "keep"),
        hasTime
            ? rarely(
                "sessions: ",
                map(
                    "into: mart.s, by: " + oneOf("uid", "[uid, meta.b]"),
                    "measures: " + list(this::measure),
                    maybe(
                        "rollups: ",
                        "{into: mart.sr, measures: [{name: k, type: INT64, sql: COUNT(*)},"
                            + " {name: latest, type: TIMESTAMP, sql: MAX(ended_at)}]}")))
            : null);
  }

  private String rollup(int i) {
    return map(
        "into: mart.r" + i,
        "every: " + (hasTime ? oneOf("none", "hour", "day", "week", "month") : "none"),
        maybe("by: ", "uid", "[ok, day]", "meta.a", "ratio", "label"),
        rarely("where: ", "ok"),
        i == 1 ? "revisions: true" : null,
        "measures: " + list(this::measure));
  }

  private String measure(int i) {
    String[] parts = MEASURES.get(random.nextInt(MEASURES.size())).split(": ", 2);
    return "{name: m%d, type: \"%s\", sql: \"%s\"}".formatted(i, parts[0], parts[1]);
  }

  private String list(IntFunction<String> item) {
    return IntStream.rangeClosed(0, random.nextInt(3))
        .mapToObj(item)
        .collect(joining(", ", "[", "]"));
  }

  private String oneOf(String... values) {
    return values[random.nextInt(values.length)];
  }

  private String maybe(String key, String... values) {
    return random.nextBoolean() ? key + oneOf(values) : null;
  }

  private String rarely(String key, String... values) {
    return random.nextInt(5) == 0 ? key + oneOf(values) : null;
  }

  private static String map(String... entries) {
    return Stream.of(entries).filter(Objects::nonNull).collect(joining(",\n ", "{", "}"));
  }
}
