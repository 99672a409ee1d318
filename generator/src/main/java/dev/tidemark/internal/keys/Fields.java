package dev.tidemark.internal.keys;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Suggestions;
import dev.tidemark.internal.value.Durations;
import dev.tidemark.internal.value.Values;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Typed reading of one mapping. A wrong value is reported and read as if it were left out, so that
 * the caller goes on to find the other problems.
 */
public final class Fields {
  private static final int FORMAT_VERSION = 1;

  private final Node.Mapping mapping;
  private final Location start;
  private final Section section;
  private final Problems problems;

  private Fields(Node.Mapping mapping, Location start, Section section, Problems problems) {
    this.mapping = mapping;
    this.start = start;
    this.section = section;
    this.problems = problems;
  }

  /** Reads a mapping and reports its unknown keys; null if the node is something else. */
  public static @Nullable Fields of(Node node, Section section, Problems problems) {
    if (!(node instanceof Node.Mapping mapping)) {
      problems.error(
          node.at(),
          section.label() + " must be a mapping of keys to values",
          "its keys are " + String.join(", ", section.names()));
      return null;
    }
    if (section.has("version") && !isReadableVersion(mapping, problems)) {
      return null;
    }
    return of(mapping, mapping.at(), section, problems);
  }

  /** Reads a mapping, reporting its unknown keys, and reports missing ones at {@code start}. */
  public static Fields of(
      Node.Mapping mapping, Location start, Section section, Problems problems) {
    mapping
        .entries()
        .forEach(
            (key, entry) -> {
              if (!section.has(key)) {
                problems.error(
                    entry.keyAt(),
                    "unknown key '" + key + "' in " + section.label(),
                    unknownKeyHint(key, entry, section));
              }
            });
    return new Fields(mapping, start, section, problems);
  }

  private static String unknownKeyHint(String key, Node.Entry entry, Section section) {
    if (key.indexOf('\u00A0') >= 0) {
      return "it holds a non-breaking space; retype it with ordinary spaces";
    }
    if (entry.value().isNull() && Suggestions.closest(key, section.names()) == null) {
      return key.contains(":")
          ? "put a space after the colon"
          : "inside { }, quote a value that holds a comma";
    }
    return Suggestions.hint(key, section.names());
  }

  private static boolean isReadableVersion(Node.Mapping mapping, Problems problems) {
    Node version = mapping.get("version");
    if (version == null || String.valueOf(FORMAT_VERSION).equals(mapping.text("version"))) {
      return true;
    }
    problems.error(
        version.at(),
        "this file has format version %s, and this Tidemark reads version %s"
            .formatted(mapping.text("version"), FORMAT_VERSION),
        "upgrade Tidemark to read a newer version");
    return false;
  }

  public Problems problems() {
    return problems;
  }

  public Location at() {
    return start;
  }

  /** Where the key stands, or where the mapping does if it lacks the key. */
  public Location at(String key) {
    Node.Entry entry = mapping.entries().get(key);
    return entry == null ? start : entry.keyAt();
  }

  public void error(String key, String message, String hint) {
    problems.error(at(key), message, hint);
  }

  /** The value as written, even if it is empty or {@code none}. */
  public @Nullable Node raw(String key) {
    return mapping.get(section.key(key).name());
  }

  /** True if the key is switched off with {@code none}. */
  public boolean isOff(String key) {
    Node node = raw(key);
    return node != null && node.isNone();
  }

  /** The value, unless it is left out, empty or switched off. */
  public @Nullable Node node(String key) {
    Node node = raw(key);
    return node == null || node.isNull() || node.isNone() ? null : node;
  }

  public boolean has(String key) {
    return node(key) != null;
  }

  public Node.@Nullable Scalar scalar(String key) {
    Node node = node(key);
    return node == null ? null : single(key, node);
  }

  /** A value that must be there. Since it can't be switched off, {@code none} is just a word. */
  public Node.@Nullable Scalar required(String key, String hint) {
    Node node = raw(key);
    if (node instanceof Node.Scalar scalar && scalar.isNull() && !scalar.text().isEmpty()) {
      problems.error(
          node.at(),
          "YAML reads " + scalar.text() + " as no value",
          "quote it if you mean the text");
      return null;
    }
    if (node == null || node.isNull()) {
      error(key, section.label() + " needs '" + key + "'", hint);
      return null;
    }
    return single(key, node);
  }

