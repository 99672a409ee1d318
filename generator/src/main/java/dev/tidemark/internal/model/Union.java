package dev.tidemark.internal.model;

import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tables whose derived objects are also offered end to end, under one name. */
public record Union(TableName name, List<Descriptor> members) {
  public static final String SOURCE_TABLE = "source_table";

  public static List<Union> of(List<Descriptor> descriptors) {
    Map<ObjectName, Union> unions = new LinkedHashMap<>();
    for (Descriptor descriptor : descriptors) {
      TableName name = descriptor.union();
      if (name != null) {
        unions
            .computeIfAbsent(name.actual(), unused -> new Union(name, new ArrayList<>()))
            .members
            .add(descriptor);
      }
    }
    return List.copyOf(unions.values());
  }

  /** A member's value of {@code source_table}. */
  public static String labelOf(Descriptor member) {
    return member.table().label();
  }

  /** True if the values of both columns can stand in one. */
  public static boolean agree(Column one, Column other) {
    return one.isRepeated() == other.isRepeated()
        && one.type().withoutParameters().equals(other.type().withoutParameters())
        && Objects.equals(one.collation(), other.collation())
        && one.fields().stream()
            .allMatch(
                field ->
                    Stream.ofNullable(Column.find(other.fields(), field.name()))
                        .allMatch(same -> agree(field, same)));
  }

  /** The member's own part of a column of all members; null if it has none. */
  public static @Nullable Column partOf(Descriptor member, Column shared) {
    Column own = member.table().column(shared.name());
    return own != null && agree(own, shared) ? own : null;
  }

  /** The declared columns of a member's views, in their order. */
  public static List<Column> columnsOf(Descriptor member) {
    List<Column> columns = new ArrayList<>(member.expose().filter(member.columns()));
    columns.removeIf(column -> member.isReplaced(column.name()));
    columns.addAll(member.addedColumns());
    return columns;
  }

  /** Every member's columns, each once. A STRUCT has every member's fields. */
  public List<Column> columns() {
    return members.stream().map(Union::columnsOf).reduce(List.of(), Union::merged);
  }

  private static List<Column> merged(List<Column> first, List<Column> second) {
    Map<String, Column> columns = Column.index(first);
    second.forEach(
        column ->
            columns.merge(
                Text.lower(column.name()),
                column,
                (one, other) ->
                    one.fields().isEmpty()
                        ? one
                        : one.withFields(merged(one.fields(), other.fields()))));
    return List.copyOf(columns.values());
  }
}
