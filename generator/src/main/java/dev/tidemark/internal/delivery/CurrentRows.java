package dev.tidemark.internal.delivery;

import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.History;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Clocks;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.syntax.Reads;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A target with one row for each live key of a change log, or of a table that is updated in place.
 */
record CurrentRows(Journal journal) implements TargetKind {
  private BoundConsumer consumer() {
    return journal.consumer();
  }

  private ChangeLog log() {
    return journal.log();
  }

  /** A table that is updated in place has its current rows itself. */
  @Override
  public Select definition(RowSteps rows) {
    LogRows definition = new LogRows(consumer());
    return log().isInPlace()
        ? rows.targetRows(Condition.NONE)
        : definition.current(definition.statesOf(rows).rows());
  }

  @Override
  public List<String> story() {
    String key = log().key().stream().map(ColumnRef::toString).collect(joining(" and "));
    return List.of(
        "Of the changes with one "
            + key
            + ", the last by "
            + (log().isInPlace()
                ? "commit"
                : log().orderBy().stream().map(Object::toString).collect(joining(", ")))
            + " decides.");
  }

  /**
   * The changes as the source stores them, since they can be worked out only together with the
   * earlier ones.
   */
  @Override
  public Select batch(RowSteps rows, Scope scope) {
    Screening screening = Screening.of(consumer());
    List<Expr> columns = new ArrayList<>(new SourceRows(consumer()).asStored(rows));
    Expr committed =
        Choices.ifNull(
            rows.row.column(Appends.COMMITTED_AT), Times.justBefore(Variables.END.value()));
    Clock changedAt = log().changedAt();
    Expr time =
        consumer().source().eventTime() != null
            ? rows.eventTime()
            : changedAt != null
                ? Clocks.read(changedAt, rows.stored(changedAt.column()))
                : committed;
    columns.add(journal.hash(rows::stored).as(Journal.HASH));
    columns.add(KeyTable.filed(Times.dayNumber(time, TypeKind.TIMESTAMP)).as(Journal.FILED));
    Condition passes = screening.isHeldBack().not();
    if (log().isInPlace()) {
      columns.addAll(
          List.of(
              rows.row.column(ChangeSteps.SIGN),
              committed.as(ChangeSteps.ORDER),
              screening.isHeldBack().as(MergedChanges.DOUBTFUL)));
      passes = Condition.any(passes, Differences.GOES);
    }
    return Select.of(columns).from(rows.row.of(Screening.TABLE)).where(passes);
  }

  @Override
  public Writing write(Scope scope, List<Column> wanted) {
    return new Writing(new LogCommit(journal, scope).statements(), Target.stagedChange());
  }

  @Override
  public Statement compare(Replay replay) {
    return new LogCommit(journal, new Scope.Range(replay)).preview();
  }

  @Override
  public boolean removesRows() {
    return true;
  }

  @Override
  public boolean replacesRowsOften() {
    return true;
  }

  @Override
  public void check(Problems problems) {
    new LogRules(consumer(), log(), problems).check();
  }

  @Override
  public boolean catchesUp() {
    return true;
  }

  @Override
  public Condition unrecognisable() {
    return Condition.FALSE;
  }

  @Override
  public boolean canDouble() {
    return false;
  }

  @Override
  public Statement checkSnapshot(Scope scope) {
    return scope instanceof Scope.Window
        ? Statement.NOTHING
        : stopAtTruncate(
            scope instanceof Scope.Range ? Replay.REFUSED : new Watermark(consumer()).stopped(""),
            Statement.NOTHING);
  }

  @Override
  public List<Table> tables() {
    return List.of(journal.table());
  }

  @Override
  public List<DerivedColumn> derivedColumns() {
    History history = consumer().history();
    Stream<DerivedColumn> versions =
        history == null
            ? Stream.empty()
            : consumer().assignments().stream()
                .flatMap(each -> each.target().leaves(""))
                .map(
                    path ->
                        new DerivedColumn(
                            history.table().name(), path, consumer().target().name(), path));
    return Stream.concat(journal.derivedColumns().stream(), versions).toList();
  }

  @Override
  public List<Column> watermarkColumns() {
    return journal.watermarkColumns();
  }

  @Override
  public Map<Variable, Expr> stateBefore() {
    return journal.stateBefore();
  }

  @Override
  public Map<Variable, Expr> stateAfter() {
    Map<Variable, Expr> state = new LinkedHashMap<>(Map.of(Journal.BROKEN, Condition.FALSE));
    state.put(Journal.EVERY_KEY, Condition.FALSE);
    return state;
  }

  @Override
  public Map<String, Expr> claimed(Scope scope) {
    return journal.claimed();
  }

  @Override
  public Condition isInDoubt() {
    return Condition.any(
        Variables.READ.isPositive(), Journal.BROKEN.isTrue(), Journal.EVERY_KEY.isTrue());
  }

  @Override
  public Condition recalls() {
    return Journal.EVERY_KEY.isTrue();
  }

  @Override
  public Statement recall(String staged) {
    BoundConsumer consumer = consumer();
    Watermark watermark = new Watermark(consumer);
    Condition started = Variables.WATERMARK.value().isNotNull();
    return Statement.of(
        Statement.when(
            Condition.all(started, Journal.BROKEN.isTrue()),
            watermark.markStopped(),
            Statement.raise(
                Sql.string(
                    watermark.stopped(
                        journal.name().brief()
                            + " is new or was changed"
                            + (consumer.history() == null
                                ? "."
                                : ", or the history has rows that it can't account for."))),
                Sql.string(
                    " To work every key out again from the source, run: "
                        + Replay.command(consumer)))),
        log().isInPlace()
            ? Statement.NOTHING
            : Statement.when(
                Condition.all(started, Journal.EVERY_KEY.isTrue()),
                Statement.comment(
                    "The definition or the history has changed, so every key is worked out again,"
                        + " from the whole source too."),
                new Statement.Explained(
                    Statement.of(
                        Dml.insert(
                            From.named(staged), List.of(), new SourceRows(consumer).recalled()),
                        Variables.REREAD.add(Sql.ROW_COUNT)),
                    SourceRows.NEW_COLUMN_HINT)),
        stopAtTruncate(watermark.stopped(""), watermark.markStopped()));
  }

  private Statement stopAtTruncate(String opening, Statement first) {
    UserSql truncatedWhen = log().truncatedWhen();
    if (truncatedWhen == null) {
      return Statement.NOTHING;
    }
    Set<String> read = Reads.namesInRow(truncatedWhen);
    Steps steps =
        new SourceRows(consumer())
            .withComputed(
                Select.of(Sql.STAR).from(From.named(RowSteps.SOURCE)),
                consumer().source().columns().stream()
                    .map(Column::name)
                    .filter(name -> read.contains(Text.lower(name)))
                    .collect(Collectors.toSet()));
    return Statement.when(
        Variables.READ.isPositive(),
        Statement.when(
            Condition.exists(
                steps
                    .select(List.of(Sql.number(1)))
                    .from(steps.input())
                    .where(Sql.condition(truncatedWhen))),
            first,
            Statement.raise(
                Sql.string(
                    opening
                        + "its log records a truncate. Delete that from the log, with the"
                        + " changes before it."),
                Sql.string(
                    " Once the lag has passed, run: "
                        + Replay.command(consumer())
                        + " --allow-fewer"))));
  }
}
