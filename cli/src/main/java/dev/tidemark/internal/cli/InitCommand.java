package dev.tidemark.internal.cli;

import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.task.Init;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Write a small working project, with a test.")
final class InitCommand implements Runnable {
  private final FrontEnd console;

  @Parameters(arity = "0..1", paramLabel = "DIR", description = "Where to put it (default: here).")
  Path directory = Path.of(".");

  @Option(names = "--project", paramLabel = "ID", description = "Your Google Cloud project.")
  @Nullable String project;

  InitCommand(FrontEnd console) {
    this.console = console;
  }

  @Override
  public void run() {
    Init.run(Workspace.of(directory, null, null), project, console);
    Init.showPluginSnippet(Main.version(), console);
  }
}
