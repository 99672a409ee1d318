package dev.tidemark.internal.delivery.audit;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Span;
import dev.tidemark.internal.model.Basis;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Function;

/**
 * The rows that an audit works a summary out from. They are the definition's where those are
 * judged, so that a fault of the basis is not laid at the summary's door, and the stored ones
 * elsewhere.
 *
 * @param expected the temporary table of the definition's rows
 * @param defined the columns that it has; none if there is no such table
 */
record AuditedBasis(
    Basis basis, String expected, List<Column> defined, Function<Row, Condition> isJudged) {
  From rows(Row row, List<Column> read, Condition inReach) {
    List<Expr> inputs = Sql.names(read.stream().map(Column::name).toList());
    boolean byDefinition = defined.containsAll(read) && read.stream().noneMatch(Column::collates);
    Condition judged = isJudged.apply(row);
    Select fromDefinition = Select.of(inputs).from(row.of(expected));
    Select stored =
        Select.of(inputs)
            .from(row.of(basis.table().name()))
            .where(inReach, byDefinition ? judged.isNotTrue() : Condition.NONE);
    return row.of(
        (!byDefinition
                ? stored
                : judged.isAbsent() ? fromDefinition : fromDefinition.unionAll(stored))
            .rows());
  }

  /** Sets the span to the partitions of these times, both included. An end that is NULL is open. */
  Statement setReach(Expr first, Expr last) {
    if (!basis.isPartitionedByTime()) {
      return Statement.NOTHING;
    }
    Span reach = reach();
    Function<Expr, Expr> stored =
        time -> (reach.kind() == TypeKind.DATE ? Times.safeDate(time, basis.zone()) : time);
    return reach.setOrOpen(stored.apply(first), stored.apply(last));
  }

  private Span reach() {
    TypeKind kind = requireNonNull(basis.table().partition()).kind();
    return Span.named(kind == TypeKind.TIMESTAMP ? "reach" : "reach_in_days", kind);
  }

  /**
   * In a zone other than UTC, a time on the first or last day of the calendar can have no period.
   */
  Condition isInReach(Row row) {
    if (!basis.isPartitionedByTime()) {
      return everyRow(row);
    }
    Span reach = reach();
    Expr column = row.column(requireNonNull(basis.table().partition()).columnName());
    return Condition.any(
        reach.holdsOrIsNull(column),
        basis.zone().equals(Zone.UTC)
            ? Condition.NONE
            : Condition.any(
                column.lt(Times.literal(LocalDate.of(1, 1, 2), reach.kind())),
                column.ge(Times.literal(LocalDate.of(9999, 12, 31), reach.kind()))));
  }

  Condition everyRow(Row row) {
    return PartitionSql.ifRequired(basis.table(), row);
  }
}
