package dev.tidemark.internal.task;

import dev.tidemark.internal.delivery.plan.Plans;
import dev.tidemark.internal.delivery.plan.Thresholds;
import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.engine.Flag;
import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.files.FileNames;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.importer.Candidate;
import dev.tidemark.internal.importer.DescriptorText;
import dev.tidemark.internal.importer.Drafts;
import dev.tidemark.internal.importer.ProjectText;
import dev.tidemark.internal.importer.Shards;
import dev.tidemark.internal.importer.Siblings;
import dev.tidemark.internal.load.read.ProjectFile;
import dev.tidemark.internal.model.Dataset;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.output.Workspace;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.rules.NameRules;
import dev.tidemark.internal.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes descriptors for existing tables: for all of them, or after an error for none. */
public final class Import {
  /** If more tables than this are left alone for one reason, they are only counted. */
  private static final int MAX_LEFT_ALONE = 5;

  private final ImportRequest request;
  private final FrontEnd console;
  private final Path folder;
  private final @Nullable Drafts drafts;
  private final @Nullable Project existing;
  private final Problems problems = new Problems();
  private final ImportSource source;
  private final Map<Path, String> files = new LinkedHashMap<>();
  private final Map<String, Candidate> byPath = new HashMap<>();
  private final Map<String, Location> described = new HashMap<>();

  /** The datasets of the managed tables, each with its location if that is known. */
  private final Map<String, @Nullable String> datasets = new TreeMap<>();

  private final List<String> notes = new ArrayList<>();

  /** The notes on the tables that get no descriptor, by the reason. */
  private final Map<String, List<String>> leftAlone = new LinkedHashMap<>();

  private int joined;

  private Import(ImportRequest request, FrontEnd console) {
    this.request = request;
    this.console = console;
    this.source = new ImportSource(request, problems);
    this.folder = Workspace.projectFolder(request.into());
    // The project's own problems are for generate to report.
    this.drafts = Files.exists(ProjectFile.in(folder)) ? new Drafts(folder) : null;
    this.existing = drafts == null ? null : drafts.project();
    if (existing != null) {
      new Plans(existing, Thresholds.DEFAULT)
          .tables()
          .forEach(table -> described.put(table.brief(), table.at()));
      existing
          .consumers()
          .forEach(consumer -> described.put(consumer.watermark().brief(), consumer.spec().at()));
    }
  }

  /** The service is asked for only to import a dataset. */
  public static void run(ImportRequest request, Supplier<Service> service, FrontEnd console) {
    Import task = new Import(request, console);
    task.write(
        request.dataset() == null
            ? task.source.readFiles(console)
            : task.source.readDataset(
                request.dataset(), task.knownProject(), service.get(), console));
  }

  private @Nullable String knownProject() {
    if (existing != null && existing.defaultProject() != null) {
      return existing.defaultProject();
    }
    return request.project() == null
        ? null
        : Inputs.parse("project", request.project(), NameRules::project);
  }

  private void write(List<Candidate> candidates) {
    String project =
        Stream.concat(Stream.of(knownProject()), candidates.stream().map(Candidate::project))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(Init.PLACEHOLDER_PROJECT);
    Set<String> overwritten =
        candidates.stream()
            .filter(unused -> request.force())
            .map(Candidate::path)
            .collect(Collectors.toSet());
    candidates.forEach(candidate -> add(candidate, project, overwritten));
    warnOfDefaults();
    console.report(problems);
    int count = files.size() + joined;
    if (existing == null && count > 0) {
      files.put(ProjectFile.in(folder), ProjectText.of(project, candidates, datasets));
      notes.add(
          "Wrote tidemark.yaml"
              + (project.equals(Init.PLACEHOLDER_PROJECT)
                  ? ". Put your own project id in it."
                  : "."));
    }
    if (drafts != null) {
      files.putAll(drafts.files());
    }
    StagedFiles.write(files, List.of());
    leftAlone.forEach(
        (reason, tables) ->
            (tables.size() > MAX_LEFT_ALONE
                    ? List.of(
                        "Left %s alone: each %s."
                            .formatted(Text.count(tables.size(), "table"), reason))
                    : tables)
                .forEach(note -> console.info(Text.oneLine(note))));
    notes.forEach(note -> console.info(Text.oneLine(note)));
    console.info(
        "Imported "
            + Text.count(count, "table")
            + " into "
            + folder.toAbsolutePath().normalize()
            + "."
            + (count == 0 ? "" : " Now generate the SQL."));
  }

