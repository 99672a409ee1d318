package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.tidemark.internal.files.FileNames;
import dev.tidemark.internal.load.ProjectLoader;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.problem.Failure;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.rows.ExportReader;
import dev.tidemark.internal.task.Import;
import dev.tidemark.internal.task.ImportRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Mutated files give diagnostics, never an exception. Set tidemark.mutations for a longer run. */
@Timeout(value = 30, unit = TimeUnit.MINUTES)
class FuzzTest {
  private static final int MUTATIONS = Integer.getInteger("tidemark.mutations", 150);
  private static final Pattern WORD = Pattern.compile("[\\w.%]+");
  private static final List<String> PIECES =
      List.of(
          "none",
          "null",
          "~",
          "{}",
          "[]",
          "[[a]]",
          "{a: b}",
          "''",
          "\"\\ud800\"",
          "\"\\U99999999\"",
          "-1",
          "0",
          "0s",
          "99999999999999999999",
          "1e999999999",
          "36500d",
          "&a",
          "*a",
          "<<",
          "!x",
          "? ",
          "|",
          "\t",
          "\0",
          "`",
          "'",
          "\\",
          "t",
          "a.b",
          "..",
          "{table}",
          "😀",
          "\n---\n",
          ": ",
          ",",
          "STRUCT",
          "RANGE",
          "ARRAY<",
          "JSON",
          "REPEATED",
          "REQUIRED",
          "committed_at",
          "timestamp",
          "9999-12-31",
          "0000-01-01",
          "%YAML 9.9\n",
          "(",
          ")",
          ";",
          "/*",
          "\"");

  @TempDir Path folder;

