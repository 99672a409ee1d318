package dev.tidemark.internal.warehouse.planner;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.LateData;
import dev.tidemark.internal.model.Loader;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Partitioning;
import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.rest.TableResource;
import dev.tidemark.internal.rules.AddedColumnRules;
import dev.tidemark.internal.syntax.ColumnSql;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Plan;
import dev.tidemark.internal.warehouse.plan.Refusal;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks that a table, as it will be, is what its views, functions and consumers take it for. */
final class Assumptions {

  private final Descriptor descriptor;
  private final List<Column> columns;
  private final Map<String, Column> byName;
  private final Findings findings;

  Assumptions(Descriptor descriptor, List<Column> columns, Findings findings) {
    this.descriptor = descriptor;
    this.columns = columns;
    this.byName = Column.index(columns);
    this.findings = findings;
  }

  /** {@code asDeclared} is true if this plan makes the table match its descriptor anyway. */
  void check(Resource live, boolean asDeclared, boolean consumed) {
    if (descriptor.shards() != null && !new TableResource(live).type().equals("TABLE")) {
      findings.refuse(
          Refusal.Reason.OTHER_KIND,
          "It matches %s, which is not a table, so every query on it fails."
              .formatted(live.child("tableReference").text("tableId")),
          "Move that object to another dataset, or rename it.");
      return;
    }
    if (!asDeclared) {
      checkStorage(live);
      checkColumns(consumed);
      checkRenames();
    }
    checkHistory(new TableResource(live), consumed);
    boolean filterStays =
        new TableResource(live).requiresFilter()
            && !(asDeclared
                && descriptor.table().partition() != null
                && descriptor.table().partition().requireFilter().stated());
    LateData late = descriptor.lateData();
    if (filterStays && late != null && late.buffer() == null) {
      findings.refuseUnlike(
          "It requires a partition filter, which buffer: none leaves out.",
          "Give late_data a buffer.");
    }
    checkAddedColumns();
    if (consumed && !descriptor.table().managed()) {
      Map<String, Column> declared = Column.index(descriptor.table().columns());
      List<String> leftOut =
          columns.stream()
              .map(Column::name)
              .filter(name -> !declared.containsKey(Text.lower(name)))
              .toList();
      if (!leftOut.isEmpty()) {
        findings.warn(
            Plan.Topic.UNCOPIED_COLUMNS,
            "Its consumers copy declared columns only, so they leave out: %s."
                .formatted(Text.abbreviate(String.join(", ", leftOut), 400)));
      }
    }
  }

  /**
   * A loader shows a rename by adding the new column, and leaves the old rows' values in the old
   * one.
   */
  private void checkRenames() {
    descriptor.table().columns().stream()
        .filter(
            column ->
                column.was() != null
                    && Stream.of(column.name(), column.was())
                        .allMatch(name -> byName.containsKey(Text.lower(name))))
        .forEach(
            column ->
                findings.refuseUnlike(
                    "It has both %s and %s, so that was no rename."
                        .formatted(column.was(), column.name()),
                    "Declare both without 'was', and join them in a computed column with IFNULL."));
  }

  private void checkStorage(Resource live) {
    Partitioning current = new TableResource(live).partitioning();
    Partition partition = descriptor.table().partition();
    if (descriptor.shards() == null
        && (partition != null || new TableResource(live).requiresFilter())
        && !current.equals(Partitioning.of(partition))) {
      findings.refuse(
          Refusal.Reason.OTHER_PARTITIONING,
          "It is %s, but the descriptor has it %s."
              .formatted(current.describe(), Partitioning.of(partition).describe()),
          "Make 'partition' say what the table has.");
    }
  }

  private void checkColumns(boolean consumed) {
    Set<String> faults = new LinkedHashSet<>();
    for (ColumnRef used : descriptor.referencedColumns()) {
      if (descriptor.table().column(used.root()) == null) {
        continue;
      }
      Column found = byName.get(Text.lower(used.root()));
      for (int i = 1; found != null && i < used.path().size(); i++) {
        found = Column.find(found.fields(), used.path().get(i));
      }
      compare(used.column(), found, used.toString(), faults);
    }
    Set<String> named =
        descriptor.expose().columns().stream()
            .map(Text::lower)
            .collect(Collectors.toCollection(HashSet::new));
    descriptor.columnsInUse().forEach(column -> named.add(Text.lower(column.name())));
    if (descriptor.eventTime() != null) {
      named.add(Text.lower(descriptor.eventTime().names().time()));
    }
    for (Column column : descriptor.table().columns()) {
      Column found = byName.get(Text.lower(column.name()));
      if (consumed
          || descriptor.hasCurrentView()
          || ((descriptor.union() != null || descriptor.isAuthorised())
              && descriptor.expose().shows(column.name()))
          || (found == null && named.contains(Text.lower(column.name())))) {
        compare(column, found, column.name(), faults);
      }
    }
    String remedy =
        descriptor.table().managed()
            ? "Apply the table's own changes too."
            : "Declare the column as the table has it, or stop using it; type: none removes a"
                + " preset's column.";
    faults.forEach(fault -> findings.refuseUnlike(fault, remedy));
  }

