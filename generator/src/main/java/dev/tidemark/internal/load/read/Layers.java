package dev.tidemark.internal.load.read;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.keys.DescriptorKeys;
import dev.tidemark.internal.keys.Key;
import dev.tidemark.internal.keys.Section;
import dev.tidemark.internal.keys.TableKeys;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lays one descriptor over another: maps merge by key, columns by name, and other lists replace.
 */
final class Layers {
  private static final List<String> TYPE_KEYS =
      List.of(
          "fields", "maxLength", "precision", "scale", "timestampPrecision", "rangeElementType");

  private Layers() {}

  static Node.Mapping merge(Node.Mapping base, Node.Mapping top) {
    return merge(DescriptorKeys.DESCRIPTOR, base, top);
  }

  /** Without a section, the keys are names of the user's choosing, which mean nothing special. */
  private static Node.Mapping merge(
      @Nullable Section section, Node.Mapping base, Node.Mapping top) {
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
                  below == null || section == null || !section.has(key)
                      ? entry
                      : new Node.Entry(
                          entry.keyAt(), merge(section.key(key), below, entry.value())));
            });
    return new Node.Mapping(merged, top.at());
  }

  private static Node merge(Key key, Node base, Node top) {
    Section nested = key.nested();
    if (nested != null
        && Set.of(TableKeys.COLUMN.name(), TableKeys.COMPUTED.name()).contains(nested.name())
        && !top.isNone()) {
      return new Node.Sequence(mergeColumns(base.asList(), top.asList()), top.at());
    }
    if (!(top instanceof Node.Mapping above) || key.name().equals("expose")) {
      return top;
    }
    String column = above.text("column");
    if (nested != null
        && nested.has("unit")
        && column != null
        && !column.equals(base.text("column"))) {
      // A time that names another column must not inherit the unit, path or zone of the old one.
      return top;
    }
    if (nested != null
        && key.type() instanceof Key.Nested type
        && type.form() == Key.Form.MAPPING_OR_TEXT
        && base instanceof Node.Scalar
        && !base.isNone()) {
      return merge(
          nested,
          Node.Mapping.empty(base.at()).with(nested.names().iterator().next(), base),
          above);
    }
    return base instanceof Node.Mapping below ? merge(nested, below, above) : top;
  }

  private static List<Node> mergeColumns(List<Node> base, List<Node> top) {
    List<Node> merged = new ArrayList<>(base);
    Map<String, Integer> positions = new HashMap<>();
    for (int i = 0; i < base.size(); i++) {
      positions.putIfAbsent(nameOf(base.get(i)), i);
    }
    for (Node column : top) {
      // An inherited column is merged only once, so a name that the user lists twice is still
      // reported as a repeat.
      Integer position = positions.remove(nameOf(column));
      if (position != null
          && merged.get(position) instanceof Node.Mapping below
          && column instanceof Node.Mapping above) {
        merged.set(
            position,
            merge(
                TableKeys.COLUMN,
                isRetyped(below, above) ? below.without(TYPE_KEYS) : below,
                above));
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
