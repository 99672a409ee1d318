package dev.tidemark.internal.sandbox.delivery;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.sandbox.InBothZones;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.script.Database;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rollups and replays at their edges. The simulation covers crashes and races. */
@NeedsEngine
class RollupTest extends InBothZones {
  private static final String ADDED = "{name: total, type: INT64, sql: SUM(n)}";
  private static final String RECOMPUTED = "{name: total, type: INT64, sql: SUM(n) + 0}";

  private static String descriptor(String zone, String rollups) {
    return """
    table: raw.t
    columns: [{name: id, type: STRING}, {name: n, type: INT64}, {name: place, type: "STRUCT<city STRING>"}, {name: happened, type: TIMESTAMP}]
    event_time: {original: none, sent: none, received: happened, time_zone: '%s'}
    appends: {consumers: {name: c, into: mart.t, partition_by: event_time, rollups: [%s]}}
    """
        .formatted(zone, rollups);
  }

  private static String target(String partition) {
    return "---\n"
        + "{table: mart.t, columns: [{name: n, type: INT64}, {name: place, type:"
        + " 'STRUCT<city STRING>'}, {name: timestamp, type: TIMESTAMP}, {name: event_date,"
        + " type: DATE}], partition: "
        + partition
        + "}\n";
  }

  private static void call(Database database) {
    database.advanceTo(database.now().plusSeconds(120));
    database.run("CALL raw.t_c()");
  }

