package dev.tidemark.internal.task;

import static dev.tidemark.internal.value.Sequences.append;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.files.Resources;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.load.read.ProjectFile;
import dev.tidemark.internal.output.Console;
import dev.tidemark.internal.output.Generate;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.rules.NameRules;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes a small working project. */
public final class Init {
  /** Stands in until the user gives an id. */
  public static final String PLACEHOLDER_PROJECT = "my-project";

  private static final List<String> STARTER =
      List.of("tidemark.yaml", "tables/events.yaml", "tests/events.yaml");
  private static final List<String> SCHEMAS = List.of("project", "descriptor", "tests");

  private Init() {}

  public static void run(Workspace workspace, @Nullable String project, Console console) {
    Path folder = workspace.directory();
    String id =
        Inputs.parse(
            "project", requireNonNullElse(project, PLACEHOLDER_PROJECT), NameRules::project);
    Map<Path, String> files = new LinkedHashMap<>();
    STARTER.forEach(
        name ->
            files.put(
                folder.resolve(name),
                Resources.text("starter/" + name).replace(PLACEHOLDER_PROJECT, id)));
    for (Path taken : append(files.keySet(), ProjectFile.in(folder))) {
      if (Files.exists(taken)) {
        throw Failure.toFix(
            taken + " exists already. Choose an empty folder. Nothing was changed.");
      }
    }
    SCHEMAS.stream()
        .map(name -> "schemas/" + name + ".schema.json")
        .filter(name -> !Files.exists(folder.resolve("." + name)))
        .forEach(name -> files.put(folder.resolve("." + name), Resources.text(name)));
    if (!Files.exists(folder.resolve(".gitignore"))) {
      files.put(folder.resolve(".gitignore"), Resources.text("starter/gitignore"));
    }
    StagedFiles.write(files, List.of());
    console.info(
        "Wrote " + String.join(", ", STARTER) + " in " + folder.toAbsolutePath().normalize() + ".");
    Generate.run(workspace.withEnvironment(null), console);
    if (project == null) {
      console.info("Put your own project id in tidemark.yaml, then generate again.");
    }
  }

  /** Prints what a POM needs for this version of the plugin. */
  public static void showPluginSnippet(String version, Console console) {
    console.info(
        "\n"
            + "To check and test it in a Maven build, keep it in src/main/bigquery and add this to"
            + " <build><plugins>:\n");
    console.info(Resources.text("starter/plugin.xml").replace("VERSION", version).stripTrailing());
  }
}
