package dev.tidemark.internal.model;

import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.problem.Location;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A descriptor's mention of a column or nested field, with the path spelt as it is declared. */
public record ColumnRef(List<String> path, Column column, Location at) {
  public ColumnRef {
    path = List.copyOf(path);
  }

  public static ColumnRef to(Column column) {
    return new ColumnRef(List.of(column.name()), column, column.at());
  }

  /** The top-level column that holds the value. */
  public String root() {
    return path.get(0);
  }

  public boolean isNested() {
    return path.size() > 1;
  }

  public boolean isSameAs(@Nullable ColumnRef other) {
    return other != null && path.equals(other.path);
  }

  public TypeKind kind() {
    return column.kind();
  }

  @Override
  public String toString() {
    return String.join(".", path);
  }

  /** The same path from a top-level column of another name. */
  public ColumnRef under(String root) {
    return new ColumnRef(prepend(root, path.stream().skip(1).toList()), column, at);
  }
}