  /** Six rollups on one consumer: each length of period, kept up in both ways. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          America/New_York | 2024-11-03T06:00:00Z |
          America/St_Johns | 2024-03-10T05:30:00Z | {by: timestamp, require_filter: true}
          Asia/Kolkata     | 2024-12-31T18:30:00Z | {by: event_date, require_filter: true}
          """)
  void periodsMatchJavaAcrossClockChangesAndForMadClocks(
      String zone, Instant edge, String partition) {
    List<String> names =
        Stream.of("hour", "day", "month")
            .flatMap(every -> Stream.of(every + "_added", every + "_recomputed"))
            .toList();
    Database database =
        newDatabase(
            descriptor(
                    zone,
                    names.stream()
                        .map(
                            name ->
                                "{into: mart."
                                    + name
                                    + ", every: "
                                    + name.split("_", -1)[0]
                                    + ", by: place.city, measures: "
                                    + (name.endsWith("added") ? ADDED : RECOMPUTED)
                                    + "}")
                        .collect(joining(", ")))
                + (partition == null ? "" : target(partition)));
    Random random = new Random(5);
    List<Instant> odd =
        Arrays.asList(
            null,
            Instant.parse("1959-12-31T23:59:59Z"),
            Instant.parse("2160-01-01T00:00:00Z"),
            Instant.parse("9999-12-30T00:00:00Z"));
    Map<String, Map<String, Long>> expected = new HashMap<>();
    for (int batch = 0; batch < 3; batch++) {
      List<String> rows = new ArrayList<>();
      for (int i = 0; i < 40; i++) {
        Instant time =
            i < odd.size()
                ? odd.get(i)
                : edge.plus(
                        Duration.ofMinutes(
                            30L * random.nextInt(-6, 6) + 1440L * random.nextInt(-1, 2)))
                    .minusNanos(1000L * random.nextInt(2));
        Long n = random.nextInt(4) == 0 ? null : Long.valueOf(random.nextInt(1000));
        String city = random.nextBoolean() ? null : "Oslo";
        rows.add(
            "("
                + n
                + ", "
                + (city == null ? "NULL" : "STRUCT('Oslo')")
                + ", "
                + Sandboxes.literal(time)
                + ")");
        names.forEach(
            name ->
                expected
                    .computeIfAbsent(name, unused -> new HashMap<>())
                    .compute(
                        period(name, time, ZoneId.of(zone)) + " " + city,
                        (key, sum) ->
                            n == null
                                ? requireNonNullElse(sum, -1L)
                                : Math.max(0, requireNonNullElse(sum, 0L)) + n));
      }
      database.run("INSERT raw.t (n, place, happened) VALUES " + String.join(", ", rows));
      call(database);
    }
    call(database);
    for (String name : names) {
      assertThat(
              Sandboxes.strings(
                  database,
                  "SELECT FORMAT('%t %s=%d', "
                      + (name.startsWith("hour") ? "UNIX_SECONDS(period)" : "period")
                      + ", IFNULL(city, 'null'), IFNULL(total, -1)) FROM mart."
                      + name))
          .as(name)
          .containsExactlyInAnyOrderElementsOf(
              expected.get(name).entrySet().stream().map(Object::toString).toList());
    }
  }

  private static String period(String rollup, Instant time, ZoneId zone) {
    if (time == null) {
      return "NULL";
    }
    ZonedDateTime local = time.atZone(zone);
    return rollup.startsWith("hour")
        ? Long.toString(local.truncatedTo(ChronoUnit.HOURS).toEpochSecond())
        : (rollup.startsWith("day") ? local : local.withDayOfMonth(1)).toLocalDate().toString();
  }

  @ParameterizedTest
  @ValueSource(strings = {ADDED, RECOMPUTED})
  void theFirstAndLastInstantsFailNothingAndARollupMayRequireAFilter(String measure) {
    play(
        descriptor("Asia/Tokyo", "{into: mart.r, every: month, measures: " + measure + "}")
            + "---\n"
            + "{table: mart.r, columns: [{name: period, type: DATE}, {name: total, type: INT64}],"
            + " partition: {by: period, require_filter: true}}",
        """
        - {at: 2025-05-01 10:00:00, insert: &ends [{n: 1, happened: 0001-01-01 00:00:00}, {n: 2, happened: 9999-12-31 23:59:59.999999}]}
        - {at: 2025-05-01 11:00:00, run: c, insert: *ends}
        - at: 2025-05-01 12:00:00
          run: c
          query: SELECT * FROM mart.r WHERE period IS NULL OR period < '2000-01-01'
          expect: [{period: 0001-01-01, total: 2}, {period: null, total: 4}]
        """);
  }

  @Test
  void aPeriodWhoseOnlyRowIsReplacedDisappears() {
    play(
        descriptor("UTC", "{into: mart.r, measures: " + ADDED + "}")
            + "dedupe: {key: id, keep: last, order_by: n}",
        """
        - {at: 2025-05-03 10:00:00, insert: {id: a, n: 1, happened: 2025-05-01 10:00:00}}
        - {at: 2025-05-03 11:00:00, run: c, insert: {id: a, n: 2, happened: 2025-05-02 10:00:00}}
        - {at: 2025-05-03 12:00:00, run: c, query: SELECT * FROM mart.r, expect: {period: 2025-05-02, total: 2}}
        """);
  }

  @ParameterizedTest
  @ValueSource(strings = {ADDED, RECOMPUTED})
  void anOldTotalOutlivesItsRowsThroughALateRowAndARebuild(String measure) {
    play(
        descriptor("UTC", "{into: mart.r, measures: " + measure + "}")
            + target("{by: timestamp, expire_after: 3d}"),
        """
        - {at: 2025-05-01 10:00:00, insert: {n: 100, happened: 2025-05-01 10:00:00}}
        - {at: 2025-05-01 11:00:00, run: c}
        - {at: 2025-05-06 11:00:00, run: c, insert: [{n: 1, happened: 2025-05-01 10:00:00}, {n: 2, happened: 2025-05-06 10:00:00}]}
        - {at: 2025-05-06 12:00:00, run: c, query: SELECT total FROM mart.r, expect: &totals [{total: %d}, {total: 2}]}
        - {query: SELECT SUM(rows_uncounted) AS n FROM mart.t_c_runs, expect: {n: %d}}
        - {query: UPDATE mart.t_c_rollups SET definition = 'another' WHERE TRUE}
        - {at: 2025-05-06 13:00:00, run: c, query: SELECT total FROM mart.r, expect: *totals}
        """
            .formatted(measure.equals(ADDED) ? 101 : 100, measure.equals(ADDED) ? 0 : 1));
  }

  @Test
  void totalsAreOfTheValuesAsTheTargetStoresThem() {
    play(
        descriptor(
                    "UTC",
                    "{into: mart.r, measures: {name: total, type: NUMERIC, sql: SUM(third)}},"
                        + " {into: mart.s, measures: {name: total, type: FLOAT64, sql: MAX(big)},"
                        + " where: big = 9007199254740992.0}")
                .replace(
                    "into: mart.t,",
                    "into: mart.t, select: {third: n / NUMERIC '3', big: n + 9007199254740992},")
            + "---\n"
            + "{table: mart.t, columns: [{name: third, type: 'NUMERIC(5, 1)'}, {name: big, type:"
            + " FLOAT64}, {name: timestamp, type: TIMESTAMP}], partition: {by: timestamp}}",
        """
        - {at: 2025-05-01 10:00:00, run: c, insert: [&row {n: 1, happened: 2025-05-01 10:00:00}, *row]}
        - {at: 2025-05-01 11:00:00, run: c, query: SELECT total FROM mart.r, expect: {total: 0.6}}
        - {query: SELECT COUNT(*) AS n FROM mart.s, expect: {n: 1}}
        """);
  }

  @Test
  void aRollupThatIsEmptiedByHandOrWhoseTargetIsRebuiltIsBuiltAgain() {
    play(
        descriptor("UTC", "{into: mart.r, measures: " + ADDED + "}"),
        """
        - {at: 2025-05-01 10:00:00, insert: {n: 7, happened: 2025-05-01 10:00:00}}
        - {at: 2025-05-01 11:00:00, run: c, query: TRUNCATE TABLE mart.r}
        - {at: 2025-05-01 12:00:00, run: c, query: SELECT total FROM mart.r, expect: {total: 7}}
        - query: TRUNCATE TABLE mart.t; UPDATE mart.t_c_watermark SET watermark = NULL, created_at = CURRENT_TIMESTAMP() WHERE TRUE
        - {at: 2025-05-01 13:00:00, run: c, query: SELECT total FROM mart.r, expect: {total: 7}}
        """);
  }

  @Test
  void aQuietStretchTakesOneWindow() {
    play(
        descriptor("UTC", "").replace("into: mart.t,", "into: mart.t, start: now, max_window: 5m,"),
        """
        - {at: 2025-05-01 10:00:00, insert: {n: 7}}
        - {at: 2025-05-01 22:00:00, run: c, query: SELECT rows_written FROM mart.t_c_runs, expect: [{rows_written: 0}, {rows_written: 1}, {rows_written: 0}]}
        """);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2025-05-01 23:59:59",
        "1959-12-31 23:59:59",
        "2159-12-31 23:59:59",
        "9999-12-30 23:59:59"
      })
  void aCopyJustAcrossMidnightIsNotAddedUpAgain(String time) {
    play(
        descriptor("UTC", "{into: mart.r, measures: " + ADDED + "}")
            + "dedupe: {key: id, within: 1h}",
        """
        - {at: 2025-05-20 10:00:00, insert: {id: a, n: 1, happened: %1$s}}
        - {at: 2025-05-20 11:00:00, run: c, insert: [{id: a, n: 10, happened: "%1$s-00:01"}, {id: b, n: 2}]}
        - {at: 2025-05-20 12:00:00, run: c, query: SELECT SUM(total) AS n FROM mart.r, expect: {n: 3}}
        """
            .formatted(time));
  }

  @Test
  void aReplayedCopyReplacesAnEarlierOneOutsideItsRangeButNotALaterOne() {
    play(
        descriptor("UTC", "{into: mart.r, measures: " + ADDED + "}")
            + "dedupe: {key: id, keep: last, order_by: happened}",
        """
        - {at: 2025-05-04 10:00:00, insert: [{id: a, n: 1, happened: 2025-05-01 10:00:00}, {id: a, n: 2, happened: 2025-05-03 10:00:00}]}
        - {at: 2025-05-04 11:00:00, run: c}
        - query: UPDATE mart.t SET n = 1, happened = '2025-05-01 10:00:00Z', timestamp = '2025-05-01 10:00:00Z' WHERE TRUE; DELETE mart.r WHERE TRUE
        - {at: 2025-05-04 12:00:00, run: c, query: SELECT * FROM mart.r, expect: {period: 2025-05-01, total: 1}}
        - {script: t_c_replay, parameters: {replay_start: 2025-05-03, replay_end: 2025-05-04}, expect: {rows_removed: 1, rows_written: 1}}
        - {script: t_c_replay, parameters: {replay_start: 2025-05-01, replay_end: 2025-05-03}, expect: {rows_removed: 0, rows_written: 0}}
        - {query: SELECT n FROM mart.t, expect: {n: 2}}
        - {query: SELECT * FROM mart.r, expect: {period: 2025-05-03, total: 2}}
        """);
  }

  @Test
  void anAllTimeRollupMergesOneMeasureAndRecomputesAnother() {
    play(
        """
        table: raw.t
        columns: [{name: uid, type: STRING}, {name: ts, type: TIMESTAMP}]
        appends:
          consumers:
            name: c
            into: mart.t
            rollups:
              into: mart.r
              every: none
              measures:
                - {name: latest, type: TIMESTAMP, sql: MAX(ts)}
                - {name: users, type: INT64, sql: COUNT(DISTINCT uid)}
        """,
        """
        - {at: 2025-05-01 10:00:00, insert: {uid: a, ts: 2025-05-01 08:00:00}}
        - {at: 2025-05-01 11:00:00, run: c}
        - {insert: [{uid: a, ts: 2025-05-01 07:00:00}, {uid: b}]}
        - {at: 2025-05-01 12:00:00, run: c, query: SELECT * FROM mart.r, expect: {latest: 2025-05-01 08:00:00, users: 2}}
        """);
  }
}
