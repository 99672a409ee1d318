package dev.tidemark.internal.sandbox;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.files.FileNames;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.sandbox.zeta.Scope;
import dev.tidemark.internal.sandbox.zeta.Tree;
import dev.tidemark.internal.sandbox.zeta.Zeta;
import dev.tidemark.internal.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a descriptor says of its columns is what ZetaSQL reads from the DDL. */
@NeedsEngine
class DdlRoundTripTest {
  private static final List<String> TEXT_PIECES =
      List.of(
          "'", "\"", "`", "\\", "\n", "\r", "\t", "\0", "\u0085", "\u2028", "\u202E", "?", "{0}",
          "${x}", "<#if>", "--", "/*", "*/", "'''", ";", " ", "é", "事", "😀", "\\u0041", "none");
  private static final List<String> NAME_PIECES =
      List.of(
          "a", "B", "7", "_x", " ", "-", "&", "%", "=", "+", ":", "'", "<", ">", "#", "|", "é", "事",
          "--");
  private static final List<String> WORDS =
      List.of(
          "groups",
          "select",
          "RANGE",
          "qualify",
          "primary",
          "constraint",
          "check",
          "foreign",
          "options",
          "timestamp",
          "date",
          "no",
          "null",
          "match_recognize",
          "safe_cast",
          "value",
          "replace",
          "arrived",
          "batch",
          "delivered",
          "source_rows",
          "t",
          "watermark",
          "day");

  @TempDir Path folder;

