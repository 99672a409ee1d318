package dev.tidemark.internal.sql;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.syntax.Identifiers;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The alias of what a query reads, and through it the columns. */
public record Row(String alias) {
  /** The alias that the user's own SQL may use. */
  public static final Row T = new Row("t");

  /** For the only table in reach, whose columns need no alias. */
  public static final Row BARE = new Row("");

  /** A column called t would hide the alias t, so beside one the alias is a reserved name. */
  public static Row beside(List<Column> columns) {
    return Column.find(columns, "t") == null ? T : new Row("tidemark_row");
  }

  public From of(From source) {
    return alias.isEmpty() ? source : source.as(alias);
  }

  public From of(ObjectName table) {
    return of(From.table(table));
  }

  /** A step of the same query, or a temporary table. */
  public From of(String table) {
    return of(From.named(table));
  }

  private String prefix() {
    return alias.isEmpty() ? "" : alias.concat(".");
  }

  public Expr column(String name) {
    return Expr.of(prefix().concat(Identifiers.quote(name)));
  }

  public Expr column(ColumnRef column) {
    Expr value = column(column.root());
    for (String field : column.path().subList(1, column.path().size())) {
      value = value.field(field);
    }
    return value;
  }

  public List<Expr> columns(List<String> names) {
    return names.stream().map(this::column).toList();
  }

  public Expr all() {
    return Expr.of(prefix(), "*");
  }

  public Expr allExcept(Collection<String> names) {
    return names.isEmpty()
        ? all()
        : Expr.of(all(), " EXCEPT (", Doc.list(Sql.names(List.copyOf(names))), ")");
  }

  /** Every column, with these named values in place of their namesakes. */
  public Expr allReplacing(List<Expr> values) {
    return Expr.of(all(), " REPLACE (", Doc.list(values), ")");
  }

  /** The whole row as one value. */
  public Expr whole() {
    return Expr.of(alias);
  }

  /** An item of a select list. Without a value, the row's own column of that name is passed on. */
  public Expr select(String name, @Nullable Expr value) {
    Expr own = column(name);
    return value == null || value.equals(own) ? own : value.as(name);
  }

  /**
   * Passes a column on. A STRUCT is rebuilt from its declared fields, so that fields the table
   * gains change nothing.
   */
  public Expr declared(Column column) {
    return select(column.name(), Structs.reshaped(this, column, column));
  }
}
