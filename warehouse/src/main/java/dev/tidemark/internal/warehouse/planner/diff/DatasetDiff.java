package dev.tidemark.internal.warehouse.planner.diff;

import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.model.Dataset;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Refusal;
import java.time.Duration;

/** Compares a declared dataset with the live one. */
public final class DatasetDiff {
  private DatasetDiff() {}

  static void compare(Dataset wanted, Resource live, Findings findings) {
    String location = live.text("location");
    if (wanted.location() != null && !wanted.location().equalsIgnoreCase(location)) {
      findings.refuse(
          Refusal.Reason.OTHER_LOCATION,
          "It is in %s, not in %s, and a dataset can't be moved."
              .formatted(location, wanted.location()),
          "Set its location in tidemark.yaml to " + location + ", or choose another dataset.");
    }
    PatchBuilder patch = new PatchBuilder(live, findings);
    patch.text("description", "description", wanted.description());
    patch.labels(wanted.labels());
    Duration current = timeTravel(live);
    Duration travel = wanted.timeTravel().orElse(Dataset.DEFAULT_TIME_TRAVEL);
    if (wanted.timeTravel().stated() && patch.differs("time_travel", Setting.of(travel), current)) {
      patch.set("maxTimeTravelHours", Long.toString(travel.toHours()));
      if (travel.compareTo(current) < 0) {
        findings.require(
            PlanOptions.Permit.EXPIRY,
            "Shorter time travel drops history at once, and can strand a consumer.");
      }
    }
    patch.finish();
  }

  public static Duration timeTravel(Resource dataset) {
    Long hours = dataset.number("maxTimeTravelHours");
    return hours == null ? Dataset.DEFAULT_TIME_TRAVEL : Duration.ofHours(hours);
  }
}
