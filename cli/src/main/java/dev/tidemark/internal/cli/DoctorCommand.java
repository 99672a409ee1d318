package dev.tidemark.internal.cli;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.task.RunDoctor;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = "Ask a real project what Tidemark assumes of BigQuery, in a dataset of its own.")
final class DoctorCommand extends ProjectCommand {
  @Mixin ServiceOptions service = new ServiceOptions();

  @Option(
      names = "--project",
      paramLabel = "ID",
      description = "The Google Cloud project to ask (default: that of tidemark.yaml).")
  @Nullable String cloudProject;

  @Option(
      names = "--location",
      paramLabel = "NAME",
      description = "Where to ask (default: the location of tidemark.yaml, or else US).")
  @Nullable String location;

  @Option(
      names = "--yes",
      description = "Create the dataset and ask. Without this, only say what would be done.")
  boolean yes;

  DoctorCommand(FrontEnd console) {
    super(console);
  }

  @Override
  public void run() {
    RunDoctor.run(
        project.workspace(),
        service.service(),
        new RunDoctor.Request(cloudProject, location, yes),
        console);
  }
}
