package dev.tidemark.internal.cli;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.engine.PlanOptions;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** Which changes a plan covers and allows. */
final class ChangeOptions {
  @Option(
      names = "--only",
      split = ",",
      paramLabel = "WHAT",
      description =
          "views, tables, procedures, schedules, datasets, or patterns such as raw.events_*.")
  List<String> only = new ArrayList<>();

  @Option(
      names = "--adopt",
      description = "Replace views and routines that this project did not create.")
  boolean adopt;

  @Option(names = "--allow-widen", description = "Widen column types, which can't be undone.")
  boolean allowWiden;

  @Option(
      names = "--allow-expiry",
      description = "Add or shorten an expiry, or shorten time travel, which deletes data.")
  boolean allowExpiry;

  @Option(
      names = "--prune",
      description =
          "Drop this project's views and routines that are no longer described, and disable such"
              + " schedules.")
  boolean prune;

  PlanOptions options(FrontEnd console) {
    return PlanOptions.covering(only, console)
        .with(PlanOptions.Permit.ADOPT, adopt)
        .with(PlanOptions.Permit.WIDEN, allowWiden)
        .with(PlanOptions.Permit.EXPIRY, allowExpiry)
        .with(PlanOptions.Permit.PRUNE, prune);
  }
}
