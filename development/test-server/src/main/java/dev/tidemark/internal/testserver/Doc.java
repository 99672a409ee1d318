package dev.tidemark.internal.testserver;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.document.Node;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A mutable JSON object. Setting null removes a key. */
public final class Doc extends LinkedHashMap<String, Object> {
  private static final long serialVersionUID = 1L;

  /** What a null in a request is read as, so that a patch can clear a field. */
  private static final Object CLEAR = new Object();

  public static Doc of(@Nullable Object... keysAndValues) {
    Doc doc = new Doc();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      doc.set(String.valueOf(keysAndValues[i]), keysAndValues[i + 1]);
    }
    return doc;
  }

  public static Doc parse(String json) {
    return (Doc) convert(Documents.json("request", json));
  }

  private static Object convert(Node node) {
    if (node instanceof Node.Mapping mapping) {
      Doc doc = new Doc();
      mapping.entries().forEach((key, entry) -> doc.put(key, convert(entry.value())));
      return doc;
    }
    if (node instanceof Node.Scalar scalar) {
      return scalar.isNull()
          ? CLEAR
          : scalar.plain() && scalar.text().matches("true|false")
              ? Boolean.valueOf(scalar.text())
              : scalar.text();
    }
    return new ArrayList<>(node.asList().stream().map(Doc::convert).toList());
  }

  public Doc with(String key, @Nullable Object value) {
    set(key, value);
    return this;
  }

  public Doc copy() {
    return parse(Json.compact(this));
  }

  public void set(String key, @Nullable Object value) {
    if (value == null) {
      remove(key);
    } else {
      put(key, value);
    }
  }

  /** Empty if the key is missing. */
  public String text(String key) {
    return String.valueOf(getOrDefault(key, ""));
  }

  /** Empty, and detached, if the key is missing. */
  public Doc child(String key) {
    return get(key) instanceof Doc child ? child : new Doc();
  }

  @SuppressWarnings("unchecked") // Callers know which lists hold objects.
  public List<Doc> list(String key) {
    return (List<Doc>) getOrDefault(key, new ArrayList<>());
  }

  /** The field of this name in any letter case, in a schema or a RECORD. */
  public @Nullable Doc field(String name) {
    return list("fields").stream()
        .filter(field -> field.text("name").equalsIgnoreCase(name))
        .findFirst()
        .orElse(null);
  }

  /** Patch semantics: objects merge, null clears, and anything else replaces, arrays included. */
  void merge(Doc patch) {
    patch.forEach(
        (key, value) -> {
          if (value instanceof Doc nested) {
            Doc merged = child(key);
            merged.merge(nested);
            put(key, merged);
          } else {
            set(key, value == CLEAR ? null : value);
          }
        });
  }
}
