package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.RoundingRule;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.query.PartitionSql;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Numbers;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.SelectList;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements on a consumer's target that every kind shares. */
record Target(BoundConsumer consumer, Row row) {
  static final String CHANGE = "tidemark_change";

  /**
   * The rows of a temporary table that go into the target. The condition is on their bare columns.
   */
  record Addition(String table, Row row, Condition chosen) {}

  Target(BoundConsumer consumer) {
    this(consumer, Aliases.of(consumer).target());
  }

  From rows() {
    return row.of(consumer.target().name());
  }

  Condition everything() {
    return PartitionSql.everything(consumer.target(), row);
  }

  /** Selects values that the rows of one source row share, and gives them once. */
  Select onceEach(List<Expr> shared) {
    return consumer.positions().isEmpty() ? Select.of(shared) : Select.distinct(shared);
  }

  String title() {
    return "Write " + consumer.target().name().brief() + ".";
  }

  /** Also counts the rows as written. */
  Statement insert(Addition added, Function<Expr, Condition> inSlice) {
    return insert(added, inSlice, Variables.WRITTEN.add(Sql.ROW_COUNT));
  }

  Statement insert(Addition added, Function<Expr, Condition> inSlice, Statement count) {
    List<String> columns =
        consumer.assignments().stream().map(each -> each.target().name()).toList();
    Column place = place();
    Statement insert =
        Dml.insert(
            From.table(consumer.target().name()),
            columns,
            Select.of(Sql.names(columns))
                .from(From.named(added.table()))
                .where(
                    added.chosen(),
                    place == null ? Condition.NONE : inSlice.apply(Sql.name(place.name()))));
    Statement counted = Statement.of(insert, count);
    return consumer.assignments().stream().anyMatch(Target::canRefuse)
        ? Screening.explained(counted)
        : counted;
  }

  /** True if the column asks more of a value than its origin does. */
  static boolean canRefuse(BoundConsumer.Assignment assignment) {
    Column to = assignment.target();
    Column from = assignment instanceof BoundConsumer.Copied copied ? copied.from() : null;
    return (to.mode() == Column.Mode.REQUIRED
            && (from == null || from.mode() != Column.Mode.REQUIRED))
        || (!to.type().parameters().isEmpty() && (from == null || !from.type().equals(to.type())));
  }

  Statement delete(Condition removed, Function<Expr, Condition> inSlice) {
    return Dml.delete(rows(), Condition.all(removed, isIn(inSlice)));
  }

  Condition isIn(Function<Expr, Condition> slice) {
    Column place = place();
    return place == null ? Condition.NONE : slice.apply(row.column(place.name()));
  }

  /**
   * Writes in slices, unless a partition is a day of arrival, which no device's clock decides.
   *
   * @param places gives the partition column's values of the rows that come and go
   */
  Statement inSlices(Function<Column, Select> places, Slices.Body body) {
    return inSlices(Variables.READ.value(), places, body);
  }

  Statement inSlices(Expr rows, Function<Column, Select> places, Slices.Body body) {
    Column place = place();
    Slices slices = Slices.of(consumer.target(), "row");
    return place == null
            || slices == null
            || (slices.partition().granularity() == Partition.Granularity.DAY && isArrival(place))
        ? Slices.whole(body)
        : slices.each(rows.gt(Sql.number(Slices.SIZE)), places.apply(place), body);
  }

  private boolean isArrival(Column place) {
    return Stream.concat(
            Stream.of(Appends.COMMITTED_AT),
            consumer.source().arrivalClocks().stream().map(clock -> clock.column().root()))
        .anyMatch(
            name -> !consumer.source().isReplaced(name) && place.equals(consumer.carrierOf(name)));
  }

  Select placesOf(Addition added, Column place) {
    return Select.of(asStored(added.row(), place).as(Slices.VALUE))
        .from(added.row().of(added.table()));
  }

