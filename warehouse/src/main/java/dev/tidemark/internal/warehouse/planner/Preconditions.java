package dev.tidemark.internal.warehouse.planner;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.model.Dataset;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.value.Durations;
import dev.tidemark.internal.warehouse.live.Live;
import dev.tidemark.internal.warehouse.plan.AlterTable;
import dev.tidemark.internal.warehouse.plan.Expected;
import dev.tidemark.internal.warehouse.plan.Findings;
import dev.tidemark.internal.warehouse.plan.Refusal;
import dev.tidemark.internal.warehouse.planner.diff.DatasetDiff;

/** What must hold, beside the objects' own differences, for the planned objects to work. */
record Preconditions(Project project, Live live, Expected expected) {

  void checkDataset(Findings dataset) {
    DatasetName name = dataset.object.datasetName();
    if (!live.datasets().containsKey(name) && !project.datasets().containsKey(name)) {
      dataset.refuse(
          Refusal.Reason.MISSING,
          "This dataset does not exist.",
          "List it under 'datasets' in tidemark.yaml to have it created, or check the project and"
              + " the environment.");
    }
  }

  /** Checks a table, or a watermark, that this object reads or writes. */
  void checkDependency(Artifact artifact, ObjectName needed, Findings table) {
    if (!expected.isDescribed(needed)) {
      // The user's SQL names it directly. BigQuery itself will say if it is missing.
      return;
    }
    if (expected.columns(needed) == null) {
      Table declared = expected.table(needed);
      table.refuse(
          Refusal.Reason.MISSING,
          "This table does not exist, and other objects need it.",
          declared == null || declared.managed()
              ? "Include it in the selection, or apply without one."
              : "It is not managed here. Check its name, or wait for its owner to create it.");
    } else if (!expected.location(needed).equalsIgnoreCase(expected.location(artifact.name()))) {
      table.refuse(
          Refusal.Reason.OTHER_LOCATION,
          "It is in %s, but %s, which uses it, is in %s."
              .formatted(
                  expected.location(needed),
                  artifact.name().datasetName().dataset(),
                  expected.location(artifact.name())),
          "One statement can't span locations. Use a dataset in "
              + expected.location(needed)
              + ", and set 'location' in tidemark.yaml.");
    }
  }

  void checkSource(Descriptor descriptor, boolean consumed, Findings findings) {
    Resource current = live.tables().get(descriptor.name());
    if (current == null) {
      return;
    }
    new Assumptions(descriptor, requireNonNull(expected.columns(descriptor.name())), findings)
        .check(current, expected.reconciled(descriptor.name()) != null, consumed);
    boolean lacksHistory =
        !live.changeHistory().contains(descriptor.name())
            && (!descriptor.table().managed() || expected.reconciled(descriptor.name()) == null);
    if (consumed && descriptor.isUpdatedInPlace() && lacksHistory) {
      findings.refuse(
          Refusal.Reason.UNLIKE_DESCRIPTOR,
          "Its change history is off, so its consumers can't see its updates and deletes.",
          descriptor.table().managed()
              ? "Apply the table's own changes too."
              : "Ask its owner to run the statement below.",
          descriptor.table().managed()
              ? ""
              : AlterTable.setOption(descriptor.name(), "enable_change_history", "TRUE"));
    } else if (descriptor.changes() != null && !descriptor.table().managed() && lacksHistory) {
      findings.warn(
          "Its change history is off, so the script on CHANGES will fail. Ask its owner to set"
              + " enable_change_history.");
    }
    Resource dataset = live.datasets().get(descriptor.name().datasetName());
    Dataset declared = project.datasets().get(descriptor.name().datasetName());
    boolean assumed = declared == null || !declared.timeTravel().stated();
    if (consumed
        && dataset != null
        && assumed
        && !DatasetDiff.timeTravel(dataset).equals(Dataset.DEFAULT_TIME_TRAVEL)) {
      findings.warn(
          "Its dataset has "
              + Durations.brief(DatasetDiff.timeTravel(dataset))
              + " of time travel, but its consumers and health check assume 7d. Declare time_travel"
              + " in tidemark.yaml.");
    }
  }
}
