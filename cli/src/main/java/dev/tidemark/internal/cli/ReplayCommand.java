package dev.tidemark.internal.cli;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.task.RunReplay;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Make a consumer's target agree with today's descriptor, in a range or in all.")
final class ReplayCommand extends ConsumerCommand {

  @Option(
      names = "--from",
      paramLabel = "TIME",
      description = "The start of the range, in the time that the target is partitioned by.")
  @Nullable String from;

  @Option(names = "--to", paramLabel = "TIME", description = "The time that the range ends before.")
  @Nullable String to;

  @Option(names = "--all", description = "Replay all of history, with the rows that have no time.")
  boolean all;

  @Option(names = "--allow-fewer", description = "Also remove the rows that the source has lost.")
  boolean allowFewer;

  @Option(
      names = "--yes",
      description = "Write the rows that differ. Without this, only show what would change.")
  boolean yes;

  ReplayCommand(FrontEnd console) {
    super(console);
  }

  @Override
  public void run() {
    RunReplay.run(
        project.workspace(),
        service.service(),
        new RunReplay.Request(consumer, from, to, all, allowFewer, yes),
        console);
  }
}
