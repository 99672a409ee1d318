package dev.tidemark.internal.warehouse.planner.access;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.Change;
import dev.tidemark.internal.warehouse.plan.Expected;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Operation;
import dev.tidemark.internal.warehouse.plan.Outlook;
import dev.tidemark.internal.warehouse.plan.Refusal;
import dev.tidemark.internal.warehouse.plan.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Plans the authorisation of views and table functions. Changing one can end its authorisation
 * while its entry still shows. So the entry is removed first and added afterwards, and a crash
 * between leaves a gap that the next plan sees.
 */
public final class AccessPlanner {
  private static final int MAX_ENTRIES = 2500;

  private record Entry(Kind kind, ObjectName object, String reason) {
    Resource json() {
      return AccessEntries.of(kind, object);
    }
  }

  private final Project project;
  private final Live live;
  private final Expected expected;
  private final Function<Name, Findings> about;
  private final Map<DatasetName, List<Entry>> revoked = new LinkedHashMap<>();
  private final Map<DatasetName, List<Entry>> granted = new LinkedHashMap<>();

  public AccessPlanner(
      Project project, Live live, Expected expected, Function<Name, Findings> about) {
    this.project = project;
    this.live = live;
    this.expected = expected;
    this.about = about;
  }

  /**
   * The steps, after one patch for each dataset that removes entries, and before one for each that
   * adds some.
   */
  public List<Step> around(List<Step> steps, List<Artifact> chosen) {
    Set<Name> changed = steps.stream().map(Step::name).collect(Collectors.toSet());
    chosen.stream()
        .filter(each -> each.kind() == Kind.VIEW || each.kind() == Kind.TABLE_FUNCTION)
        .forEach(each -> compare(each, changed.contains(each.name())));
    steps.stream()
        .filter(step -> step.action() == Step.Action.DROP && step.kind() != Kind.PROCEDURE)
        .forEach(this::forget);
    Map<Name, List<Name>> waits = new HashMap<>();
    revoked.forEach(
        (dataset, entries) ->
            entries.forEach(
                entry ->
                    waits
                        .computeIfAbsent(entry.object(), unused -> new ArrayList<>())
                        .add(dataset)));
    // A dataset's own patch goes first, and what waits for the dataset then waits for its access
    // list.
    List<Step> ordered =
        new ArrayList<>(steps.stream().filter(step -> step.kind() == Kind.DATASET).toList());
    revoked.forEach((dataset, entries) -> ordered.add(step(dataset, entries, false)));
    steps.stream()
        .filter(step -> step.kind() != Kind.DATASET)
        .forEach(step -> ordered.add(step.alsoAfter(waits.getOrDefault(step.name(), List.of()))));
    granted.forEach((dataset, entries) -> ordered.add(step(dataset, entries, true)));
    granted.forEach(this::checkRoom);
    return List.copyOf(ordered);
  }

  private void compare(Artifact artifact, boolean changes) {
    ObjectName name = (ObjectName) artifact.name();
    // A union reads its members' own objects, which are authorised in their turn.
    Map<DatasetName, List<Descriptor>> byDataset =
        artifact.sources().stream()
            .collect(
                Collectors.groupingBy(
                    source ->
                        artifact.needs().contains(source.name())
                            ? source.name().datasetName()
                            : source.stem().datasetName(),
                    LinkedHashMap::new,
                    Collectors.toList()));
    byDataset.forEach(
        (dataset, sources) -> {
          if (dataset.equals(name.datasetName())) {
            return;
          }
          if (sources.stream().noneMatch(source -> source.authorize().stated())) {
            boolean authorised =
                AccessEntries.contains(accessOf(dataset), AccessEntries.of(artifact.kind(), name));
            if (authorised && wouldShowUnreviewed(artifact, sources)) {
              about
                  .apply(name)
                  .refuseUnlike(
                      "It is authorised on %s, and would show any column that its table gains."
                          .formatted(dataset.dataset()),
                      "Write authorize: true, so that it shows only declared columns, or authorize:"
                          + " false to end that access.");
            } else if (authorised && changes && artifact.kind() == Kind.VIEW) {
              about
                  .apply(name)
                  .expect(Outlook.Effect.SHOWN_BY_HAND)
                  .warn(
                      "It is authorised on "
                          + dataset.dataset()
                          + ", so its readers may go on to read: "
                          + new Exposure(expected).of(name, sources)
                          + ". Write authorize: true or false to settle that.");
            }
            return;
          }
          // An entry opens the whole dataset to the object, so every table that it reads there must
          // agree.
          boolean wanted = sources.stream().allMatch(source -> source.authorize().orElse(false));
          Entry entry = new Entry(artifact.kind(), name, new Exposure(expected).of(name, sources));
          boolean listed = AccessEntries.contains(accessOf(dataset), entry.json());
          if ((wanted || listed) && mayChange(dataset, name, sources.get(0))) {
            boolean renews = changes || isDead(name, dataset);
            if (listed && (renews || !wanted)) {
              add(
                  revoked,
                  dataset,
                  wanted
                      ? new Entry(entry.kind(), name, "while it changes")
                      : new Entry(entry.kind(), name, ""));
            }
            if (wanted && (renews || !listed)) {
              add(granted, dataset, entry);
            }
          }
        });
  }

