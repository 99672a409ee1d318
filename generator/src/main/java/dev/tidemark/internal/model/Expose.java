package dev.tidemark.internal.model;

import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Which of a table's columns its derived objects show: the listed ones, or all the others. */
public record Expose(boolean only, List<String> columns) {
  public static final Expose ALL = new Expose(false, List.of());

  public boolean shows(String name) {
    return columns.stream().anyMatch(name::equalsIgnoreCase) == only;
  }

  /** The shown columns among these. */
  public List<Column> filter(List<Column> all) {
    Set<String> listed = columns.stream().map(Text::lower).collect(Collectors.toSet());
    return listed.isEmpty() && !only
        ? all
        : all.stream()
            .filter(column -> listed.contains(Text.lower(column.name())) == only)
            .toList();
  }
}
