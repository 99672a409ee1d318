package dev.tidemark.internal.sandbox.simulation;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.sandbox.storage.StoredTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One seeded history of a change log's consumer, with failures, races, catching up and replays.
 * After every commit, its tables are compared with one sorted pass.
 */
final class LogSimulation extends Simulation {

  private final LogPipeline pipeline;

  private final boolean inPlace;
  private final List<Change> committed = new ArrayList<>();
  private final NavigableMap<Instant, Set<String>> erased =
      new TreeMap<>(Map.of(Instant.MIN, new HashSet<>()));

  LogSimulation(Build build, LogPipeline pipeline, long seed) {
    super(build, seed);
    this.pipeline = pipeline;

    this.inPlace = pipeline.has(LogPipeline.Trait.IN_PLACE);
  }

  @Override
  List<String> play() {
    pass(Duration.ofHours(1));
    if (inPlace) {
      // The versions from before a first call are not known, so there are none.
      call();
    }
    for (int step = 0; step < 6 && faults.isEmpty(); step++) {
      commit();
      pass(Duration.ofHours(random.nextInt(8) == 0 ? 30 : 1));
      switch (random.nextInt(9)) {
        case 0 -> fail(nextCall());
        case 1, 2 -> raceACall(random.nextBoolean() ? nextCall() : script("replay"));
        case 3 -> catchUp();
        default -> call();
      }
    }
    pass(Duration.ofHours(1));
    call();
    if (!inPlace) {
      faults.addAll(pipeline.faultsOfView(database, committed, erased.lastEntry().getValue()));
    }
    expectNoFindings(ALL);
    checkBookkeeping();
    return faults;
  }

  /** The same without the other scripts. */
  List<String> playCalls() {
    for (int step = 0; step < 3; step++) {
      commit();
      pass(Duration.ofHours(1));
      call();
    }
    return faults;
  }

  @Override
  void commit() {
    List<Change> batch = new ArrayList<>();
    for (int left = 2 + random.nextInt(6); left > 0; left--) {
      boolean copies = !inPlace && !committed.isEmpty() && random.nextInt(4) == 0;
      Change change =
          (copies
                  ? committed.get(random.nextInt(committed.size()))
                  : Change.random(random, committed.size()))
              .committed(database.now());
      if (inPlace) {
        applyInPlace(change);
      } else {
        committed.add(change);
        batch.add(change);
      }
    }
    if (!inPlace) {
      database.run(
          batch.stream()
              .map(Change::values)
              .collect(
                  joining(
                      ", ",
                      "INSERT raw.t (id, lsn, tag, op, status, amount, note, owner, made_at) VALUES"
                          + " ",
                      "")));
    }
    if (pipeline.has(LogPipeline.Trait.ERASES) && erased.size() < 3 && random.nextInt(3) == 0) {
      String owner = "person" + random.nextInt(4);
      database.run("INSERT raw.erased VALUES ('" + owner + "')");
      erased.put(
          database.now(),
          Stream.concat(erased.lastEntry().getValue().stream(), Stream.of(owner))
              .collect(Collectors.toCollection(HashSet::new)));
    }
  }

  private void applyInPlace(Change drawn) {
    Change change =
        new Change(
            requireNonNullElse(drawn.id(), "k0"),
            (long) committed.size(),
            drawn.tag(),
            drawn.deletes(),
            drawn.status(),
            drawn.amount(),
            drawn.note(),
            drawn.owner(),
            drawn.at(),
            drawn.committedAt());
    String chosen = " WHERE t.id = '" + change.id() + "'";
    database.run(
        change.deletes()
            ? "DELETE raw.t AS t" + chosen
            : !Oracle.cells(database, "raw.t", "id").contains(change.id())
                ? "INSERT raw.t VALUES " + change.values()
                : "UPDATE raw.t AS t SET lsn = n.lsn, tag = n.tag, status = n.status, amount ="
                    + " n.amount, note = n.note, owner = n.owner, made_at = n.made_at FROM"
                    + " UNNEST(ARRAY<STRUCT<id STRING, lsn INT64, tag STRING, op STRING, status"
                    + " STRING, amount INT64, note STRING, owner STRING, made_at TIMESTAMP>>["
                    + change.values()
                    + "]) AS n"
                    + chosen);
    committed.add(change);
    pass(Duration.ofSeconds(1));
  }

  @Override
  List<String> compare() {
    Instant watermark = stored("watermark");
    return pipeline.faults(
        database,
        committed.stream().filter(each -> each.committedAt().isBefore(watermark)).toList(),
        lastErased());
  }

  private Set<String> lastErased() {
    return erased.floorEntry(requireNonNullElse(stored("looked_up_at"), Instant.MIN)).getValue();
  }

  /** A table that is updated in place keeps no versions for a catch-up to find. */
  private void catchUp() {
    if (!inPlace || !pipeline.has(LogPipeline.Trait.HISTORY)) {
      pass(Duration.ofDays(8));
      run(script("catch_up"));
    }
  }

  private void checkBookkeeping() {
    long held = 0;
    for (StoredTable.Row run : Oracle.rows(database, "mart.t_c_runs")) {
      held += run.cell("rows_written").getInt64Value() - run.cell("rows_removed").getInt64Value();
      if (Stream.of("rejected", "duplicate", "filtered")
          .anyMatch(name -> run.cell("rows_" + name).getInt64Value() < 0)) {
        faults.add("the run log has a negative count: " + run);
      }
    }
    if (held != Oracle.rows(database, "mart.t").size()) {
      faults.add("the run log leaves " + held + " rows in the target");
    }
    faults.addAll(Oracle.traces(database, build, lastErased()));
  }
}
