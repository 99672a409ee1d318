package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.query.CommitTimeQueries;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.SelectList;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Windows;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The queries that read a consumer's source: the declared columns that it needs, and no others. */
final class SourceRows {
  /** Time travel gives the columns of its own moment. */
  static final String NEW_COLUMN_HINT =
      "If the source has just gained a column, try again once the consumer's lag has passed.";

  private final BoundConsumer consumer;
  private final Descriptor source;
  private final Row row;
  final Feed feed;
  private final List<Column> columns;

  SourceRows(BoundConsumer consumer) {
    this.consumer = consumer;
    this.source = consumer.source();
    this.feed = Feed.of(consumer);
    this.row = Row.beside(source.columns());
    Set<String> names = new HashSet<>();
    feed.labels().forEach(label -> names.add(label.root()));
    source.columnsInUse().forEach(column -> names.add(column.name()));
    consumer.assignments().stream()
        .filter(BoundConsumer.Copied.class::isInstance)
        .forEach(each -> names.add(((BoundConsumer.Copied) each).from().name()));
    List<UserSql> expressions = consumer.expressions();
    // Any column can break a tie.
    boolean hashed =
        source.changeLog() != null
            || (source.dedupe() != null && source.dedupe().tieBreak() == Dedupe.TieBreak.ROW);
    this.columns =
        source.table().columns().stream()
            .filter(
                column ->
                    hashed
                        || names.contains(column.name())
                        || expressions.stream().anyMatch(sql -> sql.mayRead(column.name())))
            .toList();
  }

  List<Column> columns() {
    return columns;
  }

  /** The columns of the staged rows. */
  List<String> names() {
    return Stream.concat(columns.stream().map(Column::name), Stream.of(Appends.COMMITTED_AT))
        .toList();
  }

  /** The rows committed in {@code [tidemark_start, tidemark_end)}. */
  Select appended() {
    if (source.isUpdatedInPlace()) {
      return changed();
    }
    Feed.Reading window = feed.window(withCommitTime(columns));
    return window.select(select(commitTime(window), Sql.number(1)));
  }

  private List<Column> withCommitTime(List<Column> some) {
    return Stream.concat(
            some.stream(), Stream.of(Column.timestamp(CommitTimeQueries.COMMIT_TIME, source.at())))
        .toList();
  }

  private static Expr commitTime(Feed.Reading appended) {
    return appended.column().apply(CommitTimeQueries.COMMIT_TIME);
  }

  /** An update is one row that goes and one that comes. */
  private Select changed() {
    Steps steps =
        new Steps(
            row,
            row.of(From.changes(source.name(), Variables.START.value(), Variables.END.value())),
            List.of(),
            Condition.NONE);
    steps.add(
        "changed",
        Select.of(
                select(
                    row.column(CommitTimeQueries.COMMIT_TIME),
                    Choices.choose(
                        row.column(CommitTimeQueries.CHANGE_TYPE).eq(Sql.string("DELETE")),
                        Sql.number(-1),
                        Sql.number(1))))
            .from(steps.input()));
    steps.add(
        "spelt",
        Map.of(ChangeSteps.STORED, Jsons.jsonOf(names().stream().map(row::column).toList())));
    return steps
        .select(List.of(row.allExcept(List.of(ChangeSteps.STORED))))
        .from(steps.input())
        .qualify(
            isNet(row.column(ChangeSteps.SIGN), List.of(row.column(ChangeSteps.STORED)), List.of())
                .noted("A row that goes and comes in one commit has not changed."));
  }

  /**
   * The QUALIFY condition that cancels equal rows of opposite signs. Those that are first in the
   * order stay.
   */
  static Condition isNet(Expr sign, List<Expr> equal, List<Expr> order) {
    return Windows.number(Stream.concat(equal.stream(), Stream.of(sign)).toList(), order)
        .le(sign.times(Windows.over(Aggregates.sum(sign), equal, List.of())));
  }

  /** The columns of the staged rows, from rows that have gained their event time since. */
  List<Expr> asStored(RowSteps rows) {
    SelectList list = new SelectList(rows.row);
    columns.forEach(
        column ->
            list.add(
                column.name(),
                source.isReplaced(column.name()) ? rows.stored(ColumnRef.to(column)) : null));
    list.add(Appends.COMMITTED_AT, null);
    return list.fields();
  }

  /** The table as it was just before {@code tidemark_end}, where the next window starts. */
  Select snapshot() {
    return snapshot(unused -> Condition.NONE);
  }

  /** The same of some partitions. */
  Select snapshot(Function<Row, Condition> chosen) {
    return rows(feed.snapshot(true, columns, chosen.apply(row)), Condition.NONE);
  }

  /** The same without the rows that this call has staged as a whole. */
  Select recalled() {
    return rows(feed.snapshot(true, columns, Condition.NONE), feed.standing().wasDelivered(row));
  }

  Row row() {
    return row;
  }

  Select current() {
    return rows(feed.snapshot(false, columns, Condition.NONE), Condition.NONE);
  }

  private Select rows(Feed.Reading reading, Condition chosen) {
    return reading.select(select(Times.unknown(), Sql.number(1)), chosen);
  }

  private List<Expr> select(Expr committedAt, Expr sign) {
    SelectList list = new SelectList(row);
    columns.forEach(column -> feed.select(list, column));
    list.add(Appends.COMMITTED_AT, committedAt);
    if (source.isUpdatedInPlace()) {
      list.add(ChangeSteps.SIGN, sign);
    }
    return list.fields();
  }

  /** When the first row from {@code tidemark_end} to that time was committed; NULL if none was. */
  Expr nextCommit(Expr before) {
    Feed.Reading later =
        feed.appended(Variables.END.value(), before, withCommitTime(List.of()), Condition.NONE);
    return later.select(List.of(Aggregates.min(commitTime(later)))).value();
  }

  /** Steps that give those rows the computed columns among these, under {@link #row}. */
  Steps withComputed(Select rows, Set<String> columns) {
    Steps steps = new Steps(row, row.of(RowSteps.SOURCE), List.of(), Condition.NONE);
    steps.add("stored", rows);
    Screening.of(consumer)
        .addComputed(
            steps,
            new Lineage(consumer).computedBehind(columns, List.of()),
            new Watches(consumer)::pinned);
    return steps;
  }
}
