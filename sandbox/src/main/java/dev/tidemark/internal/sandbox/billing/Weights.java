package dev.tidemark.internal.sandbox.billing;

import com.google.zetasql.ZetaSQLValue.ValueProto;
import java.util.List;

/** Lets a row of a small table stand for many rows of a large one. */
public interface Weights {
  Weights NONE = (table, row) -> 1;

  double of(String table, List<ValueProto> row);

  /** The bytes that these cells of the row stand for. */
  default double size(String table, List<ValueProto> row, List<ValueProto> cells) {
    return of(table, row) * (double) Sizes.of(cells);
  }
}
