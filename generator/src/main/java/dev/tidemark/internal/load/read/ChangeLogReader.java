package dev.tidemark.internal.load.read;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.optional;

import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.keys.Fields;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.syntax.RowExpression;
import dev.tidemark.internal.value.Durations;
import dev.tidemark.internal.value.Values;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the keys about rows that change: {@code change_log}, or else the key under {@code changes}.
 */
record ChangeLogReader(Fields descriptor, Schema schema, UserSqlReader expressions) {
  private static final Set<TypeKind> UNCOMPARABLE =
      EnumSet.of(TypeKind.FLOAT64, TypeKind.INTERVAL, TypeKind.RANGE);

  /** Null if the table has neither, or after an error. */
  @Nullable ChangeLog read(@Nullable EventTime rule, @Nullable Fields changes) {
    Fields section = descriptor.section("change_log");
    if (changes != null && (changes.has("key") || changes.has("consumers"))) {
      if (section != null) {
        descriptor.error(
            "change_log",
            "a table is either a log of changes or updated in place",
            "keep 'change_log' with consumers under 'appends', or else the key and consumers under"
                + " 'changes'");
      }
      List<ColumnRef> key =
          columns(changes, "changes", "key", "write changes: {key: id, consumers: [...]}");
      return key.isEmpty() ? null : ChangeLog.inPlace(key, changes.at());
    }
    return section == null ? null : log(section, rule);
  }

  private @Nullable ChangeLog log(Fields section, @Nullable EventTime rule) {
    List<ColumnRef> key =
        columns(
            section,
            "change_log",
            "key",
            "write key: id, with the primary key of the table that the log is of");
    List<ColumnRef> order =
        columns(
            section,
            "change_log",
            "order_by",
            "name the position in the database's log, or a version; the order of arrival is not"
                + " that of the changes");
    Node time = section.node("changed_at");
    Clock changedAt =
        time == null
            ? null
            : new ClockReader("change_log", schema, descriptor.problems())
                .read(time, "changed_at", null, "");
    List<Clock> clocks = concat(optional(changedAt), rule == null ? List.of() : rule.inputs());
    ChangeLog log =
        new ChangeLog(
            key,
            null,
            order.stream()
                .map(
                    column ->
                        Dedupe.SortKey.of(
                            column, column.kind() == TypeKind.STRING ? clocks : List.of()))
                .toList(),
            positions(section, time != null),
            condition(section, "deleted_when"),
            partials(section),
            condition(section, "truncated_when"),
            condition(section, "ignored_when"),
            snapshots(section),
            changedAt,
            section.scalars("metadata").stream()
                .map(name -> schema.topLevel(name, "change_log.metadata"))
                .filter(Objects::nonNull)
                .map(Column::name)
                .toList(),
            section.at());
    return key.isEmpty() || order.isEmpty() ? null : log;
  }

  private @Nullable UserSql condition(Fields section, String key) {
    return expressions.read(section.scalar(key), RowExpression::require);
  }

  private ChangeLog.Positions positions(Fields section, boolean hasTime) {
    Stream.of("no_position_when", "restarted_at", "clock_tolerance")
        .filter(key -> !hasTime && section.has(key))
        .forEach(
            key ->
                section.error(
                    key,
                    "'" + key + "' needs the time of each change",
                    "name that column in changed_at"));
    return new ChangeLog.Positions(
        condition(section, "no_position_when"),
        section.scalars("restarted_at").stream()
            .flatMap(time -> Stream.ofNullable(section.parse(time, Values::instant)))
            .distinct()
            .sorted()
            .toList(),
        SettingReader.of(section, "clock_tolerance", Durations::parse));
  }

  private ChangeLog.@Nullable Snapshots snapshots(Fields section) {
    UserSql endsWhen = condition(section, "snapshot_ends_when");
    ChangeLog.Missing missing =
        section.statedKeyword("missing_from_snapshot", ChangeLog.Missing.class);
    if (missing == ChangeLog.Missing.DELETE && !section.has("snapshot_ends_when")) {
      section.error(
          "missing_from_snapshot",
          "nothing says where a snapshot ends",
          "write snapshot_ends_when; or, for Debezium, declare the field snapshot of its source");
    }
    return endsWhen == null ? null : new ChangeLog.Snapshots(endsWhen, missing);
  }

  private List<ColumnRef> columns(Fields section, String parent, String key, String hint) {
    if (section.list(key).isEmpty()) {
      section.error(key, "'" + parent + "' needs '" + key + "'", hint);
    }
    List<ColumnRef> columns = new ArrayList<>();
    for (Node.Scalar name : section.scalars(key)) {
      ColumnRef column = schema.single(name, parent + "." + key, "");
      if (column != null
          && (!column.kind().canOrder()
              || UNCOMPARABLE.contains(column.kind())
              || column.column().collation() != null)) {
        descriptor
            .problems()
            .error(
                name.at(),
                "'"
                    + column
                    + "' is "
                    + (column.column().collation() != null ? "collated" : column.kind())
                    + ", which '"
                    + key
                    + "' can't compare exactly",
                column.kind() == TypeKind.STRUCT
                    ? "name its fields, such as " + column + ".id"
                    : "work a plain STRING or an exact number out of it under 'computed', and name"
                        + " that");
      } else if (column != null && columns.stream().noneMatch(column::isSameAs)) {
        columns.add(column);
      }
    }
    return List.copyOf(columns);
  }

  private List<ChangeLog.Partial> partials(Fields section) {
    Map<Column, ChangeLog.Partial> partials = new LinkedHashMap<>();
    section
        .entries("unchanged_when")
        .forEach(
            (name, entry) -> {
              Column column =
                  schema.topLevel(
                      new Node.Scalar(name, true, entry.keyAt()), "change_log.unchanged_when");
              if (!(entry.value() instanceof Node.Scalar condition) || condition.isNull()) {
                descriptor
                    .problems()
                    .error(
                        entry.keyAt(),
                        "'" + name + "' takes one SQL condition",
                        "write " + name + ": " + name + " IS NULL");
              } else if (column != null && condition.isNone()) {
                partials.remove(column);
              } else if (column != null) {
                Stream.ofNullable(expressions.read(condition, RowExpression::require))
                    .forEach(sql -> partials.put(column, new ChangeLog.Partial(column, sql)));
              }
            });
    return List.copyOf(partials.values());
  }
}
