package dev.tidemark.internal.cli;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.task.RunConsumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(description = "Call a consumer in BigQuery.")
final class RunCommand implements Runnable {
  private final FrontEnd console;

  @Parameters(
      index = "0",
      paramLabel = "NAME",
      description = "dataset.table:name, or the bare name if it is unique.")
  String consumer = "";

  @Mixin ProjectOptions project = new ProjectOptions();
  @Mixin ServiceOptions service = new ServiceOptions();

  RunCommand(FrontEnd console) {
    this.console = console;
  }

  @Override
  public void run() {
    RunConsumer.run(project.workspace(), service.service(), consumer, console);
  }
}
