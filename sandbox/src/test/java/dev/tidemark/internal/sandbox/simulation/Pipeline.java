package dev.tidemark.internal.sandbox.simulation;

import dev.tidemark.internal.text.Text;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The choices of a simulated descriptor. Whatever is drawn as a default is left out of the YAML.
 *
 * @param copies null for a table without {@code dedupe}
 */
record Pipeline(
    boolean startsNow,
    String maxWindow,
    Copies copies,
    boolean filters,
    Layout layout,
    List<Totals> rollups,
    Set<Extra> extras) {
  /**
   * A check on the amount, a list of erased owners, and a rate for each status that the column
   * worth follows.
   */
  enum Extra {
    CHECKS,
    ERASES,
    FOLLOWS
  }

  Pipeline(
      boolean startsNow,
      String maxWindow,
      Copies copies,
      boolean filters,
      Layout layout,
      List<Totals> rollups) {
    this(startsNow, maxWindow, copies, filters, layout, rollups, Set.of());
  }

  boolean has(Extra extra) {
    return extras.contains(extra);
  }

  /**
   * The same with some extras. Only a backfilling consumer knows which copies an erased row has
   * beaten.
   */
  Pipeline withExtras(Random random) {
    Set<Extra> chosen = EnumSet.allOf(Extra.class);
    chosen.removeIf(extra -> random.nextInt(4) == 0);
    List<Totals> totals = new ArrayList<>(rollups);
    if (chosen.contains(Extra.FOLLOWS)) {
      totals.add(
          new Totals(
              "day",
              false,
              false,
              List.of(Measure.WORTH, random.nextBoolean() ? Measure.DEAREST : Measure.ROW_TOTAL)));
    }
    return new Pipeline(
        startsNow && !(chosen.contains(Extra.ERASES) && copies != null),
        maxWindow,
        copies,
        filters,
        layout,
        totals,
        chosen);
  }

  static final ZoneId ZONE = ZoneId.of("Asia/Kolkata");

  record Copies(
      List<String> key, boolean nullsEqual, boolean keepsLast, boolean byVersion, String within) {
    static final Copies DEFAULT = new Copies(List.of("id"), false, false, false, null);

    String yaml() {
      return "{key: "
          + key
          + (nullsEqual ? ", nulls: equal" : "")
          + (keepsLast ? ", keep: last" : "")
          + (byVersion ? ", order_by: version" : "")
          + (within == null ? "" : ", within: " + within)
          + "}";
    }
  }

  /** How the target is made and partitioned. */
  enum Layout {
    BY_ARRIVAL(null),
    BY_EVENT_TIME(null),
    UNPARTITIONED("none"),
    BY_INGESTION("{require_filter: true}"),
    BY_MONTH("{by: event_date, granularity: month, require_filter: true}");

    /** Null for a generated target. */
    final String declared;

    Layout(String declared) {
      this.declared = declared;
    }

    boolean canReplay() {
      return this != UNPARTITIONED && this != BY_INGESTION;
    }
  }

  /**
   * One of each way to keep a measure up. The floats are sums of quarters, so that their order
   * doesn't matter.
   */
  enum Measure {
    ROW_TOTAL("INT64", "COUNT(*)"),
    AMOUNTS("INT64", "COUNT(amount)"),
    LARGE("INT64", "COUNTIF(amount > 50)"),
    TOTAL("NUMERIC", "SUM(amount)"),
    MEAN("FLOAT64", "AVG(amount)"),
    QUARTERS("FLOAT64", "SUM(amount / 4)"),
    LOWEST("INT64", "MIN(amount)"),
    NEWEST("INT64", "MAX(n)"),
    IDS("INT64", "COUNT(DISTINCT id)"),
    WORTH("INT64", "SUM(worth)"),
    DEAREST("INT64", "MAX(worth)");

    final String yaml;

    Measure(String type, String sql) {
      this.yaml = "{name: " + Text.lower(name()) + ", type: " + type + ", sql: '" + sql + "'}";
    }
  }

  record Totals(String every, boolean byStatus, boolean filters, List<Measure> measures) {
    String yaml(int position) {
      return "{into: mart.r"
          + position
          + (every.equals("day") ? "" : ", every: " + every)
          + (byStatus ? ", by: status" : "")
          + (filters ? ", where: 'MOD(n, 3) > 0'" : "")
          + ", measures: "
          + measures.stream().map(each -> each.yaml).toList()
          + "}";
    }
  }

  static Pipeline random(Random random) {
    List<Totals> rollups = new ArrayList<>();
    for (int left = random.nextInt(8) == 0 ? 0 : 1 + random.nextInt(2); left > 0; left--) {
      List<Measure> measures = new ArrayList<>(EnumSet.range(Measure.ROW_TOTAL, Measure.IDS));
      Collections.shuffle(measures, random);
      rollups.add(
          new Totals(
              any(random, "day", "day", "hour", "month"),
              random.nextBoolean(),
              random.nextInt(4) == 0,
              measures.subList(0, 1 + random.nextInt(4))));
    }
    Copies copies =
        switch (random.nextInt(6)) {
          case 0 -> null;
          case 1, 2 -> Copies.DEFAULT;
          // No history is long enough to put two copies out of that reach.
          default ->
              new Copies(
                  List.of(any(random, "id", "id", "id happened", "id status").split(" ", -1)),
                  random.nextInt(3) == 0,
                  random.nextBoolean(),
                  random.nextBoolean(),
                  any(random, null, null, null, "200d"));
        };
    return new Pipeline(
        random.nextInt(3) == 0,
        any(random, null, null, "2d", "none"),
        copies,
        random.nextBoolean(),
        Layout.values()[Math.max(0, random.nextInt(-1, Layout.values().length))],
        rollups);
  }

  private static String any(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /**
   * A declared target has only what it must of the order, and a column that only the rows that pass
   * {@code where} can fill.
   */
  String yaml() {
    String consumer =
        "{name: copy, into: mart.t"
            + (startsNow ? ", start: now" : "")
            + (has(Extra.CHECKS)
                ? ", checks: {name: large_enough, sql: 'IFNULL(amount, 99) > 10'}"
                : "")
            + (has(Extra.FOLLOWS) ? ", lookups: follow" : "")
            + (extras.isEmpty() ? "" : ", accept: rejected_rows")
            + (maxWindow == null ? "" : ", max_window: " + maxWindow)
            + (filters ? ", where: status = 'paid'" : "")
            + (layout == Layout.BY_EVENT_TIME ? ", partition_by: event_time" : "")
            + (layout.declared == null
                ? ""
                : ", select: {twice: \"IF("
                    + (filters ? "status = 'paid'" : "TRUE")
                    + ", 2 * n, ERROR('left out'))\"}")
            + ", rollups: "
            + IntStream.range(0, rollups.size()).mapToObj(i -> rollups.get(i).yaml(i)).toList()
            + "}";
    String source =
        """
        table: raw.t
        columns: %s
        ingestion_time: ingested_at
        partition: {}
        event_time: {original: happened, sent: none, received: ingested_at, time_zone: %s}
        dedupe: %s
        appends: {consumers: %s}
        """
                .formatted(Event.COLUMNS, ZONE, copies == null ? "none" : copies.yaml(), consumer)
            + (has(Extra.ERASES) ? "erase: {key: owner, listed_in: raw.erased}\n" : "")
            + (has(Extra.FOLLOWS)
                ? "computed: {name: worth, type: INT64, sql: \"t.amount * (SELECT MAX(r.rate) FROM"
                    + " ref('raw.rates') AS r WHERE r.status = t.status)\"}\n"
                : "")
            + (extras.isEmpty()
                ? ""
                : """
                ---
                {table: raw.erased, columns: {name: owner, type: STRING}}
                ---
                {table: raw.rates, columns: [{name: status, type: STRING}, {name: rate, type: INT64}]}
                """);
    return layout.declared == null
        ? source
        : source
            + """
            ---
            table: mart.t
            columns: %s, {name: twice, type: NUMERIC}, {name: timestamp, type: TIMESTAMP}, {name: event_date, type: DATE}%s]
            partition: %s
            """
                .formatted(
                    Event.COLUMNS.replace("]", ""),
                    (has(Extra.FOLLOWS) ? ", {name: worth, type: INT64}" : "")
                        + (carriesOrder() ? ", {name: ingested_at, type: TIMESTAMP}" : ""),
                    layout.declared);
  }

  boolean carriesOrder() {
    return layout.declared == null || (copies != null && copies.keepsLast);
  }
}
