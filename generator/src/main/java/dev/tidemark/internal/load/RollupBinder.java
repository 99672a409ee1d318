package dev.tidemark.internal.load;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ColumnType;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Rollup;
import dev.tidemark.internal.model.RollupSpec;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TableOptions;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.rules.RollupRules;
import dev.tidemark.internal.syntax.Measures;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Joins each rollup to its consumer's target and to its own table, and chooses how it is kept up.
 */
record RollupBinder(
    BoundConsumer consumer, Map<ObjectName, Descriptor> declared, Problems problems) {
  List<Rollup> bind() {
    List<RollupSpec> specs = consumer.spec().rollups();
    Column time = consumer.eventTimeInTarget();
    if (time == null) {
      EventTime rule = consumer.source().eventTime();
      specs.stream()
          .limit(1)
          .forEach(
              spec ->
                  problems.error(
                      spec.at(),
                      "a rollup needs the event time in the consumer's target",
                      rule == null
                          ? "add event_time to this descriptor"
                          : "give "
                              + consumer.target().name().brief()
                              + " the column "
                              + rule.names().time()));
      return List.of();
    }
    return specs.stream().map(spec -> bind(spec, time)).toList();
  }

  private Rollup bind(RollupSpec spec, Column time) {
    Table target = consumer.target();
    Schema schema = new Schema(target.columns(), true, problems);
    List<ColumnRef> by =
        spec.by().stream()
            .map(
                group ->
                    schema.single(
                        new Node.Scalar(group.path(), true, group.at()),
                        "by",
                        "name a column of " + target.name().brief() + "; 'computed' can add one"))
            .filter(Objects::nonNull)
            .toList();
    List<Column> reads =
        target.columns().stream()
            .filter(
                column ->
                    column.equals(time)
                        || by.stream().anyMatch(each -> column.isNamed(each.root()))
                        || spec.userSql().anyMatch(sql -> sql.mayRead(column.name())))
            .toList();
    Zone zone = requireNonNull(consumer.source().eventTime()).zone();
    Table generated = generated(spec, by, zone);
    Descriptor own = declared.get(spec.into().written());
    RollupRules.checkColumns(generated, by, own == null ? null : own.table(), problems);
    return new Rollup(
        spec,
        own == null ? generated : own.table(),
        own == null,
        time,
        zone,
        by,
        reads,
        upkeep(spec, reads));
  }

  private Table generated(RollupSpec spec, List<ColumnRef> by, Zone zone) {
    String unit = Text.lower(spec.every().name());
    Column period =
        Column.of(
                Rollup.PERIOD,
                ColumnType.of(
                    spec.every() == RollupSpec.Every.HOUR ? TypeKind.TIMESTAMP : TypeKind.DATE),
                Column.Mode.NULLABLE,
                List.of(),
                spec.at())
            .withDescription(
                switch (spec.every()) {
                      case HOUR -> "The start of the hour";
                      case DAY -> "The day";
                      case MONTH -> "The first day of the month";
                    }
                    + " of the events, in "
                    + zone
                    + ".");
    List<Column> columns = new ArrayList<>(List.of(period));
    for (ColumnRef group : by) {
      Column from = group.column();
      columns.add(
          new Column(
              from.name(),
              from.type().withoutParameters(),
              Column.Mode.NULLABLE,
              from.fields(),
              from.description(),
              Setting.unstated(),
              from.collation(),
              null,
              group.at()));
    }
    spec.measures().forEach(measure -> columns.add(measure.column()));
    // Totals outlive their rows, so the dataset's default expiry must not reach them.
    return new Table(
        spec.into(),
        true,
        columns,
        new Partition(
            ColumnRef.to(period),
            Partition.Granularity.DAY,
            null,
            null,
            Setting.cleared(),
            Setting.unstated(),
            spec.at()),
        Setting.unstated(),
        TableOptions.described(
                "Totals of "
                    + consumer.spec().into().written().brief()
                    + " for each "
                    + unit
                    + ", kept up by the consumer "
                    + consumer.spec().name()
                    + ".")
            .withoutExpiry()
            .withKmsKey(Setting.of(consumer.target().options().kmsKeyName().value())));
  }

  private Rollup.Upkeep upkeep(RollupSpec spec, List<Column> reads) {
    Dedupe dedupe = consumer.source().dedupe();
    if (dedupe != null && dedupe.keep() == Dedupe.Keep.LAST) {
      return new Rollup.Recomputed("a later copy can replace a row");
    }
    List<Rollup.Merge> merges = new ArrayList<>();
    for (ComputedColumn measure : spec.measures()) {
      Rollup.Merge merge = Measures.merge(measure.sql().text());
      if (merge == null) {
        return new Rollup.Recomputed(
            measure.column().name() + " is not a plain SUM, COUNT, COUNTIF, MIN or MAX");
      }
      if (rounds(measure.column())) {
        return new Rollup.Recomputed(
            "the type of " + measure.column().name() + " rounds its totals");
      }
      merges.add(merge);
    }
    if (spec.userSql().anyMatch(sql -> !sql.lookups().isEmpty())) {
      return new Rollup.Recomputed("its SQL reads another table");
    }
    return reads.stream()
        .filter(column -> !isAsInBatch(column))
        .findFirst()
        .<Rollup.Upkeep>map(
            column ->
                new Rollup.Recomputed("only the target has the final value of " + column.name()))
        .orElse(new Rollup.Additive(merges));
  }

  /** False if a default, a rounding or a collation applies to the value once it is written. */
  private boolean isAsInBatch(Column column) {
    return !collates(column)
        && consumer.assignments().stream()
            .filter(each -> each.target().equals(column))
            .anyMatch(
                each ->
                    !rounds(column)
                        || (each instanceof BoundConsumer.Copied copied
                            && copied.from().type().equals(column.type())
                            && copied.from().fields().equals(column.fields())));
  }

  private static boolean rounds(Column column) {
    return (column.kind().isDecimal() && !column.type().parameters().isEmpty())
        || column.fields().stream().anyMatch(RollupBinder::rounds);
  }

  private static boolean collates(Column column) {
    return column.collation() != null || column.fields().stream().anyMatch(RollupBinder::collates);
  }
}
