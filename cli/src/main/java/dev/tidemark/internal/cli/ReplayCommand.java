package dev.tidemark.internal.cli;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.task.RunReplay;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Deliver a range of a consumer's target again, by today's descriptor.")
final class ReplayCommand implements Runnable {
  private final FrontEnd console;

  @Parameters(
      index = "0",
      paramLabel = "NAME",
      description = "dataset.table:name, or the bare name if it is unique.")
  String consumer = "";

  @Mixin ProjectOptions project = new ProjectOptions();
  @Mixin ServiceOptions service = new ServiceOptions();

  @Option(
      names = "--from",
      required = true,
      paramLabel = "TIME",
      description = "The start of the range, in the time that the target is partitioned by.")
  String from = "";

  @Option(
      names = "--to",
      required = true,
      paramLabel = "TIME",
      description = "The time that the range ends before.")
  String to = "";

  @Option(
      names = "--yes",
      description = "Replace the rows. Without this, only show what would be replaced.")
  boolean yes;

  ReplayCommand(FrontEnd console) {
    this.console = console;
  }

  @Override
  public void run() {
    RunReplay.run(
        project.workspace(),
        service.service(),
        new RunReplay.Request(consumer, from, to, yes),
        console);
  }
}
