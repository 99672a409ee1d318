package dev.tidemark.internal.sandbox.views;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.engine.ReportFormat;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.sandbox.InBothZones;
import dev.tidemark.internal.sandbox.LocalSandbox;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Recorder;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.sandbox.simulation.Event;
import dev.tidemark.internal.task.ProfileRequest;
import dev.tidemark.internal.task.RunProfile;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The completeness view and the profile, on seeded events whose delays are known. */
@NeedsEngine
class CompletenessTest extends InBothZones {
  private static final ZoneId ZONE = ZoneId.of("America/New_York");
  private static final Instant FIRST = Instant.parse("2025-03-01T05:00:00Z");
  private static final Duration BUFFER = Duration.ofDays(3);

  private record Event(Instant happened, Instant arrived) {
    LocalDate day() {
      return happened.atZone(ZONE).toLocalDate();
    }
  }

  /**
   * Twelve days over a clock change. Most events are prompt, and one in five takes up to two days.
   */
  private static final List<Event> EVENTS = events();

  private static List<Event> events() {
    Random random = new Random(8);
    return IntStream.range(0, 12 * 48)
        .mapToObj(
            i -> {
              Instant happened = FIRST.plus(Duration.ofMinutes(30L * i));
              return new Event(
                  happened,
                  happened.plus(
                      Duration.ofMinutes(
                          random.nextInt(5) == 0 ? random.nextInt(2880) : random.nextInt(5))));
            })
        .toList();
  }

  private static String descriptor(String partition, String buffer) {
    return "{table: raw.t, columns: [{name: id, type: INT64}, {name: happened, type: TIMESTAMP},"
        + " {name: received_at, type: TIMESTAMP}], partition: "
        + partition
        + ", dedupe: {key: id}, event_time: {original: happened, sent: none, time_zone:"
        + " America/New_York}, late_data: {buffer: "
        + buffer
        + ", recent: 5d, completeness: 95%}}";
  }

  private static Instant endOf(LocalDate day) {
    return day.plusDays(1).atStartOfDay(ZONE).toInstant();
  }

