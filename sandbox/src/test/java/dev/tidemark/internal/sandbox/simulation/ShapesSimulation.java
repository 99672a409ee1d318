package dev.tidemark.internal.sandbox.simulation;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.sandbox.storage.StoredTable;
import dev.tidemark.internal.sandbox.zeta.SqlError;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One seeded history of a consumer with shapes, with failures, races, replays, and members that
 * join, leave or are recreated. After every commit, each table is compared with the {@link
 * ShapesOracle}.
 */
final class ShapesSimulation extends Simulation {

  private final Shapes shapes;
  private final Function<List<String>, Build> builds;

  private final int edge;
  private final List<String> tables;

  private final List<Visit> committed = new ArrayList<>();
  private final Set<String> erased = new HashSet<>();

  /** How far each table is delivered, by this simulation's own account. */
  private final Map<String, Instant> delivered = new HashMap<>();

  private List<String> members;
  private List<List<Visit>> sessions = List.of();

  /** False for a history of calls alone. */
  boolean isDisturbed = true;

  /** The function gives the project in which those tables have the consumer. */
  ShapesSimulation(Shapes shapes, Function<List<String>, Build> builds, int seed) {
    super(builds.apply(tablesOf(shapes)), seed);
    this.shapes = shapes;
    this.builds = builds;

    this.edge = seed / 3;
    this.tables = tablesOf(shapes);
    this.members = tables;
  }

  private static List<String> tablesOf(Shapes shapes) {
    return shapes.has(Shapes.Trait.UNION) ? List.of("raw.a", "raw.b", "raw.c") : List.of("raw.t");
  }

  @Override
  List<String> play() {
    if (tables.size() > 1) {
      deploy(tables.subList(0, 2));
    }
    for (int step = 0; step < 5 && faults.isEmpty(); step++) {
      commit();
      if (step > 0 && tables.size() > 1) {
        changeMembers(step);
      }
      if (step == 2 && shapes.has(Shapes.Trait.ERASES)) {
        erased.add("person1");
        database.run("INSERT raw.erased VALUES ('person1')");
      }
      pass(Duration.ofHours(1));
      switch (isDisturbed ? random.nextInt(5) : 4) {
        case 0 -> fail(nextCall());
        case 1 -> raceACall(nextCall());
        case 2 -> raceACall(script("replay"));
        default -> call();
      }
    }
    pass(Duration.ofHours(1));
    call();
    if (isDisturbed) {
      checkBookkeeping();
      checkAudit();
    }
    return faults;
  }

  @Override
  void commit() {
    pass(Duration.ofSeconds(1));
    tables.forEach(this::commit);
  }

  private void commit(String table) {
    int before = committed.size();
    if (!sessions.isEmpty() && random.nextBoolean()) {
      committed.add(lateRow(table, sessions.get(random.nextInt(sessions.size()))));
    }
    for (int left = committed.size() > before ? 0 : (2 + random.nextInt(7)) / tables.size() + 1;
        left > 0;
        left--) {
      committed.add(
          Visit.random(
              random,
              table,
              committed.size(),
              requireNonNullElse(shapes.gap(), Duration.ofHours(20)),
              edge,
              database.now()));
    }
    database.run(Visit.insert(committed.subList(before, committed.size())));
  }

  /**
   * It extends the session, or joins it to the next. It may also be a copy of a row that holds the
   * session together.
   */
  private Visit lateRow(String table, List<Visit> session) {
    String id =
        IntStream.range(1, session.size() - 1)
            .filter(
                i ->
                    random.nextBoolean()
                        && !session
                            .get(i + 1)
                            .happened()
                            .isBefore(session.get(i - 1).happened().plus(shapes.gap())))
            .mapToObj(i -> String.valueOf(session.get(i).id()))
            .findFirst()
            .orElse("late" + committed.size());
    return new Visit(
        table,
        committed.size(),
        id,
        session.get(0).person(),
        end(session).plus(shapes.gap().multipliedBy(9).dividedBy(10)),
        List.of(1L),
        false,
        database.now());
  }

  /**
   * A table that is younger than the watermark joins, another leaves and comes back, and one is
   * recreated with its rows.
   */
  private void changeMembers(int step) {
    switch (step) {
      case 1 -> {
        recreate("raw.c");
        deploy(tables);
      }
      case 2 -> deploy(tables.subList(1, 3));
      case 3 -> bringBack();
      default -> {
        pass(Duration.ofHours(1));
        call();
        recreate("raw.b");
        pass(Duration.ofHours(1));
        assertThatThrownBy(() -> database.run(nextCall()))
            .hasMessageContaining("its member raw.b was recreated");
        run(script("replay"));
      }
    }
  }

