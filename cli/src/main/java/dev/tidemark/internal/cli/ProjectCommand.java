package dev.tidemark.internal.cli;

import dev.tidemark.internal.output.Console;
import picocli.CommandLine.Mixin;

/** A command that works on a project folder. */
abstract class ProjectCommand implements Runnable {
  final Console console;

  @Mixin ProjectOptions project = new ProjectOptions();

  ProjectCommand(Console console) {
    this.console = console;
  }
}
