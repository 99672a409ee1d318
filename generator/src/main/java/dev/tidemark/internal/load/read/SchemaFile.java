package dev.tidemark.internal.load.read;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.keys.TableKeys;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Suggestions;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A BigQuery schema in any of the shapes that tools write: an array of fields, an object with
 * {@code fields}, a whole table resource, or Dataflow's wrapper; as JSON or YAML.
 *
 * @param root the whole document
 * @param columns its fields, with only the keys that a descriptor's columns may have
 */
public record SchemaFile(Node root, List<Node> columns) {
  /** The key under which a field says how BigQuery works it out. */
  public static final String GENERATED = "generatedColumn";

  private static final Set<String> NO_VALUE = Set.of("", "ROUNDING_MODE_UNSPECIFIED");

  /** Null after reporting that the file is not a schema. */
  public static @Nullable SchemaFile read(Path file, String name, Problems problems) {
    Problems found = new Problems();
    List<Node> documents = Documents.read(file, name, found);
    problems.addAll(found);
    if (found.hasErrors()) {
      return null;
    }
    return of(documents, name, problems);
  }

  /** The same for a file's documents. */
  public static @Nullable SchemaFile of(List<Node> documents, String name, Problems problems) {
    if (documents.size() != 1) {
      problems.error(
          documents.isEmpty() ? Location.of(name) : documents.get(1).at(),
          documents.isEmpty()
              ? "this schema file is empty"
              : "a schema file holds one schema, and a second starts here",
          "make one with: bq show --format=prettyjson dataset.table");
      return null;
    }
    return of(documents.get(0), problems);
  }

  /** Null after reporting that the document is not a schema. */
  public static @Nullable SchemaFile of(Node root, Problems problems) {
    Node fields = root;
    for (String wrapper : List.of("schema", "BigQuery Schema", "fields")) {
      fields = requireNonNullElse(fields.get(wrapper), fields);
    }
    if (fields.asList().isEmpty()
        || !(fields instanceof Node.Sequence
            || (fields.get("type") != null && fields.get("name") != null))) {
      problems.error(
          fields.at(),
          "found no list of columns here",
          "a schema is a list of {name, type}, on its own or under 'fields', 'schema' or 'BigQuery"
              + " Schema'");
      return null;
    }
    return new SchemaFile(root, tidy(fields, problems));
  }

  private static List<Node> tidy(Node fields, Problems problems) {
    return fields.asList().stream()
        .map(field -> field instanceof Node.Mapping mapping ? tidyField(mapping, problems) : field)
        .toList();
  }

  /** Other tools add keys of their own, so an unknown one is a warning here. */
  private static Node tidyField(Node.Mapping field, Problems problems) {
    Map<String, Node.Entry> kept = new LinkedHashMap<>();
    field
        .entries()
        .forEach(
            (key, entry) -> {
              Node value = entry.value();
              if (isEmpty(value) && !key.equals("name")) {
                return;
              }
              if (key.equals(GENERATED)) {
                problems.warning(
                    entry.keyAt(),
                    "'"
                        + field.text("name")
                        + "' is a generated column, which a descriptor can't state, so it is kept"
                        + " as a plain one",
                    "apply leaves the rule of an existing table alone, but a new table won't have"
                        + " it");
              } else if (!TableKeys.COLUMN.has(key)) {
                String meant = Suggestions.closest(key, TableKeys.COLUMN.names());
                problems.warning(
                    entry.keyAt(),
                    "the key '" + key + "' is not carried over",
                    meant == null
                        ? "Tidemark does not manage it"
                        : "did you mean '" + meant + "'?");
              } else if (key.equals("fields")) {
                kept.put(
                    key,
                    new Node.Entry(
                        entry.keyAt(), new Node.Sequence(tidy(value, problems), value.at())));
              } else if (value instanceof Node.Scalar word && word.isNone()) {
                // In a schema file, 'none' is ordinary text. Only in a descriptor does it switch a
                // key off.
                kept.put(
                    key,
                    new Node.Entry(entry.keyAt(), new Node.Scalar(word.text(), false, word.at())));
              } else {
                kept.put(key, entry);
              }
            });
    return new Node.Mapping(kept, field.at());
  }

  private static boolean isEmpty(Node value) {
    if (value instanceof Node.Scalar scalar) {
      return scalar.isNull() || NO_VALUE.contains(scalar.text());
    }
    return value instanceof Node.Mapping mapping
        ? mapping.entries().values().stream().allMatch(entry -> isEmpty(entry.value()))
        : value.asList().isEmpty();
  }
}
