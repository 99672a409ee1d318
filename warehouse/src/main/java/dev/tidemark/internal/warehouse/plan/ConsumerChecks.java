package dev.tidemark.internal.warehouse.plan;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.artifact.Ownership;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.rest.TableResource;
import dev.tidemark.internal.warehouse.live.Live;
import java.util.List;

/** Checks that a consumer's watermark, target and procedure stay in step with each other. */
record ConsumerChecks(BoundConsumer consumer, Live live) {

  /** For a consumer whose procedure or target is in the plan. */
  void checkWatermark(Findings watermark) {
    ObjectName target = consumer.target().name();
    Resource procedure = live.routines().get(consumer.procedure());
    boolean wroteElsewhere =
        procedure != null
            && !Orphans.writesTo(requireNonNullElse(procedure.text("definitionBody"), ""), target);
    if (live.tables().containsKey(consumer.watermark())) {
      if (!live.tables().containsKey(target)) {
        watermark.refuse(
            Refusal.Reason.UNLIKE_DESCRIPTOR,
            "Its target "
                + target.brief()
                + " would be new and empty, so the rows before this watermark would never get"
                + " there.",
            "Restore or rename the old target; or drop this watermark table by hand, so that the"
                + " consumer starts afresh.");
      } else if (wroteElsewhere) {
        watermark.warn(
            "Its consumer wrote to another table until now. Rows before this watermark will not be"
                + " in "
                + target.brief()
                + ".");
      }
      return;
    }
    List<String> earlier =
        live.tables().entrySet().stream()
            .filter(
                table ->
                    table.getKey().datasetName().equals(target.datasetName())
                        && String.valueOf(table.getValue().text("description"))
                            .endsWith(Ownership.targetOfWatermark(consumer)))
            .map(table -> table.getKey().brief())
            .sorted()
            .toList();
    if (!earlier.isEmpty()) {
      watermark.warn(
          "It takes over from "
              + String.join(", ", earlier)
              + ". Make sure that the old procedure is no longer called, and copy that watermark"
              + " into this one before the first call.");
    } else if (procedure != null) {
      watermark.warn(
          "It is new, but its consumer is not, and so starts afresh. To go on where it stopped,"
              + " copy its old watermark into this one before the next call.");
    }
  }

  /** For a consumer whose procedure is left out of the plan. */
  void checkLeftOut(List<Column> targetColumns, Findings procedure) {
    Resource target = live.tables().get(consumer.target().name());
    if (target != null
        && live.routines().containsKey(consumer.procedure())
        && !DefinitionDiff.shapes(targetColumns)
            .equals(DefinitionDiff.shapes(new TableResource(target).columns()))) {
      procedure.warn(
          "Its target gets other columns, but it is not in this plan. Until it is applied too, its"
              + " calls leave new columns empty, and fail on a changed STRUCT.");
    }
  }
}
