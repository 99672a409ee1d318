package dev.tidemark.internal.warehouse.planner.consumer;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.optional;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.script.ConsumerSql;
import dev.tidemark.internal.delivery.script.HandOver;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.Change;
import dev.tidemark.internal.warehouse.plan.Findings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a consumer's own tables need when it takes over from another, or adopts a rollup. */
public final class Takeovers {
  private record Addition(String from, String sql) {}

  private final Map<Name, List<Addition>> additions = new HashMap<>();
  private final Map<Name, List<Name>> awaited = new HashMap<>();

  public Takeovers(Live live, Writers writers, List<ConsumerPlan> plans) {
    for (ConsumerPlan plan : plans) {
      BoundConsumer consumer = plan.consumer();
      // The old procedure is gone before the new one's position is read.
      List<Name> rivals = List.copyOf(writers.rivals(consumer));
      awaited.put(
          consumer.watermark(),
          concat(
              rivals,
              concat(optional(plan.rejected()), optional(plan.changes())).stream()
                  .map(Table::name)
                  .toList()));
      awaited.put(consumer.procedure(), rivals);
      List<ObjectName> earlier = writers.predecessors(consumer);
      if (!earlier.isEmpty()) {
        String names = earlier.stream().map(ObjectName::brief).collect(joining(", "));
        additions.put(
            consumer.watermark(),
            List.of(
                new Addition(
                    "the position of " + names, new HandOver(plan, live::columnsOf).sql(earlier))));
      }
      Table records = plan.viewState();
      List<Table> taken = writers.takenOver(consumer);
      if (records != null) {
        additions.put(
            records.name(),
            taken.stream()
                .map(
                    table ->
                        new Addition(
                            "the rows of " + table.brief(), new ConsumerSql(plan).adoption(table)))
                .toList());
      }
    }
  }

  public void addTo(Findings findings) {
    for (Addition addition : additions.getOrDefault(findings.object, List.of())) {
      findings.change(Change.Type.TAKE_OVER, "", addition.from(), null);
      findings.statement(addition.sql());
    }
  }

  public List<Name> awaitedBy(Name object) {
    return awaited.getOrDefault(object, List.of());
  }
}
