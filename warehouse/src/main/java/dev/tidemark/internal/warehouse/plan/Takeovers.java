package dev.tidemark.internal.warehouse.plan;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.delivery.Delivery;
import dev.tidemark.internal.delivery.HandOver;
import dev.tidemark.internal.delivery.Journal;
import dev.tidemark.internal.delivery.RollupState;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What a consumer's own tables need when it takes over from another, or adopts a rollup. */
final class Takeovers {
  private record Addition(String from, String sql) {}

  private final Map<Name, List<Addition>> additions = new HashMap<>();
  private final Map<Name, List<Name>> awaited = new HashMap<>();

  Takeovers(Writers writers, List<BoundConsumer> consumers) {
    for (BoundConsumer consumer : consumers) {
      // The old procedure is gone before the new one's position is read.
      List<Name> rivals = List.copyOf(writers.rivals(consumer));
      awaited.put(
          consumer.watermark(),
          Stream.<Name>concat(
                  rivals.stream(),
                  Stream.concat(
                      Stream.ofNullable(new Delivery(consumer).rejected()).map(Table::name),
                      Stream.ofNullable(Journal.of(consumer)).map(Journal::name)))
              .toList());
      awaited.put(consumer.procedure(), rivals);
      List<ObjectName> earlier = writers.predecessors(consumer);
      if (!earlier.isEmpty()) {
        String names = earlier.stream().map(ObjectName::brief).collect(joining(", "));
        additions.put(
            consumer.watermark(),
            List.of(
                new Addition(
                    "the position of " + names,
                    HandOver.sql(consumer, earlier, writers::columnsOf))));
      }
      RollupState state = new RollupState(consumer);
      Table records = state.table();
      List<Table> taken = writers.takenOver(consumer);
      if (records != null) {
        additions.put(
            records.name(),
            taken.stream()
                .map(
                    table ->
                        new Addition("the rows of " + table.name().brief(), state.adoption(table)))
                .toList());
      }
    }
  }

  void addTo(Findings findings) {
    for (Addition addition : additions.getOrDefault(findings.object, List.of())) {
      findings.change(Change.Type.TAKE_OVER, "", addition.from(), null);
      findings.statement(addition.sql());
    }
  }

  List<Name> awaitedBy(Name object) {
    return awaited.getOrDefault(object, List.of());
  }
}
