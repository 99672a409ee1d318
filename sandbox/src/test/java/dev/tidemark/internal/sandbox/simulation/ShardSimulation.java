package dev.tidemark.internal.sandbox.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.script.ConsumerSql;
import dev.tidemark.internal.sandbox.Sandboxes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * One seeded history of daily shards that grow, are replaced and go. Shards have no past, so the
 * tables are compared with the {@link Oracle} after each call that nothing has disturbed.
 */
final class ShardSimulation extends Simulation {
  private final Pipeline pipeline;
  private final List<Event> ever = new ArrayList<>();

  /** The rows of each day's shard, or of its last one. */
  private final Map<String, List<Event>> days = new TreeMap<>();

  private final Set<String> exported = new HashSet<>();
  private boolean isQuiet;

  ShardSimulation(Build build, Pipeline pipeline, long seed) {
    super(build, seed);
    this.pipeline = pipeline;
  }

  static String yaml(Pipeline pipeline) {
    return pipeline
        .yaml()
        .replace("table: raw.t\n", "table: raw.t_*\nmanaged: false\nviews_in: mart\n")
        .replace("partition: {}", "partition: {by: _TABLE_SUFFIX, fallback: intraday_}");
  }

  @Override
  List<String> play() {
    // Its key has no copies, since those would be gone for good with their shard.
    write(
        "20200101",
        List.of(
            new Event(
                1000, "old", 1L, "paid", 50L, Sandboxes.START, Sandboxes.START, Sandboxes.START)));
    settle();
    for (int step = 0; step < 7 && faults.isEmpty(); step++) {
      commit();
      commit();
      pass(Duration.ofHours(random.nextInt(3) == 0 ? 200 : 1));
      switch (random.nextInt(6)) {
        case 0 -> fail(nextCall());
        case 1 -> raceACall(nextCall());
        case 2 -> replaceDuringACall();
        case 3 ->
            run(
                ConsumerSql.allowingFewer(script("replay")),
                Map.of(
                    "replay_start",
                    Sandboxes.START.plusSeconds(1),
                    "replay_end",
                    Replay.END_OF_ALL),
                statement -> {});
        case 4 -> {
          database.run("DROP TABLE IF EXISTS raw.t_20200101");
          seen.add("a shard that goes");
        }
        default -> {}
      }
      settle();
    }
    expectNoFindings(ALL);
    return faults;
  }

  /** Streams rows into an intraday shard, or exports a day, perhaps again. */
  @Override
  void commit() {
    String day = "2025030" + (1 + random.nextInt(4));
    List<Event> rows = new ArrayList<>();
    boolean exports = exported.contains(day) || random.nextInt(3) == 0;
    if (exports) {
      days.getOrDefault(day, List.of()).stream()
          .filter(unused -> random.nextInt(3) > 0)
          .forEach(row -> rows.add(row.withAmount(Long.valueOf(random.nextInt(60)))));
      seen.add(exported.add(day) ? "an export" : "an export again");
      database.run(
          "DROP TABLE IF EXISTS raw.t_"
              + day
              + (random.nextBoolean() ? "; DROP TABLE IF EXISTS raw.t_intraday_" + day : ""));
      days.remove(day);
    }
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      ever.add(Event.random(random, ever, database.now()));
      rows.add(ever.get(ever.size() - 1));
    }
    write((exports ? "" : "intraday_") + day, rows);
  }

  private void write(String suffix, List<Event> rows) {
    pass(Duration.ofSeconds(1));
    database.tableOrNewShard("acme-prod.raw.t_" + suffix);
    database.run(Event.insert(rows).replace("raw.t ", "raw.t_" + suffix + " "));
    days.computeIfAbsent(suffix.replace("intraday_", ""), unused -> new ArrayList<>()).addAll(rows);
  }

  private void replaceDuringACall() {
    AtomicInteger left = new AtomicInteger(random.nextInt(30));
    tolerate(
        () ->
            run(
                nextCall(),
                ALL,
                statement -> {
                  if (left.getAndDecrement() == 0) {
                    commit();
                    seen.add("a replacement during a call");
                  }
                }));
  }

  private static void tolerate(Runnable calls) {
    Throwable error = catchThrowable(calls::run);
    if (error != null) {
      assertThat(error).hasStackTraceContaining("a shard was replaced while it was being read");
    }
  }

  private void settle() {
    pass(Duration.ofMinutes(5));
    isQuiet = true;
    call();
    isQuiet = false;
  }

  @Override
  List<String> compare() {
    return isQuiet
        ? new Oracle(pipeline)
            .faults(database, days.values().stream().flatMap(List::stream).toList())
        : List.of();
  }
}
