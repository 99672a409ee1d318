package dev.tidemark.internal.load;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Lays one descriptor over another: maps merge by key, columns by name, and other lists replace.
 */
final class Layers {
  private static final List<String> TYPE_KEYS =
      List.of(
          "fields", "maxLength", "precision", "scale", "timestampPrecision", "rangeElementType");

  private Layers() {}

  static Node.Mapping merge(Node.Mapping base, Node.Mapping top) {
    if (base.entries().isEmpty()) {
      return top;
    }
    Map<String, Node.Entry> merged = new LinkedHashMap<>(base.entries());
    top.entries()
        .forEach(
            (key, entry) -> {
              Node below = base.get(key);
              merged.put(
                  key,
                  below == null
                      ? entry
                      : new Node.Entry(entry.keyAt(), merge(key, below, entry.value())));
            });
    return new Node.Mapping(merged, top.at());
  }

  private static Node merge(String key, Node base, Node top) {
    if ((key.equals("columns") || key.equals("fields")) && !top.isNone()) {
      return new Node.Sequence(mergeColumns(base.asList(), top.asList()), top.at());
    }
    if (!(top instanceof Node.Mapping above) || key.equals("expose")) {
      return top;
    }
    if (key.equals("ingestion_time") && base instanceof Node.Scalar && !base.isNone()) {
      return merge(Node.Mapping.empty(base.at()).with("column", base), above);
    }
    return base instanceof Node.Mapping below ? merge(below, above) : top;
  }

  private static List<Node> mergeColumns(List<Node> base, List<Node> top) {
    List<Node> merged = new ArrayList<>(base);
    Map<String, Integer> positions = new HashMap<>();
    for (int i = 0; i < base.size(); i++) {
      positions.putIfAbsent(nameOf(base.get(i)), i);
    }
    for (Node column : top) {
      // Removed once used, so that a name repeated in one list is still reported.
      Integer position = positions.remove(nameOf(column));
      if (position != null
          && merged.get(position) instanceof Node.Mapping below
          && column instanceof Node.Mapping above) {
        merged.set(
            position, merge(isRetyped(below, above) ? below.without(TYPE_KEYS) : below, above));
      } else {
        merged.add(column);
      }
    }
    return merged;
  }

  private static boolean isRetyped(Node below, Node above) {
    String type = above.text("type");
    TypeKind kind = type == null ? null : TypeKind.named(type);
    return type != null
        && (kind == null || kind != TypeKind.named(String.valueOf(below.text("type"))));
  }

  private static String nameOf(Node column) {
    return Text.lower(requireNonNullElse(column.text("name"), ""));
  }
}
