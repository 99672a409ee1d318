package dev.tidemark.internal.warehouse.planner.diff;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Schedules;
import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.warehouse.plan.Change;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Operation;
import dev.tidemark.internal.warehouse.plan.Orphans;
import dev.tidemark.internal.warehouse.plan.Step;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Compares a schedule with the scheduled queries that bear its mark. A reply leaves out whatever is
 * empty or false.
 */
public final class ScheduleDiff {
  private ScheduleDiff() {}

  static Step.Action compare(
      Artifact.Schedule wanted, Project project, List<Resource> live, Findings findings) {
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
    if (live.isEmpty()) {
      findings.change(Change.Type.OPTION, "schedule", null, wanted.cron().text());
      findings.operations.add(new Operation.Transfer(null, config, List.of(), account));
      return Step.Action.CREATE;
    }
    // Racing applies make twins. All of them choose the same one to keep.
    List<Resource> twins =
        live.stream()
            .sorted(
                Comparator.<Resource, Boolean>comparing(each -> !Orphans.isEnabled(each))
                    .thenComparing(each -> String.valueOf(each.text("name"))))
            .toList();
    alter(config, twins.get(0), account, findings);
    for (Resource twin : twins.subList(1, twins.size())) {
      if (Orphans.isEnabled(twin)) {
        findings.change(
            Change.Type.OPTION, "its twin " + twin.text("name") + " is disabled", false, true);
        findings.operations.add(disable(twin));
      }
    }
    twins.stream()
        .filter(each -> each.equals(twins.get(0)) || Orphans.isEnabled(each))
        .forEach(each -> checkOwner(wanted, each, project, findings));
    return Step.Action.ALTER;
  }

  private static void alter(Resource wanted, Resource live, String account, Findings findings) {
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
    if (!Orphans.isEnabled(live)) {
      findings.change(Change.Type.OPTION, "disabled", true, false);
      fields.add("disabled");
    }
    String query = String.valueOf(live.child("params").text("query"));
    String wantedQuery = String.valueOf(wanted.child("params").text("query"));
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

  private static void checkOwner(
      Artifact.Schedule wanted, Resource live, Project project, Findings findings) {
    String query = live.child("params").text("query");
    String owner = requireNonNull(Schedules.markOf(query)).project();
    if (owner.equals(project.name())) {
      Namesakes.check(project, wanted, wanted.query(), query, findings);
    } else {
      findings.change(Change.Type.ADOPT, "", owner, project.name());
      findings.require(
          PlanOptions.Permit.ADOPT,
          "It exists, and belongs to the Tidemark project '%s'. Applying would take it over."
              .formatted(owner));
    }
  }

  /** Deleting a scheduled query would erase the history of its runs. */
  public static Operation disable(Resource live) {
    Resource config =
        Resource.of(Map.of("dataSourceId", "scheduled_query"))
            .with("displayName", live.text("displayName"))
            .with("params", live.child("params"))
            .with("disabled", true);
    return new Operation.Transfer(live.text("name"), config, List.of("disabled"), null);
  }
}