  private static String mutate(String text, Random random) {
    String result = text;
    for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
      List<MatchResult> words = WORD.matcher(result).results().toList();
      if (words.isEmpty()) {
        break;
      }
      MatchResult word = words.get(random.nextInt(words.size()));
      String piece =
          random.nextBoolean()
              ? PIECES.get(random.nextInt(PIECES.size()))
              : words.get(random.nextInt(words.size())).group();
      int lineEnd = result.indexOf('\n', word.end());
      int end =
          switch (random.nextInt(8)) {
            case 0 -> word.start();
            case 1, 2 -> Math.max(lineEnd, word.end());
            case 3 -> Math.min(result.length(), word.end() + random.nextInt(80));
            default -> word.end();
          };
      result = result.substring(0, word.start()) + piece + result.substring(end);
    }
    return result;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "samples/mobile/src/main/bigquery",
        "generator/src/test/cases/types",
        "generator/src/test/cases/environment-dev",
        "generator/src/test/cases/presets",
        "generator/src/test/cases/sources"
      })
  void theLoader(String project) throws IOException {
    Map<String, String> originals = new TreeMap<>();
    for (Map.Entry<String, Path> file :
        FileNames.list(Projects.ROOT.resolve(project), Set.of(), ".yaml", ".json").entrySet()) {
      originals.put(file.getKey(), Files.readString(file.getValue()));
    }
    originals.forEach((name, text) -> Projects.write(folder, name, text));
    Random random = new Random(project.hashCode());
    int refused = 0;
    for (int i = 0; i < MUTATIONS; i++) {
      String name = List.copyOf(originals.keySet()).get(random.nextInt(originals.size()));
      String mutant = mutate(originals.get(name), random);
      Projects.write(folder, name, mutant);
      try {
        refused +=
            Projects.outcome(folder, project.endsWith("dev") ? "dev" : null).contains(": error: ")
                ? 1
                : 0;
      } catch (RuntimeException e) {
        throw new AssertionError(mutant, e);
      }
      Projects.write(folder, name, originals.get(name));
    }
    assertThat(refused).isStrictlyBetween(0, MUTATIONS);
  }

  @Test
  void theImporterOfSchemas() throws IOException {
    String fields =
        Files.readString(
            Projects.ROOT.resolve("samples/mobile/src/main/bigquery/schemas/events.json"));
    String resource =
        """
        {"tableReference": {"projectId": "acme-prod", "datasetId": "d", "tableId": "t"}, "location": "EU",
         "labels": {"a": "b"}, "expirationTime": "4000000000000", "clustering": {"fields": ["id"]},
         "timePartitioning": {"type": "DAY", "field": "received_at", "expirationMs": "86400000"},
         "schema": {"fields": FIELDS}}
        """;
    importMutants(
        i -> i % 2 == 0 ? "t.json" : "t.yaml",
        i ->
            resource.replace("FIELDS", i % 3 == 0 ? fields.replace("user_id", "uuid_ts") : fields));
  }

  @Test
  void theImporterOfOtherFormats() {
    List<String> files =
        List.of(
            """
            CREATE TABLE IF NOT EXISTS `acme-prod`.d.t ( -- A comment.
              id INT64 NOT NULL OPTIONS (description = "An id."), seen TIMESTAMP DEFAULT CURRENT_TIMESTAMP(),
              lines ARRAY<STRUCT<sku STRING(9) COLLATE 'und:ci', stay RANGE<DATE>>>, PRIMARY KEY (id) NOT ENFORCED)
            PARTITION BY DATE(seen) CLUSTER BY id
            OPTIONS (labels = [('a', 'b')], partition_expiration_days = 1.5, expiration_timestamp = TIMESTAMP '2099-01-01 00:00:00Z');
            CREATE TABLE d.u_20250101 (n INT64) PARTITION BY RANGE_BUCKET(n, GENERATE_ARRAY(0, 10, 1))
            """,
            "id:INTEGER:REQUIRED,price:NUMERIC(10,2),note\n",
            """
            sources:
              - name: d
                database: acme-prod
                tables:
                  - name: t
                    loaded_at_field: seen
                    columns:
                      - {name: seen, data_type: timestamp, description: When.}
                      - {name: lines, data_type: array}
                      - {name: lines.sku, data_type: string}
            """);
    importMutants(i -> List.of("t.sql", "t.txt", "t.yml").get(i % 3), i -> files.get(i % 3));
  }

  @Test
  void theImporterOfTemplatesAndSavedQueries() {
    List<String> files =
        List.of(
            "CREATE TABLE `${P}.d.t` (n INT64 GENERATED ALWAYS AS (1) STORED); CREATE TABLE {{ P"
                + " }}.{{ var('d', 'e') }}.u (a DATE)",
"""
table_name,ddl
t,"CREATE TABLE d.t (
  id STRING OPTIONS(description=""An id"")
);"
""",
            "[{\"ddl\": \"CREATE TABLE d.t (\\n"
                + " id STRING)\"}, {\"ddl\": \"CREATE VIEW d.v AS SELECT 1\"}]",
            """
            {"metadata": {"dbt_schema_version": "/catalog/"}, "sources": {"source.p.s.t": {
              "metadata": {"type": "table", "schema": "d", "name": "t", "database": "acme-prod"},
              "columns": {"a": {"type": "RECORD[]", "index": 2, "name": "a"}, "a.b": {"type": "DATE", "index": 3, "name": "a.b"},
                "c": {"type": "TIMESTAMP", "index": 1, "name": "c", "comment": "When."}},
              "stats": {"partitioning_type": {"value": "c"}, "clustering_fields": {"value": "c"}}}}}
            """);
    importMutants(
        i -> List.of("t.sql", "t.csv", "t.json", "t.json").get(i % 4), i -> files.get(i % 4));
  }

  private void importMutants(IntFunction<String> name, IntFunction<String> original) {
    Random random = new Random(1);
    int imported = 0;
    for (int i = 0; i < MUTATIONS; i++) {
      String mutant = mutate(original.apply(i), random);
      Path into = folder.resolve("project" + i);
      try {
        Import.run(
            new ImportRequest(
                List.of(Projects.write(folder, name.apply(i), mutant)),
                null,
                null,
                null,
                List.of("P=acme-prod"),
                into,
                false),
            null,
            new Recorder());
        imported++;
        assertThat(Files.exists(into) ? Projects.outcome(into, null) : "")
            .as(mutant)
            .doesNotContain(": error: ");
      } catch (Failure refusal) {
        assertThat(into).doesNotExist();
      } catch (RuntimeException e) {
        throw new AssertionError(mutant, e);
      }
    }
    assertThat(imported).isStrictlyBetween(0, MUTATIONS);
  }

  @Test
  void anExportsLineThatIsTooLongToHoldIsRefused() {
    Descriptor table =
        ProjectLoader.load(
                Projects.of(folder, "{table: raw.t, preset: segment}"), null, new Problems())
            .descriptors()
            .get(0);
    Problems problems = new Problems();
    ExportReader.read(
        Projects.write(folder, "rows.csv", "\n" + "a".repeat(16_000_001)), table, problems);
    assertThat(problems.all())
        .singleElement()
        .asString()
        .contains("line 2 is longer than the limit");
  }

  @Test
  void theReaderOfExports() {
    Descriptor table =
        ProjectLoader.load(
                Projects.of(folder, "{table: raw.t, preset: segment}"), null, new Problems())
            .descriptors()
            .get(0);
    List<String> files =
        List.of(
            "id;sent_at;received_at\n\"a\";1735725600000;2025-01-01 10:00:00 UTC\n",
            "{\"id\": \"a\", \"receivedAt\": {\"value\": \"2025-01-01T10:00:00Z\"}, \"sent_at\":"
                + " 1.7E9}\n");
    Random random = new Random(1);
    int refused = 0;
    for (int i = 0; i < MUTATIONS; i++) {
      Path export = Projects.write(folder, "export", mutate(files.get(i % 2), random));
      Problems problems = new Problems();
      assertThatCode(() -> ExportReader.read(export, table, problems))
          .as("mutant %d", i)
          .doesNotThrowAnyException();
      refused += problems.hasErrors() ? 1 : 0;
    }
    assertThat(refused).isStrictlyBetween(0, MUTATIONS);
  }
}
