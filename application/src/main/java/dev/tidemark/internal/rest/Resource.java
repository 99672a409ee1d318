package dev.tidemark.internal.rest;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.value.Values;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A REST resource, or part of one, as immutable JSON. In a patch, null clears a field. */
public record Resource(Map<String, @Nullable Object> json) {
  public static final Resource EMPTY = new Resource(Map.of());

  public static Resource of(Map<?, ?> json) {
    Map<String, @Nullable Object> copy = new LinkedHashMap<>();
    json.forEach((key, value) -> copy.put(String.valueOf(key), plain(value)));
    return new Resource(Collections.unmodifiableMap(copy));
  }

  /** A file's content, with every single value as text. A list at the top says nothing here. */
  public static Resource of(Node document) {
    return plain(document) instanceof Map<?, ?> map ? nested(map) : EMPTY;
  }

  private static @Nullable Object plain(@Nullable Object value) {
    if (value == null) {
      return null;
    }
    if (value instanceof Node.Scalar scalar) {
      return scalar.isNull() ? null : scalar.text();
    }
    if (value instanceof Node.Entry entry) {
      return plain(entry.value());
    }
    if (value instanceof Node node) {
      return plain(node instanceof Node.Mapping mapping ? mapping.entries() : node.asList());
    }
    if (value instanceof Resource resource) {
      return resource.json;
    }
    if (value instanceof Map<?, ?> map) {
      return of(map).json;
    }
    return value instanceof List<?> list ? list.stream().map(Resource::plain).toList() : value;
  }

  public Resource with(String key, @Nullable Object value) {
    Map<String, @Nullable Object> copy = new LinkedHashMap<>(json);
    copy.put(key, plain(value));
    return new Resource(Collections.unmodifiableMap(copy));
  }

  public Resource without(String key) {
    Map<String, @Nullable Object> copy = new LinkedHashMap<>(json);
    copy.remove(key);
    return new Resource(Collections.unmodifiableMap(copy));
  }

  public boolean isEmpty() {
    return json.isEmpty();
  }

  /** The object under a key; empty if there is none. */
  public Resource child(String key) {
    return json.get(key) instanceof Map<?, ?> map ? nested(map) : EMPTY;
  }

  @SuppressWarnings("unchecked") // Every nested map was made by of().
  private static Resource nested(Map<?, ?> map) {
    return new Resource((Map<String, @Nullable Object>) map);
  }

  /** A single value as text; null if it is missing. */
  public @Nullable String text(String key) {
    Object value = json.get(key);
    return value == null ? null : value.toString();
  }

  public @Nullable Long number(String key) {
    String text = text(key);
    return text == null ? null : Values.integer(text);
  }

  /** Zero if it is missing. */
  public long count(String key) {
    return requireNonNullElse(number(key), 0L);
  }

  public List<Resource> list(String key) {
    return json.get(key) instanceof List<?> items
        ? items.stream().map(item -> item instanceof Map<?, ?> map ? nested(map) : EMPTY).toList()
        : List.of();
  }

  public List<String> texts(String key) {
    return json.get(key) instanceof List<?> items
        ? items.stream().map(String::valueOf).toList()
        : List.of();
  }

  /** True if this is what the patch would leave behind. */
  public boolean includes(Resource patch) {
    return patch.json.entrySet().stream()
        .allMatch(
            entry ->
                entry.getValue() instanceof Map<?, ?>
                    ? child(entry.getKey()).includes(patch.child(entry.getKey()))
                    : Objects.equals(json.get(entry.getKey()), entry.getValue()));
  }

  public boolean agreesWith(Resource other, Set<String> keys) {
    return keys.stream().allMatch(key -> Objects.equals(json.get(key), other.json.get(key)));
  }
}
