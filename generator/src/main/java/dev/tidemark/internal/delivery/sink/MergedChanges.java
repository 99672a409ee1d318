package dev.tidemark.internal.delivery.sink;

import static dev.tidemark.internal.value.Sequences.append;
import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;
import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.LogDefinition;
import dev.tidemark.internal.delivery.definition.Traces;
import dev.tidemark.internal.delivery.plan.ChangeLogPlan;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.source.ReplayRange;
import dev.tidemark.internal.delivery.source.SourceRows;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.query.ChangeDoubts;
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
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.sql.Windows;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Puts a batch's changes among the remembered ones of the same keys, and writes the result back.
 */
final class MergedChanges {
  /**
   * In a batch of a table that is updated in place, true for a row that goes and that fails a
   * check.
   */
  static final String HELD_BACK = "tidemark_held_back";

  static final Variable KEYS = Variables.count("key_count");

  /** A key that a table which is updated in place has had twice. */
  static final Variable TWIN = Variables.text("twin");

  private static final Condition KNOWN = Sql.flag("tidemark_known");
  private static final Condition KEPT = Sql.flag("tidemark_kept");
  private static final Condition GONE = Sql.flag("tidemark_gone");
  private static final Condition CLASHES = Sql.flag("tidemark_clashes");
  private static final Condition ENDED = Sql.flag("tidemark_ended");
  private static final Variable STAYING = Variables.count("staying");

  private final ChangeTable table;
  private final Context context;
  private final boolean inPlace;
  private final TouchedKeys touched;
  private final Row row;

  MergedChanges(ChangeTable table) {
    this.table = table;
    this.context = table.context();
    this.inPlace = table.plan().log().isInPlace();
    this.touched = new TouchedKeys(table);
    this.row = SourceRows.of(context).row();
  }

  /** Stages and counts {@link LogDefinition#MERGED}, and writes no change. */
  Statement stage(Delta delta) {
    Steps steps = together();
    ChangeSteps changes = new LogDefinition(context).mark(steps, true);
    if (table.plan().hasTraces()) {
      addTraces(steps, changes);
    }
    changes.complete();
    if (inPlace) {
      netOut(steps, changes);
    } else {
      leaveOutCopies(steps, changes);
    }
    changes.number();
    List<Expr> columns = new ArrayList<>(List.of(row.all(), clashes(changes).as(CLASHES)));
    if (allowsCleanUp()) {
      columns.add(
          Windows.any(changes.isDeleted(), List.of(row.column(ChangeSteps.KEY)))
              .noted("After an erasure, the log may lose all changes of such a key.")
              .as(ENDED));
    }
    if (table.plan().forgets()) {
      columns.add(
          Condition.any(
                  changes.states().stillCounts(),
                  Sql.flag(ChangeDoubts.REWOUND).onlyIf(log().doubtsPositions()))
              .noted("Whatever comes later, only these changes can still decide the key's row.")
              .as(KEPT));
    }
    return Statement.of(
        touched.find(delta),
        new Revalidation(table).stage(),
        steps.last(columns).into(LogDefinition.MERGED),
        guardTraces(),
        touched.shortlist(row, rows()),
        count());
  }

  private Statement guardTraces() {
    return !table.plan().hasTraces()
        ? Statement.NOTHING
        : Statement.when(
            Condition.all(
                Variables.EVERY_KEY.holds(),
                ReplayRange.ALLOW_FEWER.isNotTrue().onlyIf(context.replay() != null)),
            Statement.raiseIf(
                Traces.isLost(table.plan(), row, rows()),
                context.stopped(
                    "its key or order has changed, and it can't place an erased change, a truncate"
                        + " or a snapshot that it remembers, so earlier states could come back."),
                " Take that change back. Or delete from the log the changes that those replaced,"
                    + " and run: "
                    + Replay.command(context.consumer())
                    + " --allow-fewer"));
  }

  private boolean allowsCleanUp() {
    return context.replay() != null && !ChangeSteps.erasingChanges(context.source()).isEmpty();
  }

  Row row() {
    return row;
  }

  From rows() {
    return row.of(LogDefinition.MERGED);
  }

  private ChangeLog log() {
    return table.plan().log();
  }

  /** A column of a remembered change. One that an earlier release stored lacks the later ones. */
  private Expr remembered(Column column) {
    Expr value = row.column(column.name());
    return switch (column.name()) {
      case ChangeSteps.SET_ASIDE ->
          Condition.any(value.isTrue(), new Revalidation(table).passes(row).not())
              .as(column.name());
      case ChangeDoubts.SEEN ->
          Choices.firstOf(List.of(value, row.column(Appends.COMMITTED_AT), Variables.WATERMARK))
              .as(column.name());
      default -> row.declared(column);
    };
  }

