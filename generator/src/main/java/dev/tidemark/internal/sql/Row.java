package dev.tidemark.internal.sql;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.syntax.Identifiers;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;

/** The alias of what a query reads, and through it the columns. */
public record Row(String alias) {
  /** The alias that the user's own SQL may use. */
  public static final Row T = new Row("t");

  /** A column called t would hide the alias t, so beside one the alias is a reserved name. */
  public static Row beside(List<Column> columns) {
    return Column.find(columns, "t") == null ? T : new Row("tidemark_row");
  }

  public Table<?> of(Table<?> source) {
    return source.as(DSL.unquotedName(alias));
  }

  public Field<Object> column(String name) {
    return column(name, Object.class);
  }

  public <T> Field<T> column(String name, Class<T> type) {
    return DSL.field(DSL.unquotedName(alias, Identifiers.quote(name)), type);
  }

  public Field<Object> column(ColumnRef column) {
    return column.isNested()
        ? Parts.of(Parts.ANY, Identifiers.column(alias, column))
        : column(column.root());
  }

  public Field<Instant> timestamp(String name) {
    return column(name, Instant.class);
  }

  /** Several columns, packed into as few lines of a select list as they fit. */
  public List<Field<?>> columns(List<String> names) {
    return Sql.packed(names.stream().map(name -> alias + "." + Identifiers.quote(name)).toList());
  }

  public Field<?> allExcept(Collection<String> names) {
    return Parts.of(
        Parts.ANY,
        alias + ".*" + (names.isEmpty() ? "" : " EXCEPT (" + Identifiers.list(names) + ")"));
  }

  /** Every column, with these named values in place of their namesakes. */
  public Field<?> allReplacing(List<Field<?>> values) {
    return Parts.lines(
        Parts.ANY, alias + ".* REPLACE (", values.stream().map(Parts::declared).toList(), ")");
  }

  /** The whole row as one value. */
  public Field<Object> whole() {
    return Parts.of(Parts.ANY, alias);
  }
}