  /** After an erasure or a replay that it has missed, a member can come back only by a replay. */
  private void bringBack() {
    deploy(tables);
    pass(Duration.ofHours(1));
    try {
      call();
      seen.add("a return");
    } catch (SqlError stop) {
      assertThat(stop).hasMessageContaining("its member raw.a has come back");
      run(script("replay"));
      seen.add("a return by a replay");
    }
  }

  private void recreate(String table) {
    database.run("CREATE OR REPLACE TABLE " + table + " AS SELECT * FROM " + table);
  }

  private void deploy(List<String> chosen) {
    members = chosen;
    deploy(builds.apply(chosen));
  }

  @Override
  List<String> compare() {
    Instant watermark = stored("watermark");
    members.forEach(member -> delivered.put(member, watermark));
    ShapesOracle oracle =
        new ShapesOracle(
            shapes,
            committed.stream()
                .filter(
                    each ->
                        each.committedAt()
                            .isBefore(delivered.getOrDefault(each.table(), Instant.MIN)))
                .toList(),
            erased,
            members);
    if (shapes.gap() != null) {
      observe(oracle.sessions());
    }
    return oracle.faults(database);
  }

  private void observe(List<List<Visit>> next) {
    BiPredicate<List<List<Visit>>, List<List<Visit>>> spansTwo =
        (these, those) ->
            these.stream()
                .anyMatch(
                    one ->
                        those.stream().filter(other -> !Collections.disjoint(one, other)).count()
                            > 1);
    Map.of(
            "a join",
            spansTwo.test(next, sessions),
            "a split",
            spansTwo.test(sessions, next),
            "exactly one gap",
            IntStream.range(1, next.size())
                .anyMatch(
                    i ->
                        next.get(i).get(0).person().equals(next.get(i - 1).get(0).person())
                            && end(next.get(i - 1))
                                .plus(shapes.gap())
                                .equals(next.get(i).get(0).happened())),
            "midnight",
            next.stream()
                .anyMatch(
                    each ->
                        !each.get(0)
                            .happened()
                            .atZone(Shapes.ZONE)
                            .toLocalDate()
                            .equals(end(each).atZone(Shapes.ZONE).toLocalDate())),
            "a clock change",
            next.stream()
                .anyMatch(
                    each ->
                        !Shapes.ZONE
                            .getRules()
                            .getOffset(each.get(0).happened())
                            .equals(Shapes.ZONE.getRules().getOffset(end(each)))))
        .forEach(
            (what, happened) -> {
              if (happened) {
                seen.add(what);
              }
            });
    sessions = next;
  }

  private static Instant end(List<Visit> session) {
    return session.get(session.size() - 1).happened();
  }

  private void checkBookkeeping() {
    for (StoredTable.Row run : Oracle.rows(database, "mart.t_c_runs")) {
      ToLongFunction<String> count = name -> run.cell("rows_" + name).getInt64Value();
      if (Stream.of("rejected", "duplicate", "filtered")
              .anyMatch(name -> count.applyAsLong(name) < 0)
          || (shapes.rows() == Shapes.Rows.ALL
              && run.cell("kind").getStringValue().equals("append")
              && count.applyAsLong("duplicate") != 0)) {
        faults.add("the run log does not account for its rows: " + run);
      }
    }
    faults.addAll(Oracle.traces(database, build, erased));
  }

  /**
   * The audit finds nothing, in all of history and in a range. It then finds a row that is lost,
   * and the repair brings it back.
   */
  private void checkAudit() {
    Instant start =
        committed.stream().map(Visit::happened).filter(Objects::nonNull).findFirst().orElseThrow();
    Stream.of(ALL, Map.of("audit_start", start, "audit_end", start.plus(Duration.ofHours(21))))
        .forEach(this::expectNoFindings);
    String table = shapes.gap() != null ? "mart.sessions" : "mart.t";
    if (!faults.isEmpty() || Oracle.rows(database, table).isEmpty()) {
      return;
    }
    database.run(
        "DELETE "
            + table
            + " WHERE n = (SELECT MAX(n) FROM "
            + table
            + ")"
            + (shapes.gap() == null && shapes.elements() != Shapes.Elements.NONE
                ? " AND item_offset = 0"
                : ""));
    assertThat(audit(ALL)).isNotEmpty().allMatch(finding -> finding.startsWith(table + " "));
    run(repair(shapes.gap() == null));
  }
}