  /** Without a rollup, nothing wants the change. */
  Statement stageChange(Addition added, @Nullable Condition removed, List<Column> wanted) {
    if (wanted.isEmpty()) {
      return Statement.NOTHING;
    }
    Select change =
        Select.of(signed(1, asStored(added.row(), wanted)))
            .from(added.row().of(added.table()))
            .where(added.chosen());
    if (removed != null) {
      change =
          change.unionAll(
              Select.of(signed(-1, row.columns(wanted.stream().map(Column::name).toList())))
                  .from(rows())
                  .where(removed));
    }
    return new Statement.Stage(CHANGE, change);
  }

  /** Adds rows, each with its sign and the wanted columns, to the change that is staged already. */
  Statement addToChange(List<Column> wanted, Select rows) {
    return wanted.isEmpty()
        ? Statement.NOTHING
        : Dml.insert(
            From.named(CHANGE),
            Stream.concat(Stream.of(Delta.SIGN), wanted.stream().map(Column::name)).toList(),
            rows);
  }

  /** The same for those of the target's rows that are about to go. */
  Statement addRemoved(List<Column> wanted, Condition removed) {
    return addToChange(
        wanted,
        Select.of(signed(-1, row.columns(wanted.stream().map(Column::name).toList())))
            .from(rows())
            .where(removed));
  }

  /** What {@link #stageChange} has staged. */
  static Delta stagedChange() {
    return new Delta(alias -> alias.of(CHANGE), true);
  }

  /** The change of a commit that adds a whole temporary table, which need not be staged again. */
  Delta onlyAdding(String table, List<Column> wanted) {
    return new Delta(
        alias ->
            wanted.stream().allMatch(this::hasStoredType)
                ? alias.of(table)
                : alias.of(Select.of(asStored(alias, wanted)).from(alias.of(table)).rows()),
        false);
  }

  static List<Expr> signed(int sign, List<Expr> columns) {
    return Stream.concat(Stream.of(Sql.number(sign).as(Delta.SIGN)), columns.stream()).toList();
  }

  /** Columns of a batch, in the types that the target gives them. */
  private List<Expr> asStored(Row row, List<Column> columns) {
    SelectList list = new SelectList(row);
    columns.forEach(
        column -> list.add(column.name(), hasStoredType(column) ? null : asStored(row, column)));
    return list.fields();
  }

  Expr asStored(Row row, Column column) {
    return hasStoredType(column)
        ? row.column(column.name())
        : Casts.coerced(row.column(column.name()), column);
  }

  /** The value that an INSERT would store; null if that is the batch's own. */
  @Nullable Expr asWritten(Row row, Column column) {
    List<Long> digits = column.type().parameters();
    if (!column.kind().isDecimal() || digits.isEmpty() || column.isRepeated()) {
      return hasStoredType(column) ? null : asStored(row, column);
    }
    RoundingRule own = column.rounding();
    return Numbers.rounded(
        asStored(row, column),
        digits.size() > 1 ? digits.get(1) : 0,
        own != null ? own : consumer.target().options().rounding().value());
  }

  boolean hasStoredType(Column column) {
    return consumer.assignments().stream()
        .anyMatch(
            each ->
                each.target().equals(column)
                    && each instanceof BoundConsumer.Copied copied
                    && copied.from().kind() == column.kind());
  }

  /** True for a value of the partition column whose partition has expired. */
  Condition hasExpired(Expr place) {
    Partition partition = requireNonNull(consumer.target().partition());
    Expr oldest =
        Times.startOf(
            partition.granularity(),
            Times.minus(Times.now(), requireNonNull(consumer.retention())),
            Zone.UTC);
    return place.lt(Times.stored(oldest, partition.kind(), Zone.UTC));
  }

  /** The partition column, if the consumer writes it and so knows where each row went. */
  @Nullable Column place() {
    Partition partition = consumer.target().partition();
    return partition == null || !consumer.writes(partition.columnName())
        ? null
        : consumer.target().column(partition.columnName());
  }
}
