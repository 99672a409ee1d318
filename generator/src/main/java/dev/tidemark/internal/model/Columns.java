package dev.tidemark.internal.model;

import dev.tidemark.internal.problem.Location;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Collects the columns of a table that Tidemark designs, each with what it means. */
public final class Columns {
  private final List<Column> all = new ArrayList<>();
  private final Location at;

  public Columns(Location at) {
    this.at = at;
  }

  public Columns add(String name, TypeKind kind, String meaning) {
    return addAll(List.of(Column.described(name, kind, at, meaning)));
  }

  public Columns repeated(String name, TypeKind kind, String description) {
    return addAll(
        List.of(
            Column.of(name, ColumnType.of(kind), Column.Mode.REPEATED, List.of(), at)
                .withDescription(description)));
  }

  public Columns time(String name, String meaning) {
    return add(name, TypeKind.TIMESTAMP, meaning);
  }

  public Columns count(String name, String meaning) {
    return add(name, TypeKind.INT64, meaning);
  }

  public Columns text(String name, String meaning) {
    return add(name, TypeKind.STRING, meaning);
  }

  public Columns addAll(Collection<Column> columns) {
    all.addAll(columns);
    return this;
  }

  public List<Column> list() {
    return List.copyOf(all);
  }
}
