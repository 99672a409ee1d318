package dev.tidemark.internal.cli;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.task.RunConsumer;
import picocli.CommandLine.Command;

@Command(description = "Call a consumer in BigQuery.")
final class RunCommand extends ConsumerCommand {

  RunCommand(FrontEnd console) {
    super(console);
  }

  @Override
  public void run() {
    RunConsumer.run(project.workspace(), service.service(), consumer, console);
  }
}
