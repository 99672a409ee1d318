package dev.tidemark.internal.cli;

import dev.tidemark.internal.engine.FrontEnd;
import picocli.CommandLine.Mixin;

/** A command that works on a project folder. */
abstract class ProjectCommand implements Runnable {
  final FrontEnd console;

  @Mixin ProjectOptions project = new ProjectOptions();

  ProjectCommand(FrontEnd console) {
    this.console = console;
  }
}
