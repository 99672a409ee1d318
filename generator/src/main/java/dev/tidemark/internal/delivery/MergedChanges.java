package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.sql.Windows;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Puts a batch's changes among those that the {@link Journal} has of the same keys, and writes the
 * result back.
 */
final class MergedChanges {
  /** The temporary table of those changes, each with its position. */
  static final String TABLE = "tidemark_changes";

  /**
   * In a batch of a table that is updated in place, true for a row that goes and that fails a
   * check.
   */
  static final String DOUBTFUL = "tidemark_doubtful";

  /** The remembered changes that the source no longer has. */
  static final Variable LOST = Variable.of("tidemark_lost_changes", TypeKind.INT64);

  static final Variable KEYS = Variable.of("tidemark_key_count", TypeKind.INT64);

  private static final String MARKED = "tidemark_marked";
  private static final String KNOWN = "tidemark_known";
  private static final String KEPT = "tidemark_kept";
  private static final String CLASHES = "tidemark_clashes";
  private static final Variable STAYING = Variable.of("tidemark_staying", TypeKind.INT64);

  /** A key that a table which is updated in place has had twice. */
  static final Variable TWIN = Variable.of("tidemark_twin", TypeKind.STRING);

  private final Journal journal;
  private final BoundConsumer consumer;
  private final ChangeLog log;
  private final Scope scope;
  private final TouchedKeys touched;
  private final Row row;
  private final Condition isKnown = Sql.flag(KNOWN);

  MergedChanges(Journal journal, Scope scope) {
    this.journal = journal;
    this.consumer = journal.consumer();
    this.log = journal.log();
    this.scope = scope;
    this.touched = new TouchedKeys(journal, scope);
    this.row = new SourceRows(consumer).row();
  }

  /** Stages {@link #TABLE}, and writes nothing. */
  Statement stage() {
    Steps steps = marked();
    Statement first = Statement.NOTHING;
    if (scope instanceof Scope.Range && !log.isInPlace()) {
      first =
          Statement.of(
              new Statement.Stage(
                  MARKED,
                  steps
                      .select(List.of(row.all(), isLost().as("tidemark_gone")))
                      .from(steps.input())),
              Statement.setFrom(
                  Map.of(
                      LOST,
                      Aggregates.countIf(Condition.all(Sql.flag("tidemark_gone"), isCovered()))),
                  From.named(MARKED)));
      steps = new Steps(row, row.of(MARKED), List.of(), Condition.NONE);
    }
    ChangeSteps changes = new ChangeSteps(consumer.source(), steps);
    if (!log.isInPlace()) {
      leaveOutCopies(steps, changes);
    } else if (!(scope instanceof Scope.Window)) {
      netOut(steps);
    }
    changes.number();
    List<Expr> columns = new ArrayList<>(List.of(row.all(), clashes(changes).as(CLASHES)));
    if (journal.forgets()) {
      columns.add(
          changes
              .stillCounts()
              .noted("Whatever comes later, only these changes can still decide the key's row.")
              .as(KEPT));
    }
    return Statement.of(
        touched.find(),
        new Rescreening(journal, scope).stage(),
        first,
        new Statement.Stage(TABLE, steps.select(columns).from(steps.input())),
        touched.shortlist(row, rows()));
  }

  private From rows() {
    return row.of(TABLE);
  }

