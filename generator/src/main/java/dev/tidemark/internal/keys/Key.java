package dev.tidemark.internal.keys;

import dev.tidemark.internal.text.Text;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One key of a YAML file. The loader, the JSON Schemas and the reference all take it from here.
 *
 * @param fallback the default as a user would write it, or null if leaving the key out sets nothing
 * @param meaning whole sentences in Markdown
 */
public record Key(String name, Type type, @Nullable String fallback, String meaning) {
  /** What a key's value looks like. */
  public sealed interface Type {}

  /** A value without keys of its own. */
  public enum Plain implements Type {
    VERSION,
    TEXT,
    FLAG,
    DURATION,
    POSITIVE_DURATION,
    SHARE,
    /** A whole number above zero. */
    COUNT,
    /** A mapping from names that the user chooses to text. */
    TEXT_BY_NAME,
    ANYTHING
  }

  /** One of an enum's constants, in any letter case. */
  public record Keyword(Class<? extends Enum<?>> choices) implements Type {}

  /** A mapping with the section's keys. It is supplied late, since a column holds columns. */
  public record Nested(Supplier<Section> section, Form form) implements Type {}

  /** A list, for which one value may stand. */
  public record ListOf(Type item) implements Type {}

  /** The ways to write a nested section. */
  public enum Form {
    MAPPING,
    /** A mapping, or text that stands for its first key. */
    MAPPING_OR_TEXT,
    /** Several, each under a name that the user chooses. */
    BY_NAME
  }

  static Key of(String name, Type type, String meaning) {
    return new Key(name, type, null, meaning);
  }

  static Key text(String name, String meaning) {
    return of(name, Plain.TEXT, meaning);
  }

  static Key texts(String name, String meaning) {
    return of(name, new ListOf(Plain.TEXT), meaning);
  }

  static Key flag(String name, String meaning) {
    return of(name, Plain.FLAG, meaning);
  }

  static Key duration(String name, String meaning) {
    return of(name, Plain.DURATION, meaning);
  }

  static Key positiveDuration(String name, String meaning) {
    return of(name, Plain.POSITIVE_DURATION, meaning);
  }

  static Key share(String name, String meaning) {
    return of(name, Plain.SHARE, meaning);
  }

  static Key keyword(String name, Enum<?> fallback, String meaning) {
    return of(name, new Keyword(fallback.getDeclaringClass()), meaning)
        .byDefault(Text.lower(fallback.name()));
  }

  static Key section(Section section, String meaning) {
    return of(section.name(), new Nested(() -> section, Form.MAPPING), meaning);
  }

  static Key sections(String name, Supplier<Section> section, String meaning) {
    return of(name, new ListOf(new Nested(section, Form.MAPPING)), meaning);
  }

  static Key version() {
    return of("version", Plain.VERSION, "The format version of this file.").byDefault("1");
  }

  Key byDefault(String value) {
    return new Key(name, type, value, meaning);
  }

  /** The section that the value, or each of its items, is a mapping of. */
  public @Nullable Section nested() {
    return (type instanceof ListOf list ? list.item() : type) instanceof Nested inner
        ? inner.section().get()
        : null;
  }
}
