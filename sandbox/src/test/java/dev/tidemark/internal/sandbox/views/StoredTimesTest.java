package dev.tidemark.internal.sandbox.views;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.sandbox.InBothZones;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.syntax.Literals;
import dev.tidemark.internal.text.Text;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every way to store a time, read by the generated SQL and by java.time. */
@NeedsEngine
class StoredTimesTest extends InBothZones {
  private static final Instant FIRST = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant LAST = Instant.parse("9999-12-31T23:59:59.999999Z");
  private static final List<String> ZONES =
      List.of("UTC", "Europe/Rome", "America/New_York", "Australia/Lord_Howe", "+05:45");

  private final Random random = new Random(12);
  private final List<String> values = new ArrayList<>();
  private final List<String> expected = new ArrayList<>();

  /** A null time stands for a value that is present but unreadable. */
  private void add(String literal, Instant time) {
    values.add("(" + values.size() + ", " + literal + ")");
    expected.add(
        literal
            + " "
            + (time == null || time.isBefore(FIRST) || time.isAfter(LAST)
                ? "NULL"
                : Long.toString(time.getEpochSecond() * 1_000_000 + time.getNano() / 1000)));
  }

  private void check(String type, String keys) {
    Database database =
        newDatabase(
            "{table: raw.t, columns: [{name: id, type: INT64}, {name: v, type: "
                + type
                + "}], ingestion_time: ingested_at, partition: {},"
                + " late_data: {}, event_time: {original: {column: v, "
                + keys
                + "}, sent: none, received: ingested_at}}");
    database.run("INSERT raw.t (id, v) VALUES (-1, NULL), " + String.join(", ", values));
    List<String> read =
        Sandboxes.strings(
            database,
            "SELECT FORMAT('%t', IF(timestamp_source = 'original', UNIX_MICROS(timestamp), NULL))"
                + " FROM raw.t_corrected WHERE id >= 0 ORDER BY id");
    assertThat(
            IntStream.range(0, read.size())
                .mapToObj(i -> expected.get(i).replaceFirst("\\S+$", "") + read.get(i)))
        .containsExactlyElementsOf(expected);
    assertThat(
            Sandboxes.strings(
                database,
                "SELECT FORMAT('%d', rows_with_unreadable_time) FROM raw.t_lateness('2025-02-01"
                    + " 00:00:00Z', '2025-04-01 00:00:00Z')"))
        .containsExactly(Long.toString(Collections.frequency(read, "NULL")));
  }

  static Stream<Arguments> everyUnitAndType() {
    return Arrays.stream(Clock.Unit.values())
        .flatMap(
            unit ->
                Stream.of("INT64", "BIGNUMERIC", "STRING", "JSON")
                    .map(type -> Arguments.of(unit, type)));
  }

  @ParameterizedTest
  @MethodSource("everyUnitAndType")
  void aCountIsReadInItsUnit(Clock.Unit unit, String type) {
    int digits =
        switch (unit) {
          case SECONDS -> 0;
          case MILLIS -> 3;
          case MICROS -> 6;
          case NANOS -> 9;
        };
    List<BigDecimal> seconds = new ArrayList<>();
    Stream.of(
            "0",
            "-62135596800",
            "-62135596801",
            "253402300799.999999",
            "253402300800",
            "1e17",
            "-1e17")
        .map(BigDecimal::new)
        .forEach(seconds::add);
    random
        .longs(60, -1_000_000_000_000_000_000L, 4_000_000_000_000_000_000L)
        .forEach(nanos -> seconds.add(BigDecimal.valueOf(nanos, 9)));
    for (BigDecimal each : seconds) {
      BigDecimal count = each.movePointRight(digits);
      // BigQuery's JSON keeps a fraction as a FLOAT64, which has too few digits for these.
      count =
          type.equals("INT64") || type.equals("JSON")
              ? count.setScale(0, RoundingMode.DOWN)
              : count;
      if (count.toBigInteger().bitLength() < 64
          || type.equals("STRING")
          || type.equals("BIGNUMERIC")) {
        BigDecimal micros = count.movePointRight(6 - digits).setScale(0, RoundingMode.DOWN);
        String text = count.toPlainString();
        add(
            switch (type) {
              case "INT64" -> text;
              case "STRING" -> "' " + text + "'";
              case "JSON" ->
                  "JSON '{\"a\": [" + (random.nextBoolean() ? text : "\"" + text + "\"") + "]}'";
              default -> "BIGNUMERIC '" + text + "'";
            },
            micros.abs().compareTo(new BigDecimal("1e18")) > 0
                ? null
                : Instant.EPOCH.plus(micros.longValueExact(), ChronoUnit.MICROS));
      }
    }
    if (type.equals("JSON")) {
      Stream.of("{}", "[1]", "true", "\"soon\"")
          .forEach(odd -> add("JSON '{\"a\": [" + odd + "]}'", null));
    }
    if (type.equals("STRING")) {
      Stream.of("soon", "1,000", "NaN", "1e999", "2025-01-01")
          .forEach(odd -> add("'" + odd + "'", null));
    }
    check(
        type, "unit: " + Text.lower(unit.name()) + (type.equals("JSON") ? ", path: '$.a[0]'" : ""));
  }