  private Steps marked() {
    Predicate<String> carried = name -> !name.equals(Journal.HASH);
    List<Expr> known = new ArrayList<>(journal.read(row, carried));
    known.addAll(
        List.of(row.column(Partition.PSEUDO_COLUMN).as(Journal.FILED), Condition.TRUE.as(KNOWN)));
    List<Expr> fresh =
        new ArrayList<>(
            row.columns(
                Stream.concat(journal.names().stream().filter(carried), Stream.of(Journal.FILED))
                    .toList()));
    fresh.add(Condition.FALSE);
    if (log.isInPlace()) {
      known.add(Condition.FALSE.as(DOUBTFUL));
      fresh.add(row.column(DOUBTFUL));
    }
    Steps steps = new Steps(row, rows(), List.of(), Condition.NONE);
    steps.add(
        "together",
        Select.of(known)
            .from(row.of(journal.name()))
            .where(touched.haveChange(), new Rescreening(journal, scope).passes(row))
            .unionAll(Select.of(fresh).from(row.of(TargetKind.BATCH))));
    if (log.isInPlace() && scope instanceof Scope.Window) {
      keep(
          steps,
          "delivered",
          "A row that was set aside takes no other row of its key with it when it goes.",
          Condition.any(
              Sql.flag(DOUBTFUL).not(),
              Windows.any(
                  isKnown,
                  List.of(
                      Jsons.jsonOf(
                          consumer.source().table().columns().stream()
                              .map(column -> row.column(column.name()))
                              .toList())))));
    }
    LogRows.addComputed(consumer, steps);
    new ChangeSteps(consumer.source(), steps).mark();
    return steps;
  }

  /** The screened rows include those that a check now sets aside. */
  private Condition isLost() {
    RowSteps source = new RowSteps(consumer, null);
    return Jsons.json(
            Structs.tuple(List.of(row.column(ChangeSteps.KEY), row.column(ChangeSteps.ORDER))))
        .isIn(
            Select.of(
                    Jsons.json(
                        Structs.tuple(
                            List.of(
                                ChangeSteps.key(log, source::stored),
                                ChangeSteps.order(log, source::stored)))))
                .from(source.row.of(Screening.TABLE)))
        .not();
  }

  private Condition isCovered() {
    return scope instanceof Scope.Range range
        ? range.replay().covers(column -> Sql.name(column.root()))
        : Condition.NONE;
  }

  private Condition anyAmong(Condition test, String... shared) {
    return Windows.any(test, Stream.of(shared).map(row::column).toList());
  }

  private void keep(Steps steps, String step, String reason, Condition chosen) {
    steps.add(step, Select.of(row.all()).from(steps.input()).qualify(chosen.noted(reason)));
  }

  private void leaveOutCopies(Steps steps, ChangeSteps changes) {
    Condition isFresh = isKnown.not();
    keep(
        steps,
        "standing",
        "When the whole source is read, its changes replace the remembered ones of the same order.",
        Condition.any(
            scope instanceof Scope.Window ? Journal.EVERY_KEY.isTrue().not() : Condition.NONE,
            anyAmong(isFresh, ChangeSteps.KEY, ChangeSteps.STORED),
            isCovered().isAbsent() ? Condition.NONE : isCovered().holds().not(),
            scope instanceof Scope.Range
                ? Condition.all(Sql.flag("tidemark_gone"), Replay.ALLOW_FEWER.isTrue().not())
                : anyAmong(isFresh, ChangeSteps.KEY, ChangeSteps.ORDER).holds().not()));
    List<Expr> order = new ArrayList<>(changes.byArrival());
    order.addAll(List.of(isFresh, row.column(Appends.COMMITTED_AT).nullsLast(false)));
    keep(
        steps,
        "different",
        "Identical changes count once.",
        Windows.number(
                Stream.of(
                        ChangeSteps.KEY,
                        ChangeSteps.ORDER,
                        ChangeSteps.DELETED,
                        ChangeSteps.CONTENT)
                    .map(row::column)
                    .toList(),
                order)
            .eq(1));
  }

