package dev.tidemark.internal.delivery.audit;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Span;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.StoredChanges;
import dev.tidemark.internal.delivery.plan.ChangeLogPlan;
import dev.tidemark.internal.delivery.plan.RowTime;
import dev.tidemark.internal.delivery.rows.RowFlags;
import dev.tidemark.internal.delivery.source.SourceRows;
import dev.tidemark.internal.delivery.source.SourceTables;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.query.DedupeSql;
import dev.tidemark.internal.query.EventRows;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Windows;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which partitions of the source an audit reads: those with a row of its range, or with a copy of
 * one.
 */
record AuditedSource(Context context, @Nullable RowTime time, Span range) {
  private static final String PLACE = "tidemark_place";

  private @Nullable Partition partition() {
    Descriptor source = context.source();
    boolean isPlain =
        time != null
            && time.isCopied()
            && (Column.find(source.columns(), origin().name()) != null
                || Column.find(source.addedColumns(), origin().name()) != null);
    return !isPlain ? null : source.table().partition();
  }

  private Span span() {
    return Span.named("source", requireNonNull(partition()).kind());
  }

  Select snapshot() {
    SourceRows source = SourceRows.of(context);
    if (context.plan().target() instanceof ChangeLogPlan changes
        && context.plan().audit().leansOnStoredChanges()) {
      return new StoredChanges(changes)
          .asSource(Condition.NONE)
          .unionAll(Select.all(source.snapshot(Condition.NONE).rows()));
    }
    Partition partition = partition();
    return source.snapshot(
        partition == null
            ? Condition.NONE
            : (isTheRange() ? range : span())
                .holdsOrIsNull(source.row().column(partition.columnName())));
  }

  /** True if a row and all of its copies lie in the partition of the time that the range is of. */
  private boolean isTheRange() {
    Descriptor source = context.source();
    ColumnRef column = requireNonNull(partition()).column();
    Column from = origin();
    return column != null
        && column.kind() == range.kind()
        && (source.dedupe() == null || source.dedupe().key().stream().anyMatch(column::isSameAs))
        && (source.isReplaced(from.name())
            ? source.layout() == Descriptor.Layout.BY_EVENT_TIME
            : from.isNamed(column.root()));
  }

  /** How far the event time can lie after the partition column; null if nothing bounds that. */
  private @Nullable Duration lead() {
    Descriptor source = context.source();
    EventTime rule = source.eventTime();
    Partition partition = requireNonNull(partition());
    return rule != null
            && source.dedupe() == null
            && requireNonNull(time).column().equals(context.consumer().eventTimeInTarget())
            && partition.kind() == TypeKind.TIMESTAMP
            && rule.received().reads(partition.column())
            && (rule.prefer().isEmpty() || rule.capPreferred())
        ? rule.maxFuture()
        : null;
  }

  /** Comes before the {@link #snapshot}. */
  Statement findPartitions() {
    if (partition() == null || isTheRange()) {
      return Statement.NOTHING;
    }
    Duration lead = lead();
    if (lead != null) {
      return Statement.of(
          Statement.comment(
              "A row can arrive any time after its event, but no earlier than max_future before"
                  + " it."),
          span()
              .set(
                  Choices.ifNull(Times.safeMinus(range.from(), lead), span().lowest()),
                  span().highest()));
    }
    return Statement.of(
        span().open(),
        needed().stream().anyMatch(each -> each.sql().readsWholeRow())
            ? Statement.NOTHING
            : Statement.when(
                Condition.any(Audit.FIRST.isNotNull(), Audit.LAST.isNotNull()),
                Statement.comment(
                    "Nothing bounds where the rows of the range lie, so their times"
                        + (context.source().dedupe() == null ? "" : " and keys")
                        + " are read first, and no other column."),
                new Statement.Assign(List.of(span().from(), span().through()), survey().value())));
  }

  /** The computed columns behind the time and the key. */
  private List<ComputedColumn> needed() {
    Descriptor source = context.source();
    Set<String> roots =
        Stream.concat(
                source.clocks().stream().map(Clock::column),
                Stream.ofNullable(source.dedupe()).flatMap(dedupe -> dedupe.key().stream()))
            .map(ColumnRef::root)
            .collect(Collectors.toCollection(HashSet::new));
    roots.add(origin().name());
    return context.plan().lineage().computedBehind(roots, List.of());
  }

  private Column origin() {
    return ((BoundConsumer.Copied) requireNonNull(time).assignment()).from();
  }

  private Select survey() {
    Partition partition = requireNonNull(partition());
    SourceRows source = SourceRows.of(context);
    Row row = source.row();
    SourceTables.Reading stored =
        source
            .tables()
            .after(
                concat(
                    context.plan().read(),
                    onlyIf(
                        partition.isByIngestionTime(),
                        Column.timestamp(Partition.PSEUDO_COLUMN, partition.at()))),
                unused -> PartitionSql.everything(context.source().table(), row));
    Steps steps = new Steps(row, stored.rows(), List.of(row.all()), stored.filter());
    Supplier<Expr> place = steps.carry(PLACE, stored.column().apply(partition.columnName()));
    EventRows rows =
        new EventRows(
            context.source(), steps, () -> RowFlags.of(context).addComputed(steps, needed()));
    Condition inRange =
        range
            .holds(
                requireNonNullElse(rows.added().get(origin().name()), row.column(origin().name())))
            .isNotFalse();
    Dedupe dedupe = context.source().dedupe();
    Expr found = Sql.name(PLACE);
    Condition due = Sql.flag("tidemark_due");
    Select places =
        dedupe == null
            ? steps.last(place.get().as(PLACE)).where(steps.filter(inRange))
            : steps
                .last(place.get().as(PLACE), inRange.as(due))
                .where(steps.filter())
                .qualify(
                    Condition.any(
                        due,
                        Condition.all(
                            DedupeSql.hasKey(dedupe, row::column),
                            Windows.any(due, dedupe.key().stream().map(row::column).toList()))));
    if (!partition.isByIngestionTime()) {
      return Select.asStruct(List.of(Aggregates.min(found), Aggregates.max(found)))
          .from(places.rows());
    }
    Expr recent =
        Times.startOf(
            partition.granularity(), Times.minus(Variables.END, Duration.ofDays(1)), Zone.UTC);
    return Select.asStruct(
            List.of(
                Aggregates.min(Choices.ifNull(found, recent)),
                Aggregates.max(Choices.ifNull(found, span().highest()))
                    .noted("A streamed row may get its partition at any moment.")))
        .from(places.rows());
  }
}
