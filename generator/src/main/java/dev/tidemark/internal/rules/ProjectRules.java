package dev.tidemark.internal.rules;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Dataset;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import java.util.List;

/** Runs the rules that need more than one key, or more than one file. */
public final class ProjectRules {
  private ProjectRules() {}

  public static void check(Project project, Problems problems) {
    for (Descriptor descriptor : project.descriptors()) {
      if (!ShardRules.check(descriptor, problems)) {
        continue;
      }
      AddedColumnRules.conflicts(descriptor, descriptor.table().columns()).forEach(problems::add);
      new TimeRules(descriptor, project.timeTravel(descriptor.name()), problems).check();
      warnOfPicoseconds(descriptor, descriptor.table().columns(), problems);
      new OperationRules(descriptor, project, problems).check();
      if (descriptor.changeLog() != null) {
        new ChangeLogRules(descriptor, descriptor.changeLog(), problems).check();
      }
      for (Erasure erasure : descriptor.erasures()) {
        new ErasureRules(descriptor, erasure, project, problems).check();
        checkLocation(project, descriptor.name(), erasure.list(), erasure.keys().at(), problems);
      }
      checkLocation(project, descriptor.name(), descriptor.stem(), descriptor.at(), problems);
    }
    for (BoundConsumer consumer : project.consumers()) {
      consumer
          .spec()
          .tablesWritten()
          .forEach(
              name ->
                  consumer
                      .sources()
                      .forEach(
                          source ->
                              checkLocation(
                                  project, source.name(), name.actual(), name.at(), problems)));
    }
    Union.of(project.descriptors()).forEach(union -> UnionRules.check(union, problems));
  }

  private static void checkLocation(
      Project project, ObjectName from, ObjectName to, Location at, Problems problems) {
    Dataset one = project.datasets().get(from.datasetName());
    Dataset other = project.datasets().get(to.datasetName());
    if (one != null
        && other != null
        && one.location() != null
        && other.location() != null
        && !one.location().equalsIgnoreCase(other.location())) {
      problems.error(
          at,
          "one statement can't span %s in %s and %s in %s"
              .formatted(from.dataset(), one.location(), to.dataset(), other.location()),
          "use datasets in one location");
    }
  }

  private static void warnOfPicoseconds(
      Descriptor descriptor, List<Column> columns, Problems problems) {
    for (Column column : columns) {
      if (column.kind() == TypeKind.TIMESTAMP
          && !column.type().parameters().isEmpty()
          && descriptor.table().managed()) {
        Risk.PICOSECONDS.warn(
            descriptor.accepted(),
            problems,
            column.at(),
            "BigQuery refuses TIMESTAMP(12) unless Google has switched it on for your project",
            "use TIMESTAMP");
      }
      warnOfPicoseconds(descriptor, column.fields(), problems);
    }
  }
}
