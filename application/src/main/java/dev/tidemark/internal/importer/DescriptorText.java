package dev.tidemark.internal.importer;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.load.ProjectLoader;
import dev.tidemark.internal.load.read.ColumnReader;
import dev.tidemark.internal.load.read.Presets;
import dev.tidemark.internal.load.read.SchemaFile;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Loader;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Preset;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problem;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import dev.tidemark.internal.rules.ColumnRules;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The descriptor for one imported table. It is loaded again before it is offered. */
public record DescriptorText(
    String yaml, @Nullable Preset preset, boolean managed, @Nullable String viewsIn) {

  /**
   * Null after reporting why the table can't be described. The name is as the descriptor gives it.
   */
  public static @Nullable DescriptorText of(String name, Candidate candidate, Problems problems) {
    SchemaFile schema = candidate.schema();
    Problems found = new Problems();
    List<Column> columns = ColumnReader.read(schema.columns(), found);
    ColumnRules.check(columns, schema.root().at(), found);
    ResourceKeys resource = new ResourceKeys(schema.root());
    resource.warnOfWhatIsLeftOut(found);
    problems.addAll(found);
    try {
      return found.hasErrors() ? null : describe(name, candidate, columns, resource, problems);
    } catch (BadValue bad) {
      bad.report(schema.root().at(), problems);
      return null;
    }
  }

  private static @Nullable DescriptorText describe(
      String name,
      Candidate candidate,
      List<Column> columns,
      ResourceKeys resource,
      Problems problems) {
    Location at = resource.resource().at();
    Preset preset = Vendors.recognise(columns);
    DescriptorText vendors =
        preset == null
            ? null
            : preset.isChangeLog()
                ? asChangeLog(name, candidate, preset, columns, resource, problems)
                : withPreset(name, candidate, preset, columns, resource, problems);
    if (vendors != null) {
      return vendors;
    }
    if (preset != null) {
      problems.warning(
          at,
          "%s looks like a table of %s, but the preset does not fit it"
              .formatted(candidate.brief(), preset.keyword()),
          "it is described without one; add "
              + (preset.isChangeLog() ? "change_log" : "event_time")
              + " by hand");
    }
    Loader loader = Loader.of(columns);
    boolean sharded = name.endsWith("*");
    boolean managed = preset == null && loader == null && !sharded && candidate.loadedAt() == null;
    Map<String, @Nullable Object> keys =
        Json.object("table", name)
            .with("managed", managed ? null : false)
            .with("description", resource.description())
            .with("labels", resource.labels())
            .with("options", resource.options())
            .with("columns", columns.stream().map(DescriptorText::column).toList())
            .with("partition", sharded ? Map.of("by", Partition.SUFFIX) : resource.partition())
            .with("cluster_by", resource.clusterBy());
    keys.putAll(
        arrival(
            loader != null ? loader.column : requireNonNullElse(candidate.loadedAt(), ""),
            columns,
            at,
            problems));
    String missed = loader == null ? null : loader.whyAppendsMisses(columns);
    if (missed != null) {
      problems.warning(
          at,
          "a consumer of " + candidate.brief() + " would miss changes: " + missed,
          "read it through a view, or have the loader only append");
    }
    String yaml = YamlWriter.document(keys);
    List<Problem> errors = errorsIn(yaml);
    errors.forEach(error -> problems.error(at, error.message(), error.hint()));
    return errors.isEmpty() ? new DescriptorText(yaml, null, managed, null) : null;
  }

  /**
   * The keys that name the column which someone else stamps. Datastream has only the time of the
   * change.
   */
  private static Map<String, @Nullable Object> arrival(
      String name, List<Column> columns, Location at, Problems problems) {
    Column column = Column.find(columns, name);
    if (column != null && column.kind() == TypeKind.TIMESTAMP && !column.isRepeated()) {
      return Json.object(
          "ingestion_time", Json.object("column", column.name()).with("set_by", "writer"));
    }
    if (column != null && Column.find(column.fields(), "source_timestamp") != null) {
      return Json.object(
          "event_time",
          Json.object("original", YamlWriter.Keyword.NONE)
              .with("sent", YamlWriter.Keyword.NONE)
              .with(
                  "received",
                  Json.object("column", column.name() + ".source_timestamp").with("unit", "millis"))
              .with("as", "datastream_changed_at")
              .with("names", YamlWriter.Keyword.NONE));
    }
    if (!name.isEmpty()) {
      problems.warning(
          at,
          "'"
              + name
              + (column == null ? "' is none of its columns" : "' is not a TIMESTAMP column")
              + ", so it is not taken as the time of arrival",
          "name it as event_time.received, with its unit, zone or format");
    }
    return Map.of();
  }

  /**
   * Gives up as little of the preset as it must for the descriptor to load, and says what that is.
   */
  private static @Nullable DescriptorText withPreset(
      String name,
      Candidate candidate,
      Preset preset,
      List<Column> columns,
      ResourceKeys resource,
      Problems problems) {
    boolean sharded = name.endsWith("*");
    if (sharded ? !Vendors.shardsItsTables(columns) : preset == Preset.GA4) {
      return null;
    }
    String viewsIn = sharded ? candidate.dataset() + "_views" : null;
    PresetFit fit = new PresetFit(preset, sharded, columns, resource);
    Map<String, @Nullable Object> keys =
        Json.object("table", name)
            .with("preset", preset.keyword())
            .with("managed", false)
            .with("views_in", viewsIn)
            .with("options", resource.encryption());
    keys.putAll(fit.keys);
    for (Object lateData :
        Arrays.asList(null, Map.of("buffer", YamlWriter.Keyword.NONE), YamlWriter.Keyword.NONE)) {
      keys.put("late_data", lateData);
      String yaml = YamlWriter.document(keys);
      if (errorsIn(yaml).isEmpty()) {
        if (lateData != null) {
          fit.losses.add(
              "it is not partitioned by a time of arrival or by its event time, so "
                  + (lateData instanceof Map<?, ?>
                      ? "every range reads the whole table"
                      : "it gets no range function"));
        }
        if (preset == Preset.GA4) {
          fit.losses.add(
              "the property's time zone is not known, so a range reads a shard more on each side;"
                  + " give it as event_time.time_zone");
        }
        fit.losses.forEach(
            loss ->
                problems.warning(
                    resource.resource().at(),
                    "for " + candidate.brief() + ", " + loss,
                    "see " + candidate.path()));
        return new DescriptorText(yaml, preset, false, viewsIn);
      }
    }
    return null;
  }

  /**
   * No schema says which columns are the key, so the log is switched off until the user names them.
   */
  private static @Nullable DescriptorText asChangeLog(
      String name,
      Candidate candidate,
      Preset preset,
      List<Column> columns,
      ResourceKeys resource,
      Problems problems) {
    if (name.endsWith("*")
        || (preset == Preset.AIRBYTE
            && Loader.AIRBYTE.isClusteredForMerges(
                requireNonNullElse(resource.clusterBy(), List.of())))) {
      return null;
    }
    boolean hasKey = preset == Preset.FIRESTORE;
    Map<String, @Nullable Object> keys =
        Json.object("table", name)
            .with("preset", preset.keyword())
            .with("managed", false)
            .with("change_log", hasKey ? null : YamlWriter.Keyword.NONE)
            .with("options", resource.encryption())
            .with("columns", PresetFit.columns(Presets.descriptor(preset), columns))
            .with("partition", resource.partition());
    String yaml = YamlWriter.document(keys);
    if (!errorsIn(yaml).isEmpty()) {
      return null;
    }
    if (!hasKey) {
      problems.warning(
          resource.resource().at(),
          candidate.brief() + " is a change log, but nothing says what its key is",
          "in %s, replace change_log: none with change_log: {key: [<its primary key>]}"
              .formatted(candidate.path()));
    }
    return new DescriptorText(yaml, preset, false, null);
  }

  private static List<Problem> errorsIn(String yaml) {
    return ProjectLoader.check(new Source("imported.yaml", yaml)).stream()
        .filter(problem -> problem.severity() == Problem.Severity.ERROR)
        .toList();
  }

  static Map<String, @Nullable Object> column(Column column) {
    UserSql value = column.defaultValue().value();
    return Json.object("name", column.name())
        .with("type", column.type().toString())
        .with("mode", column.mode() == Column.Mode.NULLABLE ? null : column.mode().name())
        .with("collation", column.collation())
        .with("rounding_mode", column.rounding() == null ? null : column.rounding().name())
        .with("default", value == null ? null : value.text())
        .with("description", column.description().value())
        .with(
            "fields",
            column.fields().isEmpty()
                ? null
                : column.fields().stream().map(DescriptorText::column).toList());
  }
}
