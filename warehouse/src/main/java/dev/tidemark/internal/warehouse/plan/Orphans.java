package dev.tidemark.internal.warehouse.plan;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.artifact.Ownership;
import dev.tidemark.internal.artifact.Schedules;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.live.Live;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The project's schedules, and then its views and routines, that are no longer described. */
public final class Orphans {
  public record Orphan(Kind kind, ObjectName name) {
    public String dropStatement() {
      return "DROP " + Text.upper(kind.label()) + " IF EXISTS " + Identifiers.quote(name) + ";";
    }
  }

  private Orphans() {}

  public static boolean hasProcedure(Build build, Live live) {
    return find(build, live).stream().anyMatch(orphan -> orphan.kind() == Kind.PROCEDURE);
  }

  public static List<Orphan> find(Build build, Live live) {
    String project = build.project().name();
    Set<Name> described =
        build.deployed().stream()
            .map(Artifact::name)
            .collect(Collectors.toCollection(HashSet::new));
    build.project().tables().forEach(table -> described.add(table.name()));
    List<Orphan> orphans = new ArrayList<>();
    live.tables()
        .forEach(
            (name, view) -> {
              if ("VIEW".equals(view.text("type"))
                  && project.equals(view.child("labels").text(Ownership.LABEL))) {
                orphans.add(new Orphan(Kind.VIEW, name));
              }
            });
    live.routines()
        .forEach(
            (name, routine) -> {
              if (project.equals(Ownership.ownerOfRoutine(routine.text("description")))) {
                Kind kind =
                    "PROCEDURE".equals(routine.text("routineType"))
                        ? Kind.PROCEDURE
                        : Kind.TABLE_FUNCTION;
                orphans.add(new Orphan(kind, name));
              }
            });
    // Environments share the project's name and its schedules' list, so only a schedule of this
    // one's datasets is ours.
    Set<DatasetName> datasets =
        build.deployed().stream()
            .map(each -> each.name().datasetName())
            .collect(Collectors.toSet());
    live.schedules()
        .forEach(
            (name, configs) -> {
              if (datasets.contains(name.datasetName()) && !running(configs, project).isEmpty()) {
                orphans.add(new Orphan(Kind.SCHEDULE, name));
              }
            });
    return orphans.stream()
        .filter(orphan -> !described.contains(orphan.name()))
        .filter(orphan -> !build.project().sharedDatasets().contains(orphan.name().datasetName()))
        .sorted(
            Comparator.<Orphan, Boolean>comparing(orphan -> orphan.kind() != Kind.SCHEDULE)
                .thenComparing(orphan -> orphan.name().toString()))
        .toList();
  }

  public static List<Resource> running(List<Resource> configs, String project) {
    return configs.stream()
        .filter(
            config ->
                isEnabled(config)
                    && requireNonNull(Schedules.markOf(config.child("params").text("query")))
                        .project()
                        .equals(project))
        .toList();
  }

  public static boolean isEnabled(Resource config) {
    return !"true".equals(config.text("disabled"));
  }
}
