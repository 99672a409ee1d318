package dev.tidemark.internal.warehouse.plan;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.delivery.plan.CallCost;
import dev.tidemark.internal.delivery.plan.Plans;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.warehouse.live.Live;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/**
 * What a plan means for the data, for access and for the bill.
 *
 * @param effects the names that each effect concerns
 * @param calls one for each consumer whose procedure is created or replaced
 */
public record Outlook(Map<Effect, List<String>> effects, List<Call> calls) {
  /** Those on the data come first, and the gravest of them before the others. */
  public enum Effect {
    EXPIRES,
    ERASES,
    FOLLOWS,
    REPLAYS,
    REPLAY_DUE,
    KEPT,
    STOPS_AT_REWRITES,
    REBUILT,
    LEFT_BEHIND,
    KEYS_DIGESTED,
    RENAMED,
    WIDENED,
    COLUMN_ADDED,
    BACKFILLED,
    JOINED,
    CREATED,
    GRANTED,
    EXPOSED,
    RENEWED,
    DROPPED,
    REVOKED,
    SHOWN_BY_HAND,
    OWN_SQL;

    public boolean concernsAccess() {
      return compareTo(GRANTED) >= 0;
    }
  }

  /**
   * The estimated bill of a call.
   *
   * @param firstBytes what the first call reads of the rows that are there; zero if it has been
   *     made
   */
  public record Call(
      String consumer, Duration interval, long bytes, long firstBytes, List<Growing> growing) {}

  /** A table that every call reads whole. */
  public record Growing(ObjectName table, CallCost.Growth cause, boolean isNew) {}

  public static Outlook of(
      Project project, Plans plans, Live live, List<Step> steps, List<Findings> findings) {
    Map<Effect, Set<String>> found = new EnumMap<>(Effect.class);
    BiConsumer<Effect, String> add =
        (effect, name) -> found.computeIfAbsent(effect, unused -> new LinkedHashSet<>()).add(name);
    findings.forEach(
        each -> each.effects.forEach(effect -> add.accept(effect.getKey(), effect.getValue())));
    Set<Name> visible = project.tables().stream().map(Table::name).collect(Collectors.toSet());
    for (Step step : steps) {
      if (visible.contains(step.name()) && step.name() instanceof ObjectName table) {
        addOfTable(step, table.brief(), add);
      }
      if (step.action() == Step.Action.DROP
          && step.kind() != Kind.PROCEDURE
          && step.name() instanceof ObjectName dropped) {
        add.accept(Effect.DROPPED, dropped.brief());
      }
      step.changes().stream()
          .filter(
              change ->
                  change.type() == Change.Type.AUTHORIZE || change.type() == Change.Type.REVOKE)
          .forEach(
              change ->
                  add.accept(
                      change.type() == Change.Type.AUTHORIZE ? Effect.GRANTED : Effect.REVOKED,
                      change.subject()));
    }
    // An entry that is removed and added again only covers a change.
    for (String name : List.copyOf(found.getOrDefault(Effect.REVOKED, Set.of()))) {
      if (found.getOrDefault(Effect.GRANTED, new HashSet<>()).remove(name)) {
        requireNonNull(found.get(Effect.REVOKED)).remove(name);
        add.accept(Effect.RENEWED, name);
      }
    }
    // A table that is built anew gets values in its new columns.
    for (String table : found.getOrDefault(Effect.REBUILT, Set.of())) {
      found
          .getOrDefault(Effect.COLUMN_ADDED, new HashSet<>())
          .removeIf(column -> column.startsWith(table + "."));
    }
    Set<Name> changed =
        steps.stream()
            .filter(step -> step.action() != Step.Action.DROP)
            .map(Step::name)
            .collect(Collectors.toSet());
    List<Call> calls =
        project.consumers().stream()
            .filter(
                each ->
                    changed.contains(each.procedure())
                        || changed.contains(plans.of(each).commitProcedure()))
            .map(each -> new CostEstimate(plans.of(each), live).call())
            .toList();
    calls.stream()
        .filter(call -> call.firstBytes() > 0)
        .forEach(call -> add.accept(Effect.BACKFILLED, call.consumer()));
    Map<Effect, List<String>> effects = new EnumMap<>(Effect.class);
    found.entrySet().stream()
        .filter(each -> !each.getValue().isEmpty())
        .forEach(each -> effects.put(each.getKey(), List.copyOf(each.getValue())));
    return new Outlook(effects, calls);
  }

  private static void addOfTable(Step step, String table, BiConsumer<Effect, String> add) {
    if (step.action() == Step.Action.CREATE) {
      add.accept(Effect.CREATED, table);
    }
    for (Change change : step.changes()) {
      switch (change.type()) {
        case ADD_COLUMN -> add.accept(Effect.COLUMN_ADDED, table + "." + change.subject());
        case RENAME_COLUMN -> add.accept(Effect.RENAMED, table + "." + change.from());
        case WIDEN_COLUMN -> add.accept(Effect.WIDENED, table + "." + change.subject());
        default -> {}
      }
    }
  }
}
