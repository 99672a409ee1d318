package dev.tidemark.internal.delivery.rows;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.State;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.plan.Watches;
import dev.tidemark.internal.delivery.source.ReplayRange;
import dev.tidemark.internal.delivery.source.SourceRows;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Variable;
import java.util.List;
import java.util.Set;

/**
 * Notices that a key has left the list while the source still has its rows. A call does not bring
 * those back, since an emptied list must not undo every erasure, so it says that a replay is due.
 */
public record Unlisting(Context context, Erasure erasure) implements Operator {
  /** The moment as of which the last commit read the list. */
  private static final Variable BEFORE = Variables.time("looked_up_before");

  private static final Variable FOUND = Variables.flag("unlisted");
  private static final String KEYS = "tidemark_former_keys";

  /**
   * BigQuery's words for a moment that a table can't be read at, or at which it lacked the column.
   */
  private static final String NO_PAST = "(?i)snapshot time|time travel|not found";

  @Override
  public void declare(State state) {
    state.reads.put(BEFORE, Sql.name(Watches.LOOKED_UP_AT));
  }

  /**
   * A replay records the list as seen, so one of a range would leave the key's other rows missing
   * without a word.
   */
  @Override
  public Statement start() {
    ColumnRef key = erasure.key();
    Row listed = new Row("listed");
    Expr value = listed.column(key.column().name());
    From keys = listed.of(KEYS);
    SourceRows source = SourceRows.of(context);
    Steps steps =
        RowFlags.of(context)
            .withComputed(source.current(true, source.everything()), Set.of(key.root()));
    boolean hasRanges = context.replay() != null && requireNonNull(context.replay()).time() != null;
    return Statement.of(
        FOUND.set(Condition.FALSE),
        Statement.when(
            Condition.all(
                Variables.ERASING.holds(),
                BEFORE.isNotNull(),
                Condition.any(Mode.CALL.holds(), ReplayRange.ALL.holds().not().onlyIf(hasRanges))),
            Statement.comment(
                "See whether a key has left the list while the source has its rows. A list that is"
                    + " new has no past to compare with."),
            new Statement.Block(
                new Statement.Attempt(
                    Statement.of(
                        Select.of(value).from(From.asOf(erasure.list(), listed, BEFORE)).into(KEYS),
                        Dml.delete(keys, Condition.any(value.isNull(), context.isErased(value))),
                        Statement.when(
                            Condition.exists(keys),
                            FOUND.set(
                                steps.any(
                                    steps.row().column(key).isIn(Select.of(value).from(keys)))))),
                    NO_PAST),
                List.of()),
            Statement.require(
                    Condition.any(Mode.CALL.holds(), FOUND.holds().not()),
                    Replay.REFUSED
                        + "a key has left "
                        + erasure.list().brief()
                        + ", and its rows can lie outside the range. List it again, or run: "
                        + Replay.command(context.consumer()))
                .onlyIf(hasRanges)));
  }

  @Override
  public Statement finish() {
    BoundConsumer consumer = context.consumer();
    return Statement.raiseIf(
        FOUND.holds(),
        consumer.address()
            + " delivered its new rows, but a key has left "
            + erasure.list().brief()
            + ", so the views show its rows again.",
        " List it again, or delete those rows from the source.",
        context.plan().replay() != null
            ? " Or, to deliver them again, run: " + Replay.command(consumer)
            : " They are not delivered again.");
  }
}
