package dev.tidemark.internal.warehouse.planner.consumer;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.artifact.Ownership;
import dev.tidemark.internal.delivery.plan.ConsumerMark;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Refusal;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sees to it that each table that a consumer writes has no other writer, and no one else's rows.
 */
public final class Writers {
  private final Live live;
  private final Set<Name> leftOver;
  private final Set<Name> dropped;
  private final Map<ObjectName, ConsumerMark> deployed = new LinkedHashMap<>();
  private final Map<ObjectName, ConsumerMark> watermarks = new LinkedHashMap<>();
  private final Map<ObjectName, ConsumerPlan> applied = new HashMap<>();

  /**
   * @param leftOver the project's objects that are no longer described
   * @param dropped those of them that this plan drops
   * @param consumers those whose procedures are in this plan
   */
  public Writers(Live live, Set<Name> leftOver, Set<Name> dropped, List<ConsumerPlan> consumers) {
    this.live = live;
    this.leftOver = leftOver;
    this.dropped = dropped;
    consumers.forEach(each -> applied.put(each.consumer().procedure(), each));
    live.routines()
        .forEach(
            (name, routine) ->
                Stream.ofNullable(ConsumerMark.read(routine.text("description")))
                    .forEach(mark -> deployed.put(name, mark)));
    live.tables()
        .forEach(
            (name, table) -> {
              if (name.name().endsWith("_watermark") && hasRows(table)) {
                Stream.ofNullable(ConsumerMark.read(table.text("description")))
                    .forEach(mark -> watermarks.put(name, mark));
              }
            });
  }

  /** The other procedures that write one of the consumer's tables now. */
  List<ObjectName> rivals(BoundConsumer consumer) {
    return consumer.results().stream()
        .flatMap(table -> rivals(consumer, table).stream())
        .distinct()
        .toList();
  }

  private List<ObjectName> rivals(BoundConsumer consumer, Table table) {
    return deployed.keySet().stream()
        .filter(
            name ->
                !name.equals(consumer.procedure())
                    && requireNonNull(deployed.get(name)).keepsUp(table))
        .toList();
  }

  /**
   * The watermarks that a new procedure goes on from, since they are for the same source and
   * target.
   */
  List<ObjectName> predecessors(BoundConsumer consumer) {
    Resource target = live.tables().get(consumer.target().name());
    if (target == null
        || live.routines().containsKey(consumer.procedure())
        || (!hasRows(target)
            && consumer.backfills()
            && !live.tables().containsKey(consumer.watermark()))) {
      return List.of();
    }
    return otherWatermarks(consumer, mark -> mark.describes(consumer));
  }

  private List<ObjectName> otherWatermarks(BoundConsumer consumer, Predicate<ConsumerMark> test) {
    return watermarks.keySet().stream()
        .filter(
            name ->
                !name.equals(consumer.watermark())
                    && name.datasetName().equals(consumer.watermark().datasetName()))
        .filter(name -> test.test(requireNonNull(watermarks.get(name))))
        .sorted(Comparator.comparing(ObjectName::name))
        .toList();
  }

