package dev.tidemark.internal.warehouse.planner.access;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Kind;
import dev.tidemark.internal.artifact.Ownership;
import dev.tidemark.internal.delivery.plan.Bookkeeping;
import dev.tidemark.internal.delivery.plan.ConsumerMark;
import dev.tidemark.internal.engine.PlanOptions;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.rest.TableResource;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.AlterTable;
import dev.tidemark.internal.warehouse.plan.Expected;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Orphans;
import dev.tidemark.internal.warehouse.plan.Outlook;
import dev.tidemark.internal.warehouse.plan.Refusal;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** What an earlier deployment has left in reach of the readers of an authorised table's views. */
public record Leaks(Project project, Live live, Expected expected, Function<Name, Findings> about) {
  /** The orphans are those that this plan keeps. */
  public void check(List<Orphans.Orphan> orphans) {
    Set<DatasetName> readable = project.readersDatasets();
    List<ObjectName> inReach =
        live.tables().keySet().stream()
            .filter(name -> readable.contains(name.datasetName()))
            .sorted(Comparator.comparing(ObjectName::brief))
            .toList();
    List<ConsumerMark> marks = readable.isEmpty() ? List.of() : marks().toList();
    for (Descriptor table : project.descriptors()) {
      if (table.isAuthorised() && !table.hidden().isEmpty()) {
        orphans.forEach(orphan -> checkLeftOver(table, orphan));
        List<ConsumerMark> own =
            marks.stream()
                .filter(
                    mark ->
                        mark.reads(table.table().id())
                            || Stream.ofNullable(table.union()).anyMatch(mark::reads))
                .toList();
        inReach.stream()
            .filter(name -> comesFrom(table, own, name))
            .forEach(name -> checkKeptColumns(table, name));
      }
    }
  }

  private void checkLeftOver(Descriptor table, Orphans.Orphan orphan) {
    String body =
        orphan.kind() == Kind.VIEW
            ? live.table(orphan.name()).child("view").text("query")
            : live.routine(orphan.name()).text("definitionBody");
    boolean authorised =
        AccessEntries.contains(
            live.dataset(table.name()).list("access"),
            AccessEntries.of(orphan.kind(), orphan.name()));
    if (authorised && body != null && body.contains(Identifiers.quote(table.name()))) {
      Findings findings = about.apply(orphan.name());
      findings.refuse(
          Refusal.Reason.NEEDS_PRUNE,
          "It is no longer described, but still authorised, so it may show what %s hides."
              .formatted(table.brief()),
          "Drop it with " + findings.flagFor(PlanOptions.Permit.PRUNE) + ", or as below.",
          orphan.dropStatement());
    }
  }

  /** True for a table that a consumer of this source writes, or once wrote. */
  private boolean comesFrom(Descriptor source, List<ConsumerMark> marks, ObjectName table) {
    Resource labels = live.table(table).child("labels");
    String stem = source.stem().name() + "_";
    return Ownership.mayName(requireNonNullElse(labels.text(Ownership.WRITER_LABEL), ""), stem)
        || (labels.text(Bookkeeping.WORKING_LABEL) != null && table.name().startsWith(stem))
        || marks.stream().anyMatch(mark -> mark.target().endsWith(table.brief()));
  }

  private Stream<ConsumerMark> marks() {
    return live.tables().entrySet().stream()
        .filter(each -> each.getKey().name().endsWith("_watermark"))
        .flatMap(each -> Stream.ofNullable(ConsumerMark.read(each.getValue().text("description"))));
  }

  /**
   * A column stays in its table when the descriptor drops it, and a table when its consumer moves
   * on.
   */
  private void checkKeptColumns(Descriptor source, ObjectName table) {
    List<Column> stored = live.columnsOf(table);
    Table described = expected.table(table);
    List<String> kept =
        source.hidden().stream()
            .filter(
                name ->
                    Column.find(stored, name) != null
                        && (described == null || described.column(name) == null))
            .toList();
    if (!kept.isEmpty()) {
      about
          .apply(table)
          .refuse(
              Refusal.Reason.UNLIKE_DESCRIPTOR,
              "It still has %s, which %s hides from the readers of this dataset."
                  .formatted(String.join(", ", kept), source.brief()),
              "Copy what you must keep to a dataset that they can't query. Then drop "
                  + (described == null ? "this table, or only " : "")
                  + "those columns as below, and apply again. Until you apply, calls may fail,"
                  + " and lose nothing.",
              AlterTable.dropColumns(table, kept));
    }
  }

  /** Has the plan's opening name the columns and fields that an authorised view starts to show. */
  public static void noteWidening(Artifact.View view, Resource current, Findings findings) {
    if (view.sources().stream().anyMatch(Descriptor::isAuthorised)
        && !findings.operations.isEmpty()) {
      List<Column> shown = new TableResource(current).columns();
      view.described().stream()
          .flatMap(column -> column.missingFrom(shown, ""))
          .forEach(name -> findings.expect(Outlook.Effect.EXPOSED, name));
    }
  }

  /** Names the columns and fields that an authorised view stops showing. */
  public static void warnOfNarrowing(Artifact.View view, Resource current, Findings findings) {
    List<String> gone =
        new TableResource(current)
            .columns().stream()
                .flatMap(column -> column.missingFrom(view.described(), ""))
                .toList();
    if (!gone.isEmpty()
        && view.file().override() == null
        && view.starOver().stream().anyMatch(Descriptor::isAuthorised)) {
      findings.warn(
          "It is authorised, so it shows only the declared columns that are exposed. It stops"
              + " showing "
              + Text.abbreviate(String.join(", ", gone), 2000)
              + ".");
    }
  }
}
