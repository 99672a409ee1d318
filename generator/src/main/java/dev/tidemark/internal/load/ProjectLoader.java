package dev.tidemark.internal.load;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.files.FileNames;
import dev.tidemark.internal.load.bind.ConsumerBinder;
import dev.tidemark.internal.load.read.Catalog;
import dev.tidemark.internal.load.read.DescriptorFile;
import dev.tidemark.internal.load.read.Naming;
import dev.tidemark.internal.load.read.ProjectFile;
import dev.tidemark.internal.model.ConsumerSpec;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problem;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import dev.tidemark.internal.rules.ProjectRules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a project folder and checks it. The result is sound only if no error was reported. */
public final class ProjectLoader {
  private ProjectLoader() {}

  public static Project load(Path directory, @Nullable String environment, Problems problems) {
    return load(directory, environment, Map.of(), problems);
  }

  /** The project as it would be with these texts of descriptor files, by their paths from it. */
  public static Project load(
      Path directory, @Nullable String environment, Map<String, String> drafts, Problems problems) {
    Path folder = realPath(directory);
    ProjectFile file = ProjectFile.read(folder, environment, problems);
    if (Files.exists(folder.resolve("tidemark.yaml"))
        && Files.exists(folder.resolve("tidemark.yml"))) {
      problems.error(
          Location.of("tidemark.yml"), "both tidemark.yaml and tidemark.yml exist", "keep one");
    }
    Map<String, Path> paths = new TreeMap<>();
    FileNames.listYaml(folder.resolve("tables"))
        .forEach((name, path) -> paths.put("tables/" + name, path));
    drafts.keySet().forEach(name -> paths.putIfAbsent(name, FileNames.resolve(folder, name)));
    List<DescriptorFile> files =
        withLookupsResolved(
            file,
            List.copyOf(paths.keySet()),
            (name, project) ->
                DescriptorFile.read(
                    folder, name, requireNonNull(paths.get(name)), drafts.get(name), project));
    Set<Path> schemaFiles =
        files.stream().flatMap(each -> each.schemaFiles().stream()).collect(Collectors.toSet());
    List<Descriptor> descriptors = new ArrayList<>();
    for (DescriptorFile each : files) {
      // A YAML schema may sit beside the descriptor that names it.
      if (!schemaFiles.contains(each.path()) || !each.schemaFiles().isEmpty()) {
        descriptors.addAll(each.descriptors());
        problems.addAll(each.problems());
      }
    }
    Set<DatasetName> used = new HashSet<>(file.datasets().keySet());
    for (Descriptor each : descriptors) {
      used.add(each.name().datasetName());
      used.add(each.stem().datasetName());
      if (each.union() != null) {
        used.add(each.union().actual().datasetName());
      }
      each.consumers().stream()
          .flatMap(ConsumerSpec::tablesWritten)
          .forEach(name -> used.add(name.actual().datasetName()));
    }
    Naming.Environment chosen = file.naming().environment();
    Project project =
        new Project(
            file.name(),
            chosen != null && chosen.project() != null
                ? chosen.project()
                : file.naming().defaultProject(),
            file.location(),
            environment,
            file.naming().shared(used),
            file.naming().writtenDatasets(),
            file.datasets(),
            file.scheduling(),
            List.copyOf(descriptors),
            ConsumerBinder.of(descriptors, file.naming(), problems));
    if (chosen != null && !problems.hasErrors()) {
      chosen.checkKeys(problems);
    }
    checkProjectIsNamed(project, file, problems);
    ProjectRules.check(project, problems);
    return project;
  }

  /** The problems of one descriptor on its own, in a project with no defaults. */
  public static List<Problem> check(Source descriptor) {
    Problems problems = new Problems();
    Naming naming = new Naming("any-project", null);
    ProjectFile file =
        new ProjectFile(
            null,
            null,
            naming,
            List.of(),
            Map.of(),
            Setting.cleared(),
            Node.Mapping.empty(descriptor.start()),
            descriptor.start());
    Path nowhere = Path.of("tables", descriptor.name());
    DescriptorFile read =
        DescriptorFile.of(
            Path.of(""),
            descriptor.name(),
            nowhere,
            Documents.parse(descriptor, problems),
            file,
            problems);
    ProjectRules.check(
        new Project(
            null,
            naming.defaultProject(),
            null,
            null,
            Set.of(),
            Map.of(),
            Map.of(),
            Setting.cleared(),
            read.descriptors(),
            ConsumerBinder.of(read.descriptors(), naming, problems)),
        problems);
    return problems.all();
  }

  /** Reads {@code dataset.table}, with or without a project; without, that part is empty. */
  public static ObjectName tableName(String text) {
    return new Naming(null, null).tableOrShards(text);
  }

  /** The same for {@code dataset}. */
  public static DatasetName datasetName(String text) {
    return new Naming(null, null).dataset(text);
  }

  private static void checkProjectIsNamed(Project project, ProjectFile file, Problems problems) {
    Stream<String> ids =
        Stream.concat(
            project.tables().stream().map(table -> table.name().project()),
            project.datasets().keySet().stream().map(DatasetName::project));
    if (ids.anyMatch(Naming.NO_PROJECT::equals)) {
      problems.error(
          file.at(),
          "the project file needs 'project', since views must name their tables in full",
          "write project: your-project-id in tidemark.yaml");
    }
  }

  private static Path realPath(Path directory) {
    if (!Files.exists(ProjectFile.in(directory))
        && !Files.isDirectory(directory.resolve("tables"))) {
      Path parent = directory.resolve("..");
      throw Failure.cannotRun(
          "There is no Tidemark project in "
              + directory
              + ": it has neither tidemark.yaml nor tables/. "
              + (Files.exists(ProjectFile.in(parent))
                  ? "The folder above it has one."
                  : "The init command starts one."));
    }
    try {
      return directory.toRealPath();
    } catch (IOException e) {
      throw Failure.io("open " + directory, e);
    }
  }

  /**
   * A ref() needs every descriptor, so the few files whose SQL names a table are read once more.
   */
  private static List<DescriptorFile> withLookupsResolved(
      ProjectFile project,
      List<String> names,
      BiFunction<String, ProjectFile, DescriptorFile> read) {
    List<DescriptorFile> files =
        names.parallelStream().map(name -> read.apply(name, project)).toList();
    Predicate<DescriptorFile> looksUp =
        file ->
            file.descriptors().stream()
                .flatMap(Descriptor::userSql)
                .anyMatch(sql -> !sql.lookups().isEmpty());
    if (files.stream().noneMatch(looksUp)) {
      return files;
    }
    ProjectFile informed =
        project.with(
            Catalog.of(
                files.stream().flatMap(file -> file.descriptors().stream()).toList(), project));
    return files.parallelStream()
        .map(file -> looksUp.test(file) ? read.apply(file.name(), informed) : file)
        .toList();
  }
}