  @Test
  void fractionalSecondsKeepTheirMicroseconds() {
    random
        .longs(100, 1_000_000_000_000_000L, 2_000_000_000_000_000L)
        .forEach(
            micros ->
                add(
                    BigDecimal.valueOf(micros, 6).toPlainString(),
                    Instant.EPOCH.plus(micros, ChronoUnit.MICROS)));
    Stream.of("nan", "inf", "1e300").forEach(odd -> add("CAST('" + odd + "' AS FLOAT64)", null));
    check("FLOAT64", "unit: seconds");
  }

  static Stream<Arguments> everyZoneAndForm() {
    return ZONES.stream()
        .flatMap(
            zone -> Stream.of("DATETIME", "text", "format").map(form -> Arguments.of(zone, form)));
  }

  /** Both sides take the earlier offset for a wall-clock time that is skipped or repeated. */
  @ParameterizedTest
  @MethodSource("everyZoneAndForm")
  void aWallClockTimeIsReadInItsZoneAcrossClockChanges(String zone, String form) {
    ZoneId id = ZoneId.of(zone);
    List<LocalDateTime> times =
        new ArrayList<>(
            List.of(LocalDateTime.of(9999, 12, 31, 23, 59), LocalDateTime.of(2025, 7, 1, 23, 30)));
    Instant from = Instant.parse("2024-01-01T00:00:00Z");
    for (int i = 0; i < 4 && id.getRules().nextTransition(from) != null; i++) {
      ZoneOffsetTransition change = id.getRules().nextTransition(from);
      IntStream.rangeClosed(-6, 6)
          .forEach(quarters -> times.add(change.getDateTimeBefore().plusMinutes(15L * quarters)));
      from = change.getInstant();
    }
    for (LocalDateTime time : times) {
      add(
          "'"
              + time.format(
                  DateTimeFormatter.ofPattern(
                      form.equals("format") ? "dd/MM/uuuu HH:mm" : "uuuu-MM-dd'T'HH:mm:ss",
                      Locale.ROOT))
              + "'",
          time.atZone(id).toInstant());
    }
    if (id.getRules().getOffset(FIRST).getTotalSeconds() > 0) {
      add(form.equals("format") ? "'01/01/0001 00:00'" : "'0001-01-01 00:00:00'", null);
    }
    if (!form.equals("DATETIME")) {
      Stream.of("'31/02/2025 10:00'", "'2025-02-31 10:00:00'").forEach(odd -> add(odd, null));
    }
    check(
        form.equals("DATETIME") ? form : "STRING",
        "zone: '" + zone + "'" + (form.equals("format") ? ", format: '%d/%m/%Y %H:%M'" : ""));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void plainTextIsReadInEveryUnambiguousSpelling(boolean insideJson) {
    UnaryOperator<String> stored =
        text -> Literals.string(insideJson ? "{\"at\": \"" + text + "\"}" : text);
    for (int i = 0; i < 200; i++) {
      int digits = random.nextInt(10);
      long step = (long) Math.pow(10, 9 - digits);
      Instant time =
          Instant.ofEpochSecond(
              random.nextLong(4_000_000_000L), random.nextInt(1_000_000_000) / step * step);
      String pattern =
          "uuuu-MM-dd"
              + (random.nextBoolean() ? "'T'" : " ")
              + "HH:mm:ss"
              + (digits == 0 ? "" : "." + "S".repeat(digits))
              + (random.nextBoolean() ? " " : "")
              + List.of("XXX", "XX", "X", "xxx").get(random.nextInt(4));
      String text =
          time.atOffset(ZoneOffset.ofTotalSeconds(1800 * random.nextInt(-20, 25)))
              .format(DateTimeFormatter.ofPattern(pattern, Locale.ROOT));
      add(stored.apply(" ".repeat(random.nextInt(2)) + text + " ".repeat(random.nextInt(2))), time);
    }
    add(stored.apply("0001-01-01 00:00:00 UTC"), FIRST);
    add(stored.apply("9999-12-31T23:59:59.999999999Z"), LAST);
    add(stored.apply("2025-01-02"), Instant.parse("2025-01-01T15:00:00Z"));
    add(stored.apply("2025-01-02T10:00+01:00[Europe/Rome]"), Instant.parse("2025-01-02T09:00:00Z"));
    Stream.of(
            "1735725600000",
            "20250101",
            "01/02/2025",
            "2025-01-01T10:00:00.000:Z",
            "٢٠٢٥-٠١-٠١T١٠:٠٠:٠٠Z",
            "9999-12-31 23:00:00-05:00")
        .forEach(odd -> add(stored.apply(odd), null));
    if (insideJson) {
      add("'{\"at\": '", null);
    }
    check("STRING", "zone: Asia/Tokyo" + (insideJson ? ", path: $.at" : ""));
  }
}
