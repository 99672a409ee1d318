package dev.tidemark.internal.importer;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.load.SchemaFile;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.problem.Problems;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the tables of a dbt sources file. A source is by definition someone else's table. */
final class DbtSources {
  private DbtSources() {}

  static List<Candidate> read(Node document, Problems problems) {
    List<Candidate> candidates = new ArrayList<>();
    for (Node source : list(document, "sources")) {
      String dataset = first(source, "schema", "dataset", "name");
      String project = first(source, "database", "project");
      for (Node table : list(source, "tables")) {
        String name = first(table, "identifier", "name");
        if (dataset.isEmpty() || name.isEmpty() || (dataset + name).contains("{")) {
          problems.error(
              dataset.isEmpty() || dataset.contains("{") ? source.at() : table.at(),
              "this has no name, or one that dbt works out with Jinja",
              "write the name itself in a copy of the file");
          continue;
        }
        if (project.contains("{")) {
          problems.warning(
              source.at(),
              "dbt works this source's project out with Jinja, so it is taken to be yours",
              "put the project before the table's name if it is another");
        }
        List<Node> columns = columns(list(table, "columns"), "", problems);
        if (columns.isEmpty()) {
          problems.warning(
              table.at(),
              dataset + "." + name + " is left out: none of its columns has a data_type",
              "import its live dataset instead");
          continue;
        }
        SchemaFile schema =
            SchemaFile.of(
                Nodes.mapping(
                    table.at(),
                    "description",
                    withoutJinja(table.text("description")),
                    "fields",
                    columns),
                problems);
        String loadedAt = loadedAt(table).isEmpty() ? loadedAt(source) : loadedAt(table);
        if (schema != null) {
          candidates.add(
              Candidate.named(schema, new ObjectName(project, dataset, name), false)
                  .ownedElsewhere(loadedAt));
        }
      }
    }
    return candidates;
  }

  private static String loadedAt(Node node) {
    Node config = node.get("config");
    return config != null && config.text("loaded_at_field") != null
        ? first(config, "loaded_at_field")
        : first(node, "loaded_at_field");
  }

  /** dbt lists a field as a column of its own, with a dotted name. */
  private static List<Node> columns(List<Node> all, String parent, Problems problems) {
    List<Node> columns = new ArrayList<>();
    Map<String, Node> byName = new LinkedHashMap<>();
    for (Node column : all) {
      String name = first(column, "name");
      String own =
          name.startsWith(parent) ? name.substring(parent.length()).split("\\.", -1)[0] : "";
      if (name.equals(parent + own) || !own.isEmpty()) {
        byName.merge(own, column, (earlier, later) -> name.equals(parent + own) ? later : earlier);
      }
    }
    byName.forEach(
        (name, column) -> {
          boolean listed = first(column, "name").equals(parent + name);
          String type = listed ? first(column, "data_type") : "";
          List<Node> fields =
              type.contains("<") || parent.length() > 3000
                  ? List.of()
                  : columns(all, parent + name + ".", problems);
          boolean array = type.equalsIgnoreCase("array") && !fields.isEmpty();
          if (fields.isEmpty() && (type.isEmpty() || type.matches("(?i)array|struct|record"))) {
            problems.warning(
                column.at(),
                "the column '" + parent + name + "' is left out: it has no full data_type",
                "the views still show it; declare it if a consumer is to copy it");
          } else {
            columns.add(
                Nodes.mapping(
                    column.at(),
                    "name",
                    name,
                    "type",
                    fields.isEmpty() ? type : "STRUCT",
                    "mode",
                    array ? "REPEATED" : null,
                    "description",
                    listed ? withoutJinja(column.text("description")) : null,
                    "fields",
                    fields.isEmpty() ? null : fields));
          }
        });
    return columns;
  }

  private static @Nullable String withoutJinja(@Nullable String text) {
    return text == null || text.contains("{{") ? null : text.strip();
  }

  private static List<Node> list(Node parent, String key) {
    Node list = parent.get(key);
    return list == null ? List.of() : list.asList();
  }

  private static String first(Node node, String... keys) {
    return Stream.of(keys).map(node::text).filter(Objects::nonNull).findFirst().orElse("");
  }
}