  /** A remembered change that becomes a trace counts as one that goes and one that comes. */
  private void addTraces(Steps steps, ChangeSteps changes) {
    List<String> own =
        prepend(Appends.COMMITTED_AT, onlyIf(log().doubtsPositions(), ChangeDoubts.SEEN));
    new Traces(table.plan(), steps, changes)
        .replace(
            first ->
                Select.of(
                        concat(
                            first,
                            row.columns(append(own, Partition.PSEUDO_COLUMN)),
                            List.of(Condition.TRUE)))
                    .from(row.of(table.name()))
                    .where(touched.haveChange()),
            append(row.columns(append(own, ChangeTable.FILED)), Condition.FALSE.as(KNOWN)),
            concat(own, List.of(ChangeTable.FILED, KNOWN.sql())));
  }

  private Steps together() {
    List<Column> carried =
        table.plan().table().columns().stream()
            .filter(
                column ->
                    !column.isNamed(ChangeLogPlan.HASH) && !column.isNamed(ChangeLogPlan.TRACE))
            .toList();
    List<Expr> known = new ArrayList<>(carried.stream().map(this::remembered).toList());
    known.addAll(
        List.of(
            row.column(Partition.PSEUDO_COLUMN).as(ChangeTable.FILED), Condition.TRUE.as(KNOWN)));
    List<Expr> fresh =
        new ArrayList<>(row.columns(append(Column.names(carried), ChangeTable.FILED)));
    fresh.add(Condition.FALSE);
    if (inPlace) {
      known.add(Condition.FALSE.as(HELD_BACK));
      fresh.add(row.column(HELD_BACK));
    }
    Steps steps =
        Steps.from(
            row,
            "together",
            Select.of(known)
                .from(row.of(table.name()))
                .where(
                    touched.haveChange(),
                    inPlace
                        ? new Revalidation(table).passes(row)
                        : Traces.isTrace(table.plan(), row).not())
                .unionAll(Select.of(fresh).from(row.of(Context.BATCH))));
    if (inPlace) {
      Expr stored =
          Jsons.jsonOf(
              Jsons.exactly(
                  context.source().table().columns(), column -> row.column(column.name())));
      keep(
          steps,
          "delivered",
          "A row that was set aside takes no other row of its key with it when it goes.",
          Condition.any(Sql.flag(HELD_BACK).not(), Windows.any(KNOWN, List.of(stored))));
    }
    return steps;
  }

  private Condition isCovered() {
    Replay replay = context.replay();
    return replay == null
        ? Condition.NONE
        : new ReplayRange(context, replay).covers(column -> Sql.name(column.root()));
  }

  private Condition anyIsFresh(String... shared) {
    return Windows.any(KNOWN.not(), row.columns(List.of(shared)));
  }

  private void keep(Steps steps, String step, String reason, Condition chosen) {
    steps.add(step, steps.passing().qualify(chosen.noted(reason)));
  }

  private void leaveOutCopies(Steps steps, ChangeSteps changes) {
    Condition isTrace = Traces.isTrace(table.plan(), row);
    Condition stays = anyIsFresh(ChangeSteps.KEY, ChangeSteps.ORDER).not();
    if (context.replay() != null) {
      steps.add(
          "traced",
          steps.passing(
              Condition.all(Mode.REPLAY.holds(), stays, isCovered(), isTrace.not())
                  .noted("The source has lost this change.")
                  .as(GONE)));
      stays =
          Condition.all(stays, Condition.all(GONE, ReplayRange.ALLOW_FEWER.holds()).isNotTrue());
    }
    keep(
        steps,
        "standing",
        "When the whole source is read, its changes replace the remembered ones of the same order.",
        Condition.any(
            Variables.EVERY_KEY.holds().not(),
            row.column(ChangeSteps.KEY).isNull().onlyIf(log().reachesEveryKey()),
            anyIsFresh(ChangeSteps.KEY, ChangeSteps.STORED),
            stays));
    List<Expr> order = new ArrayList<>(changes.byArrival());
    order.addAll(List.of(KNOWN.not(), row.column(Appends.COMMITTED_AT).nullsLast(false)));
    keep(
        steps,
        "different",
        "Identical changes count once.",
        Windows.number(changes.identity(), order).eq(1));
  }

