package dev.tidemark.internal.warehouse.planner;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.artifact.Schedules;
import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.Change;
import dev.tidemark.internal.warehouse.plan.Expected;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Operation;
import dev.tidemark.internal.warehouse.plan.Orphans;
import dev.tidemark.internal.warehouse.plan.Refusal;
import dev.tidemark.internal.warehouse.plan.Step;
import dev.tidemark.internal.warehouse.planner.diff.ScheduleDiff;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Which of the objects that are no longer described go, and how. */
record Pruning(
    Project project,
    Live live,
    Expected expected,
    List<Orphans.Orphan> orphans,
    Selection selection,
    PlanOptions options) {
  Set<Name> leftOver() {
    return orphans.stream().map(Orphans.Orphan::name).collect(Collectors.toSet());
  }

  Set<Name> dropped() {
    return going().stream().map(Orphans.Orphan::name).collect(Collectors.toSet());
  }

  List<Orphans.Orphan> selected() {
    return orphans.stream().filter(this::isSelected).toList();
  }

  /** The selected ones that stay. */
  List<Name> kept() {
    return options.allows(PlanOptions.Permit.PRUNE)
        ? List.of()
        : selected().stream().<Name>map(Orphans.Orphan::name).toList();
  }

  /** A schedule goes with its procedure, whatever the selection. */
  private List<Orphans.Orphan> going() {
    Set<Name> calling =
        selected().stream().map(each -> Schedules.nameOf(each.name())).collect(Collectors.toSet());
    return orphans.stream()
        .filter(
            each ->
                options.allows(PlanOptions.Permit.PRUNE)
                    && (isSelected(each)
                        || (each.kind() == Kind.SCHEDULE && calling.contains(each.name()))))
        .toList();
  }

  private boolean isSelected(Orphans.Orphan orphan) {
    return selection.includes(orphan.kind(), orphan.name());
  }

  List<Step> steps(Function<Name, Findings> about) {
    return going().stream()
        .map(each -> each.kind() == Kind.SCHEDULE ? disable(each) : drop(each, about))
        .toList();
  }

  private Step disable(Orphans.Orphan orphan) {
    return new Step(
        Step.Action.ALTER,
        Kind.SCHEDULE,
        orphan.name(),
        List.of(new Change(Change.Type.OPTION, "disabled", "false", "true")),
        Orphans.running(requireNonNull(live.schedules().get(orphan.name())), project.name())
            .stream()
            .map(ScheduleDiff::disable)
            .toList(),
        List.of(),
        expected.location(orphan.name()));
  }

  private Step drop(Orphans.Orphan orphan, Function<Name, Findings> about) {
    if (orphan.kind() == Kind.PROCEDURE && live.schedulesAreHidden()) {
      about
          .apply(orphan.name())
          .refuse(
              Refusal.Reason.MISSING,
              "A schedule may still call it, and the scheduled queries can't be read.",
              "Grant this account bigquery.transfers.get. Or, if nothing calls it, drop it as"
                  + " below.",
              orphan.dropStatement());
    }
    return new Step(
        Step.Action.DROP,
        orphan.kind(),
        orphan.name(),
        List.of(),
        List.of(new Operation.Statement(orphan.dropStatement())),
        List.of(Schedules.nameOf(orphan.name())),
        expected.location(orphan.name()));
  }
}
