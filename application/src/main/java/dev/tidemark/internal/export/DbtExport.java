package dev.tidemark.internal.export;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.artifact.Build;
import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.importer.YamlWriter;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Dataset;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.query.FreshnessSql;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A dbt sources file, with one source for each dataset. */
public final class DbtExport {
  private static final Duration USUAL_QUIET = Duration.ofDays(1);

  /** A loader may write fresh rows into older partitions. */
  private static final Duration FILTER_SLACK = Duration.ofDays(7);

  private final Map<ObjectName, Map<String, @Nullable Object>> tables = new LinkedHashMap<>();

  private DbtExport() {}

  public static String of(Build build) {
    DbtExport export = new DbtExport();
    build.project().descriptors().forEach(export::add);
    build.project().consumers().forEach(export::add);
    for (Artifact artifact : build.artifacts()) {
      if (artifact instanceof Artifact.View view) {
        export.add(view.name(), view.description(), view.described(), null);
      }
    }
    return "# Exported by Tidemark. Change the descriptors, and export again.\n"
        + YamlWriter.document(
            Json.object("version", 2).with("sources", export.sources(build.project())));
  }

  private void add(Descriptor table) {
    Duration quiet = quietOf(table);
    String loadedAt = FreshnessSql.loadedAt(table);
    add(
        table.table(),
        loadedAt == null
            ? null
            : Json.object("loaded_at_field", loadedAt)
                .with(
                    "freshness",
                    freshness(
                        table,
                        quiet,
                        FreshnessSql.filter(
                            table.table(),
                            table.layout() == Descriptor.Layout.BY_ARRIVAL
                                ? quiet.plus(FILTER_SLACK)
                                : null))));
  }

  /**
   * A target is as fresh as its newest row. A rollup has no such time, so it is as fresh as the
   * watermark.
   */
  private void add(BoundConsumer consumer) {
    Descriptor source = consumer.source();
    Duration every = consumer.spec().schedule();
    Duration stated = source.health() == null ? null : source.health().maxLag().value();
    Duration lag =
        stated != null
            ? stated
            : every == null ? USUAL_QUIET : every.multipliedBy(2).plus(consumer.spec().lag());
    Map<String, @Nullable Object> byWatermark =
        Json.object(
                "loaded_at_query",
                plain("SELECT MAX(watermark) FROM " + Identifiers.quote(consumer.watermark())))
            .with("freshness", freshness(source, lag, null));
    Column committedAt = consumer.carrierOf(Appends.COMMITTED_AT);
    if (consumer.history() != null) {
      add(consumer.history().table(), byWatermark);
    }
    // A delete leaves no row to tell by.
    add(
        consumer.target(),
        committedAt == null || source.changeLog() != null
            ? byWatermark
            : Json.object("loaded_at_field", Identifiers.quote(committedAt.name()))
                .with(
                    "freshness",
                    freshness(
                        source,
                        lag.plus(quietOf(source)),
                        FreshnessSql.filter(consumer.target(), null))));
    consumer.summaries().forEach(summary -> add(summary.table(), byWatermark));
  }

  private static Duration quietOf(Descriptor table) {
    return table.health() == null
        ? USUAL_QUIET
        : requireNonNullElse(table.health().quietFor(), USUAL_QUIET);
  }

  /**
   * A limit that the descriptor's health check sets is an error, and a guessed one only a warning.
   */
  private static Object freshness(Descriptor source, Duration limit, @Nullable String filter) {
    Duration minutes = Duration.ofMinutes((limit.toSeconds() + 59) / 60);
    Durations.Unit unit = Durations.Unit.of(minutes);
    return Json.object(
            source.health() == null ? "warn_after" : "error_after",
            Json.object("count", unit.in(minutes)).with("period", Text.lower(unit.name())))
        .with("filter", filter);
  }

  private void add(Table table, @Nullable Object config) {
    add(table.name(), table.options().description().value(), table.columns(), config);
  }

  private void add(
      ObjectName name,
      @Nullable String description,
      List<Column> columns,
      @Nullable Object config) {
    tables.put(
        name,
        Json.object("name", name.isWildcard() ? name.baseName() + "_shards" : name.name())
            .with("identifier", name.isWildcard() ? name.name() : null)
            .with("description", plain(description))
            .with("config", config)
            .with("columns", columns(columns, "").toList()));
  }

  /** dbt lists a field as a column of its own, with a dotted name. */
  private static Stream<Object> columns(List<Column> columns, String parent) {
    return columns.stream()
        .flatMap(
            column ->
                Stream.concat(
                    Stream.of(
                        Json.object("name", parent + column.name())
                            .with(
                                "data_type",
                                column.fields().isEmpty()
                                    ? column.typeName()
                                    : column.isRepeated() ? "ARRAY" : "STRUCT")
                            .with("description", plain(column.description().value()))),
                    columns(column.fields(), parent + column.name() + ".")));
  }

  /**
   * A source keeps the name that the descriptors give its dataset, so that models work in every
   * environment.
   */
  private List<Object> sources(Project project) {
    Map<DatasetName, DatasetName> written = new HashMap<>(project.writtenDatasets());
    project
        .descriptors()
        .forEach(
            each ->
                written.putIfAbsent(
                    each.name().datasetName(), each.table().id().written().datasetName()));
    Set<String> taken = new HashSet<>();
    List<Object> sources = new ArrayList<>();
    tables.keySet().stream()
        .collect(
            Collectors.groupingBy(ObjectName::datasetName, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (dataset, names) -> {
              String name = written.getOrDefault(dataset, dataset).dataset();
              Dataset declared = project.datasets().get(dataset);
              sources.add(
                  Json.object(
                          "name",
                          taken.add(name)
                              ? name
                              : dataset.project().replaceAll("\\W", "_") + "_" + name)
                      .with("database", dataset.project())
                      .with("schema", dataset.dataset())
                      .with(
                          "description",
                          declared == null ? null : plain(declared.description().value()))
                      .with("tables", names.stream().map(tables::get).toList()));
            });
    return sources;
  }

  /** dbt runs text through Jinja, which must find nothing to do in it. */
  private static @Nullable String plain(@Nullable String text) {
    return text == null ? null : text.replaceAll("\\{(?=[{%#])", "{{ '{' }}");
  }
}
