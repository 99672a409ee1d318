package dev.tidemark.internal.query;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.syntax.Reads;
import dev.tidemark.internal.text.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stored columns of a change, and the fields of its STRUCTs, that some values are made from.
 *
 * @param paths each is a column in lower case, or a column and one of its fields
 */
public record NeededValues(Set<List<String>> paths) {
  public static NeededValues of(
      Descriptor source, Stream<ColumnRef> columns, Stream<UserSql> expressions) {
    Set<List<String>> paths =
        columns
            .map(column -> column.path().stream().limit(2).map(Text::lower).toList())
            .collect(Collectors.toCollection(HashSet::new));
    Consumer<UserSql> read =
        sql ->
            paths.addAll(
                sql.readsWholeRow()
                    ? source.columns().stream()
                        .map(column -> List.of(Text.lower(column.name())))
                        .toList()
                    : Reads.fieldsInRow(sql));
    expressions.forEach(read);
    for (int i = source.computed().size() - 1; i >= 0; i--) {
      ComputedColumn each = source.computed().get(i);
      if (new NeededValues(paths).touches(each.column())) {
        read.accept(each.sql());
      }
    }
    return new NeededValues(paths);
  }

  /** What says which row a delete is of, and when. */
  public static NeededValues ofDelete(Descriptor source) {
    ChangeLog log = requireNonNull(source.changeLog());
    return of(
        source,
        Stream.concat(log.columns().stream(), source.clocks().stream().map(Clock::column)),
        log.kinds().stream());
  }

  public boolean touches(Column column) {
    return paths.stream().anyMatch(path -> column.isNamed(path.get(0)));
  }

  /** The column with NULL for all that is not needed; null if all of it is. */
  public @Nullable Expr only(Row row, Column column) {
    String name = Text.lower(column.name());
    List<Column> fields =
        column.fields().stream()
            .filter(field -> paths.contains(List.of(name, Text.lower(field.name()))))
            .toList();
    if (!touches(column)) {
      return Casts.nullOf(column);
    }
    return paths.contains(List.of(name)) || fields.size() == column.fields().size()
        ? null
        : Structs.reshaped(row, column.withFields(fields), column);
  }
}
