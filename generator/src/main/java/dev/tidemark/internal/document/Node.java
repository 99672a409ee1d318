package dev.tidemark.internal.document;

import dev.tidemark.internal.problem.Location;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A YAML or JSON value. Scalars stay text until a key says what they mean, so {@code no}, {@code
 * 2024} and {@code 1.10} are never turned into something else.
 */
public sealed interface Node {
  Location at();

  /** The same value as if it had all been written at one place. */
  Node movedTo(Location location);

  /** True for a value that was left empty or written as null. */
  default boolean isNull() {
    return false;
  }

  /** True for the unquoted keyword that switches a key off. */
  default boolean isNone() {
    return false;
  }

  /** The items of a list. One value stands for a list of one. */
  default List<Node> asList() {
    return isNull() || isNone() ? List.of() : List.of(this);
  }

  /** The value of a key, if this is a mapping that has it. */
  default @Nullable Node get(String key) {
    return null;
  }

  /** The text of a key, if this is a mapping and the key has a single value. */
  default @Nullable String text(String key) {
    return get(key) instanceof Scalar scalar && !scalar.isNull() ? scalar.text() : null;
  }

  /** A single value; plain means that it was not quoted. */
  record Scalar(String text, boolean plain, Location at) implements Node {
    @Override
    public boolean isNull() {
      return plain && (text.isEmpty() || text.equals("~") || text.equalsIgnoreCase("null"));
    }

    @Override
    public boolean isNone() {
      return plain && text.equalsIgnoreCase("none");
    }

    @Override
    public Scalar movedTo(Location location) {
      return new Scalar(text, plain, location);
    }
  }

  /** A list. */
  record Sequence(List<Node> items, Location at) implements Node {
    @Override
    public List<Node> asList() {
      return items;
    }

    @Override
    public Sequence movedTo(Location location) {
      return new Sequence(items.stream().map(item -> item.movedTo(location)).toList(), location);
    }
  }

  /** A mapping, in the order written. */
  record Mapping(Map<String, Entry> entries, Location at) implements Node {
    public static Mapping empty(Location at) {
      return new Mapping(Map.of(), at);
    }

    @Override
    public @Nullable Node get(String key) {
      Entry entry = entries.get(key);
      return entry == null ? null : entry.value();
    }

    public Mapping with(String key, Node value) {
      Map<String, Entry> copy = new LinkedHashMap<>(entries);
      copy.put(key, new Entry(value.at(), value));
      return new Mapping(copy, at);
    }

    public Mapping without(Collection<String> keys) {
      Map<String, Entry> copy = new LinkedHashMap<>(entries);
      copy.keySet().removeAll(keys);
      return new Mapping(copy, at);
    }

    @Override
    public Mapping movedTo(Location location) {
      Map<String, Entry> moved = new LinkedHashMap<>();
      entries.forEach(
          (key, entry) -> moved.put(key, new Entry(location, entry.value().movedTo(location))));
      return new Mapping(moved, location);
    }
  }

  /** A mapping's value, with the position of its key. */
  record Entry(Location keyAt, Node value) {}
}
