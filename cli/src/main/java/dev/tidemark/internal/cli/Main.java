package dev.tidemark.internal.cli;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.problem.Failure;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The entry point: wires the subcommands, and turns failures into exit statuses. */
@Command(
    name = "tidemark",
    description = "Turns YAML table descriptors into BigQuery SQL that gets time right.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = CommandLine.ScopeType.INHERIT,
    synopsisSubcommandLabel = "COMMAND")
public final class Main {
  private static final int CANNOT_RUN = 2;

  @Option(
      names = "--debug",
      scope = CommandLine.ScopeType.INHERIT,
      description = "Show stack traces.")
  boolean debug;

  public static void main(String[] arguments) {

    System.exit(run(Terminal.standard(), arguments));
  }

  static int run(Terminal terminal, String... arguments) {
    Main main = new Main();
    try {
      ProjectCommand plain = PlainCall.of(terminal, List.of(arguments));
      if (plain == null) {
        return main.parseAndRun(terminal, arguments);
      }
      plain.run();
      return 0;
    } catch (RuntimeException error) {
      return main.explain(error, terminal);
    } catch (OutOfMemoryError e) {
      terminal.error("Out of memory. Give Java more, for example with TIDEMARK_OPTS=-Xmx2g.");
      return CANNOT_RUN;
    }
  }

  private int parseAndRun(Terminal terminal, String... arguments) {
    CommandLine line = new CommandLine(this);
    // Reading a command's annotations takes time, so only the one that is called is added.
    Map<String, Supplier<Object>> commands = commands(line, terminal);
    boolean onlyOne =
        arguments.length > 0
            && commands.containsKey(arguments[0])
            && !Set.of("help", "completion").contains(arguments[0]);
    commands.forEach(
        (name, command) -> {
          if (!onlyOne || name.equals(arguments[0])) {
            line.addSubcommand(name, command.get());
          }
        });
    line.setOut(terminal.out())
        .setErr(terminal.err())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false);
    line.setColorScheme(
        CommandLine.Help.defaultColorScheme(
            terminal.coloured() ? CommandLine.Help.Ansi.ON : CommandLine.Help.Ansi.OFF));
    line.setExecutionExceptionHandler(
        (error, unusedLine, unusedResult) -> explain(error, terminal));
    return line.execute(arguments);
  }

  private static Map<String, Supplier<Object>> commands(CommandLine root, Terminal terminal) {
    Map<String, Supplier<Object>> commands = new LinkedHashMap<>();
    commands.put("init", () -> new InitCommand(terminal));
    commands.put("import", () -> new ImportCommand(terminal));
    commands.put("generate", () -> new GenerateCommand(terminal));
    commands.put("check", () -> new CheckCommand(terminal));
    commands.put("test", () -> new TestCommand(terminal));
    commands.put("plan", () -> new PlanCommand(terminal));
    commands.put("apply", () -> new ApplyCommand(terminal));
    commands.put("run", () -> new RunCommand(terminal));
    commands.put("replay", () -> new ReplayCommand(terminal));
    commands.put("audit", () -> new AuditCommand(terminal));
    commands.put("status", () -> new StatusCommand(terminal));
    commands.put("doctor", () -> new DoctorCommand(terminal));
    commands.put("graph", () -> new GraphCommand(terminal));
    commands.put("export", () -> new ExportCommand(terminal));
    commands.put("profile", () -> new ProfileCommand(terminal));
    commands.put("completion", () -> new CompletionCommand(root, terminal));
    commands.put("help", CommandLine.HelpCommand::new);
    return commands;
  }

  private int explain(Exception error, Terminal terminal) {
    if (debug) {
      error.printStackTrace(terminal.err());
    }
    if (error instanceof Failure failure) {
      terminal.error(failure.getMessage());
      return failure.exitStatus();
    }
    terminal.error(
        "Tidemark failed unexpectedly: "
            + error
            + (debug ? "" : ". Run again with --debug to see where."));
    return CANNOT_RUN;
  }

  static String version() {
    return requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "unknown");
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"tidemark " + version()};
    }
  }
}