  private static String text(List<String> pieces, Random random) {
    return "x"
        + random
            .ints(1 + random.nextInt(8), 0, pieces.size())
            .mapToObj(pieces::get)
            .collect(joining());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6})
  void anyDescriptionAndAnyLegalNameSurvives(int seed) {
    Random random = new Random(seed);
    Map<String, String> names = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Stream.concat(WORDS.stream(), Stream.generate(() -> text(NAME_PIECES, random)).limit(30))
        .forEach(name -> names.put(name, text(TEXT_PIECES, random)));
    List<Object> columns = new ArrayList<>();
    names.forEach(
        (name, description) ->
            columns.add(
                Json.object("name", name).with("type", "STRING").with("description", description)));
    columns.add(
        Json.object("name", "struct")
            .with("type", "RECORD")
            .with("mode", "REPEATED")
            .with("fields", List.copyOf(columns)));
    String schema = Json.compact(columns);
    StagedFiles.write(folder.resolve("schema.json"), schema);
    String key = List.copyOf(names.keySet()).get(names.size() - seed - 1).replace("'", "''");
    Build build =
        Sandboxes.build(
            folder,
            "table: raw.groups\n"
                + "columns_from: schema.json\n"
                + "ingestion_time: in time\n"
                + "partition: {}\n"
                + "late_data: {}\n"
                + "health: {}\n"
                + "changes: {}\n"
                + ("event_time: {original: '"
                    + key
                    + "', sent: none, received: in time, as: order}\ndedupe: {key: '"
                    + key
                    + "', keep: last}\n")
                + "appends: {consumers: {name: all, into: mart.select, where: \"`groups` != '? {0}"
                + " ${x}' -- why?\"}}");
    assertThat(Sandboxes.analyse(build)).isEmpty();
    assertThat(read(build, "raw/groups.sql"))
        .startsWith(declared(Documents.json("schema", schema), "").toArray(String[]::new));
    assertThat(sql(build, "raw/groups_all_commit.sql"))
        .contains("`groups` != '? {0} ${x}' -- why?\n");
  }

  @TestFactory
  Stream<DynamicTest> everyValidPublicSchemaGivesTheSameColumns() {
    Map<String, String> faulty =
        Map.of(
            "moz_attributable_clients_include_tags.yaml",
            "the YAML tag !include-field-description",
            "protoc_default_and_policy_tags.json",
            "GENERATE_UUID() gives STRING");
    return FileNames.list(Sandboxes.corpus("schemas"), Set.of(), ".json", ".yaml")
        .entrySet()
        .stream()
        .map(
            file ->
                DynamicTest.dynamicTest(
                    file.getKey(),
                    () -> {
                      String descriptor = "table: raw.t\ncolumns_from: '" + file.getValue() + "'\n";
                      if (faulty.containsKey(file.getKey())) {
                        assertThatThrownBy(() -> Sandboxes.build(folder, descriptor))
                            .hasMessageContaining(faulty.get(file.getKey()));
                        return;
                      }
                      Node fields =
                          Documents.read(file.getValue(), file.getKey(), new Problems()).get(0);
                      for (String wrapper : List.of("schema", "BigQuery Schema", "fields")) {
                        fields = requireNonNullElse(fields.get(wrapper), fields);
                      }
                      assertThat(read(Sandboxes.build(folder, descriptor), "raw/t.sql"))
                          .isEqualTo(declared(fields, ""));
                    }));
  }

  /** A line for each field of a schema file, worked out without the loader. */
  private static List<String> declared(Node fields, String parent) {
    Map<String, String> sqlNames =
        Map.of("INTEGER", "INT64", "FLOAT", "FLOAT64", "BOOLEAN", "BOOL", "RECORD", "STRUCT");
    List<String> lines = new ArrayList<>();
    for (Node field : fields.asList()) {
      String type = Text.upper(field.text("type"));
      type = sqlNames.getOrDefault(type, type);
      type +=
          field.get("rangeElementType") == null
              ? ""
              : "<" + field.get("rangeElementType").text("type") + ">";
      type +=
          field.get("timestampPrecision") == null
              ? ""
              : "(" + field.text("timestampPrecision") + ")";
      lines.add(
          parent
              + field.text("name")
              + " "
              + type
              + " "
              + Text.upper(requireNonNullElse(field.text("mode"), "NULLABLE"))
              + " "
              + requireNonNullElse(field.text("description"), ""));
      if (field.get("fields") != null) {
        lines.addAll(declared(field.get("fields"), parent + field.text("name") + "."));
      }
    }
    return lines;
  }

  private static String sql(Build build, String path) {
    return build.artifacts().stream()
        .filter(each -> each.path().equals(path))
        .findFirst()
        .orElseThrow()
        .sql();
  }

  /** The same lines from the DDL, which must also analyse. */
  private static List<String> read(Build build, String path) {
    Tree statement = Zeta.parse(sql(build, path)).get(0);
    Zeta.analyse(statement.text(), new Scope());
    return parsed(statement.children("table_element_list", "elements"), "");
  }

  private static List<String> parsed(List<Tree> columns, String parent) {
    List<String> lines = new ArrayList<>();
    for (Tree column : columns) {
      Tree outer = column.child("schema");
      Tree type =
          requireNonNullElse(
              outer.is("ArrayColumnSchema") ? outer.find("element_schema") : null, outer);
      String name =
          switch (type.kind()) {
            case "StructColumnSchema" -> "STRUCT";
            case "RangeColumnSchema" -> "RANGE<" + type.child("element_schema").text() + ">";
            default ->
                type.child("type_name").name()
                    + type.children("type_parameters", "parameters").stream()
                        .map(value -> "(" + value.text() + ")")
                        .collect(joining());
          };
      String single = outer.children("attributes", "values").isEmpty() ? "NULLABLE" : "REQUIRED";
      String description =
          outer.children("options_list", "options_entries", "value").stream()
              .map(value -> value.string("string_value"))
              .collect(joining());
      lines.add(
          parent
              + column.child("name").name()
              + " "
              + name
              + " "
              + (outer.is("ArrayColumnSchema") ? "REPEATED" : single)
              + " "
              + description);
      lines.addAll(
          parsed(type.children("struct_fields"), parent + column.child("name").name() + "."));
    }
    return lines;
  }
}
