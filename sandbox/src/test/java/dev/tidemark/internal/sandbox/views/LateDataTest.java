package dev.tidemark.internal.sandbox.views;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.sandbox.InBothZones;
import dev.tidemark.internal.sandbox.NeedsEngine;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.sandbox.script.Database;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the range function and the recent view on seeded rows, for every kind of partition. */
@NeedsEngine
class LateDataTest extends InBothZones {

  private record Row(String id, String key, Instant event, Instant arrival, boolean streaming) {}

  /** A table whose margins are not whole partitions, in a time that spans several of them. */
  private record Setup(String by, String type, Partition.Granularity granularity, Random random) {
    Duration step() {
      return granularity.length().dividedBy(4);
    }

    Duration buffer() {
      return step().multipliedBy(5);
    }

    Duration early() {
      return step().multipliedBy(3);
    }

    /** Mostly on a grid, so that edges are hit exactly or missed by a microsecond. */
    Instant time() {
      return Sandboxes.START
          .plus(step().multipliedBy(random.nextInt(24)))
          .plusNanos(1000L * (random.nextInt(3) - 1));
    }

    /** What the partition column holds for a row that arrives at this time. */
    Instant stored(Instant time) {
      return type.equals("DATE") ? time.truncatedTo(ChronoUnit.DAYS) : time;
    }

    boolean withinMargins(Row row, Instant event) {
      return !row.arrival().isBefore(event.minus(early()))
          && !row.arrival().isAfter(event.plus(buffer()));
    }
  }

  static Stream<Arguments> partitions() {
    return Arrays.stream(Partition.Granularity.values())
        .flatMap(
            unit ->
                Stream.of(
                        "_PARTITIONTIME TIMESTAMP",
                        "received_at TIMESTAMP",
                        "ingested_at TIMESTAMP",
                        "received_at DATETIME",
                        "received_at DATE",
                        "original_timestamp TIMESTAMP")
                    .filter(
                        column -> !(column.endsWith("DATE") && unit == Partition.Granularity.HOUR))
                    .map(
                        column ->
                            Arguments.of(
                                column.split(" ", -1)[0], column.split(" ", -1)[1], unit)));
  }

  private Database load(Setup setup, String dedupe, List<Row> rows) {
    Database database =
        newDatabase(
            "table: raw.t\n"
                + "ingestion_time: ingested_at\n"
                + "event_time: {sent: none}\n"
                + "columns: [{name: id, type: STRING}, {name: k, type: STRING}, {name:"
                + " original_timestamp, type: TIMESTAMP}, {name: received_at, type: "
                + setup.type()
                + "}]\n"
                + ("partition: {by: "
                    + setup.by()
                    + ", granularity: "
                    + setup.granularity()
                    + ", require_filter: true}\n")
                + ("late_data: {buffer: "
                    + setup.buffer().toSeconds()
                    + "s, early: "
                    + setup.early().toSeconds()
                    + "s, recent: "
                    + setup.step().toSeconds() * 14
                    + "s}\n")
                + dedupe);
    boolean pseudo = setup.by().startsWith("_");
    String values =
        rows.stream()
            .map(
                row -> {
                  String arrival = Sandboxes.literal(row.arrival());
                  String stamp = Sandboxes.literal(row.streaming() ? null : row.arrival());
                  return "('"
                      + row.id()
                      + "', "
                      + (row.key() == null ? "NULL" : "'" + row.key() + "'")
                      + ", "
                      + Sandboxes.literal(row.event())
                      + ", "
                      + (setup.type().equals("TIMESTAMP")
                          ? arrival
                          : setup.type() + "(" + arrival + ", 'UTC')")
                      + ", "
                      + stamp
                      + (pseudo ? ", " + stamp : "")
                      + ")";
                })
            .collect(joining(", "));
    database.run(
        "INSERT raw.t (id, k, original_timestamp, received_at, ingested_at"
            + (pseudo ? ", _PARTITIONTIME" : "")
            + ") VALUES "
            + values);
    return database;
  }

