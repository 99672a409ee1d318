package dev.tidemark.internal.warehouse.planner.diff;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.delivery.plan.Bookkeeping;
import dev.tidemark.internal.delivery.plan.ConsumerMark;
import dev.tidemark.internal.delivery.plan.Plans;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.rest.TableResource;
import dev.tidemark.internal.syntax.ColumnSql;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.AlterTable;
import dev.tidemark.internal.warehouse.plan.Change;
import dev.tidemark.internal.warehouse.plan.Expected;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Refusal;
import dev.tidemark.internal.warehouse.plan.Step;
import dev.tidemark.internal.warehouse.planner.access.AccessEntries;
import dev.tidemark.internal.warehouse.planner.access.Leaks;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Compares one wanted object with the live one of its name, by the rules of its kind. Each method
 * returns what its operations amount to, if it finds any. Tables must come before their views.
 */
public record ObjectDiff(
    Project project, Plans plans, Live live, Expected expected, Findings findings) {
  public Step.Action compare(Artifact artifact) {
    return switch (artifact.kind()) {
      case DATASET -> dataset((Artifact.DatasetDdl) artifact);
      case TABLE -> table((Artifact.TableDdl) artifact);
      case WATERMARK -> watermark((Artifact.Watermark) artifact);
      case VIEW -> view((Artifact.View) artifact);
      case TABLE_FUNCTION -> routine(artifact, "TABLE_VALUED_FUNCTION");
      case PROCEDURE -> routine(artifact, "PROCEDURE");
      case SCHEDULE ->
          ScheduleDiff.compare(
              (Artifact.Schedule) artifact,
              project,
              live.schedules().getOrDefault(artifact.name(), List.of()),
              findings);
      case ACCESS_LIST, SCRIPT ->
          throw new IllegalArgumentException("Not deployed: " + artifact.name());
    };
  }

  private Step.Action dataset(Artifact.DatasetDdl artifact) {
    Resource current = live.datasets().get(artifact.name());
    if (current == null) {
      return create(artifact);
    }
    DatasetDiff.compare(artifact.dataset(), current, findings);
    return Step.Action.ALTER;
  }

  private Step.Action table(Artifact.TableDdl artifact) {
    Table table = artifact.table();
    Resource current = live.tables().get(table.name());
    if (current == null) {
      expected.reconcile(table.name(), table.columns());
      return createTable(artifact, table.name(), table);
    }
    expected.reconcile(
        table.name(),
        !isTable(current)
            ? new TableResource(current).columns()
            : new TableDiff(withKeyThatItCanHave(table, current), current, findings)
                .compare(
                    live.changeHistory().contains(table.name()),
                    new Migration(artifact, table, project, plans)));
    return Step.Action.ALTER;
  }

  private Step.Action watermark(Artifact.Watermark artifact) {
    Resource current = live.tables().get(artifact.name());
    List<Column> columns = live.columnsOf(artifact.name());
    expected.reconcile(artifact.name(), columns);
    if (current == null) {
      return createTable(artifact, artifact.name(), null);
    }
    if (isTable(current)
        && (Column.find(columns, "watermark") == null
            || Column.find(columns, "created_at") == null)) {
      findings.refuse(
          Refusal.Reason.OTHER_KIND,
          "A watermark table should have this name, but another table has it.",
          "Give the consumer another name.");
    }
    PatchBuilder patch = new PatchBuilder(current, findings);
    ConsumerMark mark = ConsumerMark.read(current.text("description"));
    if (mark == null || mark.version() < ConsumerMark.VERSION) {
      patch.text(
          "description", "description", Setting.of(ConsumerMark.ofWatermark(artifact.consumer())));
    }
    patch.finish();
    List<Column> missing =
        artifact.plan().watermarkColumns().stream()
            .filter(column -> Column.find(columns, column.name()) == null)
            .toList();
    missing.forEach(
        column -> findings.change(Change.Type.ADD_COLUMN, column.name(), null, column.typeName()));
    if (!missing.isEmpty()) {
      findings.statement(
          AlterTable.withActions(
              artifact.name(),
              missing.stream()
                  .map(column -> "ADD COLUMN IF NOT EXISTS " + ColumnSql.definition(column))
                  .toList()));
    }
    InheritedExpiry.clear(artifact.name(), "TABLE", current, findings);
    return Step.Action.ALTER;
  }

  private Step.Action view(Artifact.View artifact) {
    DefinitionDiff diff = new DefinitionDiff(artifact, project, findings);
    Resource current = live.tables().get(artifact.name());
    if (current == null) {
      findings.statement(artifact.sql());
    } else {
      diff.compareView(current, hasOtherColumns(artifact, current));
      Leaks.warnOfNarrowing(artifact, current, findings);
      Leaks.noteWidening(artifact, current, findings);
    }
    boolean written = !findings.operations.isEmpty();
    ViewDescriptions.compare(
        artifact.described(), requireNonNullElse(current, Resource.EMPTY), written, findings);
    // A view takes its dataset's default expiry too, and would vanish.
    if (live.dataset(artifact.name()).text("defaultTableExpirationMs") != null
        && !diff.setsExpiry()) {
      InheritedExpiry.clear(artifact.name(), "VIEW", written ? null : current, findings);
    }
    return current == null ? Step.Action.CREATE : written ? Step.Action.REPLACE : Step.Action.ALTER;
  }

  private Step.Action routine(Artifact artifact, String type) {
    ObjectName name = (ObjectName) artifact.name();
    DefinitionDiff diff = new DefinitionDiff(artifact, project, findings);
    Resource current = live.routines().get(name);
    if (current == null) {
      diff.createRoutine();
      return Step.Action.CREATE;
    }
    diff.compareRoutine(
        current,
        type,
        () ->
            AccessEntries.authorisesRoutine(live, name)
                && artifact.sources().stream().noneMatch(source -> source.authorize().stated()));
    return Step.Action.REPLACE;
  }

  private Step.Action create(Artifact artifact) {
    findings.statement(artifact.sql());
    return Step.Action.CREATE;
  }

  private Step.Action createTable(Artifact artifact, ObjectName name, @Nullable Table table) {
    Step.Action action = create(artifact);
    InheritedExpiry.check(name, table, live.dataset(name), findings);
    return action;
  }

  /** False after refusing an object of another type. */
  private boolean isTable(Resource current) {
    String type = new TableResource(current).type();
    if (!type.equals("TABLE")) {
      findings.refuse(
          Refusal.Reason.OTHER_KIND,
          "A table should have this name, but an object of the type " + type + " has it.",
          "Rename or drop that object by hand, or write managed: false.");
    }
    return type.equals("TABLE");
  }

  private boolean hasOtherColumns(Artifact.View view, Resource current) {
    return view.starOver().stream().anyMatch(source -> hasOtherColumns(view, source, current));
  }

  private boolean hasOtherColumns(Artifact.View view, Descriptor source, Resource current) {
    List<Column> columns = requireNonNullElse(expected.columns(source.name()), List.of());
    if (view.file().override() == null) {
      return DefinitionDiff.hasOtherColumns(source, columns, current);
    }
    // An override may select anything, so all that is known is whether this plan changes the table.
    return !DefinitionDiff.shapes(columns)
        .equals(DefinitionDiff.shapes(live.columnsOf(source.name())));
  }

  /**
   * A generated target that exists can't gain its source's key in place. {@link Protection} says
   * so.
   */
  private Table withKeyThatItCanHave(Table table, Resource current) {
    boolean inherited =
        table.options().kmsKeyName().value() != null
            && new TableResource(current).kmsKey() == null
            && (Bookkeeping.isWorkingTable(table)
                || project.consumers().stream()
                    .anyMatch(
                        each ->
                            each.targetIsGenerated() && each.target().name().equals(table.name())));
    return inherited
        ? new Table(
            table.id(),
            true,
            table.columns(),
            table.partition(),
            table.clusterBy(),
            table.options().withKmsKey(Setting.unstated()))
        : table;
  }
}
