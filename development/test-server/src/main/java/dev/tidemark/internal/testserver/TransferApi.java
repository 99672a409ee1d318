package dev.tidemark.internal.testserver;

import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The Data Transfer API's scheduled queries, with its traps: twins, numbered projects, and defaults
 * that are left out.
 */
final class TransferApi {
  private static final String RUNS = "runs";
  private static final Pattern SCHEDULE =
      Pattern.compile(
          "every day \\d\\d:\\d\\d|every (\\d+) (minutes|hours)( from \\d\\d:\\d\\d to"
              + " \\d\\d:\\d\\d)?");
  private static final Set<String> MASKABLE =
      Set.of(
          "displayName",
          "params",
          "schedule",
          "scheduleOptions",
          "disabled",
          "notificationPubsubTopic",
          "serviceAccountName");

  private final State state;
  boolean enabled = true;
  private int created;

  TransferApi(State state) {
    this.state = state;
  }

  Doc list(Request request) {
    String prefix = collection(request) + "/";
    return Doc.of(
        "transferConfigs",
        state.schedules.entrySet().stream()
            .filter(each -> each.getKey().startsWith(prefix))
            .map(each -> without(each.getValue(), RUNS, "ownerInfo"))
            .toList());
  }

  Doc get(Request request) {
    return without(existing(request), RUNS);
  }

  Doc runs(Request request) {
    return Doc.of(
        "transferRuns",
        existing(request).list(RUNS).stream()
            .filter(
                run ->
                    run.text("state")
                        .equals(request.query().getOrDefault("states", run.text("state"))))
            .toList());
  }

  /** Nothing stops a second one that is just like the first. */
  Doc create(Request request) {
    String account = request.query().get("serviceAccountName");
    if (account == null) {
      throw ApiError.invalid("Failed to find a valid credential");
    }
    Doc config = Doc.parse(request.body());
    config.putAll(
        Doc.of("name", collection(request) + "/id" + ++created)
            .with("ownerInfo", Doc.of("email", account))
            .with("nextRunTime", "2025-03-01T01:00:00Z"));
    return store(config);
  }

  Doc patch(Request request) {
    Doc config = existing(request).copy();
    Doc body = Doc.parse(request.body());
    List<String> mask = List.of(request.query().getOrDefault("updateMask", "").split(",", -1));
    if (!MASKABLE.containsAll(mask) || !body.containsKey("dataSourceId")) {
      throw ApiError.invalid("The update needs a known updateMask, and dataSourceId");
    }
    mask.forEach(field -> config.set(field, body.get(field)));
    if (mask.contains("serviceAccountName")) {
      config.put("ownerInfo", Doc.of("email", request.query().get("serviceAccountName")));
    }
    return store(config);
  }

  Doc delete(Request request) {
    state.schedules.remove(existing(request).text("name"));
    return new Doc();
  }

  private Doc store(Doc config) {
    Matcher schedule = SCHEDULE.matcher(config.text("schedule"));
    if (!schedule.matches()
        || ("minutes".equals(schedule.group(2)) && Integer.parseInt(schedule.group(1)) < 5)) {
      throw ApiError.invalid("The specified schedule is invalid");
    }
    if (!config.child("params").keySet().equals(Set.of("query"))
        || config.containsKey("destinationDatasetId")) {
      throw ApiError.invalid("A script takes no destination and no parameter but its query");
    }
    config.values().removeIf(value -> value.equals(false) || value.equals(""));
    config.put(
        "scheduleOptionsV2",
        Doc.of("timeBasedSchedule", Doc.of("schedule", config.text("schedule"))));
    state.schedules.put(config.text("name"), config);
    return without(config, RUNS);
  }

  private Doc existing(Request request) {
    return State.existing(
        state.schedules, "Transfer config", collection(request) + "/" + request.path().get(4));
  }

  /** A name holds the project's number, and its location in lower case. */
  private String collection(Request request) {
    if (!enabled) {
      throw new ApiError(
          403,
          "SERVICE_DISABLED",
          "BigQuery Data Transfer API has not been used in this project before or it is disabled.");
    }
    String project = request.path().get(0);
    return "projects/"
        + (project.matches("\\d+") ? project : Integer.toUnsignedString(project.hashCode()))
        + "/locations/"
        + Text.lower(request.path().get(2))
        + "/transferConfigs";
  }

  private static Doc without(Doc config, String... keys) {
    Doc copy = config.copy();
    Stream.of(keys).forEach(copy::remove);
    return copy;
  }
}
