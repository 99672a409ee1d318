package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.Appends;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.model.History;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.SelectList;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Variable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The table in which the consumer of a change log remembers its changes, as the source stored them.
 * The rows of a key are worked out from these alone, so the source may lose them. Without a
 * history, it forgets the changes that can never count again.
 */
public record Journal(BoundConsumer consumer, ChangeLog log) {
  static final String HASH = "tidemark_hash";

  /** The partition that a staged change is filed in. */
  static final String FILED = "tidemark_filed";

  /** True if the definition has changed, or the history has lost or gained rows. */
  static final Variable EVERY_KEY = Variable.of("tidemark_every_key", TypeKind.BOOL);

  /**
   * True if it can't account for the target and the history. It can't be filled again without the
   * user's word.
   */
  static final Variable BROKEN = Variable.of("tidemark_broken", TypeKind.BOOL);

  /**
   * The rows that it should have. They are not counted afresh, or rows that expire at once would go
   * unnoticed.
   */
  static final Variable SIZE = Variable.of("tidemark_remembered", TypeKind.INT64);

  static final String DEFINITION = "changes_definition";
  private static final String WATERMARK = "changes_watermark";
  private static final String COUNT = "changes_count";
  private static final String HISTORY_WATERMARK = "history_watermark";
  private static final String HISTORY_COUNT = "history_count";

  /** Null unless the source's rows change. */
  public static @Nullable Journal of(BoundConsumer consumer) {
    ChangeLog log = consumer.source().changeLog();
    return log == null ? null : new Journal(consumer, log);
  }

  public ObjectName name() {
    return Bookkeeping.name(consumer, "changes").actual();
  }

  public Table table() {
    Location at = consumer.spec().at();
    return Bookkeeping.remembering(
        consumer,
        "changes",
        "The changes from which "
            + consumer.address()
            + " works out the rows of a key. Its partitions stand for days, and hold no real"
            + " dates.",
        columns(),
        new Partition(
            null, Partition.Granularity.DAY, null, null, Setting.cleared(), Setting.unstated(), at),
        HASH);
  }

  private List<Column> columns() {
    Location at = consumer.spec().at();
    List<Column> columns =
        new ArrayList<>(
            List.of(
                Column.described(
                    HASH, TypeKind.INT64, at, "A hash of the key, which narrows a search."),
                Column.described(
                    Appends.COMMITTED_AT,
                    TypeKind.TIMESTAMP,
                    at,
                    "When the change was committed; NULL if it was not read by a window.")));
    if (log.isInPlace()) {
      columns.add(
          Column.described(
              ChangeSteps.SIGN,
              TypeKind.INT64,
              at,
              "1 for a row that came, and -1 for one that went."));
      columns.add(
          Column.described(
              ChangeSteps.ORDER, TypeKind.TIMESTAMP, at, "When that happened, or was first seen."));
    }
    consumer
        .source()
        .table()
        .columns()
        .forEach(column -> columns.add(nullable(column).withDefault(Setting.unstated())));
    return columns;
  }

  private static Column nullable(Column column) {
    return column.nullable().withFields(column.fields().stream().map(Journal::nullable).toList());
  }

  List<String> names() {
    return columns().stream().map(Column::name).toList();
  }

  /** Its columns in the order of {@link #names}. A STRUCT has only its declared fields. */
  List<Expr> read(Row row, Predicate<String> wanted) {
    SelectList list = new SelectList(row);
    columns().stream().filter(column -> wanted.test(column.name())).forEach(list::addDeclared);
    return list.fields();
  }

  /** The source's columns, and the commit time. */
  List<Expr> asStored(Row row) {
    List<Expr> columns =
        new ArrayList<>(read(row, name -> consumer.source().table().column(name) != null));
    columns.add(row.column(Appends.COMMITTED_AT));
    return columns;
  }

  /** Its rows as a snapshot of the source has them. */
  Select asSource(Row row, Condition chosen) {
    List<Expr> columns = new ArrayList<>(asStored(row));
    if (log.isInPlace()) {
      columns.add(row.column(ChangeSteps.SIGN));
    }
    return Select.of(columns).from(row.of(name())).where(chosen);
  }

