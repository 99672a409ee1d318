package dev.tidemark.internal.delivery.script;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.prepend;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.delivery.plan.Bookkeeping;
import dev.tidemark.internal.delivery.plan.ChangeLogPlan;
import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.delivery.plan.Validation;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.syntax.ColumnSql;
import dev.tidemark.internal.syntax.Identifiers;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Moves a consumer's position from the watermarks of its earlier names to its own. */
public final class HandOver {
  private HandOver() {}

  /** A watermark of an earlier release lacks some columns. */
  public static String sql(
      ConsumerPlan plan, List<ObjectName> earlier, Function<ObjectName, List<Column>> stored) {
    BoundConsumer consumer = plan.consumer();
    List<ObjectName> all = prepend(consumer.watermark(), earlier);
    List<Column> state =
        concat(
            changes(plan).flatMap(each -> each.watermarkColumns().stream()).toList(),
            Watermark.ofMembers(consumer));
    List<String> columns =
        concat(
            List.of(
                "watermark",
                "created_at",
                Watermark.SOURCE_CREATED_AT,
                Watermark.SOURCE_CHECKED_AT),
            Column.names(state));
    String times = "tidemark_watermark, tidemark_start, tidemark_created, tidemark_checked";
    String declarations =
        "DECLARE "
            + times
            + " TIMESTAMP;"
            + state.stream()
                .map(
                    column ->
                        "\nDECLARE tidemark_"
                            + column.name()
                            + " "
                            + ColumnSql.valueType(column)
                            + ";")
                .collect(joining());
    String rows =
        all.stream()
            .map(
                name ->
                    columns.stream()
                        .map(
                            column ->
                                name.equals(consumer.watermark())
                                        || Column.find(stored.apply(name), column) != null
                                    ? column
                                    : "NULL")
                        .collect(joining(", ", "SELECT ", " FROM " + Identifiers.quote(name))))
            .collect(joining("\n    UNION ALL "));
    String deletes =
        all.stream()
            .map(name -> "DELETE FROM " + Identifiers.quote(name) + " WHERE TRUE;")
            .collect(joining("\n"));
    return """
    %8$s
    BEGIN TRANSACTION;
    SET (%1$s) = (
      SELECT AS STRUCT *
      FROM (
        %2$s
      )
      ORDER BY watermark DESC NULLS LAST, created_at
      LIMIT 1
    );
    -- An old watermark loses its row, so that no call under the old name can commit any more.
    %3$s%7$s

    -- A new replayed_at has the first call rebuild the rollups.
    INSERT INTO %4$s (%5$s, %6$s)
    VALUES (%1$s, CURRENT_TIMESTAMP());
    COMMIT TRANSACTION;
    """
        .formatted(
            times + state.stream().map(column -> ", tidemark_" + column.name()).collect(joining()),
            rows,
            deletes,
            Identifiers.quote(consumer.watermark()),
            String.join(", ", columns),
            Watermark.REPLAYED_AT,
            earlier.stream()
                .flatMap(name -> leftBehind(plan, name, stored))
                .map(sql -> "\n" + sql)
                .collect(joining()),
            declarations);
  }

  /**
   * The rejected rows and the remembered changes move along. No erasure would reach the old working
   * tables any more, so those are emptied.
   */
  private static Stream<String> leftBehind(
      ConsumerPlan plan, ObjectName watermark, Function<ObjectName, List<Column>> stored) {
    BoundConsumer consumer = plan.consumer();
    int stem = consumer.watermark().name().lastIndexOf('_');
    Function<Table, ObjectName> former =
        table ->
            watermark
                .datasetName()
                .object(
                    watermark.name().substring(0, watermark.name().lastIndexOf('_'))
                        + table.name().name().substring(stem));
    Stream<String> moved =
        Stream.ofNullable(plan.rejected())
            .filter(
                table ->
                    Column.find(stored.apply(former.apply(table)), Validation.SOURCE_ROW) != null)
            .flatMap(
                table -> {
                  String columns = Identifiers.list(Column.names(table.columns()));
                  String old = Identifiers.quote(former.apply(table));
                  return Stream.of(
                      "INSERT INTO "
                          + Identifiers.quote(table.name())
                          + " ("
                          + columns
                          + ")\nSELECT "
                          + columns
                          + " FROM "
                          + old
                          + ";",
                      "TRUNCATE TABLE " + old + ";");
                });
    Stream<String> remembered =
        changes(plan)
            .map(ChangeLogPlan::table)
            .flatMap(
                table ->
                    moveChanges(table, former.apply(table), stored.apply(former.apply(table))));
    return Stream.concat(
        Stream.concat(moved, remembered),
        plan.workingTables().stream()
            .filter(Bookkeeping::isFilledByACall)
            .map(former)
            .filter(name -> consumer.source().erasure() != null && !stored.apply(name).isEmpty())
            .map(name -> "TRUNCATE TABLE " + Identifiers.quote(name) + ";"));
  }

  private static Stream<ChangeLogPlan> changes(ConsumerPlan plan) {
    return plan.target() instanceof ChangeLogPlan changes ? Stream.of(changes) : Stream.empty();
  }

  private static Stream<String> moveChanges(Table changes, ObjectName old, List<Column> stored) {
    Map<String, String> origins = new LinkedHashMap<>();
    changes
        .columns()
        .forEach(
            column ->
                Stream.ofNullable(column.counterpartIn(stored))
                    .forEach(found -> origins.put(column.name(), found.name())));
    origins.put(Partition.PSEUDO_COLUMN, Partition.PSEUDO_COLUMN);
    return stored.isEmpty()
        ? Stream.empty()
        : Stream.of(
            "INSERT INTO "
                + Identifiers.quote(changes.name())
                + " ("
                + Identifiers.list(origins.keySet())
                + ")\nSELECT "
                + Identifiers.list(origins.values())
                + " FROM "
                + Identifiers.quote(old)
                + ";",
            "TRUNCATE TABLE " + Identifiers.quote(old) + ";");
  }
}
