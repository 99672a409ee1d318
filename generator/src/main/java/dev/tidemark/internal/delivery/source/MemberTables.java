package dev.tidemark.internal.delivery.source;

import static dev.tidemark.internal.value.Sequences.prepend;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.query.CommitTimeQueries;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Times;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The source of a union's consumer: its members end to end, each row with the name of its table.
 *
 * @param members all of them, or one of the {@link #groups}
 */
record MemberTables(BoundConsumer consumer, List<Descriptor> members) implements SourceTables {
  /** The names that pseudo-columns get, since they can't keep their own in a subquery. */
  private static final Map<String, String> PSEUDO_COLUMNS =
      Map.of(
          CommitTimeQueries.COMMIT_TIME,
          Appends.COMMITTED_AT,
          Partition.PSEUDO_COLUMN,
          "tidemark_partition");

  MemberTables(BoundConsumer consumer) {
    this(consumer, consumer.members());
  }

  /**
   * The members, so many at a time. The first group's query gives the staged table its columns, so
   * a member that brings a collation moves to the front.
   */
  List<MemberTables> groups(int size) {
    Set<String> collated = new HashSet<>();
    Set<Descriptor> ordered = new LinkedHashSet<>();
    for (Descriptor member : members) {
      if (collated.addAll(
          member.table().columns().stream()
              .filter(Column::collates)
              .flatMap(column -> column.leaves(""))
              .toList())) {
        ordered.add(member);
      }
    }
    ordered.addAll(members);
    List<Descriptor> all = List.copyOf(ordered);
    return IntStream.iterate(0, first -> first < all.size(), first -> first + size)
        .mapToObj(
            first ->
                new MemberTables(consumer, all.subList(first, Math.min(first + size, all.size()))))
        .toList();
  }

  private Row row() {
    return Row.beside(consumer.source().columns());
  }

  private Expr label() {
    return row().column(Union.SOURCE_TABLE);
  }

  @Override
  public Reading snapshot(boolean atEnd, List<Column> columns, Condition partitions) {
    return reading(
        member -> atEnd ? atEnd(member) : row().of(member.name()),
        columns,
        member -> stored(member, partitions),
        Condition.NONE);
  }

  private From atEnd(Descriptor member) {
    return From.asOf(member.name(), row(), Times.justBefore(Variables.END));
  }

  private Condition stored(Descriptor member, Condition partitions) {
    return Condition.all(PartitionSql.ifRequired(member.table(), row()), partitions);
  }

  @Override
  public Reading before(List<Column> columns, Function<Descriptor, Condition> partitions) {
    return known(
        member -> From.asOf(member.name(), row(), MemberOffsets.beforeWindowOf(member)),
        columns,
        partitions);
  }

  @Override
  public Reading after(List<Column> columns, Function<Descriptor, Condition> partitions) {
    return known(this::atEnd, columns, partitions);
  }

  private Reading known(
      Function<Descriptor, From> table,
      List<Column> columns,
      Function<Descriptor, Condition> partitions) {
    return reading(
        table,
        columns,
        member -> stored(member, partitions.apply(member)),
        MemberOffsets.isKnown(label()));
  }

  @Override
  public Select describedIn(String view, List<Expr> columns, Condition... chosen) {
    return Select.all(
            inDatasets(
                view,
                columns,
                Condition.all(
                    Sql.name("table_name").isIn(MemberOffsets.TABLES), Condition.all(chosen))))
        .where(MemberOffsets.NAMES.has(MemberOffsets.LABEL));
  }

  /** The same for those tables of the members' datasets that meet a condition. */
  From inDatasets(String view, List<Expr> columns, Condition chosen) {
    Map<String, ObjectName> datasets = new LinkedHashMap<>();
    members.forEach(
        each -> datasets.putIfAbsent(each.table().id().written().dataset(), each.name()));
    return Select.union(
            datasets.entrySet().stream()
                .map(
                    each ->
                        Select.of(
                                prepend(
                                    Texts.joined(each.getKey() + ".", Sql.name("table_name"))
                                        .as(Union.SOURCE_TABLE),
                                    columns))
                            .from(From.informationSchema(each.getValue(), view))
                            .where(chosen))
                .toList(),
            false)
        .rows();
  }

  @Override
  public Reading either(
      Condition isBefore, List<Column> columns, Function<Descriptor, Condition> partitions) {
    return known(
        member ->
            From.asOf(
                member.name(),
                row(),
                Choices.choose(
                    isBefore,
                    MemberOffsets.beforeWindowOf(member),
                    Times.justBefore(Variables.END))),
        columns,
        partitions);
  }

  @Override
  public Reading appended(Expr start, Expr end, List<Column> columns, Condition partitions) {
    return reading(
        member -> row().of(From.appends(member.name(), start, end)),
        columns,
        unused -> partitions,
        MemberOffsets.isKnown(label()));
  }

  @Override
  public Reading window(List<Column> columns) {
    return reading(
        member -> row().of(From.appends(member.name(), MemberOffsets.EARLIEST, Variables.END)),
        columns,
        unused -> Condition.NONE,
        MemberOffsets.isUndelivered(label(), row().column(Appends.COMMITTED_AT)));
  }

  @Override
  public Reading committed(List<Column> columns) {
    return reading(
        member -> row().of(From.appends(member.name(), Variables.START, Variables.END)),
        columns,
        unused -> Condition.NONE,
        Condition.NONE);
  }

  private Reading reading(
      Function<Descriptor, From> table,
      List<Column> columns,
      Function<Descriptor, Condition> chosen,
      Condition filter) {
    boolean differ =
        members.stream()
            .anyMatch(member -> !partsOf(member, columns).equals(partsOf(members.get(0), columns)));
    List<Select> queries = new ArrayList<>();
    for (Descriptor member : members) {
      Map<String, Expr> values = valuesOf(member, columns);
      columns.stream()
          .map(Column::name)
          .filter(PSEUDO_COLUMNS::containsKey)
          .forEach(
              name -> values.put(requireNonNull(PSEUDO_COLUMNS.get(name)), row().column(name)));
      if (Column.find(columns, WHOLE_ROW) != null) {
        values.put(WHOLE_ROW, Jsons.json(row().whole()));
      }
      // A union by position takes its names from its first query.
      List<Expr> list =
          differ || queries.isEmpty()
              ? values.entrySet().stream()
                  .map(each -> row().select(each.getKey(), each.getValue()))
                  .toList()
              : List.copyOf(values.values());
      queries.add(Select.of(list).from(table.apply(member)).where(chosen.apply(member)));
    }
    return new Reading(
        row().of(From.growingUnion(queries, differ)),
        filter,
        name -> row().column(PSEUDO_COLUMNS.getOrDefault(name, name)));
  }

  private static List<Column> partsOf(Descriptor member, List<Column> columns) {
    return columns.stream().filter(column -> Union.partOf(member, column) != null).toList();
  }

  /** Its name, and then those of the columns that it has, in their shared shapes. */
  private Map<String, Expr> valuesOf(Descriptor member, List<Column> columns) {
    Map<String, Expr> values =
        new LinkedHashMap<>(Map.of(Union.SOURCE_TABLE, Sql.string(Union.labelOf(member))));
    for (Column shared : partsOf(member, columns)) {
      Column own = requireNonNull(Union.partOf(member, shared));
      values.put(shared.name(), Structs.reshaped(row(), own, /* shape= */ shared));
    }
    return values;
  }

  /** Adds all rows of one member to the staged ones. */
  Statement backfill(String table, Descriptor member, List<Column> columns) {
    Map<String, Expr> values = valuesOf(member, columns);
    return Dml.insert(
        From.named(table),
        List.copyOf(values.keySet()),
        Select.of(List.copyOf(values.values()))
            .from(atEnd(member))
            .where(stored(member, Condition.NONE)));
  }

  /**
   * A table stores a NULL array as an empty one, so a member that lacks an array has an empty one.
   * A whole group can lack a column.
   */
  @Override
  public Expr select(Column column) {
    if (!column.isNamed(Union.SOURCE_TABLE)
        && members.stream().allMatch(member -> Union.partOf(member, column) == null)) {
      return Casts.nullOf(column).as(column.name());
    }
    Expr own = row().column(column.name());
    return column.isRepeated()
            && members.stream().anyMatch(member -> Union.partOf(member, column) == null)
        ? Lists.orEmpty(own).as(column.name())
        : own;
  }

  @Override
  public List<ColumnRef> labels() {
    return List.of(
        ColumnRef.to(requireNonNull(consumer.source().table().column(Union.SOURCE_TABLE))));
  }
}
