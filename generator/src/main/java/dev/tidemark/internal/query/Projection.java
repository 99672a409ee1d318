package dev.tidemark.internal.query;

import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ComputedColumn;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Expose;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The rows that a table's views and scripts return: its exposed columns, then the added ones. */
public final class Projection {
  final Steps steps;
  final EventRows rows;
  private final Descriptor descriptor;
  private final Row row;
  private final Set<String> readButHidden = new LinkedHashSet<>();
  private final List<String> sourceOnly;
  private final Map<String, Supplier<Expr>> trailing = new LinkedHashMap<>();

  /**
   * @param extras columns of the source that end the row, by the name that they get there
   * @param sourceOnly columns that the source has besides the table's, which a star must leave out
   */
  Projection(
      Descriptor descriptor,
      From source,
      Function<Row, Condition> filter,
      Map<String, Function<Row, Expr>> extras,
      List<String> sourceOnly) {
    this.descriptor = descriptor;
    this.row = Row.beside(descriptor.columns());
    this.sourceOnly = sourceOnly;
    boolean hashed =
        descriptor.dedupe() != null && descriptor.dedupe().tieBreak() == Dedupe.TieBreak.ROW;
    (hashed ? descriptor.table().columns() : descriptor.columnsInUse())
        .stream()
            .map(Column::name)
            .filter(name -> !descriptor.expose().shows(name))
            .forEach(readButHidden::add);
    this.steps = new Steps(row, row.of(source), firstColumns(), filter.apply(row));
    extras.forEach(
        (name, value) -> trailing.put(name, steps.carry("tidemark_" + name, value.apply(row))));
    this.rows = new EventRows(descriptor, steps);
  }

  /** The table's own columns that the views show, when it has these. */
  public static List<Column> ofViews(Descriptor descriptor, List<Column> tableColumns) {
    return descriptor
        .expose()
        .filter(descriptor.isAuthorised() ? descriptor.table().columns() : tableColumns)
        .stream()
        .filter(column -> !descriptor.isReplaced(column.name()))
        .toList();
  }

  /**
   * A hidden column is not even named unless it is needed, since it may be one that readers can't
   * see.
   */
  private List<Expr> firstColumns() {
    List<String> listed =
        descriptor.shown().columns().stream()
            .filter(name -> descriptor.table().column(name) != null)
            .toList();
    if (descriptor.shown().only()) {
      return row.columns(concat(listed, readButHidden));
    }
    return List.of(
        row.allExcept(
            concat(
                listed.stream().filter(name -> !readButHidden.contains(name)).toList(),
                sourceOnly)));
  }

  List<Expr> columns() {
    List<Expr> columns = new ArrayList<>(shown());
    rows.added().forEach((name, value) -> columns.add(value.as(name)));
    trailing.forEach((name, value) -> columns.add(value.get().as(name)));
    return columns;
  }

  private List<Expr> shown() {
    Expose expose = descriptor.shown();
    if (expose.only()) {
      List<Expr> list = new ArrayList<>();
      Map<String, Column> stored = Column.index(descriptor.table().columns());
      for (String name : expose.columns()) {
        Column column = stored.get(Text.lower(name));
        // A STRUCT can gain fields as a table gains columns.
        boolean rebuilt = descriptor.isAuthorised() && column != null && !column.fields().isEmpty();
        if (!descriptor.isReplaced(name)) {
          list.add(
              row.select(
                  name, rebuilt ? Structs.reshaped(row, requireNonNull(column), column) : null));
        }
      }
      return list;
    }
    // BigQuery refuses a star that stands for no column.
    if (ofViews(descriptor, descriptor.columns()).isEmpty()) {
      return List.of();
    }
    Set<String> except = new LinkedHashSet<>(expose.columns());
    except.removeIf(
        name ->
            !steps.isEmpty()
                && descriptor.table().column(name) != null
                && !readButHidden.contains(name));
    Column replaced = descriptor.replacedColumn();
    if (replaced != null && expose.shows(replaced.name())) {
      except.add(replaced.name());
    }
    except.addAll(steps.isEmpty() ? sourceOnly : steps.helpers());
    return List.of(row.allExcept(except));
  }

  String query() {
    return steps.before(steps.next(columns()).where(steps.filter())).sql();
  }

  /**
   * A query for each computed column, in order, and for each condition of a change log. The first
   * that is wrong names the fault.
   */
  public static Map<UserSql, String> probes(Descriptor descriptor) {
    Row row = Row.beside(descriptor.columns());
    Steps steps =
        new Steps(
            row,
            row.of(descriptor.name()),
            List.of(row.all()),
            PartitionSql.everything(descriptor, row));
    Map<UserSql, String> probes = new LinkedHashMap<>();
    for (ComputedColumn computed : descriptor.computed()) {
      Column column = computed.column();
      steps.add(
          "step_" + probes.size(),
          Map.of(column.name(), Casts.as(column, Sql.value(computed.sql()))));
      probes.put(
          computed.sql(),
          steps.last(Choices.ifNull(row.column(column.name()), Casts.nullOf(column))).sql());
    }
    Stream.ofNullable(descriptor.changeLog())
        .flatMap(ChangeLog::userSql)
        .forEach(
            condition ->
                probes.put(
                    condition,
                    steps.last(Sql.ONE).where(steps.filter(Sql.condition(condition))).sql()));
    return probes;
  }
}
