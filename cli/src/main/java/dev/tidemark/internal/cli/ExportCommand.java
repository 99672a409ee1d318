package dev.tidemark.internal.cli;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.task.Export;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(description = "Print the project's tables and views for another tool.")
final class ExportCommand implements Runnable {
  private final FrontEnd console;

  @Parameters(index = "0", paramLabel = "TOOL", description = "dbt, for a sources file.")
  String tool = "";

  @Mixin ProjectOptions project = new ProjectOptions();

  ExportCommand(FrontEnd console) {
    this.console = console;
  }

  @Override
  public void run() {
    Export.run(project.workspace(), tool, null, console);
  }
}
