package dev.tidemark.internal.sql;

import dev.tidemark.internal.model.Column;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A select list of a row's columns, and of values in place of some. */
public final class SelectList {
  private final Row row;
  private final List<Expr> fields = new ArrayList<>();

  public SelectList(Row row) {
    this.row = row;
  }

  public void add(String name, @Nullable Expr value) {
    fields.add(row.select(name, value));
  }

  public void addDeclared(Column column) {
    fields.add(row.declared(column));
  }

  public List<Expr> fields() {
    return List.copyOf(fields);
  }
}
