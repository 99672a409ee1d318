package dev.tidemark.internal.importer;

import dev.tidemark.internal.document.Json;
import dev.tidemark.internal.load.ColumnReader;
import dev.tidemark.internal.load.ProjectLoader;
import dev.tidemark.internal.load.SchemaFile;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Preset;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.BadValue;
import dev.tidemark.internal.problem.Problem;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.problem.Source;
import dev.tidemark.internal.rules.ColumnRules;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The descriptor for one imported table. It is loaded again before it is offered. */
public record DescriptorText(String yaml, @Nullable Preset preset) {

  /**
   * Null after reporting why the table can't be described. The name is as the descriptor gives it.
   */
  public static @Nullable DescriptorText of(String name, SchemaFile schema, Problems problems) {
    Problems found = new Problems();
    List<Column> columns = ColumnReader.read(schema.columns(), found);
    ColumnRules.check(columns, schema.root().at(), found);
    ResourceKeys resource = new ResourceKeys(schema.root());
    resource.warnOfWhatIsLeftOut(found);
    problems.addAll(found);
    try {
      return found.hasErrors() ? null : describe(name, columns, resource, problems);
    } catch (BadValue bad) {
      bad.report(schema.root().at(), problems);
      return null;
    }
  }

  private static @Nullable DescriptorText describe(
      String name, List<Column> columns, ResourceKeys resource, Problems problems) {
    Preset preset = Vendors.recognise(columns);
    DescriptorText vendors = preset == null ? null : withPreset(name, preset, columns, resource);
    if (vendors != null) {
      return vendors;
    }
    if (preset != null) {
      problems.warning(
          resource.resource().at(),
          "this looks like a table of "
              + preset.keyword()
              + ", but the preset does not fit its columns",
          "it is described without one; add event_time by hand");
    }
    String yaml =
        YamlWriter.document(
            Json.object(
                "table", name,
                "managed", preset == null ? null : false,
                "description", resource.description(),
                "labels", resource.labels(),
                "options", resource.options(),
                "columns", columns.stream().map(DescriptorText::column).toList(),
                "partition", resource.partition(),
                "cluster_by", resource.clusterBy()));
    List<Problem> errors = errorsIn(yaml);
    errors.forEach(
        error -> problems.error(resource.resource().at(), error.message(), error.hint()));
    return errors.isEmpty() ? new DescriptorText(yaml, null) : null;
  }

  /** Gives up as little of the preset as it must for the descriptor to load. */
  private static @Nullable DescriptorText withPreset(
      String name, Preset preset, List<Column> columns, ResourceKeys resource) {
    Map<String, @Nullable Object> keys =
        Json.object("table", name, "preset", preset.keyword(), "managed", false);
    keys.putAll(Vendors.adjustments(preset, columns, resource));
    for (Object lateData :
        Arrays.asList(null, Map.of("buffer", YamlWriter.Keyword.NONE), YamlWriter.Keyword.NONE)) {
      keys.put("late_data", lateData);
      String yaml = YamlWriter.document(keys);
      if (errorsIn(yaml).isEmpty()) {
        return new DescriptorText(yaml, preset);
      }
    }
    return null;
  }

  private static List<Problem> errorsIn(String yaml) {
    return ProjectLoader.check(new Source("imported.yaml", yaml)).stream()
        .filter(problem -> problem.severity() == Problem.Severity.ERROR)
        .toList();
  }

  static Map<String, @Nullable Object> column(Column column) {
    UserSql value = column.defaultValue().value();
    return Json.object(
        "name",
        column.name(),
        "type",
        column.type().toString(),
        "mode",
        column.mode() == Column.Mode.NULLABLE ? null : column.mode().name(),
        "collation",
        column.collation(),
        "rounding_mode",
        column.rounding() == null ? null : column.rounding().name(),
        "default",
        value == null ? null : value.text(),
        "description",
        column.description().value(),
        "fields",
        column.fields().isEmpty()
            ? null
            : column.fields().stream().map(DescriptorText::column).toList());
  }
}
