package dev.tidemark.internal.delivery.check;

import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.DerivedColumn;
import dev.tidemark.internal.delivery.plan.Plans;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.syntax.Measures;
import dev.tidemark.internal.syntax.Reads;
import dev.tidemark.internal.text.Text;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows the columns that an authorised table hides through the consumers, and keeps them from its
 * views' readers.
 */
public final class LeakRules {
  private final Descriptor origin;
  private final Project project;
  private final Plans plans;
  private final Problems problems;
  private final Set<DatasetName> readable;

  /**
   * For each table, its columns that hold hidden values, and which hidden column each comes from.
   */
  private final Map<ObjectName, Map<String, String>> tainted = new HashMap<>();

  private LeakRules(Descriptor origin, Project project, Plans plans, Problems problems) {
    this.plans = plans;
    this.origin = origin;
    this.project = project;
    this.problems = problems;
    this.readable = project.readersDatasets();
  }

  public static void check(Project project, Plans plans, Problems problems) {
    project.descriptors().stream()
        .filter(each -> each.isAuthorised() && !each.hidden().isEmpty())
        .forEach(each -> new LeakRules(each, project, plans, problems).check());
  }

  private void check() {
    origin.hidden().forEach(name -> of(origin.name()).put(name, name));
    // A value may pass through several consumers, in any order of the files.
    int before = -1;
    while (before < count()) {
      before = count();
      project.consumers().forEach(this::follow);
    }
    project.consumers().forEach(this::checkTables);
    project.descriptors().stream()
        .filter(each -> !each.name().equals(origin.name()))
        .forEach(this::checkViews);
  }

  private int count() {
    return tainted.values().stream().mapToInt(Map::size).sum();
  }

  private Map<String, String> of(ObjectName table) {
    return tainted.computeIfAbsent(table, unused -> new TreeMap<>(String.CASE_INSENSITIVE_ORDER));
  }

  private void follow(BoundConsumer consumer) {
    Descriptor source = consumer.source();
    for (Descriptor member : consumer.members()) {
      followComputed(member);
      of(member.name()).forEach((column, hidden) -> mark(source.name(), column, hidden));
    }
    if (consumer.members().isEmpty()) {
      followComputed(source);
    }
    for (BoundConsumer.Assignment assignment : consumer.assignments()) {
      String hidden =
          assignment instanceof BoundConsumer.Computed computed
              ? readBy(computed.sql(), source.name())
              : copied(source, ((BoundConsumer.Copied) assignment).from().name());
      mark(consumer.target().name(), assignment.name(), hidden);
      Stream.ofNullable(consumer.unnest())
          .filter(each -> Reads.column(assignment, each.item()))
          .forEach(
              each ->
                  mark(
                      consumer.target().name(),
                      assignment.name(),
                      readBy(each.array(), source.name())));
    }
    for (Summary summary : consumer.summaries()) {
      ObjectName table = summary.table().name();
      ObjectName basis = summary.basis().table().name();
      for (ColumnRef group : summary.by()) {
        mark(table, group.column().name(), of(basis).get(group.root()));
      }
      summary.measures().stream()
          .filter(measure -> !Measures.onlyCounts(measure.sql().text()))
          .forEach(measure -> mark(table, measure.column().name(), readBy(measure.sql(), basis)));
    }
    ConsumerPlan plan = plans.of(consumer);
    // The tables that serve a search show no more than the one that they are of.
    Set<ObjectName> repeating =
        plan.target().tables().stream().skip(1).map(Table::name).collect(Collectors.toSet());
    for (DerivedColumn derived : plan.derivedColumns()) {
      if (repeating.contains(derived.table())) {
        continue;
      }
      mark(
          derived.table(),
          derived.column(),
          of(derived.origin()).get(derived.path().split("\\.", -1)[0]));
    }
  }

  /** What the authorised table itself computes and shows is meant to be shown. */
  private void followComputed(Descriptor table) {
    if (!table.name().equals(origin.name())) {
      table
          .computed()
          .forEach(
              each -> mark(table.name(), each.column().name(), readBy(each.sql(), table.name())));
    }
  }

  /** The event time is shown, and the column whose name it takes goes by another. */
  private @Nullable String copied(Descriptor source, String column) {
    EventTime rule = source.eventTime();
    return source.isReplaced(column)
        ? null
        : of(source.name())
            .get(
                rule != null && column.equals(rule.names().stored())
                    ? rule.names().time()
                    : column);
  }

  private @Nullable String readBy(UserSql sql, ObjectName row) {
    return Stream.concat(Stream.of(row), sql.lookups().stream())
        .flatMap(table -> of(table).entrySet().stream())
        .filter(each -> sql.mayRead(each.getKey()))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(null);
  }

  private void mark(ObjectName table, String column, @Nullable String hidden) {
    if (hidden != null) {
      of(table).putIfAbsent(column, hidden);
    }
  }

  private void checkTables(BoundConsumer consumer) {
    String elsewhere = "write 'into' with a dataset that they can't query";
    if (refuse(
        consumer.target().name(),
        consumer.spec().into().at(),
        elsewhere
            + ", or describe the target without that column; a value that they may see goes in"
            + " 'computed'")) {
      return;
    }
    consumer
        .summaries()
        .forEach(
            summary ->
                refuse(
                    summary.table().name(),
                    summary.at(),
                    "%s, or leave that column out; a value that they may see goes in 'computed'"
                        .formatted(elsewhere)));
    if (consumer.history() != null) {
      refuse(consumer.history().table().name(), consumer.history().table().at(), elsewhere);
    }
    plans
        .of(consumer)
        .bookkeeping()
        .forEach(
            table ->
                refuse(
                    table.name(),
                    consumer.spec().into().at(),
                    "that table lies beside the target, so " + elsewhere));
  }

  private boolean refuse(ObjectName table, Location at, String hint) {
    boolean leaks = readable.contains(table.datasetName()) && !of(table).isEmpty();
    if (leaks) {
      problems.error(at, leak(of(table).values(), table), hint);
    }
    return leaks;
  }

  private void checkViews(Descriptor table) {
    followComputed(table);
    Map<String, String> shown = new TreeMap<>(of(table.name()));
    shown.keySet().removeIf(name -> !table.shown().shows(name));
    if (table.isAuthorised()
        && !shown.isEmpty()
        && !Collections.disjoint(origin.readersDatasets(), table.readersDatasets())) {
      problems.error(
          table.at(),
          leak(shown.values(), table.stem().withSuffix("corrected")),
          "write expose: {except: [" + String.join(", ", shown.keySet()) + "]} here too");
    }
  }

  private String leak(Collection<String> hidden, ObjectName through) {
    return "%s hides %s from the readers of %s, but they could read that in %s"
        .formatted(
            origin.brief(), Text.some(new TreeSet<>(hidden)), through.dataset(), through.brief());
  }
}