  private void warnOfDefaults() {
    if (existing != null && !files.isEmpty()) {
      Path file = ProjectFile.in(folder);
      for (Node project :
          Documents.read(file, String.valueOf(file.getFileName()), new Problems())) {
        if (project.get("defaults") instanceof Node.Mapping defaults
            && !defaults.entries().isEmpty()) {
          problems.warning(
              defaults.at(),
              "the imported tables inherit %s from 'defaults', so a plan may change them"
                  .formatted(String.join(", ", defaults.entries().keySet())),
              "to keep a table as it is, set those keys to none in its descriptor");
        }
      }
    }
  }

  private void warnOfOtherLocation(Candidate candidate, String project) {
    Dataset declared =
        existing == null
            ? null
            : existing.datasets().get(new DatasetName(project, candidate.dataset()));
    if (declared != null
        && declared.location() != null
        && candidate.location() != null
        && !declared.location().equalsIgnoreCase(candidate.location())) {
      problems.warning(
          declared.at(),
          "%s is in %s, but its dataset is declared in %s"
              .formatted(candidate.brief(), candidate.location(), declared.location()),
          "give the dataset its own location");
    }
  }

  private void add(Candidate candidate, String project, Set<String> overwritten) {
    if (!candidate.hasValidName(problems)) {
      return;
    }
    Location elsewhere =
        described.getOrDefault(
            candidate.brief(),
            described.get(candidate.dataset() + "." + Shards.family(candidate.table())));
    if (!candidate.type().equals("TABLE")) {
      leaveAlone(candidate, "is of the type " + candidate.type(), "");
      return;
    }
    if (elsewhere != null
        && !(request.force() && elsewhere.source().name().equals(candidate.path()))) {
      leaveAlone(candidate, "is already described", " at " + elsewhere);
      return;
    }
    Siblings.Place place =
        drafts == null || elsewhere != null
            ? new Siblings.Apart("")
            : new Siblings(drafts, candidate).place(project, overwritten);
    if (place instanceof Siblings.Joined done) {
      described.put(candidate.brief(), candidate.at());
      notes.add(done.note());
      joined++;
    } else if (place instanceof Siblings.Undecided open) {
      // A descriptor outside the union would end the plan's reminders, and the counts would be low.
      Problems found = new Problems();
      found.error(open.at(), open.reason(), open.hint());
      source.passOver(candidate.brief(), found);
    } else if (place instanceof Siblings.Apart apart) {
      describe(candidate, project, apart.reason());
    }
  }

  private void leaveAlone(Candidate candidate, String reason, String detail) {
    leftAlone
        .computeIfAbsent(reason, unused -> new ArrayList<>())
        .add("Left %s alone: it %s%s.".formatted(candidate.brief(), reason, detail));
  }

  private void describe(Candidate candidate, String project, String remark) {
    boolean ownProject = candidate.project() == null || candidate.project().equals(project);
    Problems found = new Problems();
    DescriptorText text =
        DescriptorText.of(
            (ownProject ? "" : candidate.project() + ".") + candidate.brief(), candidate, found);
    Candidate twin = byPath.putIfAbsent(FileNames.folded(candidate.path()), candidate);
    if (twin != null) {
      found.error(
          candidate.at(),
          "%s would have the same file as the table in %s"
              .formatted(candidate.brief(), twin.at().source().name()),
          "import one of them with another table name");
    }
    source.passOver(candidate.brief(), found);
    if (text == null || twin != null) {
      return;
    }
    Path file = FileNames.resolve(folder, candidate.path());
    if (Files.exists(file) && !request.force()) {
      problems.error(
          Location.of(candidate.path()),
          "this file exists already, but does not describe " + candidate.brief(),
          "overwrite it with " + console.spell(Flag.FORCE));
    }
    files.put(file, text.yaml());
    if (ownProject && text.viewsIn() != null) {
      datasets.putIfAbsent(text.viewsIn(), candidate.location());
      if (existing != null
          && !existing.datasets().containsKey(new DatasetName(project, text.viewsIn()))) {
        notes.add(
            "The views of %s go to %s. List that under 'datasets' in tidemark.yaml."
                .formatted(candidate.brief(), text.viewsIn()));
      }
    }
    if (ownProject && text.managed()) {
      datasets.putIfAbsent(candidate.dataset(), candidate.location());
      warnOfOtherLocation(candidate, project);
    }
    notes.add(
        "Wrote "
            + candidate.path()
            + (text.preset() == null ? "" : " with the preset " + text.preset().keyword())
            + (candidate.guessed()
                ? ", as " + candidate.brief() + " for want of a full name."
                : ".")
            + (remark.isEmpty() ? "" : " " + remark));
  }
}
