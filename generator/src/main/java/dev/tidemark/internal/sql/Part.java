package dev.tidemark.internal.sql;

import org.jspecify.annotations.Nullable;

/**
 * A part of a query. It is a value, and becomes text only when a whole query or script is printed.
 */
public abstract sealed class Part permits Expr, From, Select {
  abstract Doc doc();

  /** The SQL, laid out in lines. */
  public String sql() {
    return Printer.print(doc(), false);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Part part && doc().equals(part.doc());
  }

  @Override
  public int hashCode() {
    return doc().hashCode();
  }

  @Override
  public String toString() {
    return sql();
  }
}
