package dev.tidemark.internal.importer;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.problem.Location;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds the document of a table resource, with each value at the place that it was read from. */
final class Nodes {
  private Nodes() {}

  /**
   * From alternating keys and values, which are nodes, text, or lists of those. A null leaves its
   * key out.
   */
  static Node.Mapping mapping(Location at, @Nullable Object... keysAndValues) {
    Node.Mapping mapping = Node.Mapping.empty(at);
    for (int i = 0; i < keysAndValues.length; i += 2) {
      Object value = keysAndValues[i + 1];
      mapping =
          value == null ? mapping : mapping.with(String.valueOf(keysAndValues[i]), of(value, at));
    }
    return mapping;
  }

  static Node of(Object value, Location at) {
    if (value instanceof List<?> items) {
      return new Node.Sequence(items.stream().map(item -> of(item, at)).toList(), at);
    }
    return value instanceof Node node ? node : new Node.Scalar(value.toString(), false, at);
  }
}
