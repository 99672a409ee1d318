package dev.tidemark.internal.warehouse.planner.consumer;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.plan.Bookkeeping;
import dev.tidemark.internal.delivery.plan.ConsumerMark;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.rest.TableResource;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Literals;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.AlterTable;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Refusal;
import dev.tidemark.internal.warehouse.planner.diff.DefinitionDiff;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks that a consumer's watermark, target and procedure stay in step with each other. */
record ConsumerChecks(ConsumerPlan plan, Live live) {
  private BoundConsumer consumer() {
    return plan.consumer();
  }

  /** For a consumer whose procedure or target is in the plan. */
  void checkWatermark(Findings findings) {
    Resource watermark = live.tables().get(consumer().watermark());
    if (watermark == null) {
      warnOfFreshStart(findings);
      return;
    }
    Resource target = live.tables().get(consumer().target().name());
    ConsumerMark mark = markOf(watermark);
    if (mark != null && mark.version() > ConsumerMark.VERSION) {
      findings.refuseUnlike(
          "A later version of Tidemark has deployed it, and this one may not keep all of its tables"
              + " up.",
          "Use that version.");
    } else if (mark != null && !mark.describes(consumer())) {
      findings.refuseUnlike(
          String.format(
              "It records deliveries from %s into %s, so rows before it would never get from %s"
                  + " into %s.",
              mark.source(),
              mark.target(),
              consumer().source().brief(),
              consumer().target().brief()),
          "Give the consumer another name, so that it starts afresh with a watermark of its own. If"
              + " a table was only renamed, and kept its rows, run: "
              + AlterTable.setOption(
                  consumer().watermark(),
                  "description",
                  Literals.string(ConsumerMark.ofWatermark(consumer()))));
    } else if (target == null) {
      findings.refuseUnlike(
          "Its target "
              + consumer().target().brief()
              + " would be new and empty, so the rows before this watermark would never get there.",
          "Restore or rename the old target. Or, to start afresh from what the source has now, run:"
              + " DROP TABLE "
              + Identifiers.quote(consumer().watermark())
              + ";");
    } else if (mark == null) {
      findings.warn(
          "Its description no longer says which source and target it is for. It is taken to be for "
              + consumer().address()
              + ".");
    } else if ("0".equals(target.text("numRows"))
        && target.count("creationTime") > watermark.count("creationTime")) {
      findings.warn(
          "Its target "
              + consumer().target().brief()
              + " was made again later, and is empty. "
              + (plan.replay() == null
                  ? "To deliver the earlier rows again, give the consumer another name."
                  : "So a replay is due: " + Replay.command(consumer())));
    }
  }

  /**
   * Version 0.1 never updated a watermark's description, so its procedure's mark is the newer one.
   */
  private @Nullable ConsumerMark markOf(Resource watermark) {
    ConsumerMark own = ConsumerMark.read(watermark.text("description"));
    ConsumerMark procedure = live.markOf(consumer());
    return procedure != null && (own == null || own.isFromFirstRelease()) ? procedure : own;
  }

  private void warnOfFreshStart(Findings watermark) {
    if (live.routines().containsKey(consumer().procedure())) {
      watermark.warn(
          "It is new, but its consumer is not, and so starts afresh: "
              + consumer().target().brief()
              + " and the rollups will have "
              + (consumer().backfills()
                  ? "only what the source still has."
                  : "only the rows from now on."));
    }
  }

  /** For a consumer whose procedure is left out of the plan. */
  void checkLeftOut(List<Column> targetColumns, Findings procedure) {
    Resource target = live.tables().get(consumer().target().name());
    if (target != null
        && live.routines().containsKey(consumer().procedure())
        && !DefinitionDiff.shapes(targetColumns)
            .equals(DefinitionDiff.shapes(new TableResource(target).columns()))) {
      procedure.warn(
          "Its target gets other columns, but it is not in this plan. Until it is applied too, its"
              + " calls leave new columns empty, and fail on a changed STRUCT.");
    }
  }

  /** A table that only shares the name of a log must not be given its columns. */
  void checkIsOwn(Table bookkeeping, Findings findings) {
    Resource current = live.tables().get(bookkeeping.name());
    if (current != null && !isOwn(bookkeeping, current)) {
      findings.refuse(
          Refusal.Reason.OTHER_KIND,
          consumer().address()
              + " needs this name for a table of its own, but another table has it.",
          "Rename that table. If this is the run log, log: none in the consumer does without it.");
    }
  }

  private static boolean isOwn(Table bookkeeping, Resource current) {
    List<Column> stored = new TableResource(current).columns();
    return Bookkeeping.isWorkingTable(bookkeeping)
        ? current.child("labels").text(Bookkeeping.WORKING_LABEL) != null
        : Bookkeeping.identifying(bookkeeping).stream()
            .allMatch(column -> Column.find(stored, column.name()) != null);
  }

