package dev.tidemark.internal.sandbox.views;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.sandbox.InBothZones;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.script.Database;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the corrected view against vendors' published rules, and against plain arithmetic. */
@NeedsEngine
class EventTimeTest extends InBothZones {
  private static final String PLAIN =
      """
      table: raw.t
      columns:
        - {name: id, type: INT64}
        - {name: stored, type: TIMESTAMP}
        - {name: original_timestamp, type: TIMESTAMP}
        - {name: sent_at, type: TIMESTAMP}
        - {name: received_at, type: TIMESTAMP}
      """;
  private static final Instant FIRST = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant LAST = Instant.parse("9999-12-31T23:59:59.999999Z");

  @ParameterizedTest
  @CsvSource({
    "12:50:00, 13:00:00, 11:50:00, 11:50:00, 11:50:00",
    "11:00:00,         , 11:00:00, 12:00:00,",
    "        , 13:00:00, 12:00:00, 12:00:00,",
    "12:10:00, 12:00:00, 12:10:00, 12:00:00, 12:10:00",
    "11:00:00, 11:59:30, 11:00:30, 11:00:30, 11:00:00"
  })
  void vendorsRulesHold(
      String original, String sent, String usual, String snowplow, String amplitude) {
    String columns = "original_timestamp, sent_at, received_at";
    assertThat(timeOf(PLAIN + "event_time: {}", columns, "timestamp", original, sent))
        .isEqualTo(usual);
    assertThat(timeOf("table: raw.t\npreset: segment", columns, "timestamp", original, sent))
        .isEqualTo(usual);
    assertThat(timeOf("table: raw.t\npreset: rudderstack", columns, "timestamp", original, sent))
        .isEqualTo(usual);
    assertThat(
            timeOf(
                "table: raw.t\npreset: snowplow",
                "dvce_created_tstamp, dvce_sent_tstamp, collector_tstamp",
                "derived_tstamp",
                original,
                sent))
        .isEqualTo(snowplow);
    if (amplitude != null) {
      assertThat(
              timeOf(
                  "table: raw.t\npreset: amplitude",
                  "client_event_time, client_upload_time, server_received_time",
                  "event_time",
                  original,
                  sent))
          .isEqualTo(amplitude);
    }
  }

  private String timeOf(
      String descriptor, String columns, String result, String original, String sent) {
    Database database = newDatabase(descriptor);
    String values =
        Stream.of(original, sent, "12:00:00")
            .map(time -> time == null ? "NULL" : "'2025-03-01 " + time + "'")
            .collect(joining(", "));
    database.run("INSERT raw.t (" + columns + ") VALUES (" + values + ")");
    return Sandboxes.strings(
            database, "SELECT FORMAT_TIMESTAMP('%T', " + result + ") FROM raw.t_corrected")
        .get(0);
  }

  @Test
  void textTimesAreCastSafelyAndNestedOnesAreFound() {
    Database database =
        newDatabase(
            """
            table: raw.t
            columns:
              - {name: t, type: STRING}
              - {name: meta, type: "STRUCT<`at` DATETIME>"}
            event_time: {original: t, sent: none, received: meta.at, time_zone: Asia/Tokyo}
            late_data: {buffer: none}
            dedupe: {key: t, tie_break: row}
            """);
    database.run(
        "INSERT raw.t VALUES ('2025-03-01T16:00:00Z', STRUCT('2025-03-01 17:00:00')), ('soon',"
            + " STRUCT('2025-03-01 03:00:00'))");
    assertThat(
            Sandboxes.strings(
                database,
                "SELECT FORMAT('%t %s %t', timestamp, timestamp_source, event_date) FROM"
                    + " raw.t_between('2025-01-01', '2026-01-01')"))
        .containsExactlyInAnyOrder(
            "2025-03-01 16:00:00+00 original 2025-03-02",
            "2025-03-01 03:00:00+00 received 2025-03-01");
  }

  static IntStream everyMixOfRules() {
    return IntStream.range(0, 24);
  }

  @ParameterizedTest
  @MethodSource("everyMixOfRules")
  void theViewAgreesWithPlainArithmetic(int seed) {
    Rule rule =
        new Rule(
            (seed & 1) == 0,
            (seed & 2) == 0,
            (seed & 4) == 0 ? 0 : 60,
            seed / 8 == 0 ? null : (seed / 8 - 1) * 60L);
    Database database = newDatabase(PLAIN + rule.yaml());
    Random random = new Random(seed);
    List<String> rows = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    for (int id = 0; id < 200; id++) {
      Instant stored = random.nextInt(5) == 0 ? clock(random) : null;
      Instant original = clock(random);
      Instant sent = clock(random);
      Instant received = clock(random);
      rows.add(
          Stream.of(stored, original, sent, received)
              .map(Sandboxes::literal)
              .collect(joining(", ", "(" + id + ", ", ")")));
      expected.add(
          rule.apply(stored, original, sent, received)
              + " "
              + (sent == null || received == null ? "NULL" : micros(sent, received) / 1000));
    }
    database.run("INSERT raw.t VALUES " + String.join(", ", rows));
    assertThat(
            Sandboxes.strings(
                database,
                "SELECT FORMAT('%t %t %t', UNIX_MICROS(timestamp), timestamp_source, clock_skew_ms)"
                    + " FROM raw.t_corrected ORDER BY id"))
        .isEqualTo(expected);
  }

  /** Times that often tie or miss a threshold by a microsecond, with NULLs and mad clocks. */
  private static Instant clock(Random random) {
    return switch (random.nextInt(12)) {
      case 0 -> null;
      case 1 -> random.nextBoolean() ? FIRST : LAST;
      default ->
          Sandboxes.START.plusSeconds(30L * random.nextInt(6)).plusNanos(1000L * random.nextInt(2));
    };
  }

  private static long micros(Instant from, Instant to) {
    return Duration.between(from, to).dividedBy(Duration.ofNanos(1000));
  }

  private record Rule(
      boolean prefer, boolean trustOriginal, long ignoreSeconds, Long futureSeconds) {
    String yaml() {
      return "event_time: {prefer: "
          + (prefer ? "stored" : "none")
          + ", without_sent: "
          + (trustOriginal ? "original" : "received")
          + ", ignore_skew_under: "
          + ignoreSeconds
          + "s, max_future: "
          + (futureSeconds == null ? "none" : futureSeconds + "s")
          + "}";
    }

    String apply(Instant stored, Instant original, Instant sent, Instant received) {
      if (prefer && stored != null) {
        return describe(stored, "preferred");
      }
      Instant time = null;
      String source = "original";
      if (sent == null) {
        time = trustOriginal ? original : null;
      } else if (original != null
          && received != null
          && Math.abs(micros(sent, received)) < ignoreSeconds * 1_000_000) {
        time = original;
      } else if (original != null && received != null) {
        time = received.minus(Duration.between(original, sent));
        source = "corrected";
      }
      boolean unusable =
          time == null
              || time.isBefore(FIRST)
              || time.isAfter(LAST)
              || (futureSeconds != null
                  && received != null
                  && time.isAfter(received.plusSeconds(futureSeconds)));
      return unusable ? describe(received, "received") : describe(time, source);
    }

    private static String describe(Instant time, String source) {
      return time == null ? "NULL NULL" : micros(Instant.EPOCH, time) + " " + source;
    }
  }
}