  private static List<String> between(
      Database database, String column, Instant start, Instant end) {
    return Sandboxes.strings(
        database,
        "SELECT "
            + column
            + " FROM raw.t_between("
            + Sandboxes.literal(start)
            + ", "
            + Sandboxes.literal(end)
            + ")");
  }

  @ParameterizedTest
  @MethodSource("partitions")
  void everyRowWithinTheMarginsIsReturnedAndNoneOutsideTheRange(
      String by, String type, Partition.Granularity granularity) {
    Setup setup =
        new Setup(by, type, granularity, new Random(Objects.hash(by, type, granularity.name())));
    List<Row> rows =
        IntStream.range(0, 200)
            .mapToObj(
                i -> new Row("r" + i, null, setup.time(), setup.stored(setup.time()), i % 10 == 0))
            .toList();
    Database database = load(setup, "", rows);
    Predicate<Row> promised =
        row ->
            by.startsWith("original")
                || setup.withinMargins(row, row.event())
                || (row.streaming() && !by.startsWith("received"));
    BiConsumer<List<String>, Predicate<Instant>> verify =
        (found, range) -> {
          List<Row> inRange = rows.stream().filter(row -> range.test(row.event())).toList();
          assertThat(found)
              .doesNotHaveDuplicates()
              .isSubsetOf(inRange.stream().map(Row::id).toList())
              .containsAll(inRange.stream().filter(promised).map(Row::id).toList());
        };
    for (int i = 0; i < 8; i++) {
      Instant start = setup.time();
      Instant end = start.plus(setup.step().multipliedBy(1 + i));
      verify.accept(
          between(database, "id", start, end),
          event -> !event.isBefore(start) && event.isBefore(end));
    }
    database.advanceTo(Sandboxes.START.plus(setup.step().multipliedBy(23)));
    Instant since = database.now().minus(setup.step().multipliedBy(14));
    List<String> recent = Sandboxes.strings(database, "SELECT id FROM raw.t_recent");
    assertThat(recent).isNotEmpty();
    verify.accept(recent, event -> !event.isBefore(since));
  }

  @ParameterizedTest
  @MethodSource("partitions")
  void adjacentRangesAddUpWithNoKeyTwice(
      String by, String type, Partition.Granularity granularity) {
    Setup setup =
        new Setup(by, type, granularity, new Random(Objects.hash(by, type, granularity.name())));
    List<Row> rows = new ArrayList<>();
    Set<String> wanted = new HashSet<>();
    while (wanted.size() < 60) {
      String key = wanted.size() % 10 == 0 ? null : "k" + wanted.size();
      Instant shared = setup.time();
      List<Row> copies =
          IntStream.range(0, 1 + setup.random().nextInt(3))
              .mapToObj(
                  i ->
                      new Row(
                          "r" + (rows.size() + i),
                          key,
                          by.startsWith("original") ? shared : setup.time(),
                          setup.stored(setup.time()),
                          false))
              .toList();
      if (copies.stream()
          .allMatch(
              copy ->
                  copies.stream().allMatch(other -> setup.withinMargins(copy, other.event())))) {
        rows.addAll(copies);
        copies.forEach(copy -> wanted.add(key == null ? copy.id() : key));
      }
    }
    Database database =
        load(
            setup,
            "dedupe: {key: k, keep: "
                + (granularity.compareTo(Partition.Granularity.DAY) > 0 ? "last" : "first")
                + "}",
            rows);
    List<Instant> cuts = new ArrayList<>(Stream.generate(setup::time).limit(7).toList());
    cuts.addAll(
        List.of(
            Sandboxes.START.minusSeconds(1), Sandboxes.START.plus(setup.step().multipliedBy(25))));
    Collections.sort(cuts);
    List<String> pieces =
        IntStream.range(1, cuts.size())
            .boxed()
            .flatMap(i -> between(database, "IFNULL(k, id)", cuts.get(i - 1), cuts.get(i)).stream())
            .toList();
    assertThat(pieces)
        .containsExactlyInAnyOrderElementsOf(wanted)
        .containsExactlyInAnyOrderElementsOf(
            between(database, "IFNULL(k, id)", cuts.get(0), cuts.get(cuts.size() - 1)));
  }
}
