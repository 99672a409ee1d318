package dev.tidemark.internal.model;

import java.util.List;

/**
 * One way to tell the rows that must show nowhere: by a key that a table lists.
 *
 * @param keys the query that gives the listed keys, from the one table that it looks up
 * @param isInherited true if an environment obeys this list of production's besides its own
 */
public record Erasure(ColumnRef key, UserSql keys, boolean isInherited) {
  /** Those of one table. A row goes if any of them lists it. */
  public record All(List<Erasure> erasures) {}

  public ObjectName list() {
    return keys.lookups().get(0);
  }
}