  /**
   * The mark of the procedure that has written the consumer's target so far, under whatever name.
   */
  @Nullable ConsumerMark lastWriter(BoundConsumer consumer) {
    return Stream.concat(
            Stream.of(consumer.procedure()), rivals(consumer, consumer.target()).stream())
        .map(deployed::get)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /** The rollups whose rows become the consumer's to replace. */
  List<Table> takenOver(BoundConsumer consumer) {
    // A consumer whose target moves to another dataset leaves its records behind.
    boolean moves = !live.tables().containsKey(consumer.watermark());
    return consumer.summaries().stream()
        .map(Summary::table)
        .filter(table -> hasRows(live.table(table.name())) && (moves || !isOwn(consumer, table)))
        .toList();
  }

  void check(BoundConsumer consumer, Table table, Function<Name, Findings> about) {
    Findings findings = about.apply(table.name());
    List<ObjectName> rivals = rivals(consumer, table);
    List<ObjectName> staying = rivals.stream().filter(name -> !leaves(name, table)).toList();
    staying.forEach(name -> refuseRival(name, consumer, table, about));
    boolean isTarget = table.name().equals(consumer.target().name());
    boolean renamed = isRenamed(consumer, table, rivals);
    if (renamed && !isTarget && consumer.outlivesTarget()) {
      findings.warn(
          "Under its new name, the consumer keeps the figures of expired periods, but can't count"
              + " their late rows. Its health check raises if one comes.");
    }
    if (renamed
        || !staying.isEmpty()
        || !live.tables().containsKey(table.name())
        || isOwn(consumer, table)) {
      return;
    }
    if (!isTarget) {
      requireAdoption(
          consumer,
          table,
          consumer.summaries().stream()
              .filter(each -> each.table().equals(table))
              .map(Summary::noun)
              .findFirst()
              .orElse("history"),
          "The next call would replace all of its rows.",
          findings);
      return;
    }
    if (rivals.isEmpty()) {
      refuseOtherSources(consumer, findings);
    }
    checkAdoptedTarget(consumer, findings);
  }

  private void refuseOtherSources(BoundConsumer consumer, Findings target) {
    for (ObjectName name :
        otherWatermarks(
            consumer, mark -> mark.writes(consumer.target().id()) && !mark.describes(consumer))) {
      target.refuse(
          Refusal.Reason.OTHER_WRITER,
          "%s records deliveries into it from %s."
              .formatted(name.brief(), requireNonNull(watermarks.get(name)).source()),
          "Give "
              + consumer.address()
              + " another table with 'into'. Or, if that consumer is gone, drop its watermark as"
              + " below.",
          "DROP TABLE " + Identifiers.quote(name) + ";");
    }
  }

  private void checkAdoptedTarget(BoundConsumer consumer, Findings findings) {
    boolean afresh = predecessors(consumer).isEmpty();
    requireAdoption(
        consumer,
        consumer.target(),
        "consumer",
        afresh
            ? "A replay would correct or remove its rows."
            : "That consumer would stop, and this one would go on in its place.",
        findings);
    if (afresh && hasRows(live.table(consumer.target().name())) && consumer.backfills()) {
      findings.warn(
          "A first call stops at a target that has rows. "
              + (Replay.obstacle(consumer) != null
                  ? "Move them to another table first."
                  : "So a replay is due once this is applied: " + Replay.command(consumer)));
    }
  }

  /** An empty table without a label is free for the taking. */
  private void requireAdoption(
      BoundConsumer consumer, Table table, String writer, String effect, Findings findings) {
    String label = label(table);
    if (label != null || hasRows(live.table(table.name()))) {
      findings.require(
          PlanOptions.Permit.ADOPT,
          (label == null
                  ? "It has rows that " + consumer.address() + " did not write"
                  : "It is marked as written by another consumer, " + label)
              + ". "
              + effect,
          "Give the "
              + writer
              + " another table with 'into'. Or, if no one else writes this one any more, take it"
              + " over with ");
    }
  }

  /** True if this plan drops the procedure, or replaces it with one that leaves the table alone. */
  private boolean leaves(ObjectName procedure, Table table) {
    ConsumerPlan next = applied.get(procedure);
    return dropped.contains(procedure) || (next != null && !next.mark().keepsUp(table));
  }

  private void refuseRival(
      ObjectName rival, BoundConsumer consumer, Table table, Function<Name, Findings> about) {
    if (leftOver.contains(rival)) {
      Findings findings = about.apply(rival);
      findings.refuse(
          Refusal.Reason.NEEDS_PRUNE,
          "It still delivers into %s, so together with %s it would double rows."
              .formatted(table.brief(), consumer.address()),
          "Drop it with " + findings.flagFor(PlanOptions.Permit.PRUNE) + ".");
    } else {
      Findings findings = about.apply(table.name());
      findings.refuse(
          Refusal.Reason.OTHER_WRITER,
          "The procedure %s writes it, so together with %s it would double or replace rows."
              .formatted(rival, consumer.address()),
          "Name another table with 'into'. Or take it out of the other consumer's descriptor,"
              + " and apply that first with "
              + findings.flagFor(PlanOptions.Permit.PRUNE)
              + ".");
    }
  }

  /**
   * A table from before the label, or one that is not managed here, is known by the consumer's own
   * marks.
   */
  private boolean isOwn(BoundConsumer consumer, Table table) {
    String label = label(table);
    ConsumerMark mark = deployed.get(consumer.procedure());
    if (label != null && (table.managed() || mark == null || !mark.keepsUp(table))) {
      return label.equals(Ownership.writerLabel(consumer.procedure()));
    }
    return (mark != null && mark.keepsUp(table))
        || (table.name().equals(consumer.target().name())
            && live.tables().containsKey(consumer.watermark()));
  }

  /**
   * True if the table passes from a procedure that this plan drops to one for the same source and
   * target.
   */
  private boolean isRenamed(BoundConsumer consumer, Table table, List<ObjectName> rivals) {
    String label = label(table);
    return rivals.stream()
        .anyMatch(
            name ->
                dropped.contains(name)
                    && requireNonNull(deployed.get(name)).describes(consumer)
                    && (label == null || label.equals(Ownership.writerLabel(name))));
  }

  private @Nullable String label(Table table) {
    return live.table(table.name()).child("labels").text(Ownership.WRITER_LABEL);
  }

  /** The count leaves out rows that were streamed a moment ago. */
  private static boolean hasRows(Resource table) {
    return !table.isEmpty()
        && (!"0".equals(table.text("numRows")) || table.json().containsKey("streamingBuffer"));
  }
}
