package dev.tidemark.internal.cli;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.output.Generate;
import picocli.CommandLine.Command;

@Command(description = "Write the project's SQL.")
final class GenerateCommand extends ProjectCommand {
  GenerateCommand(FrontEnd console) {
    super(console);
  }

  @Override
  public void run() {
    Generate.run(project.workspace(), console);
  }
}