  private static String expected(List<Event> seen, LocalDate day, Duration buffer) {
    Instant latest = seen.stream().map(Event::arrived).max(Comparator.naturalOrder()).orElseThrow();
    Duration age = Duration.between(endOf(day), latest);
    List<Event> history =
        seen.stream()
            .filter(
                each -> each.day().isBefore(day) && !endOf(each.day()).plus(buffer).isAfter(latest))
            .toList();
    long early =
        history.stream()
            .filter(each -> each.arrived().isBefore(endOf(each.day()).plus(age)))
            .count();
    Double share =
        history.stream().map(Event::day).distinct().count() < 3
            ? null
            : (double) early / history.size();
    boolean complete =
        !age.isNegative() && (share == null ? age.compareTo(buffer) >= 0 : share >= 0.95);
    return day
        + " "
        + seen.stream().filter(each -> each.day().equals(day)).count()
        + " "
        + (share == null ? "NULL" : String.valueOf(Math.round(share * 1e6)))
        + " "
        + complete;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {by: received_at, require_filter: true} | 3d
          {require_filter: true}                  | 3d
          {by: happened, require_filter: true}    | 3d
          none                                    | none
          """)
  void aDayIsCompleteWhenTheArithmeticSaysSoAndNeverThroughAnOutage(
      String partition, String buffer) {
    Database database = newDatabase(descriptor(partition, buffer));
    Set<String> verdicts = new HashSet<>();
    List<Event> seen = new ArrayList<>();
    Instant outage = FIRST.plus(Duration.ofHours(11 * 24 + 2));
    for (int hours : List.of(100, 200, 255, 266, 300, 340)) {
      Instant now = FIRST.plus(Duration.ofHours(hours));
      database.advanceTo(now);
      List<Event> fresh =
          EVENTS.stream()
              .filter(
                  each ->
                      each.arrived().isBefore(now)
                          && each.arrived().isBefore(outage)
                          && !seen.contains(each))
              .toList();
      seen.addAll(fresh);
      // Each batch has a copy, and a row whose stamp lies in the future.
      database.run(
          "INSERT raw.t (id, happened, received_at) VALUES (-1, '2030-01-01', '2030-01-01')"
              + Stream.concat(fresh.stream(), fresh.stream().limit(1))
                  .map(
                      each ->
                          ", ("
                              + EVENTS.indexOf(each)
                              + ", "
                              + Sandboxes.literal(each.happened())
                              + ", "
                              + Sandboxes.literal(each.arrived())
                              + ")")
                  .collect(joining()));
      LocalDate today = now.atZone(ZONE).toLocalDate();
      List<String> days =
          Sandboxes.strings(
              database,
              "SELECT FORMAT('%t %d %t %t', event_date, row_count, CAST(ROUND(expected_share * 1e6)"
                  + " AS INT64), is_complete) FROM raw.t_completeness ORDER BY event_date");
      assertThat(days)
          .isEqualTo(
              now.minus(Duration.ofDays(5))
                  .atZone(ZONE)
                  .toLocalDate()
                  .datesUntil(today.plusDays(1))
                  .map(
                      day ->
                          expected(seen, day, buffer.equals("none") ? Duration.ofDays(7) : BUFFER))
                  .toList());
      assertThat(days)
          .filteredOn(day -> endOf(LocalDate.parse(day.substring(0, 10))).isAfter(outage))
          .noneMatch(day -> day.endsWith("true"));
      days.forEach(day -> verdicts.add(day.contains("NULL") + day.substring(day.lastIndexOf(' '))));
    }
    assertThat(verdicts).contains("true false", "false false", "false true");
  }

  @Test
  void anEmptyTableHasEveryDayAndNoneIsComplete() {
    assertThat(
            Sandboxes.strings(
                newDatabase(
                    "{table: ga.events_*, preset: ga4, views_in: mart, late_data: {completeness:"
                        + " 99%, recent: 9d}}"),
                "SELECT FORMAT('%d %t %t', row_count, expected_share, is_complete) FROM"
                    + " mart.events_completeness"))
        .hasSize(10)
        .containsOnly("0 NULL false");
  }

  @Test
  void theProfileSaysWhenADayIsComplete() {
    Sandboxes.build(folder, descriptor("{by: received_at}", "3d"));
    StagedFiles.write(
        folder.resolve("rows.csv"),
        EVENTS.stream()
            .map(each -> EVENTS.indexOf(each) + "," + each.happened() + "," + each.arrived())
            .collect(joining("\n", "id,happened,received_at\n", "")));
    Recorder console = new Recorder();
    RunProfile.run(
        Workspace.of(folder, null, null),
        new ProfileRequest(
            null,
            folder.resolve("rows.csv"),
            null,
            null,
            "95%",
            "1GB",
            ReportFormat.JSON,
            folder.resolve("report.html")),
        null,
        LocalSandbox::new,
        console);
    double exact =
        EVENTS.stream()
            .map(each -> Duration.between(endOf(each.day()), each.arrived()).toSeconds())
            .sorted(Comparator.reverseOrder())
            .toList()
            .get(EVENTS.size() / 20);
    assertThat(
            Double.valueOf(
                Documents.json("profile", console.messages().get(0)).text("day_complete_after_s")))
        .isPositive()
        .isBetween(exact, exact * 1.02);
    assertThat(folder.resolve("report.html"))
        .content()
        .contains("A day in America/New_York has 95% of its rows");
  }

  /**
   * The outage starts at noon of 11 March. Afterwards live rows come at once, and the backlog as
   * given.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          nothing of the backlog yet            | 4d | 20  | FALSE            | 0   | false
          the backlog in order, up to 8 pm      | 4d | 20  | i < 11 * 48 - 8  | 120 | false
          two thirds of it, and still coming    | 4d | 20  | MOD(i, 3) > 0    | 0   | false
          half of it, and no more for now       | 4d | 20  | MOD(i, 2) > 0    | 120 | false
          an outage longer than the buffer       | 3h | 20  | FALSE            | 0   | false
          an outage of many days                | 4d | 130 | FALSE            | 0   | false
          all of it                             | 4d | 20  | TRUE             | 120 | true
          a hole that the buffer has outlasted  | 3h | 20  | FALSE            | 240 | true
          """)
  void aDayThatAnOutageTouchedWaitsForItsBacklog(
      String story, String buffer, int hours, String drained, int minutesSince, boolean complete) {
    Database database =
        newDatabase(descriptor("{by: received_at}", buffer).replace("recent: 5d", "recent: 8d"));
    Instant outage = FIRST.plus(Duration.ofHours(10 * 24 + 12));
    Instant back = outage.plus(Duration.ofHours(hours));
    database.advanceTo(back.plus(Duration.ofMinutes(minutesSince)));
    database.run(
        """
        INSERT raw.t (happened, received_at)
        SELECT time, IF(time < %1$s, time, GREATEST(time, %2$s))
        FROM UNNEST(GENERATE_ARRAY(0, 800)) AS i, UNNEST([TIMESTAMP_ADD(%3$s, INTERVAL 30 * i MINUTE)]) AS time
        WHERE time <= CURRENT_TIMESTAMP() AND (time < %1$s OR time >= %2$s OR %4$s)
        """
            .formatted(
                Sandboxes.literal(outage),
                Sandboxes.literal(back),
                Sandboxes.literal(FIRST),
                drained));

    assertThat(
            Sandboxes.strings(
                database,
                "SELECT FORMAT('%t', is_complete) FROM raw.t_completeness WHERE event_date IN"
                    + " ('2025-03-10', '2025-03-11') ORDER BY event_date"))
        .as(story)
        .containsExactly("true", String.valueOf(complete));
  }
}
