package dev.tidemark.internal.sandbox.simulation;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.sandbox.Sandboxes;
import dev.tidemark.internal.syntax.Literals;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;

/**
 * A row of a simulated change log. A NULL note is one that the change leaves out, if the log has
 * partial updates.
 *
 * @param tag is equal only in copies, and decides between changes that tie
 */
record Change(
    String id,
    Long lsn,
    String tag,
    boolean deletes,
    String status,
    Long amount,
    String note,
    String owner,
    Instant at,
    Instant committedAt) {
  static final String COLUMNS =
      "[{name: id, type: STRING}, {name: lsn, type: INT64}, {name: tag, type: STRING}, {name: op,"
          + " type: STRING}, {name: status, type: STRING}, {name: amount, type: INT64}, {name:"
          + " note, type: STRING}, {name: owner, type: STRING}, {name: made_at, type: TIMESTAMP}]";

  /**
   * A fifth are deletes, which carry only their key. Positions tie now and then, and clocks run
   * backwards against them.
   */
  static Change random(Random random, int number) {
    String id = random.nextInt(25) == 0 ? null : "k" + random.nextInt(4);
    long lsn = random.nextInt(16);
    Long position = random.nextInt(25) == 0 ? null : lsn;
    String tag = String.format(Locale.ROOT, "c%03d", number);
    Instant at = Sandboxes.START.minus(Duration.ofHours(100 - 6 * lsn + random.nextInt(15)));
    return random.nextInt(5) == 0
        ? new Change(id, position, tag, true, null, null, null, null, at, null)
        : new Change(
            id,
            position,
            tag,
            false,
            random.nextInt(4) == 0 ? "new" : "paid",
            10L * random.nextInt(5),
            random.nextBoolean() ? null : "x".repeat(1 + random.nextInt(2)),
            "person" + random.nextInt(4),
            at,
            null);
  }

  Change committed(Instant time) {
    return new Change(id, lsn, tag, deletes, status, amount, note, owner, at, time);
  }

  Change withNote(String value) {
    return new Change(id, lsn, tag, deletes, status, amount, value, owner, at, committedAt);
  }

  Change asDelete() {
    return new Change(id, lsn, tag, true, null, null, null, null, at, committedAt);
  }

  String values() {
    return Stream.of(id, lsn, tag, deletes ? "d" : "u", status, amount, note, owner)
        .map(each -> each instanceof String text ? Literals.string(text) : String.valueOf(each))
        .collect(joining(", ", "(", ", " + Sandboxes.literal(at) + ")"));
  }
}
