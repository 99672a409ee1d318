package dev.tidemark.internal.delivery.sink;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.State;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.Watches;
import dev.tidemark.internal.delivery.rows.SetAside;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Variable;
import java.util.stream.Stream;

/**
 * Takes the rows of the listed keys out of the target and the rejected table, in the first commit
 * after the list has changed. It adds them to the change.
 */
public record Erase(Context context, Delta delta) implements Operator {
  private static final Variable ROWS = Variables.count("erasable");

  private Expr countRows() {
    return Stream.concat(
            Stream.of(context.consumer().target()), Stream.ofNullable(context.plan().rejected()))
        .map(Target::rowCount)
        .reduce(Expr::plus)
        .orElseThrow();
  }

  @Override
  public void declare(State state) {
    state.keep(ROWS, Watches.ERASABLE_COUNT);
  }

  @Override
  public Statement start() {
    return Statement.of(
        Statement.comment("A row that was put back by hand is erased again."),
        Variables.ERASING.set(
            Condition.any(Variables.ERASING.holds(), ROWS.isDistinctFrom(countRows()))));
  }

  @Override
  public Statement record() {
    return Statement.when(Variables.BUSY.holds(), ROWS.set(countRows()));
  }

  @Override
  public Statement apply() {
    Target target = context.target();
    Condition listed = Condition.all(target.everything(), context.isErased(target.row()));
    return Statement.section(
        "Erase the keys that " + context.source().erasureLists() + " lists, if it has changed.",
        Statement.when(
            Variables.ERASING.holds(),
            delta.addRemoved(target.row(), listed).onlyIf(!delta.views().isEmpty()),
            Dml.delete(target.rows(), listed),
            Variables.REMOVED.add(Sql.ROW_COUNT),
            context.plan().rejected() == null ? Statement.NOTHING : new SetAside(context).erase()));
  }
}
