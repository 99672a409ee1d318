package dev.tidemark.internal.delivery.sink;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.prepend;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.delivery.core.Aliases;
import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.Copies;
import dev.tidemark.internal.delivery.plan.KeyStore;
import dev.tidemark.internal.delivery.rows.RowOutcome;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.sql.Windows;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The copies of a batch that no known copy beats.
 *
 * @param change the change that they serve as; null if they have a table of their own
 */
record Winners(Copies copies, @Nullable Delta change) {
  /** For each known copy that a winner beats, its place in the target. */
  private static final String BEATS = "tidemark_beats";

  private static final String RIVALS = "tidemark_rivals";
  private static final String STANDS = "tidemark_stands";
  private static final Condition HAS_ROW = Sql.flag("tidemark_has_row");

  private Context context() {
    return copies.context();
  }

  private Aliases as() {
    return context().as();
  }

  boolean areChange() {
    return change != null;
  }

  String table() {
    return change == null ? "tidemark_winners" : change.table();
  }

  From rows() {
    return as().winner().of(table());
  }

  /** True for those that go into the target. */
  Condition areDelivered() {
    return areChange() ? Delta.COMES : RowOutcome.isDelivered(context());
  }

  /**
   * A key has several known copies if an earlier search was too narrow. They stand or fall
   * together.
   *
   * @param known the loose keys, or rows that stand in for them
   */
  Statement stage(From known) {
    Row rival = as().rival();
    List<Expr> key = key();
    Column place = context().consumer().place();
    boolean canExpire = context().consumer().outlivesTarget() && place != null;
    Function<List<Expr>, Select> pairs =
        columns ->
            Select.of(concat(key, columns))
                .from(
                    known
                        .join(batch())
                        .on(
                            copies.sameKey(
                                copies.keyInKeys(as().known()), copies.keyInBatch(as().batch()))));
    Select byKey =
        canExpire
            ? Select.of(
                    concat(
                        key,
                        List.of(
                            Aggregates.any(Sql.flag(STANDS)).as(STANDS),
                            whereabouts(as().known().column(KeyStore.PLACE), HAS_ROW))))
                .from(as().known().of(RIVALS))
            : pairs
                .apply(
                    List.of(
                        verdict(Aggregates::any),
                        whereabouts(placeOfKnown(), new KeyTable(copies).hasRow())))
                .where(isFirstElement());
    Steps steps = Steps.from(rival, "rivals", byKey.groupBy(key.size()));
    List<Expr> columns = List.of(as().batch().all(), rival.column(BEATS));
    Statement winners =
        steps
            .select(change == null ? columns : change.signed(Sql.ONE, columns))
            .from(
                batch()
                    .leftJoin(steps.input())
                    .on(copies.sameKey(copies.keyInBatch(as().batch()), copies.keyInKeys(rival))))
            .where(rival.column(STANDS).isNotTrue())
            .into(table());
    if (!canExpire) {
      return winners;
    }
    Target target = context().target();
    Condition tooOld = Sql.flag("tidemark_too_old");
    Condition beaten =
        Condition.all(Sql.flag(STANDS).not(), target.hasExpired(Sql.name(KeyStore.PLACE)));
    return Statement.of(
        pairs
            .apply(
                List.of(
                    Choices.only(
                            new KeyTable(copies).wasDelivered(), requireNonNull(placeOfKnown()))
                        .as(KeyStore.PLACE),
                    new KeyTable(copies).hasRow().as(HAS_ROW),
                    verdict(wins -> Windows.any(wins, key)),
                    target
                        .hasExpired(target.asStored(as().batch(), requireNonNull(place)))
                        .as(tooOld)))
            .into(RIVALS),
        Statement.comment(
            "A row that has expired can't be taken out of its totals, so it stays in place of a"
                + " copy that is as old."),
        Statement.when(
            Mode.CALL.holds(),
            Statement.setFrom(
                Map.of(Variables.UNCOUNTED, Aggregates.countIf(beaten)), From.named(RIVALS))),
        Dml.update(From.named(RIVALS), Map.of(STANDS, Condition.TRUE), beaten, tooOld),
        winners);
  }

  private From batch() {
    return as().batch().of(Context.BATCH);
  }

  private List<Expr> key() {
    return copies.plan().identity().key().stream()
        .map(copies.keyInKeys(as().known()))
        .distinct()
        .toList();
  }

  /** One row of a key is enough to compare, and the others would each repeat its beaten copies. */
  private Condition isFirstElement() {
    return Condition.all(
        context().consumer().positions().stream()
            .map(position -> Choices.orZero(as().batch().column(position.name())).eq(0))
            .toList());
  }

  /** Null if nothing says. */
  private @Nullable Expr placeOfKnown() {
    Column place = context().consumer().place();
    return place == null ? null : as().known().column(copies.plan().holding(place));
  }

  private Expr whereabouts(@Nullable Expr place, Condition hasRow) {
    return Aggregates.arrayOf(
            Structs.of(
                prepend(
                    requireNonNullElse(place, Sql.NULL).as(KeyStore.PLACE),
                    hasRow().isAbsent() ? List.of() : List.of(hasRow.as(HAS_ROW)))))
        .as(BEATS);
  }

  /** For one of the {@link #beatenCopies}; no condition if the target has a row for each key. */
  Condition hasRow() {
    return HAS_ROW.onlyIf(
        context().consumer().place() != null && !new KeyTable(copies).hasRow().isAbsent());
  }

  private Expr verdict(Function<Expr, Condition> any) {
    return any.apply(new CopyOrder(copies).knownWins())
        .noted("True if the known copy wins, by the same order as above. The last case is a tie.")
        .as(STANDS);
  }

  /** Counts what has become of them. */
  Statement tally() {
    BoundConsumer consumer = context().consumer();
    return Statement.of(
        Variables.FILTERED
            .add(Select.of(Aggregates.countIf(RowOutcome.LEAVE_OUT.holds())).from(table()).value())
            .onlyIf(consumer.leavesRowsOut() && consumer.spec().log()),
        context().tally().countElements(table()));
  }

  Condition beatAny() {
    return Lists.length(Sql.name(BEATS)).gt(0);
  }

  Condition beatNone() {
    return beatAny().isNotTrue();
  }

  From beatenCopies() {
    return From.named(table()).crossJoin(From.unnest(Sql.name(BEATS)));
  }

  /** True if one of them has this key, and has beaten a known copy. */
  Condition beat(Function<ColumnRef, Expr> key) {
    return have(key, beatAny());
  }

  Condition have(Function<ColumnRef, Expr> key, Condition chosen) {
    return copies.isAmong(key, rows(), copies.keyInBatch(as().winner()), chosen);
  }
}
