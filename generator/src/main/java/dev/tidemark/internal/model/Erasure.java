package dev.tidemark.internal.model;

/**
 * The keys whose rows must show nowhere.
 *
 * @param keys the query that gives them, from the one table that it looks up
 */
public record Erasure(ColumnRef key, UserSql keys) {
  public ObjectName list() {
    return keys.lookups().get(0);
  }
}