  /** Turns a snapshot into the changes that lead to it. */
  private void netOut(Steps steps, ChangeSteps changes) {
    Expr sign = row.column(ChangeSteps.SIGN);
    Expr moment = Times.justBefore(Variables.END);
    List<Expr> gone =
        concat(
            List.of(
                Sql.number(-1).as(ChangeSteps.SIGN),
                Condition.TRUE.as(ChangeSteps.DELETED),
                Condition.FALSE.as(KNOWN),
                Times.unknown().as(Appends.COMMITTED_AT),
                moment.as(ChangeSteps.ORDER)),
            onlyIf(changes.needsTime(), moment.as(ChangeSteps.TIME)));
    Condition isLatest =
        Windows.number(
                List.of(row.column(ChangeSteps.KEY)),
                List.of(row.column(ChangeSteps.ORDER).descending(), sign.descending()))
            .eq(1);
    steps.add(
        "replaced",
        steps
            .passing()
            .unionAll(
                Select.of(row.allReplacing(gone))
                    .from(steps.input())
                    .where(KNOWN, Mode.CALL.holdsNot())
                    .qualify(
                        Condition.all(sign.gt(0), isLatest)
                            .noted(
                                "In a catch-up or a replay, each remembered row goes, and those of"
                                    + " the snapshot come."))));
    keep(
        steps,
        "net",
        "A row that both goes and comes has not changed.",
        SourceRows.isNet(
            sign,
            row.columns(List.of(ChangeSteps.ORDER, ChangeSteps.STORED)),
            List.of(KNOWN.not())));
  }

  /**
   * In a log, a new change that ties with another. In a table, a row that comes while its key has
   * one.
   */
  private Condition clashes(ChangeSteps changes) {
    Expr key = row.column(ChangeSteps.KEY);
    return inPlace
        ? Condition.all(
            changes.isDeleted().not(),
            Windows.over(
                    Windows.before(row.column(ChangeSteps.SIGN)),
                    List.of(key),
                    List.of(row.column(ChangeSteps.POSITION)))
                .gt(0))
        : Condition.all(
            KNOWN.not(),
            key.isNotNull().onlyIf(log().reachesEveryKey()),
            Windows.number(
                    concat(
                        List.of(key, row.column(ChangeSteps.ORDER)),
                        onlyIf(log().reachesEveryKey(), KNOWN.isNull())),
                    List.of(KNOWN.not()))
                .gt(1));
  }

  private Statement count() {
    Expr key = Sql.name(ChangeSteps.KEY);
    Map<Variable, Expr> figures = new LinkedHashMap<>(Map.of(KEYS, Aggregates.countDistinct(key)));
    figures.put(STAYING, Aggregates.countIf(Condition.all(KNOWN, isKept())));
    if (inPlace) {
      figures.put(TWIN, Aggregates.min(Choices.only(CLASHES, key)));
    } else {
      figures.put(Variables.TIED, Aggregates.countIf(CLASHES));
      if (context.replay() != null) {
        figures.put(
            ApplyChanges.LOST_CHANGES,
            Aggregates.countIf(Condition.all(GONE, isKept(), ENDED.not().onlyIf(allowsCleanUp()))));
      }
      if (log().doubtsPositions()) {
        figures.put(
            Variables.REWOUND,
            Choices.ifNull(
                Choices.only(Variables.EVERY_KEY.holds().not(), Variables.REWOUND),
                Aggregates.min(
                    Choices.only(Sql.flag(ChangeDoubts.REWOUND), Sql.name(ChangeSteps.TIME)))));
      }
      if (log().doubtsSnapshots()) {
        figures.put(Variables.OUTLIVED, Aggregates.countIf(Sql.flag(ChangeDoubts.OUTLIVED)).gt(0));
      }
    }
    return Statement.of(
        Statement.setFrom(figures, From.named(LogDefinition.MERGED)),
        Statement.raiseIf(
                TWIN.isNotNull(),
                context.stopped("its source has had two rows at once with the key "),
                Texts.firstCharacters(TWIN, 200),
                ". Correct changes.key, or remove one of the rows. Once the lag has passed,"
                    + " run: "
                    + Replay.command(context.consumer()))
            .onlyIf(inPlace));
  }

  private Condition isKept() {
    return KEPT.onlyIf(table.plan().forgets());
  }

  Statement write() {
    Condition someGo = STAYING.lt(TouchedKeys.KNOWN);
    return Statement.of(
        Statement.comment(
            "If a remembered change goes, those of these keys are all written again. Otherwise only"
                + " the new ones are."),
        new Statement.Choice(
            touched.areAll(),
            Statement.of(Dml.truncate(table.name()), ChangeTable.SIZE.set(Sql.ZERO)),
            Statement.when(
                someGo,
                Dml.delete(From.table(table.name()), touched.haveChange()),
                ChangeTable.SIZE.set(ChangeTable.SIZE.minus(Sql.ROW_COUNT)))),
        table.insert(row, rows(), isWritten(Condition.any(touched.areAll(), someGo))));
  }

  /** True for a new change that is remembered, and for an earlier one while the condition holds. */
  Condition isWritten(Condition again) {
    return Condition.all(
        isKept(),
        KNOWN
            .isNotNull()
            .noted("The deletes that a truncate gives are not remembered.")
            .onlyIf(log().reachesEveryKey()),
        Condition.any(KNOWN.not(), again));
  }
}
