package dev.tidemark.internal.load;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ColumnType;
import dev.tidemark.internal.model.ComputedColumn;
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
import dev.tidemark.internal.rules.ColumnRules;
import dev.tidemark.internal.rules.RollupColumnRules;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Joins each rollup to its consumer's target and to its own table. */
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
    Zone zone = requireNonNull(consumer.source().eventTime()).zone();
    Table generated = generated(spec, by, zone);
    ColumnRules.checkFormerNames(
        spec.measures().stream().map(ComputedColumn::column).toList(), problems);
    Descriptor own = declared.get(spec.into().written());
    RollupColumnRules.check(generated, by, own == null ? null : own.table(), problems);
    return new Rollup(spec, own == null ? generated : own.table(), own == null, time, zone, by);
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
              from.was(),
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
}
