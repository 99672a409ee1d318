package dev.tidemark.internal.warehouse.planner.diff;

import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.artifact.Artifact;
import dev.tidemark.internal.delivery.plan.Bookkeeping;
import dev.tidemark.internal.delivery.plan.Plans;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnType;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Partitioning;
import dev.tidemark.internal.model.Project;
import dev.tidemark.internal.model.Summary;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.rest.Resource;
import dev.tidemark.internal.rest.TableResource;
import dev.tidemark.internal.syntax.ColumnSql;
import dev.tidemark.internal.syntax.Identifiers;
import dev.tidemark.internal.syntax.Lexer;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.warehouse.plan.AlterTable;
import dev.tidemark.internal.warehouse.plan.Refusal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The steps to take by hand when a table can't change in place. They keep the old table. */
record Migration(Artifact ddl, Table table, Project project, Plans plans) {

  Refusal refusal(Refusal.Reason reason, String message, Resource live) {
    if (Bookkeeping.isFilledByACall(table)
        && live.child("labels").text(Bookkeeping.WORKING_LABEL) != null) {
      return new Refusal(
          table.name(),
          reason,
          message,
          "Drop this working table as below and apply again. The next call then fills it again."
              + " Until you apply, calls fail and lose nothing.",
          "DROP TABLE " + Identifiers.quote(table.name()) + ";");
    }
    Summary summary =
        project.consumers().stream()
            .flatMap(each -> each.summaries().stream())
            .filter(each -> each.table().name().equals(table.name()))
            .findFirst()
            .orElse(null);
    if (summary != null) {
      return new Refusal(
          table.name(),
          reason,
          message,
          "Give the "
              + summary.noun()
              + " another table, or move this one aside as below and apply again. The next"
              + " call then builds it from the target. Until you apply, calls fail and lose"
              + " nothing.",
          AlterTable.moveAside(table.name()));
    }
    String remedy =
        "Change the descriptor back, or stop whatever loads the table and migrate by hand as below."
            + " Access grants, policy tags and undeclared nested fields stay behind in the old"
            + " table.";
    StringBuilder first = new StringBuilder();
    StringBuilder then = new StringBuilder();
    for (BoundConsumer consumer : project.consumers()) {
      if (Stream.concat(
              consumer.results().stream(),
              concat(plans.of(consumer).workingTables(), plans.of(consumer).revisions()).stream())
          .anyMatch(each -> each.name().equals(table.name()))) {
        Stream.of(consumer.procedure(), plans.of(consumer).commitProcedure())
            .forEach(
                name ->
                    first.append("DROP PROCEDURE IF EXISTS " + Identifiers.quote(name) + ";\n"));
        then.append(
            " The first statements keep "
                + consumer.address()
                + " from writing meanwhile, and the next apply brings it back at its watermark.");
      } else if (consumer.reads(table.name())) {
        then.append(
            " %s stops at the new table, and its error says how it goes on."
                .formatted(consumer.address()));
      }
    }
    return new Refusal(table.name(), reason, message, remedy + then, first + sql(live));
  }

  private String sql(Resource live) {
    String name = Identifiers.quote(table.name());
    ObjectName old = table.name().withSuffix("old");
    StringBuilder sql = new StringBuilder(AlterTable.moveAside(table.name()) + "\n");
    if (new TableResource(live).requiresFilter()) {
      sql.append(AlterTable.setOption(old, "require_partition_filter", "FALSE")).append('\n');
    }
    sql.append(ddl.sql().substring(Lexer.tokens(ddl.sql()).get(0).start()));

    Map<String, Column> undeclared = Column.index(new TableResource(live).columns());
    Map<String, String> values = new LinkedHashMap<>();
    // Every column is named, so that no default stamps an old row with the time of the migration.
    table
        .columns()
        .forEach(
            column ->
                values.put(column.name(), converted("t", taken(column, undeclared), column, 1)));
    for (Column column : undeclared.values()) {
      String action =
          "ADD COLUMN " + Identifiers.quote(column.name()) + " " + ColumnSql.dataType(column);
      sql.append(AlterTable.withAction(table.name(), action)).append('\n');
      values.put(column.name(), "t." + Identifiers.quote(column.name()));
    }
    Partition partition = table.partition();
    if (partition != null && partition.isByIngestionTime()) {
      values.put(
          Partition.PSEUDO_COLUMN,
          "TIMESTAMP_TRUNC("
              + oldPartitionTime(live)
              + ", "
              + partition.granularity()
              + ", 'UTC')");
    }
    return sql
        + "INSERT INTO "
        + name
        + " ("
        + Identifiers.list(values.keySet())
        + ")\nSELECT\n  "
        + String.join(",\n  ", values.values())
        + "\nFROM "
        + Identifiers.quote(old)
        + " AS t;";
  }

