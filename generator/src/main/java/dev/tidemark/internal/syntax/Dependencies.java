package dev.tidemark.internal.syntax;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.text.Text;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which of a table's columns a value is made from, through its computed columns. */
public final class Dependencies {
  private Dependencies() {}

  /** These names and those that the computed ones among them read, in lower case. */
  public static Set<String> behind(Descriptor table, Collection<String> columns) {
    Set<String> names =
        columns.stream().map(Text::lower).collect(Collectors.toCollection(HashSet::new));
    for (int i = table.computed().size() - 1; i >= 0; i--) {
      ComputedColumn each = table.computed().get(i);
      if (names.contains(Text.lower(each.column().name()))) {
        names.addAll(
            each.sql().readsWholeRow()
                ? Column.index(table.columns().subList(0, table.table().columns().size() + i))
                    .keySet()
                : Reads.namesInRow(each.sql()));
      }
    }
    return names;
  }

  /** These names of a row that has its event time, with that time's own inputs in place of it. */
  private static Set<String> beforeEventTime(Descriptor table, Collection<String> columns) {
    Set<String> names = new HashSet<>(columns);
    if (table.addedColumns().stream()
        .anyMatch(added -> columns.stream().anyMatch(added::isNamed))) {
      requireNonNull(table.eventTime()).inputs().forEach(clock -> names.add(clock.column().root()));
    }
    return names;
  }

  /** The columns behind these that a change can leave out. */
  public static List<ChangeLog.Partial> partialsBehind(
      Descriptor table, Collection<String> columns) {
    ChangeLog log = table.changeLog();
    if (log == null || log.partials().isEmpty()) {
      return List.of();
    }
    Set<String> names = behind(table, columns);
    return log.partials().stream()
        .filter(each -> names.contains(Text.lower(each.column().name())))
        .toList();
  }

  /**
   * The first of the expressions behind these columns that can give one row different values; null
   * if none can.
   */
  public static @Nullable UserSql varyingBehind(Descriptor table, Collection<String> columns) {
    Set<String> names = behind(table, columns);
    return table.computed().stream()
        .filter(each -> names.contains(Text.lower(each.column().name())))
        .map(ComputedColumn::sql)
        .filter(sql -> varies(table, sql))
        .findFirst()
        .orElse(null);
  }

  /** True if it reads another table, the clock or chance. */
  public static boolean varies(Descriptor table, UserSql sql) {
    return !sql.lookups().isEmpty()
        || !Reads.tables(sql, table.columns()).isEmpty()
        || Measures.firstUnrepeatable(sql.text()) != null;
  }

  /**
   * The names that SQL on a change depends on, before the event time. A field of an envelope stands
   * for the column that is made from it too, if a change can leave that out.
   */
  public static Set<String> ofChange(Descriptor table, UserSql sql) {
    Set<String> fields = fieldsIn(sql);
    return beforeEventTime(
        table,
        Stream.concat(
                Reads.namesInRow(sql).stream(),
                table.computed().stream()
                    .filter(
                        each ->
                            requireNonNull(table.changeLog()).partials().stream()
                                .anyMatch(partial -> partial.column().equals(each.column())))
                    .filter(each -> !Collections.disjoint(fieldsIn(each.sql()), fields))
                    .map(each -> each.column().name()))
            .toList());
  }

  private static Set<String> fieldsIn(UserSql sql) {
    List<Token> tokens = Lexer.tokens(sql.text());
    return IntStream.range(1, tokens.size() - 1)
        .filter(i -> tokens.get(i).is(".") && !tokens.get(i - 1).is("t"))
        .mapToObj(i -> Text.lower(tokens.get(i - 1).value() + "." + tokens.get(i + 1).value()))
        .collect(Collectors.toSet());
  }
}