  /** The rows that a target has already would not say whose they are. */
  void checkErasable(Findings findings) {
    consumer()
        .source()
        .erasureKeys()
        .forEach(key -> checkErasable(consumer().inTarget(key), findings));
  }

  private void checkErasable(@Nullable ColumnRef key, Findings findings) {
    Resource target = live.tables().get(consumer().target().name());
    if (key == null || target == null || "0".equals(target.text("numRows"))) {
      return;
    }
    List<Column> stored = new TableResource(target).columns();
    List<Column> declared = consumer().target().columns();
    for (String name : key.path()) {
      Column wanted = requireNonNull(Column.find(declared, name));
      declared = wanted.fields();
      Column found = wanted.counterpartIn(stored);
      if (found == null) {
        findings.refuseUnlike(
            "Its rows have no " + key + " yet, so an erasure would miss them.",
            "Apply the new column without 'erase' first. Then run %s, and add 'erase'."
                .formatted(Replay.command(consumer())));
        return;
      }
      stored = found.fields();
    }
  }

  /**
   * A call writes only the declared columns of a remembered change, so it would empty the others.
   */
  void checkRemembered(Function<Name, Findings> about) {
    Table changes = plan.changes();
    if (changes == null
        || !(consumer().source().isUpdatedInPlace()
            || consumer().source().expires()
            || !consumer().members().isEmpty())) {
      return;
    }
    List<String> columns = undeclared(changes);
    if (!columns.isEmpty()) {
      about
          .apply(changes.name())
          .refuse(
              Refusal.Reason.UNLIKE_DESCRIPTOR,
              "It has values of "
                  + Text.some(columns)
                  + (consumer().members().isEmpty()
                      ? " that the source does not keep, and they would be lost since that is no"
                          + " longer declared."
                      : ", which no member declares. Those of a member that has left would be lost,"
                          + " in its current rows and its history too."),
              (consumer().members().isEmpty()
                      ? "Declare it again"
                      : "Keep a member that declares it")
                  + ", or write 'was' if it has a new name. Or give the values up as below, and"
                  + " apply again. Until you apply, calls fail and lose nothing.",
              AlterTable.dropColumns(changes.name(), columns));
    }
  }

  /** The call itself looks for such values, since a column can be added after the last plan. */
  void warnOfOtherColumns(Function<Name, Findings> about) {
    for (Table table : consumer().targetAndHistory()) {
      List<String> others = undeclared(table);
      if (plan.changes() != null && !others.isEmpty()) {
        about
            .apply(table.name())
            .warn(
                "A changed row would lose its values of "
                    + Text.some(others)
                    + ", so the calls of "
                    + consumer().address()
                    + " will stop if it has any. Declare each such column again, or copy it aside"
                    + " and drop it.");
      }
    }
  }

  private List<String> undeclared(Table table) {
    List<Column> columns = new ArrayList<>(live.columnsOf(table.name()));
    table.columns().forEach(column -> columns.remove(column.counterpartIn(columns)));
    return Column.names(columns);
  }

  /** A call reads these by time travel, and sees their changes in their metadata. */
  void checkWatched(Function<Name, Findings> about) {
    for (ObjectName name : plan.watches().tables()) {
      Resource stored = live.tables().get(name);
      if (stored != null
          && (!new TableResource(stored).type().equals("TABLE")
              || new TableResource(stored).requiresFilter())) {
        about
            .apply(name)
            .refuse(
                Refusal.Reason.OTHER_KIND,
                consumer().address()
                    + " can keep up only with a plain table that requires no partition filter, and"
                    + " this is none.",
                "Name such a table instead. For a lookup, lookups: frozen works with any.");
      }
    }
  }

  /**
   * A call counts rows without a partition filter, unless the descriptor says that one is required.
   */
  void checkFilters(Function<Name, Findings> about) {
    Stream.concat(
            consumer().sources().stream().map(Descriptor::table),
            consumer().summaries().isEmpty() && consumer().history() == null
                ? Stream.empty()
                : consumer().results().stream())
        .filter(
            table ->
                !table.requiresFilter()
                    && new TableResource(live.table(table.name())).requiresFilter())
        .filter(
            table ->
                !table.managed()
                    || table.partition() == null
                    || !table.partition().requireFilter().stated())
        .forEach(
            table ->
                about
                    .apply(table.name())
                    .refuseUnlike(
                        "It requires a partition filter, which no descriptor says, so the calls of "
                            + consumer().address()
                            + " would fail.",
                        "Describe it with partition: {require_filter: true}."));
  }
}
