package dev.tidemark.internal.cli;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.task.ShowStatus;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Show how far each consumer has got, and whether a day is complete.")
final class StatusCommand extends ProjectCommand {
  @Mixin ServiceOptions service = new ServiceOptions();

  @Option(
      names = "--complete",
      paramLabel = "DATE",
      description = "Exit with 1 unless this event day is complete and delivered.")
  @Nullable String complete;

  @Option(
      names = "--table",
      paramLabel = "NAME",
      description = "Only this table, or those that match a pattern.")
  @Nullable String table;

  @Mixin QueryOptions query = new QueryOptions();

  StatusCommand(FrontEnd console) {
    super(console);
  }

  @Override
  public void run() {
    ShowStatus.run(
        project.workspace(),
        service.service(),
        new ShowStatus.Request(table, complete, query.maxBytes, query.format, null),
        console);
  }
}
