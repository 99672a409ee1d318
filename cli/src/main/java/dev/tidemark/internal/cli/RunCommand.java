package dev.tidemark.internal.cli;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.task.ProfileRequest;
import dev.tidemark.internal.task.RunConsumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Call a consumer in BigQuery.")
final class RunCommand extends ConsumerCommand {

  @Option(
      names = "--max-bytes",
      paramLabel = "SIZE",
      description =
          "The most that the search for a failing row may bill (default: ${DEFAULT-VALUE}).")
  String maxBytes = ProfileRequest.DEFAULT_MAX_BYTES;

  RunCommand(FrontEnd console) {
    super(console);
  }

  @Override
  public void run() {
    RunConsumer.run(project.workspace(), service.service(), consumer, maxBytes, console);
  }
}
