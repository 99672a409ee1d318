package dev.tidemark.internal.profile;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.query.CopyDistances;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * How far apart the copies among the profiled rows lie.
 *
 * @param repeated the keys that have more than one row
 * @param beyond for each value of {@code within}, the keys whose copies lie further apart
 */
record Copies(long repeated, Duration inArrival, Duration inEventTime, Map<Duration, Long> beyond) {
  /** Adds up the rows of the lateness query. */
  static Copies of(Dedupe dedupe, List<Node> days) {
    Map<Duration, Long> beyond = new LinkedHashMap<>();
    CopyDistances.limits(dedupe)
        .forEach(limit -> beyond.put(limit, figures(days, CopyDistances.beyond(limit)).sum()));
    return new Copies(
        figures(days, CopyDistances.REPEATED).sum(),
        furthest(days, CopyDistances.IN_ARRIVAL),
        furthest(days, CopyDistances.IN_EVENT_TIME),
        beyond);
  }

  private static Duration furthest(List<Node> days, String column) {
    return Duration.of(figures(days, column).max().orElse(0), ChronoUnit.MICROS);
  }

  private static LongStream figures(List<Node> days, String column) {
    return days.stream()
        .flatMap(day -> Stream.ofNullable(day.text(column)))
        .mapToLong(Long::parseLong);
  }

  List<String> advice(Descriptor descriptor) {
    if (repeated == 0) {
      return List.of("No key comes twice among these rows.");
    }
    String found =
        Text.count(repeated, "key")
            + (repeated == 1 ? " comes" : " come")
            + " more than once, with copies up to "
            + Advice.delay(seconds(inArrival))
            + " apart in arrival and "
            + Advice.delay(seconds(inEventTime))
            + " in event time.";
    if (descriptor.timeInKey() != null) {
      return List.of(found);
    }
    Duration own = requireNonNull(descriptor.dedupe()).within();
    String misses =
        beyond.entrySet().stream()
            .map(
                each ->
                    (each.getValue() == 0 ? "none" : Text.number(each.getValue()))
                        + " at "
                        + Durations.brief(each.getKey())
                        + (each.getKey().equals(own) ? " (as written)" : ""))
            .collect(joining(", "));
    return List.of(
        found,
        "With dedupe.within, a consumer could miss the copies of this many keys: "
            + misses
            + ". That counts only the profiled rows. Without a within, no copy is missed.");
  }

  /** Its shape is documented in docs/json.md. */
  Object json() {
    return Json.object("repeated_keys", repeated)
        .with("apart_in_arrival_s", seconds(inArrival))
        .with("apart_in_event_time_s", seconds(inEventTime))
        .with(
            "within",
            beyond.entrySet().stream()
                .map(
                    each ->
                        Json.object("within_s", each.getKey().toSeconds())
                            .with("keys_missed", each.getValue()))
                .toList());
  }

  private static double seconds(Duration length) {
    return (double) length.getSeconds() + length.getNano() / 1e9;
  }
}
