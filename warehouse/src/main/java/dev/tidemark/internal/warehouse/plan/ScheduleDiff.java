package dev.tidemark.internal.warehouse.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Schedules;
import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.rest.Resource;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Compares a schedule with the scheduled queries that bear its mark. A reply leaves out whatever is
 * empty or false.
 */
final class ScheduleDiff {
  private ScheduleDiff() {}

  static Step.Action compare(
      Artifact.Schedule wanted, String project, List<Resource> live, Findings findings) {
    String account = wanted.settings().serviceAccount();
    Instant anchor = wanted.cron().anchor();
    // With a destination dataset or any other parameter, a script's runs fail.
    Resource config =
        Resource.of(Map.of("dataSourceId", "scheduled_query"))
            .with("displayName", "tidemark: " + wanted.name().brief())
            .with("schedule", wanted.cron().text())
            .with("params", Map.of("query", wanted.query()));
    config =
        anchor == null
            ? config
            : config.with("scheduleOptions", Map.of("startTime", anchor.toString()));
    config =
        wanted.settings().topic() == null
            ? config
            : config.with("notificationPubsubTopic", wanted.settings().topic());
    // A twin that someone has disabled does no harm.
    List<Resource> enabled = live.stream().filter(ScheduleDiff::isEnabled).toList();
    if (enabled.size() > 1) {
      findings.refuse(
          Refusal.Reason.UNLIKE_DESCRIPTOR,
          "Several scheduled queries bear its mark: "
              + enabled.stream().map(each -> each.text("name")).collect(joining(", "))
              + ".",
          "Delete or disable all but one in the console.");
    } else if (live.isEmpty()) {
      findings.change(Change.Type.OPTION, "schedule", null, wanted.cron().text());
      findings.operations.add(new Operation.Transfer(null, config, List.of(), account));
      return Step.Action.CREATE;
    } else {
      alter(config, (enabled.isEmpty() ? live : enabled).get(0), account, project, findings);
    }
    return Step.Action.ALTER;
  }

  private static void alter(
      Resource wanted, Resource live, String account, String project, Findings findings) {
    List<String> fields = new ArrayList<>();
    for (String field : List.of("schedule", "notificationPubsubTopic")) {
      if (!Objects.equals(wanted.text(field), live.text(field))) {
        findings.change(
            Change.Type.OPTION,
            field.equals("schedule") ? field : "notify",
            live.text(field),
            wanted.text(field));
        fields.addAll(
            field.equals("schedule") ? List.of(field, "scheduleOptions") : List.of(field));
      }
    }
    if (!isEnabled(live)) {
      findings.change(Change.Type.OPTION, "disabled", true, false);
      fields.add("disabled");
    }
    String query = String.valueOf(live.child("params").text("query"));
    String wantedQuery = String.valueOf(wanted.child("params").text("query"));
    String owner = requireNonNull(Schedules.markOf(query)).project();
    if (!owner.equals(project)) {
      findings.change(Change.Type.ADOPT, "", owner, project);
      findings.require(
          PlanOptions.Permit.ADOPT,
          "It exists, and belongs to the Tidemark project '"
              + owner
              + "'. Applying would take it over.");
    }
    String runsAs = live.child("ownerInfo").text("email");
    boolean otherAccount =
        runsAs == null ? !query.contains(" " + account + ".") : !runsAs.equalsIgnoreCase(account);
    if (otherAccount) {
      findings.change(Change.Type.OPTION, "service_account", runsAs, account);
    }
    if (!query.strip().equals(wantedQuery.strip())) {
      findings.change(Change.Type.DEFINITION, "", query, wantedQuery);
      fields.add("params");
    }
    if (otherAccount || !fields.isEmpty()) {
      findings.operations.add(
          new Operation.Transfer(
              live.text("name"),
              wanted.with("displayName", live.text("displayName")).with("disabled", false),
              fields,
              otherAccount ? account : null));
    }
  }

  static boolean isEnabled(Resource config) {
    return !"true".equals(config.text("disabled"));
  }

  /** Deleting a scheduled query would erase the history of its runs. */
  static Operation disable(Resource live) {
    Resource config =
        Resource.of(Map.of("dataSourceId", "scheduled_query"))
            .with("displayName", live.text("displayName"))
            .with("params", live.child("params"))
            .with("disabled", true);
    return new Operation.Transfer(live.text("name"), config, List.of("disabled"), null);
  }
}
