package dev.tidemark.internal.profile;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** A profile's two tables as cells of text. The first row of each is its heading. */
final class Grid {
  private Grid() {}

  static List<List<String>> legs(Profile profile) {
    List<List<String>> rows =
        new ArrayList<>(List.of(List.of("delay", "p50", "p95", "p99", "max")));
    for (String leg : profile.total().measuredLegs()) {
      rows.add(prepend(Advice.legLabel(leg), delays(profile.total().leg(leg)).toList()));
    }
    return rows;
  }

  /** A counter that is zero throughout is left out, unless it is one that the user looks for. */
  static List<List<String>> days(Profile profile) {
    List<String> counters =
        profile.total().counts().entrySet().stream()
            .filter(each -> each.getValue() > 0 || each.getKey().equals("rows_beyond_buffer"))
            .map(Map.Entry::getKey)
            .toList();
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        concat(
            List.of("day"),
            counters.stream().map(Tally.COUNTERS::get).toList(),
            List.of("arrival p50", "p95", "p99", "max")));
    BiConsumer<String, Tally> add =
        (label, tally) ->
            rows.add(
                concat(
                    List.of(label),
                    counters.stream().map(name -> Text.number(tally.count(name))).toList(),
                    delays(tally.leg("arrival")).toList()));
    profile.days().forEach((day, tally) -> add.accept(day.toString(), tally));
    add.accept("all", profile.total());
    return rows;
  }

  private static Stream<String> delays(Histogram leg) {
    return Tally.PERCENTILES.stream().map(percent -> Advice.delay(leg.percentile(percent)));
  }
}
