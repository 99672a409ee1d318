package dev.tidemark.internal.load.bind;

import static dev.tidemark.internal.value.Sequences.concat;

import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.problem.Problems;
import dev.tidemark.internal.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The stored columns of all members that share a consumer. */
record UnionColumns(List<Descriptor> members, Problems problems) {
  /**
   * Each column once, with every member's fields; null after an error. A hidden column gives way to
   * a namesake of another type.
   */
  @Nullable List<Column> merged() {
    Map<String, Column> columns = new LinkedHashMap<>();
    for (boolean shown : List.of(true, false)) {
      for (Descriptor member : members) {
        for (Column own : member.table().columns()) {
          if (member.expose().shows(own.name()) == shown && !add(member, own, columns)) {
            return null;
          }
        }
      }
    }
    for (Column column : columns.values()) {
      if (column.was() != null && columns.containsKey(Text.lower(column.was()))) {
        problems.error(
            column.at(),
            "the union's consumer can't rename '%s' while another member still has it"
                .formatted(column.was()),
            "rename it in all members at once; or remove 'was', if that rename has been applied");
      }
    }
    return columns.values().stream()
        .map(
            column ->
                members.stream().allMatch(member -> Union.partOf(member, column) != null)
                    ? column
                    : column.nullable())
        .toList();
  }

  private boolean add(Descriptor member, Column own, Map<String, Column> columns) {
    Column earlier = columns.get(Text.lower(own.name()));
    if (own.isNamed(Union.SOURCE_TABLE)) {
      problems.error(
          own.at(),
          "the union's consumer adds the column %s, which %s has already"
              .formatted(Union.SOURCE_TABLE, member.brief()),
          "don't declare that column, or give this table a consumer of its own");
      return false;
    }
    if (earlier == null || Union.agree(earlier, own)) {
      columns.put(Text.lower(own.name()), earlier == null ? own : widest(earlier, own));
    } else if (member.expose().shows(own.name())
        || member.changeLog() != null
        || member.columnsInUse().contains(own)) {
      problems.error(
          own.at(),
          String.format(
              "the union's consumer needs one type and collation for '%s', but %s has another than"
                  + " the table at %s",
              own.name(), member.brief(), earlier.at()),
          "declare it in only one of them, or give this table a consumer of its own");
      return false;
    }
    return true;
  }

  /** The column that takes the values of both. */
  private static Column widest(Column one, Column other) {
    Map<String, Column> fields = new LinkedHashMap<>();
    for (Column field : concat(one.fields(), other.fields())) {
      boolean inBoth =
          Column.find(one.fields(), field.name()) != null
              && Column.find(other.fields(), field.name()) != null;
      fields.merge(
          Text.lower(field.name()), inBoth ? field : field.nullable(), UnionColumns::widest);
    }
    boolean sameType = one.type().equals(other.type());
    return new Column(
        one.name(),
        sameType ? one.type() : one.type().withoutParameters(),
        one.mode() == other.mode() ? one.mode() : Column.Mode.NULLABLE,
        List.copyOf(fields.values()),
        one.description(),
        Setting.unstated(),
        one.collation(),
        sameType ? one.rounding() : null,
        one.was() != null ? one.was() : other.was(),
        one.at());
  }
}
