package dev.tidemark.internal.delivery.source;

import static dev.tidemark.internal.value.Sequences.append;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.query.CommitTimeQueries;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Windows;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The queries that read a consumer's source: the declared columns that it needs, and no others. */
public record SourceRows(Context context, SourceTables tables, Row row) {
  /**
   * BigQuery's words for a moment that a table can't be read at, or at which it lacked a column.
   */
  public static final String NO_PAST =
      "(?i)snapshot time|time travel|not found|does not exist|unrecognized name";

  public static SourceRows of(Context context) {
    return new SourceRows(
        context, SourceTables.of(context.consumer()), Row.beside(context.source().columns()));
  }

  private List<Column> columns() {
    return context.plan().read();
  }

  /** The columns of the staged rows. */
  public List<String> names() {
    return append(Column.names(columns()), Appends.COMMITTED_AT);
  }

  /**
   * Stages a query of the source, in several statements if a union has too many members for one.
   */
  public Statement stage(Function<SourceRows, Select> query) {
    int size = context.plan().thresholds().groupSize();
    if (!(tables instanceof MemberTables union) || union.members().size() <= size) {
      return query.apply(this).into(context.staged());
    }
    List<Statement> steps = new ArrayList<>();
    for (MemberTables group : union.groups(size)) {
      Select rows = query.apply(new SourceRows(context, group, row));
      steps.add(
          steps.isEmpty()
              ? rows.into(context.staged())
              : Dml.insert(From.named(context.staged()), List.of(), rows));
    }
    return Statement.of(steps);
  }

  /** The rows committed in {@code [tidemark_start, tidemark_end)}. */
  Select window() {
    return context.source().isUpdatedInPlace()
        ? changed()
        : appended(tables.window(withCommitTime(columns())));
  }

  /** The same, whichever of a union's members the consumer knows. */
  public Select committed() {
    return appended(tables.committed(withCommitTime(columns())));
  }

  private Select appended(SourceTables.Reading window) {
    return window.select(select(window.column().apply(CommitTimeQueries.COMMIT_TIME), Sql.ONE));
  }

  /** The columns of a window and no row, without naming a table. */
  Select nothing() {
    return Select.of(
            append(columns(), Column.timestamp(Appends.COMMITTED_AT, context.source().at()))
                .stream()
                .map(column -> Casts.nullOf(column).as(column.name()))
                .toList())
        .from(From.unnest(Lists.EMPTY));
  }

  private List<Column> withCommitTime(List<Column> some) {
    return append(some, Column.timestamp(CommitTimeQueries.COMMIT_TIME, context.source().at()));
  }

  /** An update is one row that goes and one that comes. */
  private Select changed() {
    Expr sign =
        Choices.choose(
            row.column(CommitTimeQueries.CHANGE_TYPE).eq(Sql.string("DELETE")),
            Sql.number(-1),
            Sql.ONE);
    Steps steps =
        Steps.from(
            row,
            "changed",
            Select.of(select(row.column(CommitTimeQueries.COMMIT_TIME), sign))
                .from(
                    row.of(From.changes(context.source().name(), Variables.START, Variables.END))));
    steps.add(
        "spelt",
        Map.of(
            ChangeSteps.STORED,
            Jsons.jsonOf(
                append(
                    Jsons.exactly(columns(), each -> row.column(each.name())),
                    row.column(Appends.COMMITTED_AT)))));
    return steps
        .last(row.allExcept(List.of(ChangeSteps.STORED)))
        .qualify(
            isNet(row.column(ChangeSteps.SIGN), List.of(row.column(ChangeSteps.STORED)), List.of())
                .noted("A row that goes and comes in one commit has not changed."));
  }

  /**
   * The QUALIFY condition that cancels equal rows of opposite signs. Those that are first in the
   * order stay.
   */
  public static Condition isNet(Expr sign, List<Expr> equal, List<Expr> order) {
    return Windows.number(append(equal, sign), order)
        .le(sign.times(Windows.over(Aggregates.sum(sign), equal, List.of())));
  }

  /**
   * Some partitions of the table as it was just before {@code tidemark_end}, where the next window
   * starts.
   */
  public Select snapshot(Condition partitions, Condition... chosen) {
    return tables
        .snapshot(true, columns(), partitions)
        .select(select(Times.unknown(), Sql.ONE), chosen);
  }

  /**
   * These columns of all partitions at the same moment, with those that say where a row is from. A
   * computed one may depend on any other, so it brings them all.
   */
  public Select only(Set<String> wanted, Condition... chosen) {
    if (!context.plan().lineage().computedBehind(wanted, List.of()).isEmpty()) {
      return snapshot(Condition.NONE, chosen);
    }
    Set<String> names = new HashSet<>(wanted);
    Stream.concat(tables.labels().stream(), Stream.ofNullable(context.plan().rewrites().part()))
        .forEach(column -> names.add(column.root()));
    List<Column> some = columns().stream().filter(each -> names.contains(each.name())).toList();
    return tables
        .snapshot(true, some, Condition.NONE)
        .select(some.stream().map(tables::select).toList(), chosen);
  }

  /** Adds the rows of earlier commits to those that a call has staged. */
  public Statement recall() {
    Condition wasDelivered =
        MemberOffsets.JOINING
            .has(row.column(Union.SOURCE_TABLE))
            .not()
            .onlyIf(!tables.labels().isEmpty());
    return Dml.insert(
        From.named(Context.SOURCE),
        List.of(),
        tables
            .snapshot(true, columns(), Condition.NONE)
            .select(select(Times.unknown(), Sql.ONE), wasDelivered));
  }

  /**
   * The table as it is, with or without the column for the commit time that only a window knows.
   */
  public Select current(boolean withCommitTime, Condition... chosen) {
    return tables
        .snapshot(false, columns(), Condition.NONE)
        .select(
            withCommitTime
                ? select(Times.unknown(), Sql.ONE)
                : columns().stream().map(tables::select).toList(),
            chosen);
  }

  /** A filter in case the live table requires one. */
  public Condition everything() {
    return PartitionSql.everything(context.source().table(), row).onlyIf(tables.labels().isEmpty());
  }

  private List<Expr> select(Expr committedAt, Expr sign) {
    List<Expr> list = new ArrayList<>(columns().stream().map(tables::select).toList());
    list.add(row.select(Appends.COMMITTED_AT, committedAt));
    if (context.source().isUpdatedInPlace()) {
      list.add(sign.as(ChangeSteps.SIGN));
    }
    return list;
  }

  /** When the first row from {@code tidemark_end} to that time was committed; NULL if none was. */
  Expr nextCommit(Expr before) {
    SourceTables.Reading later =
        tables.appended(Variables.END, before, withCommitTime(List.of()), Condition.NONE);
    return later
        .select(List.of(Aggregates.min(later.column().apply(CommitTimeQueries.COMMIT_TIME))))
        .value();
  }
}
