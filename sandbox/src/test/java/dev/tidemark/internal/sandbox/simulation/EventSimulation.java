package dev.tidemark.internal.sandbox.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.delivery.script.ConsumerSql;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Literals;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * One seeded history of a consumer: slow commits, copies, commits on a window's edge, repeated
 * runs, long pauses, failures, races, lost working tables, catching up and replays. After every
 * commit, each table is compared with the {@link Oracle}.
 */
final class EventSimulation extends Simulation {
  private static final Duration LAG = Duration.ofMinutes(1);

  private final Pipeline pipeline;
  private final Oracle oracle;

  /** The oracle for each state that the other tables have had, by when that began. */
  private final NavigableMap<Instant, Oracle> oracles = new TreeMap<>();

  private final List<Event> committed = new ArrayList<>();

  /** Half of the histories have next to no row without a key, since one stops a catch-up. */
  private final boolean prefersKeys;

  /** Whether the audit runs after every commit too. */
  boolean audits;

  EventSimulation(Build build, Pipeline pipeline, long seed) {
    super(build, seed);
    this.pipeline = pipeline;
    this.oracle = new Oracle(pipeline);
    oracles.put(Instant.MIN, oracle);

    this.prefersKeys = seed % 2 == 0;
  }

  @Override
  List<String> play() {
    for (int step = 0; step < 8 && faults.isEmpty(); step++) {
      switch (random.nextInt(12)) {
        case 0 -> pass(Duration.ofHours(random.nextInt(20)));
        case 1 -> {
          call();
          pass(Duration.ofDays(3));
          commit();
          call();
        }
        case 2, 3 -> commitAroundTheEdge();
        case 4 -> fail(nextCall());
        case 5 -> raceACall(nextCall());
        case 6 -> callWhileRowsArrive();
        case 7 -> stopAndCatchUp();
        case 8, 9 -> replay();
        case 10 -> loseATable();
        default -> call();
      }
      commit();
      changeOtherTables();
      pass(Duration.ofSeconds(random.nextInt(4) * 40L));
    }
    finish();
    for (int i = 0; i < 3 && faults.isEmpty() && audits && !pipeline.startsNow(); i++) {
      seen.add(plantAndRepair(i));
    }
    return faults;
  }

  /** Leaves rows waiting for a first call, or for a later one. */
  EventSimulation prepared(boolean first) {
    commit();
    pass(Duration.ofHours(1));
    if (!first) {
      call();
      commit();
      pass(Duration.ofHours(1));
    }
    return this;
  }