  /** Takes the column's earlier self out of the live ones. */
  private @Nullable Column taken(Column column, Map<String, Column> live) {
    Column own = live.remove(Text.lower(column.name()));
    return own != null || column.was() == null || table.column(column.was()) != null
        ? own
        : live.remove(Text.lower(column.was()));
  }

  private static String oldPartitionTime(Resource live) {
    TableResource old = new TableResource(live);
    if (!(old.partitioning() instanceof Partitioning.ByTime time)) {
      return "CAST(ERROR('choose when the old rows arrived') AS TIMESTAMP)";
    }
    Column column = Column.find(old.columns(), time.column());
    String value = "t." + Identifiers.quote(time.column());
    return column == null ? value : cast(value, column.kind(), ColumnType.TIMESTAMP);
  }

  /** A plain cast to or from a TIMESTAMP would go by the project's default time zone. */
  private static String cast(String value, TypeKind from, ColumnType to) {
    boolean civil =
        to.kind().isCalendar() || to.kind() == TypeKind.TIME || to.kind() == TypeKind.STRING;
    if (from == TypeKind.STRING && to.kind() == TypeKind.TIMESTAMP) {
      return "IFNULL(SAFE.TIMESTAMP(" + value + ", 'UTC'), CAST(" + value + " AS TIMESTAMP))";
    }
    boolean zoned =
        from != to.kind()
            && (from == TypeKind.TIMESTAMP
                ? civil
                : from.isCalendar() && to.kind() == TypeKind.TIMESTAMP);
    return zoned
        ? to.kind() + "(" + value + ", 'UTC')"
        : "CAST(" + value + " AS " + to.withoutParameters() + ")";
  }

  /**
   * A field of {@code parent} in its new type. A STRUCT goes by name, where a cast would go by
   * position.
   */
  private static String converted(String parent, @Nullable Column before, Column after, int depth) {
    String type = ColumnSql.valueType(after);
    if (before == null) {
      return "CAST("
          + (after.mode() == Column.Mode.REQUIRED
              ? "ERROR('choose a value for the old rows')"
              : "NULL")
          + " AS "
          + type
          + ")";
    }
    String value = parent + "." + Identifiers.quote(before.name());
    if (ColumnSql.valueType(before).equalsIgnoreCase(type)) {
      return value;
    }
    if (before.isRepeated() != after.isRepeated()
        || before.fields().isEmpty() != after.fields().isEmpty()) {
      return "CAST(ERROR('choose how to convert the old values') AS " + type + ")";
    }
    String item = after.isRepeated() ? "item" + depth : value;
    String element =
        after.fields().isEmpty()
            ? cast(item, before.kind(), after.type())
            : after.fields().stream()
                .map(
                    field ->
                        converted(item, field.counterpartIn(before.fields()), field, depth + 1)
                            + " AS "
                            + Identifiers.quote(field.name()))
                .collect(joining(", ", "IF(" + item + " IS NULL, NULL, STRUCT(", "))"));
    return after.isRepeated()
        ? "ARRAY(SELECT %s FROM UNNEST(%s) AS %s WITH OFFSET AS place%s ORDER BY place%s)"
            .formatted(element, value, item, depth, depth)
        : element;
  }
}
