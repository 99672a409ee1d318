package dev.tidemark.internal.delivery.sink;

import static dev.tidemark.internal.value.Sequences.append;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.LogDefinition;
import dev.tidemark.internal.delivery.definition.StoredChanges;
import dev.tidemark.internal.delivery.plan.ChangeLogPlan;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.source.ReplayRange;
import dev.tidemark.internal.delivery.source.SourceRows;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.Partition;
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
import java.util.function.Predicate;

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

  /** Stages and counts {@link LogDefinition#MERGED}, and writes nothing. */
  Statement stage() {
    Steps steps = together();
    new LogDefinition(context).addComputed(steps);
    ChangeSteps changes = new ChangeSteps(context.source(), steps);
    changes.mark();
    if (inPlace) {
      netOut(steps);
    } else {
      leaveOutCopies(steps, changes);
    }
    changes.number();
    List<Expr> columns = new ArrayList<>(List.of(row.all(), clashes(changes).as(CLASHES)));
    if (table.plan().forgets()) {
      columns.add(
          changes
              .stillCounts()
              .noted("Whatever comes later, only these changes can still decide the key's row.")
              .as(KEPT));
    }
    return Statement.of(
        touched.find(),
        new Revalidation(table).stage(),
        steps.last(columns).into(LogDefinition.MERGED),
        touched.shortlist(row, rows()),
        count());
  }

  private From rows() {
    return row.of(LogDefinition.MERGED);
  }

  private Steps together() {
    Predicate<String> carried = name -> !name.equals(ChangeLogPlan.HASH);
    List<Expr> known = new ArrayList<>(new StoredChanges(table.plan()).read(row, carried));
    known.addAll(
        List.of(
            row.column(Partition.PSEUDO_COLUMN).as(ChangeTable.FILED), Condition.TRUE.as(KNOWN)));
    List<Expr> fresh =
        new ArrayList<>(
            row.columns(
                append(table.names().stream().filter(carried).toList(), ChangeTable.FILED)));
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
                .where(touched.haveChange(), new Revalidation(table).passes(row))
                .unionAll(Select.of(fresh).from(row.of(Context.BATCH))));
    if (inPlace) {
      Expr stored =
          Jsons.jsonOf(
              context.source().table().columns().stream()
                  .map(column -> row.column(column.name()))
                  .toList());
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
    Condition stays = anyIsFresh(ChangeSteps.KEY, ChangeSteps.ORDER).not();
    if (context.replay() != null) {
      steps.add("traced", steps.passing(touched.isLost(row).as(GONE)));
      stays =
          Choices.choose(
                  Mode.REPLAY.holds(),
                  Condition.any(
                      isCovered().not(), Condition.all(GONE, ReplayRange.ALLOW_FEWER.isNotTrue())),
                  stays)
              .holds();
    }
    keep(
        steps,
        "standing",
        "When the whole source is read, its changes replace the remembered ones of the same order.",
        Condition.any(
            Variables.EVERY_KEY.holds().not(),
            anyIsFresh(ChangeSteps.KEY, ChangeSteps.STORED),
            stays));
    List<Expr> order = new ArrayList<>(changes.byArrival());
    order.addAll(List.of(KNOWN.not(), row.column(Appends.COMMITTED_AT).nullsLast(false)));
    keep(
        steps,
        "different",
        "Identical changes count once.",
        Windows.number(
                row.columns(
                    List.of(
                        ChangeSteps.KEY,
                        ChangeSteps.ORDER,
                        ChangeSteps.DELETED,
                        ChangeSteps.CONTENT)),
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
            Times.justBefore(Variables.END).as(ChangeSteps.ORDER));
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
            Windows.number(List.of(key, row.column(ChangeSteps.ORDER)), List.of(KNOWN.not()))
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
            ApplyChanges.LOST_CHANGES, Aggregates.countIf(Condition.all(GONE, isCovered())));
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
            Variables.EVERY_KEY.holds(),
            Statement.of(Dml.truncate(table.name()), ChangeTable.SIZE.set(Sql.ZERO)),
            Statement.when(
                someGo,
                Dml.delete(From.table(table.name()), touched.haveChange()),
                ChangeTable.SIZE.set(ChangeTable.SIZE.minus(Sql.ROW_COUNT)))),
        table.insert(
            row,
            rows(),
            isKept(),
            Condition.any(KNOWN.not(), Variables.EVERY_KEY.holds(), someGo)));
  }
}