  /** True for a routine that someone replaced after the access list was last written. */
  private boolean isDead(ObjectName name, DatasetName dataset) {
    return live.routine(name).count("lastModifiedTime")
        > requireNonNullElse(live.dataset(dataset).number("lastModifiedTime"), Long.MAX_VALUE);
  }

  private boolean mayChange(DatasetName dataset, ObjectName object, Descriptor source) {
    boolean moved =
        !project
            .writtenDatasets()
            .getOrDefault(object.datasetName(), object.datasetName())
            .equals(object.datasetName());
    if (project.sharedDatasets().contains(dataset)
        || (moved && dataset.equals(source.table().id().written().datasetName()))) {
      about
          .apply(dataset)
          .warn(
              "The environment "
                  + project.environment()
                  + " does not move this dataset, so nothing is authorised on it. Readers of that"
                  + " environment need access of their own.");
      return false;
    }
    Resource current = live.datasets().get(dataset);
    if (current == null
        ? !project.datasets().containsKey(dataset)
        : !current.json().containsKey("access")) {
      about
          .apply(dataset)
          .refuse(
              Refusal.Reason.MISSING,
              "Its access list can't be read, so nothing can be authorised on it.",
              AccessEntries.PERMISSIONS);
      return false;
    }
    return true;
  }

  /** A dropped object's entry would authorise whatever is given its name next. */
  private void forget(Step drop) {
    Entry entry = new Entry(drop.kind(), (ObjectName) drop.name(), "");
    live.datasets().keySet().stream()
        .filter(dataset -> AccessEntries.contains(accessOf(dataset), entry.json()))
        .filter(
            dataset ->
                project.descriptors().stream()
                    .anyMatch(
                        each ->
                            each.authorize().stated()
                                && (each.name().datasetName().equals(dataset)
                                    || each.stem().datasetName().equals(dataset))))
        .forEach(dataset -> add(revoked, dataset, entry));
  }

  private void checkRoom(DatasetName dataset, List<Entry> entries) {
    long kept =
        accessOf(dataset).stream()
                .filter(
                    each ->
                        Stream.of("view", "routine", "dataset").anyMatch(each.json()::containsKey))
                .count()
            - revoked.getOrDefault(dataset, List.of()).size();
    if (kept + entries.size() > MAX_ENTRIES) {
      about
          .apply(dataset)
          .refuseUnlike(
              "It would authorise %s resources, and BigQuery allows %s."
                  .formatted(Text.number(kept + entries.size()), Text.number(MAX_ENTRIES)),
              "Authorise fewer tables, or spread them over more datasets.");
    }
  }

  private Step step(DatasetName dataset, List<Entry> entries, boolean grants) {
    List<Name> after = new ArrayList<>(List.of(dataset));
    entries.stream().filter(unused -> grants).forEach(entry -> after.add(entry.object()));
    return new Step(
        Step.Action.ALTER,
        Kind.ACCESS_LIST,
        dataset,
        entries.stream()
            .map(
                entry ->
                    new Change(
                        grants ? Change.Type.AUTHORIZE : Change.Type.REVOKE,
                        entry.object().brief(),
                        null,
                        entry.reason()))
            .toList(),
        List.of(new Operation.Access(grants, entries.stream().map(Entry::json).toList())),
        after,
        expected.location(dataset));
  }

  private List<Resource> accessOf(DatasetName dataset) {
    return live.dataset(dataset).list("access");
  }

  private static void add(Map<DatasetName, List<Entry>> entries, DatasetName dataset, Entry entry) {
    entries.computeIfAbsent(dataset, unused -> new ArrayList<>()).add(entry);
  }

  /** A star is no fault in a view that was authorised by hand with it, and that hides nothing. */
  private boolean wouldShowUnreviewed(Artifact artifact, List<Descriptor> sources) {
    String query = live.table(artifact.name()).child("view").text("query");
    boolean gainsStar =
        artifact instanceof Artifact.View view
            && !view.starOver().isEmpty()
            && query != null
            && !query.contains(".*")
            && view.sql().contains(".*");
    return sources.stream()
        .anyMatch(source -> !source.expose().only() && (gainsStar || !source.hidden().isEmpty()));
  }
}
