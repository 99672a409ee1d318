package dev.tidemark.internal.task;

import dev.tidemark.internal.engine.Connection;
import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.engine.Warehouse;
import dev.tidemark.internal.engine.WarehouseEngine;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.problem.Failure;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/** BigQuery, not yet connected to. The engine is asked for only once the project is sound. */
public record Service(Supplier<WarehouseEngine> engine, Connection connection) {
  Warehouse open(Project project, FrontEnd console) {
    return engine.get().open(connection, billedProject(project), console);
  }

  /** What a command is about to touch, for its first line. */
  static String target(Project project) {
    Set<String> projects = new TreeSet<>(Set.of(billedProject(project)));
    project.datasets().keySet().forEach(dataset -> projects.add(dataset.project()));
    project.tables().stream()
        .filter(Table::managed)
        .forEach(table -> projects.add(table.name().project()));
    project.descriptors().forEach(descriptor -> projects.add(descriptor.stem().project()));
    String environment =
        project.environment() == null ? "no environment" : "environment " + project.environment();
    return "BigQuery project " + String.join(", ", projects) + " (" + environment + ")";
  }

  static String billedProject(Project project) {
    if (project.defaultProject() != null) {
      return project.defaultProject();
    }
    return project.descriptors().stream()
        .map(each -> each.stem().project())
        .findFirst()
        .orElseThrow(
            () ->
                Failure.toFix(
                    "This project describes nothing, and tidemark.yaml has no 'project'."));
  }
}
