package dev.tidemark.internal.cli;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.output.Check;
import picocli.CommandLine.Command;

@Command(description = "Fail if the committed SQL is stale, missing or left over.")
final class CheckCommand extends ProjectCommand {
  CheckCommand(FrontEnd console) {
    super(console);
  }

  @Override
  public void run() {
    Check.run(project.workspace(), console);
  }
}