  /** One insert of up to three rows. */
  @Override
  void commit() {
    int before = committed.size();
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      Event event = Event.random(random, committed, database.now());
      for (int tries = 0; prefersKeys && tries < 5 && !oracle.hasKey(event); tries++) {
        event = Event.random(random, committed, database.now());
      }
      committed.add(event);
    }
    database.run(Event.insert(committed.subList(before, committed.size())));
  }

  /**
   * Empties a table that the next call must fill again. The keys come back exactly only if the
   * target or the source still shows them.
   */
  private void loseATable() {
    boolean exact = pipeline.carriesOrder() && !(pipeline.filters() && pipeline.startsNow());
    BoundConsumer consumer = plan().consumer();
    List<Table> tables =
        Stream.concat(
                consumer.rollups().stream().map(Rollup::table), plan().workingTables().stream())
            .filter(table -> exact || !table.name().name().matches(".*_(keys|packs)"))
            .toList();
    if (!tables.isEmpty()) {
      database.run(
          "TRUNCATE TABLE " + Identifiers.quote(tables.get(random.nextInt(tables.size())).name()));
    }
  }

  @Override
  List<String> compare() {
    if (audits) {
      expectNoFindings(ALL);
    }
    return lastOracle().faults(database, delivered());
  }

  private List<Event> delivered() {
    Instant watermark = Oracle.watermark(database);
    return committed.stream().filter(event -> event.committedAt().isBefore(watermark)).toList();
  }

  /** A replay of a random range, which may die, or pause while a call runs. */
  private void replay() {
    pass(LAG.multipliedBy(2));
    call();
    commit();
    if (!pipeline.layout().canReplay()) {
      return;
    }
    Instant start = database.now().minus(Duration.ofHours(random.nextInt(100)));
    Instant end = start.plus(Duration.ofHours(1 + random.nextInt(60)));
    if (random.nextInt(4) == 0 && pipeline.copies() != null) {
      loseATable();
    }
    Map<String, Instant> range = Map.of("replay_start", start, "replay_end", end);
    if (random.nextBoolean()) {
      fail(script("replay"), range, anyStatement(), random.nextBoolean());
    } else {
      pass(LAG.multipliedBy(2));
      List<String> scripts =
          random.nextBoolean()
              ? List.of(script("replay"), nextCall())
              : List.of(nextCall(), script("replay"));
      PausedScript first =
          new PausedScript(anyStatement(), pause -> run(scripts.get(0), range, pause));
      new PausedScript(Integer.MAX_VALUE, pause -> run(scripts.get(1), range, pause)).finish();
      first.finish();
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
        nextCall(),
        ALL,
        statement -> {
          pass(Duration.ofSeconds(10));
          if (random.nextInt(25) == 0) {
            commit();
            changeOtherTables();
          }
        });
  }

  /**
   * The consumer rests for longer than time travel. It catches up by key, or else by a replay of
   * all history.
   */
  private void stopAndCatchUp() {
    pass(LAG.multipliedBy(2));
    call();
    commit();
    pass(Duration.ofDays(8));
    assertThatThrownBy(this::call).hasMessageContaining("older than the 7 days of time travel");
    commit();
    pass(LAG.multipliedBy(2));
    boolean byKey =
        pipeline.copies() != null
            && oracles.lastEntry().getValue().target(committed).stream().allMatch(oracle::hasKey);
    if (!byKey && pipeline.copies() != null) {
      assertThatThrownBy(() -> database.run(script("catch_up")))
          .hasMessageContaining("Rows without a key");
    }
    String script = script(byKey ? "catch_up" : "replay");
    if (fail(script)) {
      // A failure after the commit leaves nothing to catch up with, until time has passed.
      pass(Duration.ofSeconds(1));
      run(script);
    }
  }

  List<String> finish() {
    pass(LAG.multipliedBy(2));
    call();
    assertThat(Oracle.watermark(database))
        .isAfter(committed.get(committed.size() - 1).committedAt());
    faults.addAll(oracle.logFaults(database, committed));
    Instant start = database.now().minus(Duration.ofHours(random.nextInt(100)));
    if (audits) {
      expectNoFindings(
          Map.of(
              "audit_start",
              start,
              "audit_end",
              start.plus(Duration.ofHours(1 + random.nextInt(60)))));
    }
    faults.addAll(Oracle.traces(database, build, lastOracle().erased()));
    return faults;
  }

  /** Lists an owner, or sets, changes or removes a rate. */
  private void changeOtherTables() {
    if (pipeline.extras().isEmpty()) {
      return;
    }
    Oracle before = oracles.lastEntry().getValue();
    Set<String> erased = new HashSet<>(before.erased());
    Map<String, Long> rates = new HashMap<>(before.rates());
    pass(Duration.ofMillis(1));
    if (pipeline.has(Pipeline.Extra.ERASES) && erased.size() < 2 && random.nextInt(3) == 0) {
      String owner = "person" + random.nextInt(4);
      erased.add(owner);
      database.run("INSERT raw.erased VALUES ('" + owner + "'), (NULL)");
    }
    if (pipeline.has(Pipeline.Extra.FOLLOWS) && random.nextBoolean()) {
      String status = random.nextInt(3) == 0 ? "test" : "paid";
      long rate = random.nextInt(4);
      database.run(
          rate == 0
              ? "DELETE raw.rates WHERE status = '" + status + "'"
              : rates.containsKey(status)
                  ? "UPDATE raw.rates SET rate = " + rate + " WHERE status = '" + status + "'"
                  : "INSERT raw.rates VALUES ('" + status + "', " + rate + ")");
      rates.compute(status, (unused, old) -> rate == 0 ? null : rate);
    }
    oracles.put(database.now(), new Oracle(pipeline, erased, rates));
  }

  /** For the other tables as they were when the last commit read them. */
  private Oracle lastOracle() {
    Instant read = stored("looked_up_at");
    return read == null ? oracle : oracles.floorEntry(read).getValue();
  }

  /**
   * Loses, doubles or edits one row of one table. The audit must name its day there and nothing
   * else, and a repair must undo it. Returns the table.
   */
  private String plantAndRepair(int round) {
    List<Table> tables =
        Stream.concat(plan().consumer().results().stream(), Stream.ofNullable(plan().rejected()))
            .filter(table -> !Oracle.rows(database, table.name().toString()).isEmpty())
            .toList();
    if (tables.isEmpty()) {
      return "none";
    }
    Table table =
        tables.get(List.of(tables.size() - 1, 0, random.nextInt(tables.size())).get(round));
    boolean isTarget = table.equals(plan().consumer().target());
    boolean isRollup = table.column("period") != null;
    String name = table.name().brief();
    String everyRow =
        !table.requiresFilter()
            ? "TRUE"
            : pipeline.layout() == Pipeline.Layout.BY_MONTH
                ? "(event_date > '1900-01-01' OR event_date IS NULL)"
                : "_PARTITIONTIME > '1900-01-01'";
    String time =
        isTarget
            ? (pipeline.layout() == Pipeline.Layout.BY_ARRIVAL ? "ingested_at" : "timestamp")
            : isRollup ? "period" : "row_time";
    String day =
        table.column(time).kind() == TypeKind.DATE
            ? time
            : "DATE(" + time + ", '" + Pipeline.ZONE + "')";
    List<String> rows =
        Sandboxes.strings(
            database,
            "SELECT FORMAT('%s|%s', IFNULL(CAST("
                + day
                + " AS STRING), 'null'), TO_JSON_STRING(t)) FROM "
                + name
                + " AS t WHERE "
                + everyRow);
    String[] victim = rows.get(random.nextInt(rows.size())).split("\\|", 2);
    String chosen =
        " AS t WHERE " + everyRow + " AND TO_JSON_STRING(t) = " + Literals.string(victim[1]);
    String columns = Identifiers.list(table.columns().stream().map(Column::name).toList());
    String measure = table.columns().get(table.columns().size() - 1).name();
    int harm = random.nextInt(3);
    database.run(
        switch (harm) {
          case 0 -> "DELETE " + name + chosen;
          case 1 ->
              "INSERT " + name + " (" + columns + ") SELECT " + columns + " FROM " + name + chosen;
          default ->
              "UPDATE "
                  + name
                  + chosen.replace(
                      " AS t WHERE",
                      " AS t SET "
                          + (isTarget
                              ? "amount = 12345"
                              : isRollup ? measure + " = 12345" : "failed_checks = ['other']")
                          + " WHERE");
        });
    assertThat(audit(ALL))
        .containsExactly(name + " " + victim[0] + List.of(" 1 0", " 0 1", " 1 1").get(harm));
    String repair = repair(!isRollup);
    // Without a key, nothing tells a row that was doubled or edited here from one that the source
    // has lost.
    run(isTarget && harm > 0 ? ConsumerSql.allowingFewer(repair) : repair);
    assertThat(faults).isEmpty();
    return isTarget ? "target" : isRollup ? "rollup" : "rejected";
  }
}
