package dev.tidemark.internal.cli;

import dev.tidemark.internal.engine.FrontEnd;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command that works on one consumer in BigQuery. */
abstract class ConsumerCommand implements Runnable {
  final FrontEnd console;

  @Parameters(
      index = "0",
      paramLabel = "NAME",
      description = "dataset.table:name, or the bare name if it is unique.")
  String consumer = "";

  @Mixin ProjectOptions project = new ProjectOptions();
  @Mixin ServiceOptions service = new ServiceOptions();

  ConsumerCommand(FrontEnd console) {
    this.console = console;
  }
}
