package dev.tidemark.internal.delivery.sink;

import static dev.tidemark.internal.value.Sequences.append;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.PartitionSet;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.Copies;
import dev.tidemark.internal.delivery.plan.KeyStore;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.rows.RowOutcome;
import dev.tidemark.internal.delivery.rows.RowSteps;
import dev.tidemark.internal.delivery.rows.StageBatch;
import dev.tidemark.internal.delivery.source.ReplayRange;
import dev.tidemark.internal.delivery.source.SourceOffsets;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Risk;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.query.DedupeSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Sets the batch's copies against the known ones, and writes the winners in place of the losers. It
 * reads the target only if a known copy is beaten, and then only that copy's partition.
 */
record Deduplicate(Copies copies, Delta delta) implements TargetOperator {
  private static final Variable BEATEN = Variables.count("beaten");

  /** The beaten copies that the target should have. */
  private static Variable promised(Winners winners) {
    return winners.hasRow().isAbsent() ? BEATEN : PromisedRows.COUNT;
  }

  private Context context() {
    return copies.context();
  }

  private KeyTable keys() {
    return new KeyTable(copies);
  }

  /**
   * The winners can serve as the rows that come if the target stores their values unchanged, which
   * saves staging them again.
   */
  private Winners winners() {
    BoundConsumer consumer = context().consumer();
    boolean areChange =
        !delta.columns().isEmpty()
            && !consumer.leavesRowsOut()
            && delta.columns().stream().allMatch(context().target()::hasStoredType)
            && Row.beside(consumer.source().columns())
                .equals(Row.beside(consumer.target().columns()));
    return new Winners(copies, areChange ? delta : null);
  }

  @Override
  public Operator memory() {
    return keys();
  }

  @Override
  public Statement recall() {
    return new EarlierCopies(copies).recall();
  }

  @Override
  public String story() {
    return "Of the copies with one "
        + copies.dedupe().key().stream().map(ColumnRef::toString).collect(joining(" and "))
        + ", the "
        + Text.lower(copies.dedupe().keep().name())
        + " wins.";
  }

  /**
   * The batch's own winners. One that fails {@code where} stays, since it can still beat a copy in
   * the target.
   */
  @Override
  public Statement batch() {
    Context context = context();
    RowSteps rows = RowSteps.passed(context, null);
    Map<String, Expr> helpers = copies.helpers(rows, copies.plan().inBatch());
    helpers.putAll(new KeySearch(copies).rank(part -> copies.inSource(part, rows)));
    Select batch;
    if (context.consumer().leavesRowsOut()) {
      rows.judge("winners", new EarlierCopies(copies).outcome(rows), copies.winner(rows));
      batch = rows.withHelpers(helpers, Condition.NONE, Condition.NONE);
    } else {
      batch = rows.withHelpers(helpers, Condition.NONE, copies.winner(rows));
    }
    return Statement.of(
        checkTies(),
        StageBatch.stage(context, Context.BATCH, batch),
        new Statement.Choice(
            Mode.CATCH_UP.holds(),
            Statement.require(
                hasKeyless().not(),
                "Rows without a key can't be matched. "
                    + (context.plan().replay() != null
                        ? "Run: " + Replay.command(context.consumer())
                        : "Add a consumer with a new target instead.")),
            context.replay() == null
                ? Statement.NOTHING
                : new KeysInRange(copies, context.replay()).narrowBatch()));
  }

  /**
   * Of copies that tie, the last is the one that was committed last, and a snapshot doesn't say
   * which that was.
   */
  private Statement checkTies() {
    Context context = context();
    BoundConsumer consumer = context.consumer();
    if (!copies.plan().dependsOnCommits()
        || consumer.spec().accepted().contains(Risk.UNORDERED_COPIES)) {
      return Statement.NOTHING;
    }
    RowSteps rows = RowSteps.passed(context, null);
    List<Expr> order = copies.order(rows);
    List<Expr> finer = append(order, Jsons.jsonOf(rows.asStored(context.plan().read())));
    Condition ties =
        Condition.all(
            DedupeSql.rank(copies.dedupe(), rows::stored, order).eq(1),
            DedupeSql.rank(copies.dedupe(), rows::stored, finer).gt(1));
    return Statement.when(
        consumer.backfills()
            ? Condition.any(SourceOffsets.of(context).backfills(), context.redelivers())
            : Mode.CALL.holdsNot(),
        Statement.require(
            Condition.exists(
                    rows.select(List.of(Sql.ONE))
                        .where(DedupeSql.hasKey(copies.dedupe(), rows::stored))
                        .qualify(ties))
                .not(),
            context.stopped(
                "its source has different copies of a key, and nothing in them says which is the"
                    + " last. Give dedupe an order_by that tells them apart; or, if any copy will"
                    + " do, write accept: [unordered_copies].")));
  }

