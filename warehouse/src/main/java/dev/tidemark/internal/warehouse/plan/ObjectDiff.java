package dev.tidemark.internal.warehouse.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.rest.RestFields;
import dev.tidemark.internal.warehouse.live.Live;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Compares one wanted object with the live one of its name, by the rules of its kind. */
final class ObjectDiff {
  private final Project project;
  private final Live live;
  private final Expected expected;
  private final Map<ObjectName, List<BoundConsumer>> consumersByTable = new HashMap<>();

  ObjectDiff(Project project, Live live, Expected expected) {
    this.project = project;
    this.live = live;
    this.expected = expected;
    for (BoundConsumer consumer : project.consumers()) {
      for (ObjectName table : List.of(consumer.source().name(), consumer.target().name())) {
        consumersByTable.computeIfAbsent(table, unused -> new ArrayList<>()).add(consumer);
      }
    }
  }

  /**
   * Returns what the operations amount to, if it finds any. Tables must come before their views.
   */
  Step.Action compare(Artifact artifact, Findings findings) {
    ObjectName name = artifact.name();
    Resource current =
        artifact.kind() == Artifact.Kind.DATASET
            ? live.datasets().get(name.datasetName())
            : (artifact.kind().isRoutine() ? live.routines() : live.tables()).get(name);
    if (current == null) {
      findings.statement(artifact.sql());
    }
    boolean replaceable = artifact.kind() == Artifact.Kind.VIEW || artifact.kind().isRoutine();
    if (replaceable) {
      compareDefinition(artifact, current, findings);
    } else if (artifact.kind() != Artifact.Kind.DATASET) {
      expected.reconcile(name, compareTable(artifact, current, findings));
    } else if (current != null) {
      DatasetDiff.compare(
          requireNonNull(project.datasets().get(name.datasetName())), current, findings);
    }
    if (current == null) {
      return Step.Action.CREATE;
    }
    return replaceable ? Step.Action.REPLACE : Step.Action.ALTER;
  }

  /** Returns the columns that the table will have. */
  private List<Column> compareTable(
      Artifact artifact, @Nullable Resource current, Findings findings) {
    Table table = expected.table(artifact.name());
    if (current == null) {
      InheritedExpiry.check(
          table,
          live.datasets().getOrDefault(artifact.name().datasetName(), Resource.EMPTY),
          findings);
      return table == null ? List.of() : table.columns();
    }
    List<Column> columns = RestFields.columns(current);
    if (!"TABLE".equals(current.text("type"))) {
      findings.refuse(
          Refusal.Reason.OTHER_KIND,
          "A table should have this name, but an object of the type "
              + current.text("type")
              + " has it.",
          "Rename or drop that object by hand, or write managed: false.");
    } else if (table != null) {
      Migration migration =
          new Migration(artifact, table, consumersByTable.getOrDefault(table.name(), List.of()));
      return new TableDiff(table, current, findings)
          .compare(live.changeHistory().contains(table.name()), migration);
    } else if (Column.find(columns, "watermark") == null
        || Column.find(columns, "created_at") == null) {
      findings.refuse(
          Refusal.Reason.OTHER_KIND,
          "A watermark table should have this name, but another table has it.",
          "Give the consumer another name.");
    } else {
      InheritedExpiry.clearFromWatermark(current, findings);
    }
    return columns;
  }

  private void compareDefinition(Artifact artifact, @Nullable Resource current, Findings findings) {
    DefinitionDiff diff = new DefinitionDiff(artifact, findings);
    diff.checkMark(project.name());
    if (current != null && artifact.kind().isRoutine()) {
      diff.compareRoutine(current, project.name(), () -> live.isAuthorised(artifact.name()));
    } else if (current != null) {
      diff.compareView(current, project.name(), hasOtherColumns(artifact, current));
    }
  }

  private boolean hasOtherColumns(Artifact view, Resource current) {
    ObjectName source = view.dependsOn().get(0);
    List<Column> columns = requireNonNullElse(expected.columns(source), List.of());
    if (view.override() == null) {
      return DefinitionDiff.hasOtherColumns(expected.descriptor(source), columns, current);
    }
    // An override may select anything, so all that is known is whether this plan changes the table.
    return !DefinitionDiff.shapes(columns)
        .equals(
            DefinitionDiff.shapes(
                RestFields.columns(live.tables().getOrDefault(source, Resource.EMPTY))));
  }
}
