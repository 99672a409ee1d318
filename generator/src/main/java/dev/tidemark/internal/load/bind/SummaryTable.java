package dev.tidemark.internal.load.bind;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.load.read.Schema;
import dev.tidemark.internal.model.Basis;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.RollupSpec;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TableName;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.rules.ColumnRules;
import dev.tidemark.internal.rules.RollupColumnRules;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the tables of all summaries have in common. */
record SummaryTable(
    BoundConsumer consumer, Basis basis, Map<ObjectName, Descriptor> declared, Problems problems) {
  /** False, after an error that opens with these words, if the rows have no time. */
  boolean requireTime(Location at, String opening) {
    EventTime rule = consumer.source().eventTime();
    if (basis.time() == null) {
      problems.error(
          at,
          opening + " the event time in the consumer's target",
          rule == null
              ? "add event_time to this descriptor"
              : "give " + consumer.target().brief() + " the column " + rule.names().time());
    }
    return basis.time() != null;
  }

  List<ColumnRef> groups(List<RollupSpec.Group> by) {
    Schema schema = new Schema(basis.table().columns(), true, problems);
    return by.stream()
        .map(
            group ->
                schema.single(
                    new Node.Scalar(group.path(), true, group.at()),
                    "by",
                    "name a column of "
                        + basis.table().brief()
                        + (basis.table().equals(consumer.target())
                            ? "; 'computed' can add one"
                            : "")))
        .filter(Objects::nonNull)
        .toList();
  }

  static Column columnOf(ColumnRef group) {
    Column from = group.column();
    return new Column(
        from.name(),
        from.type().withoutParameters(),
        Column.Mode.NULLABLE,
        from.fields(),
        from.description(),
        Setting.unstated(),
        from.collation(),
        null,
        from.was(),
        group.at());
  }

  /** A summary can outlive its rows, so the dataset's default expiry must not reach it. */
  Table generated(
      TableName into,
      List<Column> columns,
      @Nullable Column day,
      Setting<List<String>> clusterBy,
      String contents) {
    return new Table(
        into,
        true,
        columns,
        day == null ? null : Partition.lasting(day, Partition.Granularity.DAY, into.at()),
        clusterBy,
        consumer.optionsFor(
            contents + ", kept up by the consumer " + consumer.spec().name() + "."));
  }

  /** Checks the columns, and returns the table of a descriptor if there is one. */
  @Nullable Table described(
      Table generated, List<ColumnRef> by, List<ComputedColumn> measures, String noun) {
    ColumnRules.checkFormerNames(measures.stream().map(ComputedColumn::column).toList(), problems);
    Descriptor own = declared.get(generated.id().written());
    Table table = own == null ? null : own.table();
    RollupColumnRules.check(generated, by, table, noun, problems);
    return table;
  }
}
