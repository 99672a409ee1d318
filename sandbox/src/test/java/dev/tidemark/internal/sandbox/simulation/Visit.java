package dev.tidemark.internal.sandbox.simulation;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.sandbox.Sandboxes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * A row of a simulated source for the shapes. Its number is unique and grows, and is a change log's
 * order.
 */
record Visit(
    String table,
    long n,
    String id,
    String person,
    Instant happened,
    List<Long> items,
    boolean deletes,
    Instant committedAt) {
  static final String COLUMNS =
      "{name: n, type: INT64}, {name: id, type: STRING}, {name: person, type: STRING}, {name:"
          + " happened, type: TIMESTAMP}, {name: deletes, type: BOOL}, {name: items, type:"
          + " ARRAY<INT64>}, {name: body, type: JSON}";

  /**
   * In New York: midnight, the start of summer time, and the start of a Monday. Then midnight in
   * UTC.
   */
  private static final List<Instant> EDGES =
      Stream.of("09T05", "09T07", "10T04", "10T00")
          .map(text -> Instant.parse("2025-03-" + text + ":00:00Z"))
          .toList();

  /** Its time is a whole number of half gaps from an edge, or a microsecond off that. */
  static Visit random(Random random, String table, long n, Duration gap, int edge, Instant now) {
    Instant happened =
        EDGES
            .get(edge % EDGES.size())
            .plus(gap.dividedBy(2).multipliedBy(random.nextInt(-4, 5)))
            .plusNanos(random.nextInt(5) == 0 ? random.nextInt(-1, 2) * 1000L : 0);
    return new Visit(
        table,
        n,
        random.nextInt(12) == 0 ? null : "k" + random.nextInt(7),
        random.nextInt(10) == 0 ? null : "person" + random.nextInt(5) / 3,
        random.nextInt(12) == 0 ? null : happened,
        random.nextInt(8) == 0 ? null : random.longs(random.nextInt(4), 0, 3).boxed().toList(),
        random.nextInt(5) == 0,
        now);
  }

  static String insert(List<Visit> visits) {
    return visits.stream()
        .map(
            each ->
                "(%s, %s, %s, %s, %s, %s, JSON '{\"cart\": %s}')"
                    .formatted(
                        each.n,
                        each.id == null ? "NULL" : "'" + each.id + "'",
                        each.person == null ? "NULL" : "'" + each.person + "'",
                        Sandboxes.literal(each.happened),
                        each.deletes,
                        each.items,
                        each.items))
        .collect(
            joining(
                ", ",
                "INSERT "
                    + visits.get(0).table
                    + " (n, id, person, happened, deletes, items, body) VALUES ",
                ""));
  }
}