  private Condition hasKeyless() {
    Row batch = context().as().batch();
    return Condition.exists(
        batch.of(Context.BATCH),
        DedupeSql.keyless(copies.dedupe(), copies.keyInBatch(batch)),
        RowOutcome.isDelivered(context()));
  }

  @Override
  public Statement stage() {
    return new KeySearch(copies).stage();
  }

  @Override
  public Statement apply() {
    Context context = context();
    KeyTable keys = keys();
    Winners winners = winners();
    Target target = context.target();
    Row winner = context.as().winner();

    Condition beaten =
        Condition.all(inBeatenPlaces(), winners.beat(copies.keyInTarget(target.row())));
    Statement change =
        winners.areChange()
            ? Statement.NOTHING
            : delta.ifNeeded(
                context.isLarge(),
                delta.stage(
                    Sql.ONE,
                    target.asStored(winner, delta.columns()),
                    winners.rows(),
                    winners.areDelivered()));
    Statement losers =
        Statement.of(
            findMovedRows(winners),
            delta.ifNeeded(context.isLarge(), delta.addRemoved(target.row(), beaten)));
    // A table of its own is staged later, and a replay stages another.
    boolean atOnce = winners.areChange() || delta.columns().isEmpty();
    return Statement.of(
        Statement.section(
            "Compare the batch with the copies in " + keys.name().brief() + ".",
            keys.mend(),
            Statement.when(
                Variables.BUSY.holds(),
                forget(),
                new CopiesAcrossShards(copies).note(),
                winners.stage(keys.rows()),
                winners.tally(),
                addKeys(winners, losers.onlyIf(atOnce)))),
        new WriteTarget(context, delta)
            .of(
                replay -> differences(replay, winners),
                winners.areChange(),
                Statement.of(change, Statement.when(BEATEN.isPositive(), losers).onlyIf(!atOnce)),
                slice ->
                    Statement.of(
                        Statement.when(
                            BEATEN.isPositive(),
                            Dml.delete(
                                target.rows(),
                                beaten,
                                slice.apply(Row.BARE),
                                target.losesNothing()),
                            Variables.REMOVED.add(Sql.ROW_COUNT)),
                        target.explained(
                            Statement.of(
                                target.insert(
                                    winners.rows(), winners.areDelivered(), slice.apply(Row.BARE)),
                                Variables.WRITTEN.add(Sql.ROW_COUNT))))));
  }

  /** A key that is forgotten has no rival, so its row is delivered again. */
  private Statement forget() {
    Context context = context();
    Target target = context.target();
    KeyTable keys = keys();
    Condition isMissing =
        copies
            .isAmong(
                copies.keyInKeys(context.as().known()),
                target.rows(),
                copies.keyInTarget(target.row()),
                target.everything())
            .isNotTrue();
    return new Statement.Choice(
        Mode.CATCH_UP.holds(),
        Statement.of(
            Statement.comment("A row that the target has lost is delivered again."),
            Dml.delete(keys.rows(), keys.hasRow(), isMissing)),
        context.inReplay(
            replay -> Dml.delete(keys.rows(), new KeysInRange(copies, replay).areForgotten())));
  }

