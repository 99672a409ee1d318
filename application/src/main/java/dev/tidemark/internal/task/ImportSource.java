package dev.tidemark.internal.task;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.engine.Flag;
import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.engine.Warehouse;
import dev.tidemark.internal.importer.Candidate;
import dev.tidemark.internal.importer.ImportFiles;
import dev.tidemark.internal.importer.Placeholders;
import dev.tidemark.internal.importer.Shards;
import dev.tidemark.internal.load.ProjectLoader;
import dev.tidemark.internal.load.read.SchemaFile;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.problem.Problem;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import dev.tidemark.internal.text.Glob;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the tables to import, from schema files or from a live dataset. */
record ImportSource(ImportRequest request, Problems problems) {

  /** {@code table} names the one table of a file, or picks among the tables of several. */
  List<Candidate> readFiles(FrontEnd console) {
    String table = request.table();
    Placeholders placeholders =
        new Placeholders(request.vars(), assignment -> console.spell(Flag.VAR, assignment));
    List<Candidate> candidates =
        ImportFiles.read(request.files(), placeholders, console.spell(Flag.DATASET), problems);
    if (!problems.hasErrors()) {
      // A misspelt name would otherwise leave a default in force without a word.
      placeholders
          .unused()
          .forEach(
              name ->
                  console.warn(
                      "No file has a placeholder called " + name + ", so its value is not used."));
    }
    if (table != null
        && request.files().size() == 1
        && candidates.size() == 1
        && !table.matches(".*\\*.+|[^.]*\\*")) {
      return List.of(
          candidates.get(0).renamed(Inputs.parse("table", table, ProjectLoader::tableName)));
    }
    List<Candidate> picked =
        candidates.stream().filter(each -> isPicked(each.dataset(), each.table())).toList();
    requireSome(picked.size(), candidates.size());
    return Shards.merged(picked, problems);
  }

  private boolean isPicked(String dataset, String table) {
    String pattern = request.table();
    return pattern == null
        || Glob.matches(pattern, table)
        || Glob.matches(pattern, dataset + "." + table);
  }

  private void requireSome(int picked, int all) {
    if (picked == 0 && all > 0) {
      throw Failure.cannotRun(
          "None of the %s matches '%s'. Write a name, or a pattern such as 'orders_*'."
              .formatted(Text.count(all, "table"), request.table()));
    }
  }

  List<Candidate> readDataset(
      String name, @Nullable String knownProject, Service service, FrontEnd console) {
    DatasetName given = Inputs.parse("dataset", name, ProjectLoader::datasetName);
    String project = given.project().isEmpty() ? knownProject : given.project();
    if (project == null) {
      throw Failure.cannotRun("Which project is " + name + " in? Write it as project.dataset.");
    }
    DatasetName dataset = new DatasetName(project, given.dataset());
    List<Candidate> candidates = new ArrayList<>();
    try (Warehouse warehouse =
        service.engine().get().open(service.connection(), project, console)) {
      for (String json :
          warehouse.tableResources(
              dataset,
              names -> {
                List<String> picked =
                    names.stream().filter(each -> isPicked(dataset.dataset(), each)).toList();
                requireSome(picked.size(), names.size());
                return Shards.withoutOlder(picked);
              })) {
        Node reference = requireNonNull(Documents.json(name, json).get("tableReference"));
        String table = dataset.dataset() + "." + reference.text("tableId");
        Problems found = new Problems();
        SchemaFile schema =
            SchemaFile.of(Documents.parse(new Source(table + ".json", json), found).get(0), found);
        passOver(table, found);
        if (schema != null) {
          candidates.add(Candidate.of(schema, request.into()));
        }
      }
    }
    return Shards.merged(candidates, problems);
  }

  /** A fault in a file is the user's to fix. One odd table of a live dataset only stays behind. */
  void passOver(String table, Problems found) {
    for (Problem problem : found.all()) {
      if (request.dataset() != null && problem.severity() == Problem.Severity.ERROR) {
        problems.warning(
            problem.at(), table + " is left out: " + problem.message(), problem.hint());
      } else {
        problems.add(problem);
      }
    }
  }
}