  /** Turns a snapshot into the changes that lead to it. */
  private void netOut(Steps steps) {
    Expr sign = row.column(ChangeSteps.SIGN);
    List<Expr> gone =
        List.of(
            Sql.number(-1).as(ChangeSteps.SIGN),
            Condition.TRUE.as(ChangeSteps.DELETED),
            Condition.FALSE.as(KNOWN),
            Times.unknown().as(Appends.COMMITTED_AT),
            Times.justBefore(Variables.END.value()).as(ChangeSteps.ORDER));
    steps.add(
        "replaced",
        Select.of(row.all())
            .from(steps.input())
            .unionAll(
                Select.of(row.allReplacing(gone))
                    .from(steps.input())
                    .where(isKnown)
                    .qualify(
                        Condition.all(
                                sign.gt(0),
                                Windows.number(
                                        List.of(row.column(ChangeSteps.KEY)),
                                        List.of(
                                            row.column(ChangeSteps.ORDER).descending(),
                                            sign.descending()))
                                    .eq(1))
                            .noted("Each remembered row goes, and those of the snapshot come."))));
    keep(
        steps,
        "net",
        "A row that both goes and comes has not changed.",
        SourceRows.isNet(
            sign,
            List.of(row.column(ChangeSteps.ORDER), row.column(ChangeSteps.STORED)),
            List.of(isKnown.not())));
  }

  /**
   * In a log, a new change that ties with another. In a table, a row that comes while its key has
   * one.
   */
  private Condition clashes(ChangeSteps changes) {
    Expr key = row.column(ChangeSteps.KEY);
    return log.isInPlace()
        ? Condition.all(
            changes.isDeleted().not(),
            Windows.over(
                    Windows.before(row.column(ChangeSteps.SIGN)),
                    List.of(key),
                    List.of(row.column(ChangeSteps.POSITION)))
                .gt(0))
        : Condition.all(
            isKnown.not(),
            Windows.number(List.of(key, row.column(ChangeSteps.ORDER)), List.of(isKnown.not()))
                .gt(1));
  }

  /** Comes after {@link #stage}. */
  Statement count() {
    Expr key = Sql.name(ChangeSteps.KEY);
    Map<Variable, Expr> figures = new LinkedHashMap<>(Map.of(KEYS, Aggregates.countDistinct(key)));
    if (scope instanceof Scope.Window) {
      figures.put(STAYING, Aggregates.countIf(Condition.all(isKnown, isKept())));
    }
    if (!log.isInPlace()) {
      figures.put(Variables.TIED, Aggregates.countIf(Sql.flag(CLASHES)));
      return Statement.setFrom(figures, From.named(TABLE));
    }
    figures.put(TWIN, Aggregates.min(Choices.only(Sql.flag(CLASHES), key)));
    return Statement.of(
        Statement.setFrom(figures, From.named(TABLE)),
        Statement.when(
            TWIN.value().isNotNull(),
            Statement.raise(
                Sql.string(
                    new Watermark(consumer)
                        .stopped("its source has had two rows at once with the key ")),
                Texts.firstCharacters(TWIN.value(), 200),
                Sql.string(
                    ". Correct changes.key, or remove one of the rows. Once the lag has passed,"
                        + " run: "
                        + Replay.command(consumer)))));
  }

  private Condition isKept() {
    return journal.forgets() ? Sql.flag(KEPT) : Condition.NONE;
  }

  /** Comes after {@link #count}. */
  Statement write() {
    Statement empty = Statement.of(Dml.truncate(journal.name()), Journal.SIZE.set(Sql.number(0)));
    if (!(scope instanceof Scope.Window)) {
      return Statement.of(empty, journal.insert(row, rows(), isKept()));
    }
    Condition someGo = STAYING.value().lt(TouchedKeys.KNOWN.value());
    return Statement.of(
        Statement.comment(
            "If a remembered change goes, those of these keys are all written again. Otherwise only"
                + " the new ones are."),
        new Statement.Choice(
            Journal.EVERY_KEY.isTrue(),
            empty,
            Statement.when(
                someGo,
                Dml.delete(From.table(journal.name()), touched.haveChange()),
                Journal.SIZE.set(Journal.SIZE.value().minus(Sql.ROW_COUNT)))),
        journal.insert(
            row,
            rows(),
            Condition.all(
                isKept(), Condition.any(isKnown.not(), Journal.EVERY_KEY.isTrue(), someGo))));
  }
}
