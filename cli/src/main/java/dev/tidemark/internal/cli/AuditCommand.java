package dev.tidemark.internal.cli;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.task.RunAudit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Compare each table of a consumer with its definition.")
final class AuditCommand extends ConsumerCommand {

  @Option(
      names = "--from",
      paramLabel = "TIME",
      description = "The start of the range (default: the first row).")
  @Nullable String from;

  @Option(
      names = "--to",
      paramLabel = "TIME",
      description = "The time that the range ends before (default: after the last row).")
  @Nullable String to;

  @Mixin QueryOptions query = new QueryOptions();

  @Option(names = "--repair", description = "Show what would make the tables agree.")
  boolean repair;

  @Option(names = "--yes", description = "With --repair, write it.")
  boolean yes;

  @Option(
      names = "--allow-fewer",
      description = "With --repair, also remove the rows that the source has lost.")
  boolean allowFewer;

  AuditCommand(FrontEnd console) {
    super(console);
  }

  @Override
  public void run() {
    RunAudit.run(
        project.workspace(),
        service.service(),
        new RunAudit.Request(
            consumer,
            from,
            to,
            query.maxBytes,
            query.format,
            null,
            new RunAudit.Repair(repair, yes, allowFewer)),
        console);
  }
}
