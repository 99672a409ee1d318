package dev.tidemark.internal.cli;

import dev.tidemark.internal.engine.FrontEnd;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
    description = {
      "Print a completion script for bash and zsh.",
      "To use it: source <(tidemark completion)"
    })
final class CompletionCommand implements Runnable {
  private final CommandLine root;
  private final FrontEnd console;

  CompletionCommand(CommandLine root, FrontEnd console) {
    this.root = root;
    this.console = console;
  }

  @Override
  public void run() {
    console.info(AutoComplete.bash(root.getCommandName(), root));
  }
}