  /** An erased change can give way to an earlier one, unless all of a key's changes go together. */
  boolean forgets() {
    Erasure erasure = consumer.source().erasure();
    return consumer.history() == null
        && (erasure == null
            || log.isInPlace()
            || log.key().stream().anyMatch(erasure.key()::isSameAs));
  }

  Expr hash(Function<ColumnRef, Expr> key) {
    return Texts.fingerprint(ChangeSteps.key(log, key));
  }

  List<Column> watermarkColumns() {
    Location at = consumer.spec().at();
    List<Column> columns =
        new ArrayList<>(
            List.of(
                Column.described(
                    DEFINITION,
                    TypeKind.STRING,
                    at,
                    "A hash of the definition by which every key was last worked out."),
                Column.described(
                    WATERMARK,
                    TypeKind.TIMESTAMP,
                    at,
                    "The watermark that the table of changes has kept up with."),
                Column.described(
                    COUNT, TypeKind.INT64, at, "The rows that the table of changes had then.")));
    if (consumer.history() != null) {
      columns.add(
          Column.described(
              HISTORY_WATERMARK,
              TypeKind.TIMESTAMP,
              at,
              "The watermark that the history has kept up with."));
      columns.add(
          Column.described(
              HISTORY_COUNT, TypeKind.INT64, at, "The rows that the history had then."));
    }
    return columns;
  }

  private Expr definition() {
    return Sql.string(new Fingerprints(consumer).ofChanges(this));
  }

  Map<Variable, Expr> stateBefore() {
    History history = consumer.history();
    Expr versions = history == null ? null : RollupState.rowCount(history.table());
    Map<Variable, Expr> state = new LinkedHashMap<>(Map.of(SIZE, Sql.name(COUNT)));
    state.put(
        BROKEN,
        Condition.all(
                Sql.name(WATERMARK).eq(Watermark.COLUMN),
                Sql.name(COUNT).eq(Aggregates.rowsOf(From.table(name()))),
                versions == null
                    ? Condition.NONE
                    : Condition.any(
                        Sql.name(HISTORY_WATERMARK).eq(Watermark.COLUMN), versions.eq(0)))
            .isNotTrue());
    state.put(
        EVERY_KEY,
        Condition.all(
                Condition.all(Watermark.COLUMN.isNotNull(), Sql.name(DEFINITION).eq(definition())),
                versions == null ? Condition.NONE : Sql.name(HISTORY_COUNT).eq(versions))
            .isNotTrue());
    return state;
  }

  Map<String, Expr> claimed() {
    Map<String, Expr> values = new LinkedHashMap<>(Map.of(WATERMARK, Variables.END.value()));
    Stream.ofNullable(consumer.history())
        .forEach(unused -> values.put(HISTORY_WATERMARK, Variables.END.value()));
    return values;
  }

  Statement record() {
    Map<String, Expr> state = new LinkedHashMap<>(Map.of(DEFINITION, definition()));
    state.put(COUNT, SIZE.value());
    Stream.ofNullable(consumer.history())
        .forEach(history -> state.put(HISTORY_COUNT, RollupState.rowCount(history.table())));
    return Dml.update(From.table(consumer.watermark()), state, Condition.TRUE);
  }

  Statement insert(Row row, From from, Condition chosen) {
    List<Expr> cells = new ArrayList<>(List.of(Texts.fingerprint(row.column(ChangeSteps.KEY))));
    cells.addAll(row.columns(Stream.concat(names().stream().skip(1), Stream.of(FILED)).toList()));
    return Statement.of(
        Dml.insert(
            From.table(name()),
            Stream.concat(names().stream(), Stream.of(Partition.PSEUDO_COLUMN)).toList(),
            Select.of(cells).from(from).where(chosen)),
        SIZE.add(Sql.ROW_COUNT));
  }

  List<DerivedColumn> derivedColumns() {
    return consumer.source().table().columns().stream()
        .flatMap(column -> column.leaves(""))
        .map(path -> new DerivedColumn(name(), path, consumer.source().name(), path))
        .toList();
  }
}
