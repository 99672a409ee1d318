package dev.tidemark.internal.profile;

import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A profile for a terminal, or for another program. */
public final class ProfileText {
  private ProfileText() {}

  public static String table(Profile profile) {
    List<String> parts =
        new ArrayList<>(List.of(Text.oneLine(profile.title() + ": " + profile.subtitle())));
    if (!profile.days().isEmpty()) {
      parts.addAll(List.of(Text.aligned(Grid.days(profile)), Text.aligned(Grid.legs(profile))));
    }
    parts.add(String.join("\n", Advice.of(profile)));
    return String.join("\n\n", parts);
  }

  /** Its shape is documented in docs/json.md. */
  public static String json(Profile profile) {
    Duration buffer = profile.descriptor().effectiveBuffer();
    Recommendation advised = profile.recommendation();
    Copies copies = profile.copies();
    Map<String, Object> days = new LinkedHashMap<>();
    profile.days().forEach((day, tally) -> days.put(day.toString(), json(tally)));
    return Json.pretty(
        Json.object("version", 1)
            .with("table", profile.descriptor().name())
            .with("completeness", profile.completeness())
            .with(
                "current",
                Json.object("buffer_s", buffer == null ? null : buffer.toSeconds())
                    .with("missed", profile.missedNow()))
            .with(
                "recommendation",
                advised == null || !advised.isPossible() ? null : json(profile, advised))
            .with("day_complete_after_s", profile.dayCompleteAfter())
            .with("copies", copies == null ? null : copies.json())
            .with("advice", Advice.of(profile))
            .with("total", json(profile.total()))
            .with("days", days));
  }

  private static Object json(Profile profile, Recommendation advised) {
    return Json.object("needed_s", advised.needed().toSeconds())
        .with("buffer_s", advised.buffer().toSeconds())
        .with("early_s", advised.early().toSeconds())
        .with("completeness", advised.completeness())
        .with("partitions_saved", Advice.partitionsSaved(profile.descriptor(), advised));
  }

  private static Object json(Tally tally) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>(tally.counts());
    for (String leg : tally.measuredLegs()) {
      Tally.PERCENTILES.forEach(
          percent ->
              fields.put(
                  leg + (percent == 100 ? "_max_s" : "_p" + percent + "_s"),
                  tally.leg(leg).percentile(percent)));
    }
    return fields;
  }
}
