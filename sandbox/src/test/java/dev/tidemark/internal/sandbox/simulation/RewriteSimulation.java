package dev.tidemark.internal.sandbox.simulation;

import static dev.tidemark.internal.value.Sequences.concat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.script.ConsumerSql;
import dev.tidemark.internal.sandbox.Sandboxes;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/**
 * One seeded history of a source whose partitions are deleted from, updated, truncated, overwritten
 * and expired. After every commit, each table equals the {@link Oracle} over the source as it was
 * at the watermark, so a consumer that does not follow must stop.
 */
final class RewriteSimulation extends Simulation {
  private static final Duration PAST_THE_LAG = Duration.ofMinutes(2);

  private final Pipeline pipeline;
  private final List<Event> ever = new ArrayList<>();
  private final List<Event> source = new ArrayList<>();

  /** The source by when it came to be so, with the rows that have expired. */
  private final NavigableMap<Instant, List<Event>> states = new TreeMap<>();

  private final List<Event> expired = new ArrayList<>();
  private Set<String> erased = Set.of();
  private boolean hasLost;

  RewriteSimulation(Build build, Pipeline pipeline, long seed) {
    super(build, seed);
    this.pipeline = pipeline;
  }

  private boolean follows() {
    return plan().rewrites().follows();
  }

  @Override
  List<String> play() {
    Instant old = database.now().minus(Duration.ofDays(100));
    insert(List.of(new Event(1000, "old", 1L, "paid", 50L, old, old, database.now())));
    commit();
    settle();
    for (int step = 0; step < 7 && faults.isEmpty(); step++) {
      commit();
      commit();
      if (random.nextBoolean()) {
        settle();
      }
      switch (random.nextInt(8)) {
        case 0 -> expire();
        case 1 -> erase();
        case 2 -> update();
        case 3 -> rewriteDuringACall();
        default -> rewrite();
      }
      disturb();
      settle();
    }
    expectNoFindings(
        Map.of(
            "audit_start",
            Sandboxes.START.minus(Duration.ofDays(60)),
            "audit_end",
            Replay.END_OF_ALL));
    return faults;
  }

  @Override
  void commit() {
    List<Event> fresh = new ArrayList<>();
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      ever.add(Event.random(random, ever, database.now()));
      fresh.add(ever.get(ever.size() - 1));
    }
    insert(fresh);
  }

  private void insert(List<Event> rows) {
    if (!rows.isEmpty()) {
      database.run(Event.insert(rows));
    }
    source.addAll(rows);
    states.put(database.now(), concat(source, expired));
  }

  private void delete(List<Event> rows) {
    database.run("DELETE raw.t WHERE n IN UNNEST(" + rows.stream().map(Event::n).toList() + ")");
    source.removeAll(rows);
    lose(rows);
  }

  private void lose(List<Event> rows) {
    hasLost |= rows.stream().anyMatch(row -> row.owner() == null || !erased.contains(row.owner()));
    insert(List.of());
  }

  private List<Event> anyPartition() {
    Function<Event, Object> day =
        row -> row.ingestedAt() == null ? "" : row.ingestedAt().truncatedTo(ChronoUnit.DAYS);
    Object chosen = day.apply(source.get(random.nextInt(source.size())));
    return source.stream().filter(row -> day.apply(row).equals(chosen)).toList();
  }

  private List<Event> corrected(List<Event> rows) {
    return rows.stream()
        .map(row -> row.withAmount(row.amount() == null ? 1 : row.amount() + 30))
        .toList();
  }

  private void rewrite() {
    int kind = random.nextInt(5);
    List<Event> rows =
        kind == 0
            ? List.copyOf(source)
            : kind == 1 ? List.of(source.get(random.nextInt(source.size()))) : anyPartition();
    if (kind == 0) {
      database.run("TRUNCATE TABLE raw.t");
    }
    delete(rows);
    if (kind != 1 && random.nextInt(4) > 0) {
      insert(corrected(rows.stream().filter(unused -> random.nextInt(4) > 0).toList()));
    }
    seen.add(kind == 0 ? "a truncate" : kind == 1 ? "a delete" : "an overwritten day");
  }

  /**
   * No row comes before the next call, since an update beside new rows shows in neither counts nor
   * metadata.
   */
  private void update() {
    settle();
    List<Event> rows = anyPartition();
    database.run(
        "UPDATE raw.t SET amount = IFNULL(amount + 30, 1) WHERE n IN UNNEST("
            + rows.stream().map(Event::n).toList()
            + ")");
    source.removeAll(rows);
    source.addAll(corrected(rows));
    lose(rows);
    settle();
    seen.add("an update");
  }

  private void expire() {
    if (plan().rewrites().part() == null) {
      return;
    }
    settle();
    database.run("ALTER TABLE raw.t SET OPTIONS (partition_expiration_days = 70)");
    source.stream().filter(row -> row.n() == 1000).forEach(expired::add);
    source.removeAll(expired);
    seen.add("an expiry");
  }

  private void erase() {
    if (pipeline.has(Pipeline.Extra.ERASES)) {
      settle();
      database.run("INSERT raw.erased VALUES ('person1')");
      erased = Set.of("person1");
      pass(Duration.ofSeconds(1));
      delete(source.stream().filter(row -> "person1".equals(row.owner())).toList());
      seen.add("an erasure");
    }
  }

  private void rewriteDuringACall() {
    pass(PAST_THE_LAG);
    AtomicInteger left = new AtomicInteger(random.nextInt(40));
    Throwable stop =
        catchThrowable(
            () ->
                run(
                    nextCall(),
                    ALL,
                    statement -> {
                      if (left.getAndDecrement() == 0) {
                        rewrite();
                        pass(PAST_THE_LAG);
                        seen.add("a rewrite during a call");
                      }
                    }));
    // The rewrite may have come before the call chose its window.
    if (!hasLost || follows()) {
      assertThat(stop).isNull();
    }
  }

  private void disturb() {
    pass(PAST_THE_LAG);
    if (follows() || !hasLost) {
      switch (random.nextInt(4)) {
        case 0 -> fail(nextCall());
        case 1 -> raceACall(nextCall());
        case 2 -> pass(Duration.ofDays(2));
        default -> commit();
      }
    } else {
      // It may stop before it gets as far as its failure.
      var unused = catchThrowable(() -> fail(nextCall()));
      commit();
    }
  }

  /** Delivers all that is there. Under {@code stop}, only a replay gets past a loss. */
  private void settle() {
    pass(PAST_THE_LAG);
    if (hasLost && !follows()) {
      for (int i = 0; i < 2; i++) {
        assertThatThrownBy(this::call).hasMessageContaining("has lost or changed rows");
      }
      expired.clear();
      states.put(database.now().minus(PAST_THE_LAG), List.copyOf(source));
      run(ConsumerSql.allowingFewer(script("replay")));
      seen.add("a stop");
    }
    hasLost = false;
    call();
    pass(Duration.ofSeconds(1));
  }

  @Override
  List<String> compare() {
    return new Oracle(pipeline, erased, Map.of())
        .faults(database, states.lowerEntry(Oracle.watermark(database)).getValue());
  }
}
