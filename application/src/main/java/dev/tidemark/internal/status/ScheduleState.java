package dev.tidemark.internal.status;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * What a described schedule is doing.
 *
 * @param state missing, disabled, or else the state of its latest run in lower case
 * @param error why that run failed
 */
public record ScheduleState(
    ObjectName name,
    String schedule,
    String state,
    @Nullable String nextRun,
    @Nullable String error) {
  static ScheduleState of(Artifact.Schedule wanted, @Nullable Resource live) {
    if (live == null) {
      return new ScheduleState(wanted.name(), wanted.cron().text(), "missing", null, null);
    }
    String state =
        "true".equals(live.text("disabled"))
            ? "disabled"
            : Text.lower(requireNonNullElse(live.text("state"), "not run yet"));
    String error = live.child("lastFailure").child("errorStatus").text("message");
    return new ScheduleState(
        wanted.name(),
        requireNonNullElse(live.text("schedule"), ""),
        state,
        live.text("nextRunTime"),
        error != null ? error : live.child("error").text("message"));
  }
}
