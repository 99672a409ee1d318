package dev.tidemark.internal.delivery.sink;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.Copies;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.rows.RowOutcome;
import dev.tidemark.internal.delivery.source.ReplayRange;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.query.DedupeSql;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import java.util.Map;
import java.util.function.Function;

/**
 * The keys that a replay of a range delivers again. The whole source is read, since a key's copies
 * can lie anywhere.
 */
record KeysInRange(Copies copies, Replay replay) {
  /**
   * The keys that a repair with {@code start: now} leaves alone: their best copy lies outside its
   * range, and may be from before the start.
   */
  private static final String SPARED = "tidemark_spared";

  private Context context() {
    return copies.context();
  }

  private ReplayRange range() {
    return new ReplayRange(context(), replay);
  }

  /** Takes the other keys' winners out of the batch. */
  Statement narrowBatch() {
    if (replay.time() == null) {
      return Statement.NOTHING;
    }
    Context context = context();
    EarlierCopies earlier = new EarlierCopies(copies);
    Row row = context.as().batch();
    From batch = row.of(Context.BATCH);
    Function<ColumnRef, Expr> key = copies.keyInBatch(row);
    boolean revives = context.plan().watches().revives() && !context.consumer().leavesRowsOut();
    Condition isDue =
        Condition.any(
            range().corrects(Row.BARE),
            DedupeSql.keyless(copies.dedupe(), key),
            hasCopyInRange(key)
                .noted(
                    "A row that leaves the range gives way to its key's winner, wherever that"
                        + " lies.")
                .onlyIf(!replay.sparesEarlyRows()),
            revives
                ? earlier.hasErasedWinner(key).noted("So does an erased row.")
                : Condition.NONE);
    Statement narrow =
        !copies.plan().recallsSource()
            ? Dml.delete(batch, isDue.isNotTrue())
            : Statement.of(
                Dml.update(
                    batch,
                    Map.of(
                        RowOutcome.COLUMN,
                        earlier.ofEarlier(
                            key, each -> row.column(each.name()), RowOutcome.DELIVER.holds())),
                    isDue.isNotTrue()),
                Dml.delete(batch, RowOutcome.RECALL.holds(), Variables.EVERY_KEY.holds().not()));
    return Statement.when(
        Condition.all(
            Mode.REPLAY.holds(), ReplayRange.ALL.holds().not().onlyIf(!replay.sparesEarlyRows())),
        checkWinnersAreInRange(batch, row),
        revives ? earlier.stageErasedWinners() : Statement.NOTHING,
        narrow);
  }

  /**
   * A snapshot also holds the rows from before a {@code start: now}, which no one has asked for
   * outside the range.
   */
  private Statement checkWinnersAreInRange(From batch, Row row) {
    Function<ColumnRef, Expr> key = copies.keyInBatch(row);
    Condition liesOutside =
        Condition.all(range().corrects(Row.BARE).isNotTrue(), hasCopyInRange(key));
    if (replay.sparesEarlyRows()) {
      return Select.of(
              copies.plan().identity().key().stream()
                  .map(part -> key.apply(part).as(copies.plan().partOfKey(part).column().name()))
                  .toList())
          .from(batch)
          .where(liesOutside)
          .into(SPARED);
    }
    return Statement.require(
            Condition.exists(batch, liesOutside).not(),
            Replay.REFUSED
                + "a row of this range has a better copy outside it, which may be from before the"
                + " consumer started. To deliver that copy instead, widen the range.")
        .onlyIf(!context().consumer().backfills());
  }

  private Condition hasCopyInRange(Function<ColumnRef, Expr> key) {
    Target target = context().target();
    return copies.isAmong(
        key, target.rows(), copies.keyInTarget(target.row()), range().holds(Row.BARE));
  }

  Condition isUnspared(Function<ColumnRef, Expr> key) {
    Row spared = context().as().rival();
    return copies
        .isAmong(key, spared.of(SPARED), copies.keyInKeys(spared), Condition.NONE)
        .isNotTrue()
        .onlyIf(replay.sparesEarlyRows());
  }

  /**
   * For a row of the table of keys. A key that {@code where} left out has no place, and may be of a
   * row that the source has lost. So it is forgotten only where the replay is to agree with such a
   * loss.
   */
  Condition areForgotten() {
    KeyTable keys = new KeyTable(copies);
    Row known = context().as().known();
    return Condition.all(
        Condition.any(
            keys.hasRow(),
            Condition.all(
                    keys.wasDelivered().not(),
                    ReplayRange.ALL.holds(),
                    Condition.any(
                        ReplayRange.ALLOW_FEWER.holds(),
                        Variables.STOPPED.holds().onlyIf(context().plan().rewrites().looks())))
                .onlyIf(context().consumer().leavesRowsOut())),
        range()
            .holds(
                () ->
                    Sql.name(copies.plan().holding(requireNonNull(context().consumer().place())))),
        range().covers(copies.keyInKeys(known)),
        isUnspared(copies.keyInKeys(known)));
  }
}
