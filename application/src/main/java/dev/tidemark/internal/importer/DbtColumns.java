package dev.tidemark.internal.importer;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.load.read.TypeParser;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns of one table as dbt lists them, where a field is a column with a dotted name. */
final class DbtColumns {
  private static final int MAX_DEPTH = 15;

  private final String name;
  private final String path;
  private final Map<String, DbtColumns> fields = new LinkedHashMap<>();
  private Location at;
  private String type = "";
  private @Nullable String description;

  private DbtColumns(String name, String path, Location at) {
    this.name = name;
    this.path = path;
    this.at = at;
  }

  /** Where several entries list one column, the first type counts, and the last description. */
  static List<Node> read(List<Node> entries, Location table, Problems problems) {
    DbtColumns root = new DbtColumns("", "", table);
    entries.forEach(entry -> root.add(entry, problems));
    return root.nodes(problems);
  }

  private void add(Node entry, Problems problems) {
    String[] parts = first(entry, "name").replace("`", "").split("\\.", MAX_DEPTH + 2);
    if (parts.length > MAX_DEPTH + 1) {
      problems.error(
          entry.at(),
          "this name has more than " + MAX_DEPTH + " levels of fields, which is BigQuery's limit",
          "each dot in a name starts a level");
      return;
    }
    DbtColumns column = this;
    for (String part : parts) {
      String whole = column.path.isEmpty() ? part : column.path + "." + part;
      column =
          column.fields.computeIfAbsent(
              Text.lower(part), unused -> new DbtColumns(part, whole, entry.at()));
    }
    if (column.type.isEmpty()) {
      column.type = first(entry, "data_type", "type");
      column.at = entry.at();
    }
    String text = description(entry);
    column.description = text == null ? column.description : text;
  }

  private List<Node> nodes(Problems problems) {
    return fields.values().stream()
        .flatMap(field -> Stream.ofNullable(field.node(problems)))
        .toList();
  }

  private @Nullable Node node(Problems problems) {
    boolean brackets = type.endsWith("[]");
    String element = brackets ? type.substring(0, type.length() - 2).strip() : type;
    if (element.isEmpty() || element.matches("(?i)array|struct|record|repeated( record)?")) {
      List<Node> nested = nodes(problems);
      if (nested.isEmpty()) {
        warnOfOmission("it has no full data_type", problems);
        return null;
      }
      return Nodes.mapping(
          at,
          "name",
          name,
          "type",
          "STRUCT",
          "mode",
          brackets || element.matches("(?i)array|repeated.*") ? "REPEATED" : null,
          "description",
          description,
          "fields",
          nested);
    }
    try {
      return described(
          TypeParser.parse(name, brackets ? "ARRAY<" + element + ">" : element, at), problems);
    } catch (BadValue bad) {
      bad.report(at, problems);
      return null;
    }
  }

  /** A full type says which fields there are, and their entries add only descriptions. */
  private Node described(Column typed, Problems problems) {
    Map<String, Column> known = Column.index(typed.fields());
    fields.forEach(
        (key, field) -> {
          if (!known.containsKey(key)) {
            field.warnOfOmission("the type of '" + path + "' has no such field", problems);
          }
        });
    List<Node> nested =
        typed.fields().stream()
            .map(
                field ->
                    fields
                        .getOrDefault(Text.lower(field.name()), new DbtColumns("", "", at))
                        .described(field, problems))
            .toList();
    return Nodes.mapping(
        at,
        "name",
        typed.name(),
        "type",
        typed.type(),
        "mode",
        typed.mode(),
        "description",
        description,
        "fields",
        nested.isEmpty() ? null : nested);
  }

  private void warnOfOmission(String reason, Problems problems) {
    problems.warning(
        at,
        "the column '" + path + "' is left out: " + reason,
        "the views still show it; declare it if a consumer is to copy it");
  }

  /** Null for text that dbt works out with Jinja, such as a doc block. */
  static @Nullable String description(Node node) {
    String text = first(node, "description", "comment");
    return text.isEmpty() || text.contains("{{") ? null : text;
  }

  static List<Node> list(Node parent, String key) {
    Node list = parent.get(key);
    return list == null ? List.of() : list.asList();
  }

  /** The text of the first of these keys that has one, or else nothing. */
  static String first(Node node, String... keys) {
    return Stream.of(keys).map(node::text).filter(Objects::nonNull).findFirst().orElse("").strip();
  }
}
