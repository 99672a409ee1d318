package dev.tidemark.internal.sandbox.views;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.document.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;

/** A made-up event with known delays. The mobile sample ships a file of these. */
record SyntheticEvent(
    String id,
    Instant happened,
    Instant original,
    Instant sent,
    Instant received,
    Instant ingested) {
  static final Instant FIRST_DAY = Instant.parse("2025-05-01T00:00:00Z");
  static final int DAYS = 14;

  /** Most phones send at once; some wait for hours or days; a few have wrong clocks or retry. */
  static List<SyntheticEvent> generate(long seed, int count) {
    Random random = new Random(seed);
    List<SyntheticEvent> events = new ArrayList<>();
    while (events.size() < count) {
      Instant received = FIRST_DAY.plusSeconds(random.nextInt(DAYS * 86_400 - 3600));
      boolean offline = random.nextInt(100) < 12;
      long waited =
          Math.round(
              StrictMath.exp((offline ? 8.6 : 2) + (offline ? 1.7 : 1) * random.nextGaussian()));
      long skew = random.nextInt(100) < 3 ? random.nextInt(7200) - 3600 : random.nextInt(4) - 2;
      Instant sent = received.plusSeconds(skew);
      Instant ingested =
          received.plusSeconds(Math.round(StrictMath.exp(3 + 0.7 * random.nextGaussian())));
      String id =
          "e" + (random.nextInt(100) == 0 ? random.nextInt(events.size() + 1) : events.size());
      events.add(
          new SyntheticEvent(
              id,
              received.minusSeconds(waited),
              sent.minusSeconds(waited),
              sent,
              received,
              random.nextInt(400) == 0 ? null : ingested));
    }
    events.sort(Comparator.comparing(SyntheticEvent::received));
    return events;
  }

  static String jsonLines(List<SyntheticEvent> events) {
    return events.stream()
        .map(
            event ->
                Json.compact(
                        Json.object("id", event.id())
                            .with("original_timestamp", event.original())
                            .with("sent_at", event.sent())
                            .with("received_at", event.received())
                            .with("ingested_at", event.ingested()))
                    + "\n")
        .collect(joining());
  }
}
