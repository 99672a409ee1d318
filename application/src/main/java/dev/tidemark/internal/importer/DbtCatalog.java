package dev.tidemark.internal.importer;

import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.load.read.SchemaFile;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The tables that dbt found in the warehouse, as its catalog.json records them. */
final class DbtCatalog {
  /** By their ids, such as {@code source.package.name.table}. */
  private final Map<String, Node> entries = new LinkedHashMap<>();

  /** By the names of the source and its table. Several packages may use the same. */
  private final Map<String, List<Node>> sources = new HashMap<>();

  DbtCatalog(List<Node> documents) {
    for (Node document : documents) {
      for (String section : List.of("sources", "nodes")) {
        if (document.get(section) instanceof Node.Mapping tables) {
          tables.entries().forEach((id, entry) -> entries.put(id, entry.value()));
        }
      }
    }
    entries.forEach(
        (id, entry) -> {
          String[] parts = id.split("\\.", 3);
          if (parts.length == 3 && parts[0].equals("source")) {
            sources.computeIfAbsent(parts[2], unused -> new ArrayList<>()).add(entry);
          }
        });
  }

  static boolean isOne(Node document) {
    Node metadata = document.get("metadata");
    return metadata != null
        && DbtColumns.first(metadata, "dbt_schema_version").contains("/catalog/");
  }

  boolean isEmpty() {
    return entries.isEmpty();
  }

  /** Null unless exactly one source has these names. */
  @Nullable Node source(String source, String table) {
    List<Node> found = sources.getOrDefault(source + "." + table, List.of());
    return found.size() == 1 ? found.get(0) : null;
  }

  /** A table that is both a source and a model counts once. */
  List<Candidate> tables(Problems problems) {
    Map<String, Candidate> tables = new LinkedHashMap<>();
    for (Node entry : entries.values()) {
      Candidate table = table(entry, Node.Mapping.empty(entry.at()), problems);
      if (table != null) {
        tables.putIfAbsent(table.project() + "." + table.brief(), table.ownedElsewhere(""));
      }
    }
    return List.copyOf(tables.values());
  }

  /** The same table's entry in a sources file adds its descriptions. */
  static @Nullable Candidate table(Node entry, Node declared, Problems problems) {
    Location at = entry.at();
    Node metadata = requireNonNullElse(entry.get("metadata"), entry);
    ObjectName name =
        new ObjectName(
            DbtColumns.first(metadata, "database"),
            DbtColumns.first(metadata, "schema"),
            DbtColumns.first(metadata, "name"));
    String type = Text.upper(DbtColumns.first(metadata, "type"));
    if (!List.of("TABLE", "BASE TABLE").contains(type)) {
      // Only a table is described, so the columns of anything else don't matter.
      return Candidate.named(
          new SchemaFile(Nodes.mapping(at, "tableReference", name, "type", type), List.of()),
          name,
          false);
    }
    List<Node> listed =
        entry.get("columns") instanceof Node.Mapping columns
            ? columns.entries().values().stream()
                .map(Node.Entry::value)
                .sorted(Comparator.comparingInt(DbtCatalog::index))
                .toList()
            : List.of();
    List<Node> columns =
        DbtColumns.read(
            concat(
                listed,
                DbtColumns.list(declared, "columns").stream()
                    .map(
                        column ->
                            column instanceof Node.Mapping keys
                                ? keys.without(List.of("data_type"))
                                : column)
                    .toList()),
            at,
            problems);
    String clustering = statistic(entry, "clustering_fields");
    SchemaFile schema =
        SchemaFile.of(
            Nodes.mapping(
                at,
                "tableReference",
                name,
                "description",
                DbtColumns.description(
                    DbtColumns.description(declared) == null ? metadata : declared),
                "timePartitioning",
                partitioning(statistic(entry, "partitioning_type"), columns, name, at, problems),
                "clustering",
                clustering.isEmpty()
                    ? null
                    : Nodes.mapping(at, "fields", List.of(clustering.split(" *, *", -1))),
                "fields",
                columns),
            problems);
    return schema == null ? null : Candidate.named(schema, name, false);
  }

  private static int index(Node column) {
    String index = DbtColumns.first(column, "index");
    return index.matches("\\d{1,9}(\\.0)?") ? (int) Double.parseDouble(index) : Integer.MAX_VALUE;
  }

  private static String statistic(Node entry, String id) {
    return entry.get("stats") instanceof Node.Mapping stats
            && stats.get(id) instanceof Node.Mapping statistic
        ? DbtColumns.first(statistic, "value")
        : "";
  }

  private static @Nullable Node partitioning(
      String column, List<Node> columns, ObjectName table, Location at, Problems problems) {
    if (column.isEmpty()) {
      return null;
    }
    boolean byRange =
        columns.stream()
            .anyMatch(
                each ->
                    column.equalsIgnoreCase(each.text("name"))
                        && "INT64".equals(each.text("type")));
    problems.warning(
        at,
        "the catalog says only that "
            + table.brief()
            + " is partitioned by "
            + column
            + (byRange ? ", so its ranges are not carried over" : ", so it is taken to be by day"),
        "plan compares that with the live table");
    return byRange
        ? null
        : Nodes.mapping(
            at,
            "type",
            "DAY",
            "field",
            Text.upper(column).startsWith("_PARTITION") ? null : column);
  }
}
