package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.query.DedupeSql;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import java.util.List;
import java.util.function.Function;

/**
 * Sets the copies of a snapshot against all that the table of keys knows, and writes the winners in
 * place of the losers. It serves replays and catch-ups, and {@link CallContest} serves calls.
 */
final class CopyContest {
  static final String WINNERS = "tidemark_winners";

  private final Rivals rivals;
  private final BoundConsumer consumer;
  private final KeyTable keys;
  private final CopyValues values;
  private final Aliases as;
  private final Scope scope;
  private final Target target;

  CopyContest(Rivals rivals) {
    this.rivals = rivals;
    this.consumer = rivals.consumer;
    this.keys = rivals.keys;
    this.values = keys.values;
    this.as = keys.aliases;
    this.scope = rivals.scope;
    this.target = new Target(consumer);
  }

  Statement statements(List<Column> wanted) {
    Replay replay = scope instanceof Scope.Range range ? range.replay() : null;
    return Statement.of(
        rivals.section(
            List.of(),
            Statement.of(
                replay == null ? forgetMissingRows() : Statement.NOTHING, settle(keys.rows()))),
        replay == null ? Statement.NOTHING : differences(replay),
        rivals.writingSection(
            Statement.of(
                replay == null ? replaceAnywhere(wanted) : revise(replay),
                keys.add(WINNERS, as.winner(), rivals.delivered, Condition.NONE),
                rivals.tally(WINNERS),
                keys.record())));
  }

  /** It can't fill a stale table of keys, so it reads what that would hold. */
  Statement preview(Replay replay) {
    Erasing erasing = Erasing.of(consumer);
    From known =
        erasing == null
            ? keys.asRefilled()
            : as.known()
                .of(
                    Select.of(Sql.STAR)
                        .from(keys.asRefilled())
                        .where(keys.isErased(erasing).isNotTrue())
                        .rows());
    return Statement.of(settle(known), differences(replay));
  }

  private Statement settle(From known) {
    return Statement.of(
        rivals.stage(known, List.of()),
        new Statement.Stage(
            WINNERS,
            Select.of(Sql.STAR)
                .from(keys.batch())
                .where(hasRival(Rivals.STANDS, values.keyInBatch(as.batch())).not())));
  }

  /**
   * The winners with a key are those that matter to the range. The rows without one are all
   * compared.
   */
  private Statement differences(Replay replay) {
    Function<ColumnRef, Expr> key = values.keyInTarget(as.target());
    Condition always =
        Condition.any(
            Condition.all(
                replay.holds(as.target()), new SparedKeys(consumer, values, scope).lack(key)),
            DedupeSql.keyless(values.dedupe, key));
    return new Differences(replay)
        .stage(
            added(),
            replay.time() == null
                ? List.of(target.everything())
                : List.of(
                    Condition.all(target.everything(), always),
                    Condition.all(target.everything(), always.isNotTrue(), isBeaten(key))),
            row ->
                Condition.any(
                    replay.corrects(row),
                    DedupeSql.hasKey(values.dedupe, values.keyInTarget(row))));
  }

  private Statement revise(Replay replay) {
    return Statement.of(
        new Revision(replay).statements(),
        keys.delete(
            rivals.isDeliveredIn(replay),
            replay.covers(values.keyInKeys(as.known())),
            new SparedKeys(consumer, values, scope).lack(values.keyInKeys(as.known()))),
        keys.delete(isBeaten(values.keyInKeys(as.known()))));
  }

  private Target.Addition added() {
    return new Target.Addition(WINNERS, as.winner(), rivals.delivered);
  }

  private Statement forgetMissingRows() {
    return Statement.of(
        Statement.comment("A row that the target has lost is delivered again."),
        keys.delete(
            rivals.wasDelivered(),
            consumer.retention() == null || target.place() == null
                ? Condition.NONE
                : target.hasExpired(as.known().column(KeyTable.PLACE)).isNotTrue(),
            Condition.exists(
                    target.rows(),
                    target.everything(),
                    rivals.sameKey(values.keyInTarget(as.target()), values.keyInKeys(as.known())))
                .not()));
  }

  private Condition isBeaten(Function<ColumnRef, Expr> key) {
    return hasRival(Rivals.STANDS.not(), key);
  }

  private Condition hasRival(Condition outcome, Function<ColumnRef, Expr> key) {
    return Condition.exists(
        as.rival().of(Rivals.TABLE),
        Condition.all(outcome, rivals.sameKey(values.keyInKeys(as.rival()), key)));
  }

  /** A catch-up can't trust that each row is where a call put it. */
  private Statement replaceAnywhere(List<Column> wanted) {
    Condition beaten =
        Condition.all(target.everything(), isBeaten(values.keyInTarget(as.target())));
    return Statement.of(
        target.stageChange(added(), beaten, wanted),
        keys.delete(isBeaten(values.keyInKeys(as.known()))),
        target.inSlices(
            place ->
                target
                    .placesOf(added(), place)
                    .unionAll(Select.of(Sql.name(KeyTable.PLACE)).from(From.named(Rivals.TABLE))),
            slice ->
                Statement.of(
                    target.delete(beaten, slice),
                    Variables.REMOVED.add(Sql.ROW_COUNT),
                    target.insert(added(), slice))));
  }
}
