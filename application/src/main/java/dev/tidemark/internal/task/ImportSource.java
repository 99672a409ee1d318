package dev.tidemark.internal.task;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.engine.FrontEnd;
import dev.tidemark.internal.engine.Warehouse;
import dev.tidemark.internal.importer.Candidate;
import dev.tidemark.internal.load.ProjectLoader;
import dev.tidemark.internal.load.SchemaFile;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.problem.Problem;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the tables to import, from schema files or from a live dataset. */
final class ImportSource {
  private final ImportRequest request;
  private final Problems problems;

  ImportSource(ImportRequest request, Problems problems) {
    this.request = request;
    this.problems = problems;
  }

  List<Candidate> readFiles() {
    ObjectName given =
        request.table() == null
            ? null
            : Inputs.parse("table", request.table(), ProjectLoader::tableName);
    List<Candidate> candidates = new ArrayList<>();
    for (Path file : request.files()) {
      SchemaFile schema = SchemaFile.read(file, file.toString(), problems);
      if (schema != null) {
        candidates.add(Candidate.of(schema, given, file));
      }
    }
    return candidates;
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
      for (String json : warehouse.tableResources(dataset)) {
        Node reference = requireNonNull(Documents.json(name, json).get("tableReference"));
        String table = dataset.dataset() + "." + reference.text("tableId");
        Problems found = new Problems();
        SchemaFile schema =
            SchemaFile.of(Documents.parse(new Source(table + ".json", json), found).get(0), found);
        passOver(table, found);
        if (schema != null) {
          candidates.add(Candidate.of(schema, null, request.into()));
        }
      }
    }
    return candidates;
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
