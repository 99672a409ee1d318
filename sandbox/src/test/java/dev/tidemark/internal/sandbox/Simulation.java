package dev.tidemark.internal.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sandbox.script.Blueprint;
import dev.tidemark.internal.sandbox.script.Database;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * One seeded history of a consumer: slow commits, copies, commits on a window's edge, repeated
 * runs, long pauses, failures, races, catching up and replays. The rollups are compared with plain
 * Java after every commit, and the target and the log at the end.
 */
final class Simulation {
  private static final Duration LAG = Duration.ofMinutes(1);

  /** About as many statements as one window takes. */
  private static final int LONGEST_CALL = 45;

  private static final String CALL = "CALL raw.t_copy()";

  private final Build build;
  private final Dedupe dedupe;
  private final Database database;
  private final Random random;
  private final List<Event> committed = new ArrayList<>();
  private final Set<Integer> givenUp = new HashSet<>();
  private final List<String> faults = new ArrayList<>();
  private final Map<Integer, Instant> happened = new HashMap<>();

  /** A row. Its number is unique and grows; its id may repeat, or be missing. */
  private record Event(int number, String id, Instant committedAt) {}

  /** A script that dies, so that no handler runs. */
  private static final class Crash extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  /** {@code keep} is first, last, or none for a table without {@code dedupe}. */
  static String descriptor(String start, String keep) {
    return """
    table: raw.t
    columns: [{name: n, type: INT64}, {name: id, type: STRING}, {name: happened, type: TIMESTAMP}]
    ingestion_time: ingested_at
    partition: {}
    event_time: {original: happened, sent: none, received: ingested_at, time_zone: Asia/Kolkata}
    dedupe: %s
    appends:
      consumers:
        - {name: copy, into: mart.t, lag: 1m, max_window: 2d, start: %s, partition_by: event_time, rollups: [
            {into: mart.sums, measures: [{name: a, type: INT64, sql: SUM(n)}, {name: b, type: INT64, sql: MAX(n)}]},
            {into: mart.keys, measures: [{name: a, type: INT64, sql: COUNT(DISTINCT id)}, {name: b, type: INT64, sql: COUNT(*)}]}]}
    """
        .formatted(
            keep.equals("none") ? keep : "{key: id, order_by: n, within: 400d, keep: " + keep + "}",
            start);
  }

  Simulation(Build build, long seed) {
    this.build = build;
    this.dedupe = build.project().descriptors().get(0).dedupe();
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.database =
        new Database(
            new Blueprint(
                build, new Zone(random.nextBoolean() ? "Asia/Kolkata" : "America/Los_Angeles")),
            Sandboxes.START);
  }

  /** What went wrong in a random history; empty if nothing did. */
  List<String> playRandomHistory() {
    for (int step = 0; step < 8; step++) {
      switch (random.nextInt(11)) {
        case 0 -> pass(Duration.ofHours(random.nextInt(20)));
        case 1 -> {
          call();
          pass(Duration.ofDays(3));
          commit();
          call();
        }
        case 2, 3 -> commitAroundTheEdge();
        case 4 -> failAfter(random.nextInt(LONGEST_CALL), random.nextBoolean());
        case 5 -> race(random.nextInt(LONGEST_CALL), random.nextInt(LONGEST_CALL));
        case 6 -> callWhileRowsArrive();
        case 7 -> stopAndCatchUp();
        case 8, 9 -> replay();
        default -> call();
      }
      commit();
      pass(Duration.ofSeconds(random.nextInt(4) * 40L));
    }
    return finish();
  }

  /** Leaves rows waiting for a first call, or for a later one. */
  Simulation prepared(boolean first) {
    commit();
    pass(Duration.ofHours(1));
    if (!first) {
      call();
      commit();
      pass(Duration.ofHours(1));
    }
    return this;
  }

  /** A slow insert: its ingestion time is when it began, up to ten minutes before it commits. */
  private void commit() {
    Event event =
        new Event(
            committed.size(),
            random.nextInt(4) == 0 ? null : "k" + random.nextInt(committed.size() + 1),
            database.now());
    happened.put(event.number(), database.now().minus(Duration.ofHours(random.nextInt(60))));
    database.run(
        "INSERT raw.t (happened, n, id, ingested_at) VALUES ("
            + Sandboxes.literal(happened.get(event.number()))
            + ", "
            + event.number()
            + ", "
            + (event.id() == null ? "NULL" : "'" + event.id() + "'")
            + ", "
            + Sandboxes.literal(database.now().minusSeconds(random.nextInt(600)))
            + ")");
    committed.add(event);
  }

  private void pass(Duration duration) {
    database.advanceTo(database.now().plus(duration));
  }

  private void call() {
    run(CALL, statement -> {});
  }

  private void run(String script, Database.Observer observer) {
    run(script, Map.of(), observer);
  }

  private void run(String script, Map<String, Instant> parameters, Database.Observer observer) {
    database.run(
        script,
        parameters,
        statement -> {
          if (statement.is("CommitStatement")) {
            faults.addAll(Audit.rollups(database));
          }
          observer.after(statement);
        });
  }