  /** Counting is free, so a commit whose keys are all new never looks for beaten copies. */
  private Statement addKeys(Winners winners, Statement losers) {
    KeyTable keys = keys();
    Column place = context().consumer().place();
    Map<Variable, Expr> figures = new LinkedHashMap<>(Map.of(BEATEN, Aggregates.countRows()));

    if (place != null) {
      figures.putAll(spanning(place, Sql.name(KeyStore.PLACE)));
      if (!winners.hasRow().isAbsent()) {
        figures.put(promised(winners), Aggregates.countIf(winners.hasRow()));
      }
    }
    return Statement.of(
        keys.add(winners, winners.beatNone()),
        Statement.comment(
            "Those were the new keys. If that was not every winner, some may have beaten a known"
                + " copy."),
        BEATEN.set(Aggregates.rowsOf(From.named(winners.table())).minus(Sql.ROW_COUNT)),
        Statement.when(BEATEN.isPositive(), Statement.setFrom(figures, winners.beatenCopies())),
        Statement.when(
            BEATEN.isPositive(),
            Dml.delete(keys.rows(), winners.beat(copies.keyInKeys(context().as().known()))),
            keys.add(winners, winners.beatAny()),
            losers));
  }

  /** Whole numbers could be too many for a variable, so they get only the range. */
  private static Map<Variable, Expr> spanning(Column place, Expr value) {
    return place.kind().isCalendar()
        ? places(place).spanning(value, Times.day(value, place.kind()))
        : places(place).spanning(value);
  }

  private Statement findMovedRows(Winners winners) {
    Target target = context().target();
    Column place = context().consumer().place();
    if (place == null) {
      return Statement.NOTHING;
    }
    Function<ColumnRef, Expr> key = copies.keyInTarget(target.row());
    Expr found =
        context().consumer().unnest() == null
            ? Aggregates.countRows()
            : Aggregates.countDistinct(
                Jsons.shortDigest(copies.dedupe().key().stream().map(key).toList()));
    return Statement.when(
        Select.of(found.lt(promised(winners)))
            .from(target.rows())
            .where(inBeatenPlaces(), winners.beat(key))
            .value()
            .holds(),
        Statement.comment("A row may have been moved by hand, so the whole target is searched."),
        Statement.setFrom(
            spanning(place, Sql.name(place.name())),
            target.rows(),
            target.everything(),
            winners.beat(key)));
  }

  private static PartitionSet places(Column place) {
    return PartitionSet.named("place", place.kind(), TypeKind.DATE);
  }

  private Condition inBeatenPlaces() {
    Column place = context().consumer().place();
    if (place == null) {
      return context().target().everything();
    }
    Expr column = Sql.name(place.name());
    return place.kind().isCalendar()
        ? places(place).holdsOrIsNull(column, Times.day(column, place.kind()))
        : places(place).inRangeOrIsNull(column);
  }

  /** It can't mend the table of keys, so it reads what that would hold. */
  @Override
  public Statement preview(Replay replay) {
    Winners winners = new Winners(copies, null);
    return Statement.of(
        winners.stage(keys().asMended(new KeysInRange(copies, replay).areForgotten().isNotTrue())),
        differences(replay, winners));
  }

  /**
   * The winners with a key are those that matter to the range. The rows without one are all
   * compared.
   */
  private Statement differences(Replay replay, Winners winners) {
    Target target = context().target();
    ReplayRange range = new ReplayRange(context(), replay);
    Function<ColumnRef, Expr> key = copies.keyInTarget(target.row());
    Condition always =
        Condition.any(
            Condition.all(range.holds(Row.BARE), new KeysInRange(copies, replay).isUnspared(key)),
            DedupeSql.keyless(copies.dedupe(), key));
    Condition hasWinner = winners.have(key, Condition.NONE);
    // BigQuery can't make a join of a correlated subquery after OR.
    List<Condition> stored =
        copies.plan().identity().key().size() == 1 || copies.dedupe().key().size() == 1
            ? List.of(Condition.all(target.everything(), Condition.any(always, hasWinner)))
            : List.of(
                Condition.all(target.everything(), always),
                Condition.all(target.everything(), always.isNotTrue(), hasWinner));
    return new Differences(context(), replay, delta)
        .stage(
            winners.table(),
            winners.areDelivered(),
            replay.time() == null ? List.of(target.everything()) : stored,
            row ->
                Condition.any(
                    range.corrects(row),
                    DedupeSql.hasKey(copies.dedupe(), copies.keyInTarget(row))));
  }
}
