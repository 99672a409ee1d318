package dev.tidemark.internal.delivery.definition;

import static dev.tidemark.internal.value.Sequences.append;

import dev.tidemark.internal.delivery.plan.ChangeLogPlan;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The rows of the table in which the consumer of a change log remembers its changes. */
public record StoredChanges(ChangeLogPlan plan) {
  public ObjectName name() {
    return plan.table().name();
  }

  /** Some of its columns. A STRUCT has only its declared fields. */
  public List<Expr> read(Row row, Predicate<String> wanted) {
    return plan.table().columns().stream()
        .filter(column -> wanted.test(column.name()))
        .map(row::declared)
        .toList();
  }

  /** The source's columns, and the commit time. */
  public List<Expr> asStaged(Row row) {
    return append(
        read(row, name -> plan.consumer().source().table().column(name) != null),
        row.column(Appends.COMMITTED_AT));
  }

  /** Its rows as a snapshot of the source has them. */
  public Select asSource(Condition chosen) {
    Row row = Row.beside(plan.consumer().source().columns());
    List<Expr> columns = new ArrayList<>(asStaged(row));
    if (plan.log().isInPlace()) {
      columns.add(row.column(ChangeSteps.SIGN));
    }
    return Select.of(columns).from(row.of(name())).where(chosen, Traces.isTrace(plan, row).not());
  }
}
