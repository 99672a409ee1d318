package dev.tidemark.internal.delivery.plan;

import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The plan of each consumer of a project. */
public final class Plans {
  private final Project project;
  private final List<ConsumerPlan> all;
  private final Map<List<ObjectName>, ConsumerPlan> byConsumer = new HashMap<>();

  public Plans(Project project, Thresholds thresholds) {
    this.project = project;
    this.all =
        project.consumers().parallelStream()
            .map(each -> ConsumerPlan.of(each, project.timeTravel(each), thresholds))
            .toList();
    all.forEach(plan -> byConsumer.put(keyOf(plan.consumer()), plan));
  }

  public List<ConsumerPlan> all() {
    return all;
  }

  public ConsumerPlan of(BoundConsumer consumer) {
    return requireNonNull(byConsumer.get(keyOf(consumer)));
  }

  private static List<ObjectName> keyOf(BoundConsumer consumer) {
    return List.of(consumer.source().name(), consumer.procedure(), consumer.target().name());
  }

  /** The project's tables, with those that its consumers keep for themselves. */
  public List<Table> tables() {
    return concat(
        project.tables(), all.stream().flatMap(each -> each.bookkeeping().stream()).toList());
  }
}
