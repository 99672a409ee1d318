package dev.tidemark.internal.sandbox.simulation;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.syntax.Literals;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;

/**
 * A row of a simulated source. Its number is unique and grows. Anything else may repeat, and all
 * but the commit time may be NULL.
 */
public record Event(
    long n,
    String id,
    Long version,
    String status,
    Long amount,
    Instant happened,
    Instant ingestedAt,
    Instant committedAt) {
  static final String COLUMNS =
      "[{name: n, type: INT64}, {name: id, type: STRING}, {name: version, type: INT64}, {name:"
          + " status, type: STRING}, {name: amount, type: INT64}, {name: happened, type:"
          + " TIMESTAMP}, {name: owner, type: STRING}]";

  private static final Duration FARTHEST = Duration.ofDays(40);

  /**
   * About half are copies, of any earlier row. No two rows tie in every time, since nothing would
   * then say which of them wins.
   */
  static Event random(Random random, List<Event> earlier, Instant now) {
    Event original =
        earlier.isEmpty() || random.nextBoolean()
            ? null
            : earlier.get(random.nextInt(earlier.size()));
    Instant happened =
        random.nextInt(8) == 0
            ? null
            : now.minus(random.nextInt(6) == 0 ? FARTHEST : Duration.ofHours(random.nextInt(60)));
    // A slow insert is stamped when it began, so a later commit can hold an earlier copy.
    Instant stamp =
        now.minusSeconds(random.nextInt(4) == 0 ? random.nextInt(300_000) : random.nextInt(600));
    while (earlier.stream().map(Event::ingestedAt).anyMatch(stamp::equals)) {
      stamp = stamp.minusMillis(1);
    }
    return new Event(
        earlier.size(),
        original != null ? original.id : random.nextInt(5) == 0 ? null : "k" + earlier.size(),
        random.nextInt(5) == 0 ? null : Long.valueOf(random.nextInt(3)),
        random.nextInt(6) == 0 ? null : random.nextInt(3) == 0 ? "test" : "paid",
        random.nextInt(3) == 0 ? null : Long.valueOf(random.nextInt(-20, 100)),
        original != null && random.nextInt(3) > 0 ? original.happened : happened,
        earlier.size() == 5 ? null : stamp,
        now);
  }

  Event withAmount(Long other) {
    return new Event(n, id, version, status, other, happened, ingestedAt, committedAt);
  }

  /** Copies often have different owners, so that an erased one can have beaten another. */
  String owner() {
    return n % 5 == 4 ? null : "person" + n % 5;
  }

  Instant time() {
    return happened != null ? happened : ingestedAt;
  }

  static String insert(List<Event> events) {
    return events.stream()
        .map(
            each ->
                "(%s, %s, %s, %s, %s, %s, %s, %s)"
                    .formatted(
                        each.n,
                        text(each.id),
                        each.version,
                        text(each.status),
                        each.amount,
                        Sandboxes.literal(each.happened),
                        Sandboxes.literal(each.ingestedAt),
                        text(each.owner())))
        .collect(
            joining(
                ", ",
                "INSERT raw.t (n, id, version, status, amount, happened, ingested_at, owner) VALUES"
                    + " ",
                ""));
  }

  private static String text(String value) {
    return value == null ? "NULL" : Literals.string(value);
  }
}
