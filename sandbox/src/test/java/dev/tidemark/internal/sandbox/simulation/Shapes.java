package dev.tidemark.internal.sandbox.simulation;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.sandbox.Sandboxes;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * The choices of a simulated descriptor with shapes. Each has totals by week and for all time.
 *
 * @param gap null for no sessions
 */
record Shapes(Rows rows, Elements elements, Duration gap, DayOfWeek weekStarts, Set<Trait> traits) {
  static final ZoneId ZONE = ZoneId.of("America/New_York");

  /** Which of a key's rows count. */
  enum Rows {
    ALL(""),
    FIRST("dedupe: {key: id, order_by: n}"),
    LAST("dedupe: {key: id, order_by: n, keep: last}"),
    LOG("change_log: {key: id, order_by: n, deleted_when: deletes}");

    final String yaml;

    Rows(String yaml) {
      this.yaml = yaml;
    }
  }

  /** Where the array is that is unnested. */
  enum Elements {
    NONE(null),
    STORED("items"),
    COMPUTED("copied"),
    IN_JSON("body.cart");

    final String column;

    Elements(String column) {
      this.column = column;
    }
  }

  enum Trait {
    UNION,
    CHECKS,
    ERASES,
    FILTERS,
    BY_ARRIVAL
  }

  boolean has(Trait trait) {
    return traits.contains(trait);
  }

  /** Twelve seeds in a row pair each kind of rows with each shape. */
  static Shapes drawn(int seed) {
    Random random = Sandboxes.random(-1L - seed);
    Set<Trait> traits = EnumSet.allOf(Trait.class);
    traits.removeIf(
        trait ->
            trait == Trait.UNION
                ? seed % 3 != 0
                : trait == Trait.ERASES ? seed % 7 % 4 != 2 : random.nextInt(3) > 0);
    return new Shapes(
        Rows.values()[seed % 4],
        seed % 3 == 1 || seed % 5 == 4 ? Elements.values()[1 + seed / 3 % 3] : Elements.NONE,
        seed % 3 == 2 || seed % 5 == 3
            ? (random.nextBoolean() ? Duration.ofMinutes(30) : Duration.ofHours(20))
            : null,
        random.nextBoolean() ? DayOfWeek.MONDAY : DayOfWeek.SUNDAY,
        traits);
  }

  /** The last member of a union has a column of its own. */
  String yaml(List<String> tables) {
    String count = "{name: n, type: INT64, sql: COUNT(*)}";
    String consumer =
        "{name: c, into: mart.t, accept: [rollup_full_scan, remembered_changes, rejected_rows]"
            + (has(Trait.UNION) ? ", of_union: true" : "")
            + (has(Trait.BY_ARRIVAL) ? "" : ", partition_by: event_time")
            + (has(Trait.CHECKS) ? ", checks: {name: lucky, sql: 'MOD(n, 7) != 3'}" : "")
            + (has(Trait.FILTERS) ? ", where: 'MOD(n, 5) != 1'" : "")
            + (elements == Elements.NONE ? "" : ", unnest: {column: " + elements.column + "}")
            + (gap == null
                ? ""
                : ", sessions: {into: mart.sessions, by: person, gap: "
                    + gap.toMinutes()
                    + "m, measures: ["
                    + count
                    + ", {name: latest, type: NUMERIC, sql: MAX(n)}], rollups: {into: mart.daily,"
                    + " measures: ["
                    + count
                    + ", {name: longest, type: INT64, sql: MAX(n)}]}}")
            + ", rollups: [{into: mart.weekly, every: week, week_starts: "
            + weekStarts
            + ", measures: ["
            + count
            + ", {name: people, type: BYTES, sql: HLL_COUNT.INIT(person)}]},"
            + " {into: mart.ever, every: none, "
            + (weekStarts == DayOfWeek.MONDAY ? "by: person, " : "")
            + "measures: ["
            + count
            + ", {name: "
            + (rows == Rows.LAST
                ? "ids, type: INT64, sql: COUNT(DISTINCT id)"
                : "ids, type: INT64, sql: MIN(n)")
            + "}]}]}";
    return tables.stream()
        .map(
            table ->
                """
                table: %s
                columns: [%s]
                event_time: {original: none, sent: none, received: happened, time_zone: %s}
                appends: {lookback: none, consumers: %s}
                %s
                """
                        .formatted(
                            table,
                            Visit.COLUMNS
                                + (table.equals("raw.c")
                                    ? ", {name: extra, type: ARRAY<STRING>}"
                                    : ""),
                            ZONE,
                            consumer,
                            rows.yaml)
                    + (elements == Elements.COMPUTED
                        ? "computed: {name: copied, type: ARRAY<INT64>, sql: 'ARRAY(SELECT x FROM"
                            + " UNNEST(items) AS x WITH OFFSET AS i ORDER BY i)'}\n"
                        : "")
                    + (has(Trait.ERASES) ? "erase: {key: person, listed_in: raw.erased}\n" : "")
                    + (has(Trait.UNION) ? "union: raw.t\n" : ""))
        .collect(
            joining(
                "---\n", "", "---\n{table: raw.erased, columns: {name: person, type: STRING}}\n"));
  }
}
