package dev.tidemark.internal.importer;

import static dev.tidemark.internal.importer.DbtColumns.first;
import static dev.tidemark.internal.importer.DbtColumns.list;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.load.read.SchemaFile;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the tables of dbt's sources files. A source is by definition someone else's table. */
record DbtSources(DbtCatalog catalog, Placeholders placeholders, Problems problems) {
  private static final String WHERE_TYPES_ARE =
      "give import the target/catalog.json that 'dbt docs generate' writes too, or import the live"
          + " dataset";

  List<Candidate> read(List<Node> documents) {
    List<Candidate> candidates = new ArrayList<>();
    for (Node document : documents) {
      for (Node source : list(document, "sources")) {
        for (Node table : list(source, "tables")) {
          Node found = catalog.source(first(source, "name"), first(table, "name"));
          Candidate candidate =
              found == null ? declared(source, table) : DbtCatalog.table(found, table, problems);
          if (candidate != null && found == null && !catalog.isEmpty()) {
            problems.warning(
                table.at(),
                candidate.brief()
                    + " is not in the catalog, so its name and types come from this file",
                "run 'dbt docs generate' again if the catalog is out of date");
          }
          if (candidate != null) {
            candidates.add(
                candidate.ownedElsewhere(
                    loadedAt(table).isEmpty() ? loadedAt(source) : loadedAt(table)));
          }
        }
      }
    }
    if (candidates.isEmpty() && !problems.hasErrors()) {
      problems.error(
          documents.get(0).at(), "no table here has a column with a data_type", WHERE_TYPES_ARE);
    }
    return candidates;
  }

  private @Nullable Candidate declared(Node source, Node table) {
    String dataset = name(source, "schema", "dataset", "name");
    String name = name(table, "identifier", "name");
    if (dataset == null || name == null) {
      return null;
    }
    String project = first(source, "database", "project");
    if (project.contains("{")) {
      problems.warning(
          source.at(),
          "dbt works this source's project out with Jinja, so it is taken to be yours",
          "put the project before the table's name if it is another");
    }
    List<Node> entries = list(table, "columns");
    if (entries.stream().allMatch(column -> first(column, "data_type", "type").isEmpty())) {
      problems.warning(
          table.at(),
          dataset + "." + name + " is left out: none of its columns has a data_type",
          WHERE_TYPES_ARE);
      return null;
    }
    List<Node> columns = DbtColumns.read(entries, table.at(), problems);
    SchemaFile schema =
        columns.isEmpty()
            ? null
            : SchemaFile.of(
                Nodes.mapping(
                    table.at(), "description", DbtColumns.description(table), "fields", columns),
                problems);
    return schema == null
        ? null
        : Candidate.named(schema, new ObjectName(project, dataset, name), false);
  }

  /** Null after reporting that the first of these keys to be there does not give a name. */
  private @Nullable String name(Node node, String... keys) {
    String name = first(node, keys);
    Location at =
        Stream.of(keys).map(node::get).filter(Objects::nonNull).findFirst().orElse(node).at();
    if (placeholders.reportUnfilled(name, unused -> true, unused -> at, problems)) {
      return null;
    }
    if (name.isEmpty() || name.contains("{")) {
      problems.error(
          at, "this has no name, or one that only dbt can work out with Jinja", WHERE_TYPES_ARE);
      return null;
    }
    return name;
  }

  private static String loadedAt(Node node) {
    Node config = node.get("config");
    return config != null && config.text("loaded_at_field") != null
        ? first(config, "loaded_at_field")
        : first(node, "loaded_at_field");
  }
}
