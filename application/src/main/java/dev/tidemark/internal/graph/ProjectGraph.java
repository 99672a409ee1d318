package dev.tidemark.internal.graph;

import static dev.tidemark.internal.value.Sequences.prepend;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.delivery.plan.Plans;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Draws a project. A table's views share one node, and a consumer's own tables are part of it. */
public final class ProjectGraph {
  private final Project project;
  private final Plans plans;
  private final Map<String, Graph.Node> nodes = new LinkedHashMap<>();
  private final Set<Graph.Edge> edges = new LinkedHashSet<>();

  private ProjectGraph(Build build) {
    this.project = build.project();
    this.plans = build.plans();
  }

  public static Graph of(Build build) {
    ProjectGraph graph = new ProjectGraph(build);
    build
        .project()
        .consumers()
        .forEach(
            consumer ->
                consumer.results().forEach(table -> graph.table(table.name(), Graph.Role.RESULT)));
    build.project().descriptors().forEach(each -> graph.table(each.name(), Graph.Role.SOURCE));
    build.project().consumers().forEach(graph::addConsumer);
    build.artifacts().stream()
        .filter(
            each ->
                (each.kind() == Kind.VIEW || each.kind() == Kind.TABLE_FUNCTION)
                    && !each.sources().isEmpty())
        .collect(
            Collectors.groupingBy(ProjectGraph::stemOf, LinkedHashMap::new, Collectors.toList()))
        .forEach(graph::addViews);
    return new Graph(List.copyOf(graph.nodes.values()), graph.edges);
  }

  /** The name that a view's starts with: its table's, or that of the table's union. */
  private static ObjectName stemOf(Artifact view) {
    Descriptor first = view.sources().get(0);
    ObjectName stem = first.stem();
    ObjectName name = (ObjectName) view.name();
    boolean own =
        view.sources().size() == 1
            && Stream.of(stem.withSuffix(""), stem.routine(""))
                .anyMatch(start -> name.toString().startsWith(start.toString()));
    return own || first.union() == null ? stem : first.union().actual();
  }

  private String table(ObjectName name, Graph.Role role) {
    return add("table " + name, role, name, List.of(label(name)), Set.of(name));
  }

  private void addConsumer(BoundConsumer consumer) {
    Set<Name> objects =
        new HashSet<>(
            Set.of(
                consumer.procedure(),
                plans.of(consumer).commitProcedure(),
                consumer.watermark(),
                consumer.procedure().withSuffix("schedule")));
    plans.of(consumer).bookkeeping().forEach(table -> objects.add(table.name()));
    Duration schedule = consumer.spec().schedule();
    String key =
        add(
            "consumer " + consumer.procedure(),
            Graph.Role.CONSUMER,
            consumer.procedure(),
            schedule == null
                ? List.of(consumer.address())
                : List.of(consumer.address(), "every " + Durations.brief(schedule)),
            objects);
    consumer.sources().forEach(source -> link(source.tablesRead(), key));
    consumer
        .spec()
        .userSql()
        .flatMap(sql -> sql.lookups().stream())
        .forEach(lookup -> edges.add(new Graph.Edge(table(lookup, Graph.Role.SOURCE), key, true)));
    consumer
        .targetAndHistory()
        .forEach(
            table -> edges.add(new Graph.Edge(key, table(table.name(), Graph.Role.RESULT), false)));
    consumer
        .summaries()
        .forEach(
            summary ->
                edges.add(
                    new Graph.Edge(
                        table(summary.basis().table().name(), Graph.Role.RESULT),
                        table(summary.table().name(), Graph.Role.RESULT),
                        false)));
  }

  private void addViews(ObjectName stem, List<Artifact> views) {
    List<String> names = views.stream().map(view -> ((ObjectName) view.name()).name()).toList();
    List<String> lines =
        names.size() == 1
            ? List.of(label((ObjectName) views.get(0).name()))
            : prepend(
                label(stem) + "_…",
                List.of(
                    names.stream()
                        .map(
                            name ->
                                name.length() > stem.name().length()
                                    ? name.substring(stem.name().length() + 1)
                                    : name)
                        .collect(joining(", "))));
    String key =
        add(
            "views " + stem,
            Graph.Role.VIEWS,
            stem,
            lines,
            views.stream().map(Artifact::name).collect(Collectors.toSet()));
    views.stream()
        .flatMap(view -> view.sources().stream())
        .forEach(source -> link(source.tablesRead(), key));
  }

  /** The first table is the source, and the others are looked up. */
  private void link(List<ObjectName> tables, String reader) {
    tables.forEach(
        table ->
            edges.add(
                new Graph.Edge(
                    table(table, Graph.Role.SOURCE), reader, !table.equals(tables.get(0)))));
  }

  private String add(
      String key, Graph.Role role, ObjectName name, List<String> lines, Set<Name> objects) {
    nodes.putIfAbsent(key, new Graph.Node(key, role, name.dataset(), lines, objects, false));
    return key;
  }

  private String label(ObjectName name) {
    return name.project().equals(project.defaultProject()) ? name.brief() : name.toString();
  }
}
