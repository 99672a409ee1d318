package dev.tidemark.internal.rules;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;

/** Checks that a table's list of erased keys can be read, and compared with its own keys. */
record ErasureRules(Descriptor descriptor, Erasure erasure, Project project, Problems problems) {
  private static final Set<TypeKind> KEY_TYPES =
      EnumSet.of(
          TypeKind.STRING, TypeKind.INT64, TypeKind.NUMERIC, TypeKind.BIGNUMERIC, TypeKind.BYTES);

  void check() {
    Column key = erasure.key().column();
    if (!KEY_TYPES.contains(key.kind()) || descriptor.isReplaced(erasure.key().root())) {
      problems.error(
          erasure.key().at(),
          "'erase' can't go by '" + erasure.key() + "'",
          "name a column of STRING, BYTES or exact numbers, which may be a computed one");
      return;
    }
    Location at = erasure.keys().at();
    String name = erasure.list().brief();
    Table list =
        project.tables().stream()
            .filter(table -> table.name().equals(erasure.list()))
            .findFirst()
            .orElse(null);
    Column listed = list == null ? null : list.column(key.name());
    if (list == null || listed == null) {
      problems.error(
          at,
          name + " has no column '" + key.name() + "'",
          "declare the list's column under the key's name");
    } else if (listed.kind() != key.kind()
        || listed.isRepeated()
        || !Objects.equals(listed.collation(), key.collation())) {
      problems.error(
          listed.at(),
          "'%s' lists keys of %s, but has another type or collation"
              .formatted(listed.name(), descriptor.brief()),
          "declare it as it is declared there: " + key.typeName());
    } else if (list.name().equals(descriptor.name())) {
      problems.error(
          at,
          name + " would erase each of its own rows",
          "list the keys in another table; if it inherits 'erase', write erase: none");
    } else if (list.name().isWildcard() || list.requiresFilter()) {
      problems.error(
          at,
          name + " is sharded or requires a partition filter, but is read whole",
          "list the keys in a plain table");
    } else if (list.partition() != null && list.partition().expireAfter().value() != null) {
      problems.error(
          at,
          "the keys would expire from " + name + ", and their rows would show again",
          "remove its expire_after");
    } else if (descriptor.isAuthorised()
        && !list.name().datasetName().equals(descriptor.name().datasetName())) {
      problems.error(
          at,
          "the authorised views of %s could not read %s for their readers"
              .formatted(descriptor.brief(), name),
          "put the list in the dataset " + descriptor.name().dataset());
    }
  }
}
