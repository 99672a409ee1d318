package dev.tidemark.internal.model;

import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.Set;

/**
 * A SQL expression that the user wrote, with its place in the YAML.
 *
 * @param names every name in it, in lower case: a superset of the columns that it reads
 * @param readsWholeRow true if it uses the alias {@code t} as a value, or {@code t.*}
 * @param lookups the other tables that it reads, as far as they can be told
 */
public record UserSql(
    String text, Set<String> names, boolean readsWholeRow, List<ObjectName> lookups, Location at) {
  /** An expression that reads no column, such as a default. */
  public UserSql(String text, Location at) {
    this(text, Set.of(), false, List.of(), at);
  }

  public boolean mayRead(String column) {
    return readsWholeRow || mentions(column);
  }

  public boolean mentions(String name) {
    return names.contains(Text.lower(name));
  }
}
