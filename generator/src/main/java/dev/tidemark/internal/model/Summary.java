package dev.tidemark.internal.model;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.optional;

import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.text.Text;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table with a row for each group of another table's rows. */
public sealed interface Summary permits Rollup, Sessions {
  Table table();

  boolean tableIsGenerated();

  Basis basis();

  List<ColumnRef> by();

  List<ComputedColumn> measures();

  /** The columns that come before the measures. */
  List<String> keyNames();

  /** The column of the basis whose time it goes by, if any. */
  @Nullable Column time();

  /** Which rows of the basis count; null for all. */
  @Nullable UserSql where();

  /** What a message calls it. */
  String noun();

  Location at();

  default List<String> columnNames() {
    return concat(keyNames(), measures().stream().map(each -> each.column().name()).toList());
  }

  default Stream<UserSql> userSql() {
    return Stream.concat(Stream.ofNullable(where()), measures().stream().map(ComputedColumn::sql));
  }

  /**
   * The columns of the basis that these measures read, with the time, the groups and the filter's.
   * There is at least one.
   */
  default List<Column> reads(List<ComputedColumn> some) {
    List<UserSql> expressions =
        concat(some.stream().map(ComputedColumn::sql).toList(), optional(where()));
    Column time = time();
    List<String> groups = by().stream().map(each -> Text.lower(each.root())).toList();
    List<Column> read =
        basis().table().columns().stream()
            .filter(
                column ->
                    column.equals(time)
                        || groups.contains(Text.lower(column.name()))
                        || mayRead(expressions, column))
            .toList();
    return read.isEmpty() ? List.of(basis().witness()) : read;
  }

  private static boolean mayRead(List<UserSql> expressions, Column column) {
    for (UserSql sql : expressions) {
      if (sql.mayRead(column.name())) {
        return true;
      }
    }
    return false;
  }
}
