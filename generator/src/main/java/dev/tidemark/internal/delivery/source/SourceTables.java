package dev.tidemark.internal.delivery.source;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Select;
import java.util.List;
import java.util.function.Function;

/** Where a consumer's rows come from: one table, or the members of a union. */
public sealed interface SourceTables permits OneTable, MemberTables {
  static SourceTables of(BoundConsumer consumer) {
    return consumer.members().isEmpty() ? new OneTable(consumer) : new MemberTables(consumer);
  }

  /**
   * Rows to select from, under {@link SourceRows#row}.
   *
   * @param filter what the query's WHERE must have
   * @param column gives a column by its name, and also a pseudo-column that was asked for like one
   */
  record Reading(From rows, Condition filter, Function<String, Expr> column) {
    public Select select(List<Expr> values, Condition... chosen) {
      return Select.of(values).from(rows).where(filter, Condition.all(chosen));
    }

    Expr count(Condition... chosen) {
      return Aggregates.rowsOf(rows, filter, Condition.all(chosen));
    }
  }

  /**
   * The declared columns of the rows just before the end of the commit, or as they are now. The
   * condition is on the partition column.
   */
  Reading snapshot(boolean atEnd, List<Column> columns, Condition partitions);

  /**
   * The rows at the moment just before a time, of the tables that have been delivered from so far.
   */
  Reading past(Expr time, Expr moment, List<Column> columns, Condition partitions);

  /** The rows that those tables were given in {@code [start, end)}. */
  Reading appended(Expr start, Expr end, List<Column> columns, Condition partitions);

  /** The rows of a call's window. */
  Reading window(List<Column> columns);

  /** Passes a column of a reading on. */
  Expr select(Column column);

  /** Those of the columns by which a new row is compared with a lost one. */
  List<Column> telling(List<Column> read);

  /** The columns that say which table a row is from. */
  List<ColumnRef> labels();
}
