package dev.tidemark.internal.delivery.plan;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Columns;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Revisions;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TableName;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.Map;

/** The table {@code <rollup>_revisions}. */
final class RevisionsTable {
  private RevisionsTable() {}

  /** Its partitions expire with the rollup's, so that it keeps no period for longer. */
  static Table of(BoundConsumer consumer, Rollup rollup) {
    Location at = rollup.at();
    Table table = rollup.table();
    Map<String, Column> stored = Column.index(table.columns());
    List<Column> own =
        rollup.columnNames().stream()
            .map(
                name ->
                    optionalCopy(stored.getOrDefault(Text.lower(name), Column.timestamp(name, at))))
            .toList();
    List<Column> columns =
        new Columns(at)
            .addAll(own)
            .time(Revisions.REVISED_AT, "When the commit that gave the group these figures began.")
            .text(
                Revisions.CAUSE, "The run log's kind, or else rewrite, erasure, lookup or rebuild.")
            .add(
                Revisions.IS_REMOVED,
                TypeKind.BOOL,
                "TRUE if the group disappeared. Its figures are then NULL.")
            .add(Revisions.GROUP, TypeKind.BYTES, "A digest of the period and the group.")
            .count(
                Revisions.NUMBER,
                "Orders the revisions of a group. The first is 1, or 0 if the group may have had"
                    + " figures before.")
            .list();
    Partition partition = table.partition();
    return new Table(
        new TableName(
            table.id().written().withSuffix("revisions"), table.name().withSuffix("revisions"), at),
        true,
        columns,
        partition == null || !RollupPlan.isByPeriod(rollup, table)
            ? null
            : new Partition(
                ColumnRef.to(own.get(0)),
                partition.granularity(),
                null,
                null,
                partition.expireAfter(),
                Setting.unstated(),
                at),
        Setting.unstated(),
        Bookkeeping.irreplaceable(
                consumer,
                "Every value that " + table.id().written().brief() + " has had.",
                "revisions")
            .withKmsKey(Setting.of(table.options().kmsKeyName().value())));
  }

  /** A group that is removed has no figures. */
  private static Column optionalCopy(Column column) {
    return new Column(
        column.name(),
        column.type(),
        column.isRepeated() ? Column.Mode.REPEATED : Column.Mode.NULLABLE,
        column.fields(),
        column.description(),
        Setting.unstated(),
        column.collation(),
        null,
        column.was(),
        column.at());
  }
}
