package dev.tidemark.internal.delivery.source;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import java.util.List;
import java.util.function.Function;

/** Where a consumer's rows come from: one table, the members of a union, or daily shards. */
public sealed interface SourceTables permits OneTable, MemberTables, ShardTables {
  /** A pseudo-column of our own: a table's whole row as JSON text, undeclared columns included. */
  String WHOLE_ROW = "tidemark_whole_row";

  static SourceTables of(BoundConsumer consumer) {
    Descriptor shards = consumer.shards();
    return shards != null
        ? new ShardTables(consumer, shards)
        : consumer.members().isEmpty() ? new OneTable(consumer) : new MemberTables(consumer);
  }

  /**
   * Rows to select from, under {@link SourceRows#row}.
   *
   * @param filter what the query's WHERE must have
   * @param column gives a column by its name, and also a pseudo-column that was asked for like one
   */
  record Reading(From rows, Condition filter, Function<String, Expr> column) {
    /** Rows that have the alias themselves, and so can give their {@link #WHOLE_ROW}. */
    static Reading of(From rows, Condition filter, Row row) {
      return new Reading(
          rows,
          filter,
          name -> name.equals(WHOLE_ROW) ? Jsons.json(row.whole()) : row.column(name));
    }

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

  /** The rows just before the window, of the tables that have been delivered from so far. */
  Reading before(List<Column> columns, Function<Descriptor, Condition> partitions);

  /** Their rows just before its end. */
  Reading after(List<Column> columns, Function<Descriptor, Condition> partitions);

  /** Those of {@link #before} while the condition holds, and else those of {@link #after}. */
  Reading either(
      Condition isBefore, List<Column> columns, Function<Descriptor, Condition> partitions);

  /**
   * The rows of an INFORMATION_SCHEMA view about the tables, with these columns and the {@link
   * #labels}.
   */
  Select describedIn(String view, List<Expr> columns, Condition... chosen);

  /** The rows that those tables were given in {@code [start, end)}. */
  Reading appended(Expr start, Expr end, List<Column> columns, Condition partitions);

  /** The rows of a call's window. */
  Reading window(List<Column> columns);

  /** Passes a column of a reading on. */
  Expr select(Column column);

  /** The columns that say which table a row is from. */
  List<ColumnRef> labels();

  /** The same as {@link #window}, for a script that knows only its start and its end. */
  default Reading committed(List<Column> columns) {
    return window(columns);
  }
}
