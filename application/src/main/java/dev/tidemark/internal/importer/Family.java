package dev.tidemark.internal.importer;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Partitioning;
import dev.tidemark.internal.model.TableName;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One descriptor as the user wrote it, with those of its tables that are of interest. */
record Family(Node.Mapping document, List<Descriptor> tables) {
  /** The keys that say what one table is like, as opposed to what is done with it. */
  private static final List<String> OWN_KEYS =
      List.of("table", "description", "labels", "columns", "columns_from", "cluster_by");

  static List<Family> of(List<Descriptor> tables) {
    Map<Source, List<Descriptor>> files =
        tables.stream()
            .collect(
                Collectors.groupingBy(
                    table -> table.table().at().source(), LinkedHashMap::new, Collectors.toList()));
    List<Family> families = new ArrayList<>();
    files.forEach(
        (file, described) -> {
          for (Node document : Documents.parse(file, new Problems())) {
            if (document instanceof Node.Mapping keys && keys.get("table") != null) {
              List<Location> names = namesIn(keys).asList().stream().map(Node::at).toList();
              List<Descriptor> own =
                  described.stream().filter(each -> names.contains(each.table().at())).toList();
              if (!own.isEmpty()) {
                families.add(new Family(keys, own));
              }
            }
          }
        });
    return families;
  }

  private static Node namesIn(Node.Mapping document) {
    return requireNonNull(document.get("table"));
  }

  /** The value of {@code table}. */
  Node names() {
    return namesIn(document);
  }

  /** Stands for them all, since they differ only in their names. */
  Descriptor model() {
    return tables.get(0);
  }

  String file() {
    return document.at().source().name();
  }

  @Nullable String union() {
    TableName union = model().union();
    return union == null ? null : union.written().brief();
  }

  /** The keys that another table takes over to be treated like these. */
  Node.Mapping treatment() {
    return document.without(OWN_KEYS);
  }

  boolean isPartitionedLike(ResourceKeys table) {
    return !table.isWholeTable()
        || table.table().partitioning().equals(Partitioning.of(model().table().partition()));
  }

  /** True if all that the descriptor declares holds for that table too. */
  boolean describes(List<Column> columns, ResourceKeys table) {
    return isPartitionedLike(table)
        && model().table().columns().stream().allMatch(column -> isAmong(column, columns));
  }

  /** True if one of the columns can be read as this one, with all of its fields. */
  static boolean isAmong(Column declared, List<Column> columns) {
    Column found = Column.find(columns, declared.name());
    return found != null
        && found.kind() == declared.kind()
        && found.isRepeated() == declared.isRepeated()
        && declared.fields().stream().allMatch(field -> isAmong(field, found.fields()));
  }
}
