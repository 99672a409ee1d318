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
record CompletionCommand(CommandLine root, FrontEnd console) implements Runnable {

  @Override
  public void run() {
    console.info(AutoComplete.bash(root.getCommandName(), root));
  }
}
