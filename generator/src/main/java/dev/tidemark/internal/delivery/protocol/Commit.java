package dev.tidemark.internal.delivery.protocol;

import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.State;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.Watermark;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Variable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Runs operators, so that the watermark and all that they write change together or not at all. Of
 * two scripts that race, only one finds the watermark as it read it.
 */
public final class Commit {
  private final Context context;
  private final List<Operator> operators;
  private final State state;

  public Commit(Context context, List<Operator> operators) {
    this.context = context;
    this.operators = operators;
    this.state = State.of(operators);
  }

  private Statement each(Function<Operator, Statement> phase) {
    return Statement.of(operators.stream().map(phase).toList());
  }

  /** Reads the watermark's row, and starts each operator. */
  public Statement open() {
    Map<Variable, Expr> reads =
        new LinkedHashMap<>(Map.of(Variables.WATERMARK, Sql.name(Watermark.COLUMN)));
    reads.put(Variables.REPLAYED, Sql.name(Watermark.REPLAYED_AT));
    reads.put(Variables.NEXT_REPLAYED, Sql.name(Watermark.REPLAYED_AT));
    reads.putAll(state.reads);
    return Statement.of(Statement.setFrom(reads, context.watermark()), each(Operator::start));
  }

  /**
   * One commit for each window of commit time. A script without a window has no start, and commits
   * once.
   *
   * @param phase what the operators write with
   */
  public Statement everyWindow(Function<Operator, Statement> phase) {
    Map<Variable, Expr> next = new LinkedHashMap<>(Map.of(Variables.WATERMARK, Variables.END));
    next.put(Variables.START, Variables.END);
    next.putAll(state.next);
    return Statement.of(
        open(),
        new Statement.Loop(
            Variables.START.lt(Variables.STOP).isNotFalse(),
            Statement.of(once(phase), Statement.setAll(next))),
        each(Operator::finish));
  }

  /** Stages, writes in one transaction, and drops the temporary tables. */
  public Statement once(Function<Operator, Statement> phase) {

    Map<String, Expr> writes = new LinkedHashMap<>(Map.of(Watermark.COLUMN, Variables.END));
    writes.put(Watermark.REPLAYED_AT, Variables.NEXT_REPLAYED);
    writes.putAll(state.writes);
    Statement transaction =
        new Statement.Transaction(
            Statement.of(
                Statement.section(
                    "Check that the tables are as the last commit left them.",
                    each(Operator::inspect),
                    Statement.when(
                        Condition.any(state.doubts),
                        Statement.comment(
                            "There may be much to do, so the watermark is held now, and the loser"
                                + " of a race stops early."),
                        claim(Map.of(Watermark.COLUMN, Sql.name(Watermark.COLUMN))))),
                each(phase),
                Statement.section(
                    "Claim the watermark, which only one of two racing scripts can, and commit"
                        + " everything or nothing.",
                    Statement.when(
                        Condition.any(prepend(Variables.BUSY.holds(), state.mends)),
                        Statement.setAll(state.recounts)),
                    each(Operator::record),
                    claim(writes),
                    each(Operator::report))),
            Condition.any(
                Variables.BUSY.holds(),
                Variables.INTACT.holds().not().onlyIf(context.plan().viewState() != null)));
    Statement onFailure = each(Operator::onFailure);
    Statement commit =
        new Statement.Block(
            Statement.of(
                each(Operator::stage),
                onFailure.isNothing()
                    ? transaction
                    : new Statement.Handled(transaction, onFailure)),
            state.lasting);
    Statement onAnyFailure = each(Operator::onAnyFailure);
    return onAnyFailure.isNothing() ? commit : new Statement.Handled(commit, onAnyFailure);
  }

  /** A replay leaves the watermark as it is, so its own trace must be unchanged too. */
  private Statement claim(Map<String, Expr> values) {
    return Statement.of(
        Dml.update(
            context.watermark(),
            values,
            Sql.name(Watermark.COLUMN).isSame(Variables.WATERMARK),
            Sql.name(Watermark.REPLAYED_AT).isSame(Variables.REPLAYED)),
        Statement.raiseIf(
            Sql.ROW_COUNT.isDistinctFrom(Sql.ONE),
            context.stopped("another call moved the watermark first. No row was written twice.")));
  }
}