  /** Notes how a live column can't stand in for a declared one. */
  private static void compare(
      Column declared, @Nullable Column live, String path, Set<String> faults) {
    if (live == null) {
      faults.add("It has no column " + path + ".");
    } else if (live.kind() != declared.kind() || live.isRepeated() != declared.isRepeated()) {
      faults.add(
          "Its column " + path + " is " + live.typeName() + ", not " + declared.typeName() + ".");
    } else {
      Map<String, Column> fields = Column.index(live.fields());
      declared
          .fields()
          .forEach(
              field ->
                  compare(
                      field,
                      fields.get(Text.lower(field.name())),
                      path + "." + field.name(),
                      faults));
    }
  }

  /**
   * The generator has checked the declared columns, so what the same rules find is the table's own.
   */
  private void checkAddedColumns() {
    AddedColumnRules.conflicts(descriptor, columns)
        .forEach(
            conflict ->
                findings.refuseUnlike(
                    Text.sentence(conflict.message()), Text.sentence(conflict.hint())));
    boolean hidesAlias =
        descriptor.lateData() != null
            && descriptor.dedupe() != null
            && descriptor.expose().shows("t");
    if (hidesAlias && byName.containsKey("t") && descriptor.table().column("t") == null) {
      findings.refuseUnlike(
          "Its column t would hide the table's alias in the views.",
          "Declare that column, and the views will use another alias.");
    }
  }

  /** Checks that a consumer's INSERT fits a table. BigQuery fills a STRUCT by position. */
  static void checkWritten(
      BoundConsumer consumer, List<Column> written, List<Column> columns, Findings findings) {
    Map<String, Column> live = Column.index(columns);
    Set<String> faults = new LinkedHashSet<>();
    for (Column declared : written) {
      Column found = live.get(Text.lower(declared.name()));
      compare(declared, found, declared.name(), faults);
      if (found != null
          && faults.isEmpty()
          && !ColumnSql.valueType(found).equalsIgnoreCase(ColumnSql.valueType(declared))) {
        faults.add(
            "Its column %s would be %s, whose fields are not the declared ones in their order."
                .formatted(declared.name(), ColumnSql.valueType(found)));
      }
    }
    faults.forEach(
        fault ->
            findings.refuseUnlike(
                fault,
                "%s writes to it. Declare its columns as the table has them, with new fields last."
                    .formatted(consumer.address())));
  }

  private void checkHistory(TableResource table, boolean consumed) {
    String obstacle = table.obstacleToAppends();
    Loader loader = Loader.of(columns);
    if (descriptor.isUpdatedInPlace()
        && consumed
        && (obstacle != null || loader == Loader.DATASTREAM)) {
      findings.refuse(
          Refusal.Reason.OTHER_KIND,
          "CHANGES reads ordinary tables only, and this is "
              + (obstacle != null ? obstacle : "one that Datastream merges into")
              + ".",
          "Remove the consumers under 'changes'.");
    }
    if (consumed
        && descriptor.changeLog() != null
        && !descriptor.isUpdatedInPlace()
        && loader != null
        && loader.isClusteredForMerges(table.clustering())
        && !descriptor.accepted().contains(Risk.MERGED_SOURCE)) {
      findings.refuseUnlike(
          "It is clustered like a table that "
              + loader.title
              + " merges into, where APPENDS would miss the updates and deletes.",
          "Have the loader only append. Or, if it does, write accept: [merged_source].");
    }
    if (descriptor.appends() != null && descriptor.shards() == null && obstacle != null) {
      findings.refuse(
          Refusal.Reason.OTHER_KIND,
          "APPENDS reads ordinary tables only, and this is " + obstacle + ".",
          "Remove 'appends'.");
    }
    String spelling = table.json().child("tableReference").text("tableId");
    if (consumed && spelling != null && !spelling.equals(descriptor.name().name())) {
      findings.warn(
          "BigQuery spells it "
              + spelling
              + ". Its consumers can't notice that it was recreated until the descriptor spells it"
              + " so too.");
    }
  }
}
