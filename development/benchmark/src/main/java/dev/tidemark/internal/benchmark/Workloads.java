package dev.tidemark.internal.benchmark;

import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.files.Resources;
import dev.tidemark.internal.files.StagedFiles;
import dev.tidemark.internal.importer.YamlWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The same tables, described for Tidemark and for Dataform. */
final class Workloads {
  private static final List<String> TYPES =
      List.of("STRING", "INT64", "FLOAT64", "BOOL", "DATE", "JSON");
  private static final int TABLES_PER_DATASET = 100;
  private static final String CONSUMER =
      "appends: {consumers: {name: c, into: %1$s_facts, partition_by: event_time, rollups: {into:"
          + " %1$s_daily, measures: {name: n, type: INT64, sql: COUNT(*)}}}}\n";

  private Workloads() {}

  /** How much the tables of a project have in common. */
  enum Variety {
    /** Their types take six turns, and their rules are the same. */
    ALIKE,
    /** No two have the same column names, buffer or tolerance for skew. */
    DIFFERENT,
    /** They differ so too, and each key of a column has a line of its own. */
    BLOCK,
    /** They differ, and each has a consumer with a daily rollup. */
    CONSUMERS
  }

  private static List<Map<String, @Nullable Object>> columns(
      int table, int count, Variety variety) {
    List<Map<String, @Nullable Object>> columns =
        new ArrayList<>(
            List.of(
                Json.object("name", "id").with("type", "STRING").with("description", "The event")));
    Stream.of("original_timestamp", "sent_at", "received_at")
        .forEach(
            name ->
                columns.add(
                    Json.object("name", name)
                        .with("type", "TIMESTAMP")
                        .with("description", "A clock")));
    for (int i = columns.size(); i < count; i++) {
      columns.add(
          Json.object("name", "column_" + i + (variety == Variety.ALIKE ? "" : "_" + table))
              .with("type", TYPES.get((table + i) % TYPES.size()))
              .with("description", "Column " + i + " of table " + table));
    }
    return columns;
  }

  /** A file for each table. Past a table function's 1,024 columns, the views show only the id. */
  static Path tidemark(Path folder, int tables, int columns, Variety variety) {
    Map<Path, String> files = new HashMap<>();
    List<String> datasets =
        IntStream.rangeClosed(0, (tables - 1) / TABLES_PER_DATASET)
            .mapToObj(i -> "raw" + i)
            .toList();
    files.put(
        folder.resolve("tidemark.yaml"), "project: acme-prod\nlocation: US\ndatasets: " + datasets);
    for (int i = 0; i < tables; i++) {
      String table =
          YamlWriter.document(
              Json.object("table", datasets.get(i / TABLES_PER_DATASET) + ".t" + i)
                  .with("columns", columns(i, columns, variety)));
      if (variety == Variety.BLOCK) {
        table =
            table.replaceAll(
                "- \\{(name: .*), (type: .*), (description: .*)}", "- $1\n    $2\n    $3");
      }
      String rules =
          """
          ingestion_time: ingested_at
          partition: {}
          dedupe: {key: id}
          """
              + (variety == Variety.CONSUMERS
                  ? CONSUMER.formatted(datasets.get(i / TABLES_PER_DATASET) + ".t" + i)
                  : "appends: {}\n")
              + (variety == Variety.ALIKE
                  ? "event_time: {}\nlate_data: {}\n"
                  : "event_time: {ignore_skew_under: "
                      + (i + 1)
                      + "s}\nlate_data: {buffer: "
                      + (24 + i)
                      + "h}\n");
      files.put(
          folder.resolve("tables/t" + i + ".yaml"),
          table + rules + (columns >= 1000 ? "expose: {only: id}\n" : ""));
    }
    StagedFiles.write(files, List.of());
    return folder;
  }

  /** Dataform's faster form: one script that loops over one list of tables. */
  static Path dataform(Path folder, int tables, int columns, Variety variety) {
    List<?> list =
        IntStream.range(0, tables)
            .mapToObj(
                i ->
                    Json.object("dataset", "raw" + i / TABLES_PER_DATASET)
                        .with("name", "t" + i)
                        .with("consumed", variety == Variety.CONSUMERS)
                        .with("columns", columns(i, columns, variety)))
            .toList();
    StagedFiles.write(
        folder.resolve("includes/tables.js"),
        "module.exports = {all: " + Json.compact(list) + "};");
    StagedFiles.write(
        folder.resolve("definitions/tables.js"), Resources.text("benchmark/tables.js"));
    StagedFiles.write(
        folder.resolve("workflow_settings.yaml"),
        "defaultProject: acme-prod\ndefaultLocation: US\ndefaultDataset: raw0\n");
    StagedFiles.write(
        folder.resolve("package.json"),
        "{\"dependencies\": {\"@dataform/cli\": \"3.0.69\", \"@dataform/core\": \"3.0.62\"}}");
    return folder;
  }

  /** A POM that checks the project in its own folder, or one that does nothing. */
  static String pom(@Nullable String pluginVersion) {
    String plugin =
        pluginVersion == null
            ? ""
            : Resources.text("starter/plugin.xml")
                .replace("VERSION", pluginVersion)
                .replace("<goal>test</goal>", "");
    return """
    <project>
      <modelVersion>4.0.0</modelVersion>
      <groupId>benchmark</groupId>
      <artifactId>benchmark</artifactId>
      <version>1</version>
      <packaging>pom</packaging>
      <properties><tidemark.directory>.</tidemark.directory></properties>
      <build><plugins>%s</plugins></build>
    </project>
    """
        .formatted(plugin);
  }

  /** One consumer with many measures, of every strategy, and many checks. */
  static Path consumer(Path folder, int measures, int checks) {
    List<String> aggregates =
        List.of("SUM(n + ", "MAX(n + ", "COUNT(DISTINCT n + ", "COUNTIF(n > ");
    StagedFiles.write(folder.resolve("tidemark.yaml"), "project: acme-prod\n");
    StagedFiles.write(
        folder.resolve("tables/t.yaml"),
        """
        table: raw.t
        columns: [{name: id, type: STRING}, {name: n, type: INT64}, {name: received_at, type: TIMESTAMP}]
        event_time: {original: none, sent: none}
        dedupe: {key: id}
        appends:
          consumers:
            name: c
            into: mart.t
            partition_by: event_time
            checks: [%s]
            rollups: {into: mart.daily, measures: [%s]}
        """
            .formatted(
                IntStream.range(0, checks)
                    .mapToObj(i -> "{name: c" + i + ", sql: 100 / n > " + i + "}")
                    .collect(Collectors.joining(", ")),
                IntStream.range(0, measures)
                    .mapToObj(
                        i ->
                            "{name: m"
                                + i
                                + ", type: INT64, sql: "
                                + aggregates.get(i % 4)
                                + i
                                + ")}")
                    .collect(Collectors.joining(", "))));
    return folder;
  }
}
