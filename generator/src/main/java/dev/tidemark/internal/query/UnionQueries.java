package dev.tidemark.internal.query;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The queries that put the objects of a union's members end to end. */
public final class UnionQueries {
  private UnionQueries() {}

  public static String ofViews(Union union, String suffix, int maxLength) {
    return fitted(union, member -> From.table(member.stem().withSuffix(suffix)), maxLength);
  }

  public static String between(Union union, int maxLength) {
    return fitted(
        union,
        member -> From.call(member.stem().routine("between"), EventQueries.START, EventQueries.END),
        maxLength);
  }

  /**
   * Naming each NULL helps a reviewer, but in a wide union that is most of the text, so there
   * BigQuery matches the columns by name.
   */
  private static String fitted(Union union, Function<Descriptor, From> object, int maxLength) {
    // The names alone can be too long, and the whole text would then take much memory.
    long names = union.columns().stream().mapToLong(column -> column.name().length()).sum();
    String readable =
        names * union.members().size() > maxLength ? null : render(union, object, true);
    return readable != null && readable.length() <= maxLength
        ? readable
        : render(union, object, false);
  }

  private static String render(Union union, Function<Descriptor, From> object, boolean namesNulls) {
    List<Column> columns = union.columns();
    List<Select> queries = new ArrayList<>();
    for (Descriptor member : union.members()) {
      Row row = Row.beside(columns);
      Map<String, Column> own = Column.index(Union.columnsOf(member));
      List<Expr> list = new ArrayList<>();
      list.add(row.select(Union.SOURCE_TABLE, Sql.string(Union.labelOf(member))));
      for (Column column : columns) {
        Column same = own.get(Text.lower(column.name()));
        if (same == null && namesNulls) { // Some other query gives each NULL its type.
          list.add(row.select(column.name(), Sql.NULL));
        } else if (same != null) {
          list.add(
              row.select(
                  column.name(),
                  column.fields().isEmpty()
                      ? null
                      : Structs.reshaped(row, /* column= */ same, /* shape= */ column)));
        }
      }
      queries.add(Select.of(list).from(row.of(object.apply(member))));
    }
    return (namesNulls
            ? queries.stream().reduce(Select::unionAll).orElseThrow()
            : Select.of(Sql.STAR).from(Select.union(queries, true).rows()))
        .sql();
  }
}
