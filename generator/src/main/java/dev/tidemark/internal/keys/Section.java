package dev.tidemark.internal.keys;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The keys that one part of a file may hold.
 *
 * @param label the part's name in a sentence
 * @param model a record that the loader fills from the keys by their names; null if a reader does
 *     it
 */
public record Section(
    String name, String label, Map<String, Key> keys, @Nullable Class<? extends Record> model) {
  static Section of(String name, Key... keys) {
    Map<String, Key> byName = new LinkedHashMap<>();
    for (Key key : keys) {
      byName.put(key.name(), key);
    }
    return new Section(name, "'" + name + "'", Collections.unmodifiableMap(byName), null);
  }

  Section called(String words) {
    return new Section(name, words, keys, model);
  }

  Section readAs(Class<? extends Record> type) {
    return new Section(name, label, keys, type);
  }

  public boolean has(String key) {
    return keys.containsKey(key);
  }

  /** Fails for a key that was never declared, so that no reader can invent one. */
  public Key key(String key) {
    return requireNonNull(keys.get(key), key);
  }

  public Set<String> names() {
    return keys.keySet();
  }
}
