package dev.tidemark.internal.load.read;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Suggestions;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A table's columns while its descriptor is read: finds the ones that other keys name. */
public final class Schema {
  private final List<Column> columns;
  private final Map<String, Column> byName;
  private final Problems problems;
  private final boolean complete;

  /** If some columns could not be read, a missing name says nothing and is not reported. */
  public Schema(List<Column> columns, boolean complete, Problems problems) {
    this.columns = new ArrayList<>(columns);
    this.byName = Column.index(columns);
    this.complete = complete;
    this.problems = problems;
  }

  List<Column> columns() {
    return List.copyOf(columns);
  }

  @Nullable Column find(String name) {
    return byName.get(Text.lower(name));
  }

  /** Adds a column, or replaces the one of its name. */
  void put(Column column) {
    Column old = byName.put(Text.lower(column.name()), column);
    if (old == null) {
      columns.add(column);
    } else {
      columns.set(columns.indexOf(old), column);
    }
  }

  /** A top-level column, of any mode. */
  public @Nullable Column topLevel(Node.Scalar name, String key) {
    Column column = find(name.text());
    if (column == null && name.text().contains(".")) {
      problems.error(
          name.at(),
          "'" + key + "' takes top-level columns, not the field '" + name.text() + "'",
          "name a top-level column");
    } else if (column == null) {
      reportMissing(name, key, name.text(), columns, "");
    }
    return column;
  }

  /** A column, or a dotted path into STRUCTs, that holds one value for each row. */
  public @Nullable ColumnRef single(Node.Scalar name, String key, String advice) {
    return resolve(name, key, advice, false);
  }

  /** The same, but the last part may be an array. */
  public @Nullable ColumnRef singleOrArray(Node.Scalar name, String key) {
    return resolve(name, key, "", true);
  }

  private @Nullable ColumnRef resolve(
      Node.Scalar name, String key, String advice, boolean mayEndInArray) {
    String[] parts = name.text().split("\\.", -1);
    List<String> path = new ArrayList<>();
    Column found = null;
    for (String part : parts) {
      List<Column> among = found == null ? columns : found.fields();
      found = found == null ? find(part) : Column.find(among, part);
      if (found == null) {
        reportMissing(
            name,
            key,
            part,
            among,
            among.isEmpty() ? "work the value out under 'computed', and name that column" : advice);
        return null;
      }
      if (found.isRepeated() && !(mayEndInArray && path.size() == parts.length - 1)) {
        problems.error(
            name.at(),
            "'" + key + "' can't use '" + found.name() + "', which is an array",
            "name a column with one value for each row");
        return null;
      }
      path.add(found.name());
    }
    return new ColumnRef(path, requireNonNull(found), name.at());
  }

  private void reportMissing(
      Node.Scalar name, String key, String part, List<Column> among, String advice) {
    if (complete) {
      List<String> known = Column.names(among);
      String hint =
          advice.isEmpty() || Suggestions.closest(part, known) != null
              ? Suggestions.hint(part, known)
              : advice;
      problems.error(
          name.at(),
          "'" + key + "' needs the column '" + name.text() + "', which is not declared",
          part.contains(",") ? "write several names as a list: [a, b]" : hint);
    }
  }

  /**
   * How many parts of a dotted name are a column and its fields. The rest lead into its text or
   * JSON.
   */
  public int lengthOfColumnIn(List<String> parts) {
    Column column = find(parts.get(0));
    int length = 1;
    while (column != null && column.kind() == TypeKind.STRUCT && length < parts.size()) {
      column = Column.find(column.fields(), parts.get(length++));
    }
    return column == null ? parts.size() : length;
  }
}