  private Node.@Nullable Scalar single(String key, Node node) {
    if (node instanceof Node.Scalar scalar) {
      return scalar;
    }
    problems.error(
        node.at(),
        "'" + key + "' takes a single value here",
        "quote text that starts with { or [, or that holds ': '");
    return null;
  }

  /** The values of a list, where one value stands for a list of one. */
  public List<Node.Scalar> scalars(String key) {
    List<Node.Scalar> scalars = new ArrayList<>();
    for (Node item : list(key)) {
      Node.Scalar scalar = single(key, item);
      if (scalar != null) {
        scalars.add(scalar);
      }
    }
    return scalars;
  }

  public List<Node> list(String key) {
    Node node = node(key);
    return node == null ? List.of() : node.asList();
  }

  /** The entries of a mapping whose keys the user chooses. */
  public Map<String, Node.Entry> entries(String key) {
    Node node = node(key);
    if (node instanceof Node.Mapping entries) {
      return entries.entries();
    }
    if (node != null) {
      problems.error(
          node.at(), "'" + key + "' must be a mapping", "write " + key + ": {name: value}");
    }
    return Map.of();
  }

  /** A nested section; null if it is left out or switched off. */
  public @Nullable Fields section(String key) {
    Section nested = requireNonNull(section.key(key).nested());
    Node node = raw(key);
    if (node == null || node.isNone()) {
      return null;
    }
    if (node instanceof Node.Mapping child) {
      return of(child, at(key), nested, problems);
    }
    if (node.isNull()) {
      error(
          key,
          "'" + key + "' is empty, which could mean on or off",
          "write {} for the defaults, or none to switch it off");
      return null;
    }
    return of(node, nested, problems);
  }

  /** Parses a value with a parser that throws {@link BadValue}. */
  public <T> @Nullable T parse(String key, Function<String, T> parser) {
    return parse(scalar(key), parser);
  }

  public <T> @Nullable T parse(Node.@Nullable Scalar scalar, Function<String, T> parser) {
    if (scalar == null) {
      return null;
    }
    try {
      return parser.apply(scalar.text());
    } catch (BadValue bad) {
      bad.report(scalar.at(), problems);
      return null;
    }
  }

  /** A nested section, in which every key has its default if the section is left out. */
  public Fields sectionOrDefaults(String key) {
    Fields given = section(key);
    return given != null
        ? given
        : of(Node.Mapping.empty(start), start, requireNonNull(section.key(key).nested()), problems);
  }

  /** The value as written, or else the declared default, placed at the start of the mapping. */
  public Node.@Nullable Scalar scalarOrDefault(String key) {
    Node.Scalar given = scalar(key);
    String fallback = section.key(key).fallback();
    return given != null || isOff(key) || fallback == null
        ? given
        : new Node.Scalar(fallback, true, start);
  }

  /** The parsed value or its declared default; null if it is switched off, or has neither. */
  public <T> @Nullable T value(String key, Function<String, T> parser) {
    return isOff(key) ? null : valueOrDefault(key, parser);
  }

  /** The same for a key that can't be switched off, where {@code none} means the default. */
  public <T> @Nullable T valueOrDefault(String key, Function<String, T> parser) {
    T given = parse(key, parser);
    String fallback = section.key(key).fallback();
    return given != null || fallback == null ? given : parser.apply(fallback);
  }

  public @Nullable Duration duration(String key) {
    return value(
        key,
        section.key(key).type() == Key.Plain.POSITIVE_DURATION
            ? Durations::parsePositive
            : Durations::parse);
  }

  public boolean flag(String key) {
    return requireNonNullElse(value(key, Values::flag), false);
  }

  public <E extends Enum<E>> E keyword(String key, Class<E> type) {
    return requireNonNull(valueOrDefault(key, text -> Values.keyword(text, type, key)));
  }

  /** The mappings that a key lists. Any other item is reported. */
  public List<Fields> sections(String key, Section of) {
    return list(key).stream()
        .map(node -> of(node, of, problems()))
        .filter(Objects::nonNull)
        .toList();
  }

  /** The stated one of an enum's keywords; null if there is none. */
  public <E extends Enum<E>> @Nullable E statedKeyword(String key, Class<E> type) {
    return parse(key, text -> Values.keyword(text, type, key));
  }
}