  /** A replay of a random range, which may die, or pause while a call runs. */
  private void replay() {
    pass(LAG.multipliedBy(2));
    call();
    commit();
    Instant start = database.now().minus(Duration.ofHours(random.nextInt(100)));
    Instant end = start.plus(Duration.ofHours(1 + random.nextInt(60)));
    Map<String, Instant> range = Map.of("replay_start", start, "replay_end", end);
    Consumer<Database.Observer> script = observer -> run(script("replay"), range, observer);
    int replays = Audit.replays(database);
    if (random.nextBoolean()) {
      fail(script, random.nextInt(LONGEST_CALL + 20), random.nextBoolean());
    } else {
      pass(LAG.multipliedBy(2));
      boolean replayFirst = random.nextBoolean();
      PausedScript first =
          new PausedScript(
              random.nextInt(LONGEST_CALL), replayFirst ? script : pause -> run(CALL, pause));
      new PausedScript(Integer.MAX_VALUE, replayFirst ? pause -> run(CALL, pause) : script)
          .finish();
      first.finish();
    }
    // A replay also delivers the rows without a key that a catch-up had to leave out.
    if (Audit.replays(database) > replays) {
      givenUp.removeIf(
          number -> !happened.get(number).isBefore(start) && happened.get(number).isBefore(end));
    }
  }

  /** Windows end on a whole millisecond. Rows commit just before, on and just after that end. */
  private void commitAroundTheEdge() {
    Duration tick = Duration.ofNanos(1000);
    Instant edge = database.now().truncatedTo(ChronoUnit.MILLIS).plusMillis(2);
    database.advanceTo(edge.minus(tick));
    for (int i = 0; i < 3; i++) {
      commit();
      pass(tick);
    }
    database.advanceTo(edge.plus(LAG).plus(tick.multipliedBy(random.nextInt(1000))));
    call();
  }

  private void callWhileRowsArrive() {
    run(
        CALL,
        statement -> {
          pass(Duration.ofSeconds(10));
          if (random.nextInt(8) == 0) {
            commit();
          }
        });
  }

  /** The consumer rests for longer than time travel. Only a key lets it catch up. */
  private void stopAndCatchUp() {
    if (dedupe == null) {
      return;
    }
    pass(LAG.multipliedBy(2));
    call();
    int delivered = committed.size();
    IntStream.range(0, 3).forEach(unused -> commit());
    pass(Duration.ofDays(8));
    assertThatThrownBy(this::call).hasMessageContaining("run t_copy_catch_up.sql");
    committed.stream()
        .skip(delivered)
        .filter(event -> event.id() == null)
        .forEach(event -> givenUp.add(event.number()));
    commit();
    if (fail(
        observer -> run(script("catch_up"), observer), random.nextInt(30), random.nextBoolean())) {
      // A failure after the commit leaves nothing to catch up with, until time has passed.
      pass(Duration.ofSeconds(1));
      run(script("catch_up"), statement -> {});
    }
  }

  private String script(String suffix) {
    return build.artifacts().stream()
        .filter(each -> each.path().equals("raw/t_copy_" + suffix + ".sql"))
        .findFirst()
        .orElseThrow()
        .sql();
  }

  /** True if the call got as far as that statement. */
  boolean failAfter(int statements, boolean crash) {
    return fail(observer -> run(CALL, observer), statements, crash);
  }

  private boolean fail(Consumer<Database.Observer> script, int statements, boolean crash) {
    AtomicInteger left = new AtomicInteger(statements);
    try {
      script.accept(
          statement -> {
            if (left.getAndDecrement() == 0) {
              throw crash ? new Crash() : new SqlError("injected");
            }
          });
    } catch (Crash | SqlError e) {
      assertThat(e instanceof Crash || e.getMessage().equals("injected"))
          .as("the first error is raised, not %s", e)
          .isTrue();
      return true;
    }
    assertThat(left.get()).as("a failure is never swallowed").isNotNegative();
    return false;
  }

  /** Pauses one call, then another that starts later, then lets them end in that order. */
  boolean race(int firstPause, int secondPause) {
    PausedScript first = new PausedScript(firstPause, pause -> run(CALL, pause));
    pass(Duration.ofSeconds(90));
    commit();
    PausedScript second = new PausedScript(secondPause, pause -> run(CALL, pause));
    boolean reached = first.finish();
    second.finish();
    return reached;
  }

  List<String> finish() {
    pass(LAG.multipliedBy(2));
    call();
    List<String> delivered = Sandboxes.strings(database, "SELECT CAST(n AS STRING) FROM mart.t");
    faults.addAll(Audit.log(database, committed.stream().map(Event::committedAt).toList()));
    for (Event event : committed) {
      int surplus =
          Collections.frequency(delivered, String.valueOf(event.number()))
              - (isKept(event) ? 1 : 0);
      if (surplus != 0) {
        faults.add(event + (surplus > 0 ? " doubled" : " lost"));
      }
    }
    return faults;
  }

  private boolean isKept(Event event) {
    if (dedupe == null || event.id() == null) {
      return !givenUp.contains(event.number());
    }
    List<Event> copies = committed.stream().filter(each -> event.id().equals(each.id())).toList();
    return event.equals(copies.get(dedupe.keep() == Dedupe.Keep.FIRST ? 0 : copies.size() - 1));
  }
}
