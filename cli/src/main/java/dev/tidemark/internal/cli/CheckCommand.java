package dev.tidemark.internal.cli;

import dev.tidemark.internal.output.Check;
import dev.tidemark.internal.output.Console;
import picocli.CommandLine.Command;

@Command(description = "Fail if the committed SQL is stale, missing or left over.")
final class CheckCommand extends ProjectCommand {
  CheckCommand(Console console) {
    super(console);
  }

  @Override
  public void run() {
    Check.run(project.workspace(), console);
  }
}
