package dev.tidemark.internal.keys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.Descriptors;
import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The JSON Schemas and the manual's tables of keys are derived from the keys' declarations. After
 * changing a key, run this test with -Dtidemark.approve to write them again.
 */
class KeysTest {
  private static final Map<String, Section> FILES =
      Map.of(
          "project",
          ProjectKeys.PROJECT,
          "descriptor",
          DescriptorKeys.DESCRIPTOR,
          "tests",
          TestKeys.FILE);
  private static final Pattern TABLE = Pattern.compile("<!-- keys: (\\w+) -->\n(?:\\|.*\n)*");

  @ParameterizedTest
  @ValueSource(strings = {"project", "descriptor", "tests"})
  void theSchemaIsCurrent(String file) throws IOException {
    Map<String, Object> definitions = new LinkedHashMap<>();
    definitions.put(
        "none",
        Json.object("description", "Switches a key off.")
            .with("type", "string")
            .with("pattern", "^[Nn][Oo][Nn][Ee]$"));
    definitions.put("text", Json.object("type", List.of("string", "number", "boolean", "null")));
    reachable(FILES.get(file)).forEach((name, section) -> definitions.put(name, schema(section)));
    Map<String, Object> schema =
        Json.object("$schema", "https://json-schema.org/draft/2020-12/schema")
            .with("title", "Tidemark " + file)
            .with("$ref", "#/$defs/" + FILES.get(file).name())
            .with(
                "required",
                file.equals("project")
                    ? List.of()
                    : List.of(file.equals("tests") ? "tests" : "table"))
            .with("$defs", definitions);
    Descriptors.requireCurrent(
        "templates/src/main/resources/dev/tidemark/schemas/" + file + ".schema.json",
        Json.pretty(schema) + "\n");
  }

  @Test
  void theReferenceIsCurrentAndHasEverySection() throws IOException {
    Map<String, Section> sections = new TreeMap<>();
    FILES.values().forEach(root -> sections.putAll(reachable(root)));
    List<String> shown = new ArrayList<>();
    for (String page : List.of("docs/descriptors.md", "docs/tests.md")) {
      String current =
          TABLE
              .matcher(Files.readString(Descriptors.ROOT.resolve(page)))
              .replaceAll(
                  match -> {
                    shown.add(match.group(1));
                    return Matcher.quoteReplacement(table(sections.get(match.group(1)), shown));
                  });
      Descriptors.requireCurrent(page, current);
    }
    assertThat(shown).containsAll(sections.keySet());
  }

  private static Map<String, Section> reachable(Section root) {
    Map<String, Section> found = new LinkedHashMap<>();
    Deque<Section> waiting = new ArrayDeque<>(List.of(root));
    while (!waiting.isEmpty()) {
      Section section = waiting.remove();
      if (found.putIfAbsent(section.name(), section) == null) {
        section.keys().values().stream()
            .map(Key::nested)
            .filter(Objects::nonNull)
            .forEach(waiting::add);
      }
    }
    return found;
  }

  private static String table(Section section, List<String> shown) {
    return "<!-- keys: "
        + section.name()
        + " -->\n| Key | Default | Meaning |\n|---|---|---|\n"
        + rows(section, "", shown);
  }

  /** A section that belongs to one key alone follows that key, unless it has a table of its own. */
  private static String rows(Section section, String prefix, List<String> shown) {
    StringBuilder rows = new StringBuilder();
    for (Key key : section.keys().values()) {
      rows.append(
          "| `"
              + prefix
              + key.name()
              + "` | "
              + (key.fallback() == null ? "" : "`" + key.fallback() + "`")
              + " | "
              + key.meaning()
              + " |\n");
      Section nested = key.nested();
      boolean small =
          nested != null && nested.name().equals(key.name()) && nested.keys().size() <= 5;
      if (small && !Set.of("late_data", "appends", "computed").contains(nested.name())) {
        shown.add(nested.name());
        rows.append(rows(nested, prefix + key.name() + ".", shown));
      }
    }
    return rows.toString();
  }

  private static Object schema(Section section) {
    Map<String, Object> properties = new LinkedHashMap<>();
    for (Key key : section.keys().values()) {
      Map<String, Object> property = Json.object("description", key.meaning());
      if (key.fallback() != null) {
        property.put(
            "default",
            key.type() == Key.Plain.FLAG ? Boolean.valueOf(key.fallback()) : key.fallback());
      }
      property.put(
          "anyOf",
          Stream.concat(forms(key.type()).stream(), Stream.of(reference("none"))).toList());
      properties.put(key.name(), property);
    }
    return Json.object("type", "object")
        .with("additionalProperties", false)
        .with("properties", properties);
  }

  private static List<Object> forms(Key.Type type) {
    if (type instanceof Key.ListOf list) {
      List<Object> forms = new ArrayList<>(forms(list.item()));
      forms.add(0, Json.object("type", "array").with("items", Map.of("anyOf", forms(list.item()))));
      return forms;
    }
    if (type instanceof Key.Nested nested) {
      Object mapping = reference(nested.section().get().name());
      return switch (nested.form()) {
        case MAPPING -> List.of(mapping);
        case MAPPING_OR_TEXT -> List.of(mapping, reference("text"));
        case BY_NAME ->
            List.of(
                Json.object("type", "object")
                    .with(
                        "additionalProperties",
                        Map.of(
                            "anyOf", List.of(mapping, Map.of("type", "null"), reference("none")))),
                Json.object("type", "array").with("items", reference("text")),
                reference("text"));
      };
    }
    if (type instanceof Key.Keyword keyword) {
      List<String> words =
          Arrays.stream(keyword.choices().getEnumConstants())
              .map(each -> Text.lower(each.name()))
              .toList();
      // Editors offer the enum, and the pattern accepts other letter cases.
      String anyCase =
          Pattern.compile("[a-z]")
              .matcher(String.join("|", words))
              .replaceAll(letter -> "[" + letter.group() + Text.upper(letter.group()) + "]");
      return List.of(
          Map.of("enum", words),
          Json.object("type", "string").with("pattern", "^(" + anyCase + ")$"));
    }
    return List.of(
        switch ((Key.Plain) type) {
          case VERSION -> Map.of("enum", List.of(1, "1"));
          case TEXT -> reference("text");
          case FLAG -> Map.of("type", List.of("boolean", "string"));
          case DURATION, POSITIVE_DURATION ->
              Json.object("type", "string").with("pattern", "^( *[0-9.]+ *[A-Za-z]+)+$");
          case COUNT -> Json.object("type", "integer").with("minimum", 1);
          case SHARE -> Json.object("type", "string").with("pattern", "^[0-9.]+ ?%$");
          case TEXT_BY_NAME ->
              Json.object("type", "object").with("additionalProperties", reference("text"));
          case ANYTHING -> Map.of();
        });
  }

  private static Object reference(String name) {
    return Map.of("$ref", "#/$defs/" + name);
  }
}
