package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.model.Setting;
import dev.tidemark.internal.model.Table;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.problem.Location;
import dev.tidemark.internal.query.DedupeSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Casts;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.text.Text;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The table of the keys that a consumer has seen, each with the order of its winning copy and the
 * place of that row in the target. It also knows the winners that {@code where} left out, which the
 * target can't.
 */
final class KeyTable {

  /** A pseudo-column, so that finding a hash's day reads no second column. */
  static final Expr DAY = Sql.name("_PARTITIONDATE");

  static final String PLACE = "tidemark_place";
  static final String DELIVERED = "tidemark_delivered";

  /**
   * True if the table is new, was changed by hand, missed a commit, or was made for another key or
   * order.
   */
  static final Variable STALE = Variable.of("tidemark_stale", TypeKind.BOOL);

  /** Its rows; NULL for none. */
  static final Variable SIZE = Variable.of("tidemark_keys", TypeKind.INT64);

  /** One statement can write this many partitions, however wrong the clocks of its rows are. */
  private static final int PARTITIONS = 4000;

  /** These take about as much as the minimums of the statement that would search them. */
  private static final int FEW_KEYS = 250_000;

  static final String DEFINITION = "keys_definition";
  private static final String WATERMARK = "keys_watermark";
  private static final String COUNT = "keys_count";

  final Aliases aliases;
  final CopyValues values;
  final CopySearch search;
  private final BoundConsumer consumer;
  private final Target target;

  KeyTable(BoundConsumer consumer, Dedupe dedupe) {
    this.consumer = consumer;
    this.aliases = Aliases.of(consumer);
    this.values = new CopyValues(consumer, dedupe);
    this.search = CopySearch.of(consumer, values);
    this.target = new Target(consumer);
  }

  ObjectName name() {
    return Bookkeeping.name(consumer, "keys").actual();
  }

  From rows() {
    return aliases.known().of(name());
  }

  static Expr partitionOf(Expr dayNumber) {
    return Times.folded(dayNumber, PARTITIONS);
  }

  /** Finding the days of a batch bills more than reading a small table whole. */
  static Statement unlessSmall(Statement findDays) {
    LocalDate last = LocalDate.EPOCH.plusDays(PARTITIONS - 1);
    Expr from = Times.literal(LocalDate.EPOCH, TypeKind.DATE);
    Expr to = Times.literal(last, TypeKind.DATE);
    return new Statement.Choice(
        SIZE.value().gt(Sql.number(FEW_KEYS)),
        findDays,
        Statement.of(
            Statement.comment(
                "So few keys cost less to read than to search. These are all of the table's 4,000"
                    + " days."),
            Statement.setAll(
                CopySearch.DAYS.variables(), List.of(from, to, Times.days(from, to)))));
  }

  /** The partition time of a row that belongs to that day. */
  static Expr filed(Expr dayNumber) {
    return Times.instant(partitionOf(dayNumber), TypeKind.DATE, Zone.UTC)
        .noted(
            "This is no real date: the day is folded into the "
                + Text.number(PARTITIONS)
                + " partitions that one statement can write.");
  }

  Table table() {
    Location at = consumer.spec().at();
    return Bookkeeping.working(
        consumer,
        "keys",
        "The keys that "
            + consumer.address()
            + " has seen. Its partitions stand for days, folded into the "
            + Text.number(PARTITIONS)
            + " that one statement can write.",
        columns(),
        new Partition(
            null,
            Partition.Granularity.DAY,
            null,
            null,
            Setting.cleared(),
            Setting.unstated(),
            at));
  }

  private boolean hasHash() {
    return !(search instanceof CopySearch.ByTimeInKey);
  }

  private List<Column> columns() {
    Location at = consumer.spec().at();
    List<Column> columns =
        new ArrayList<>(values.all().stream().map(CopyValues.Value::column).toList());
    if (hasHash()) {
      columns.add(
          Column.described(
              CopySearch.ByHash.HASH,
              TypeKind.INT64,
              at,
              "A hash of the key, which narrows a search."));
    }
    Column place = target.place();
    if (place != null) {
      columns.add(
          Column.described(
              PLACE, place.kind(), at, "The row's value of the target's partition column."));
    }
    if (consumer.leavesRowsOut()) {
      columns.add(
          Column.described(
              DELIVERED, TypeKind.BOOL, at, "False if the row was left out of the target."));
    }
    return columns;
  }

  List<Column> watermarkColumns() {
    Location at = consumer.spec().at();
    return List.of(
        Column.described(
            DEFINITION,
            TypeKind.STRING,
            at,
            "A hash of the key and order that the table of keys is for."),
        Column.described(
            WATERMARK,
            TypeKind.TIMESTAMP,
            at,
            "The watermark that the table of keys has kept up with."),
        Column.described(
            COUNT, TypeKind.INT64, at, "The rows that the table of keys had then; NULL for none."));
  }

  /** A refill can forget the keys that were left out, so {@code where} is no part of this. */
  String fingerprint(Fingerprints fingerprints) {
    return fingerprints.ofKeys(
        search.layout(fingerprints),
        values.all().stream().map(CopyValues.Value::column).toList(),
        target.place());
  }

  private Expr definition() {
    return Sql.string(fingerprint(new Fingerprints(consumer)));
  }

  Map<Variable, Expr> stateBefore() {
    Map<Variable, Expr> state = new LinkedHashMap<>(Map.of(SIZE, Sql.name(COUNT)));
    state.put(
        STALE,
        Condition.all(
                Sql.name(DEFINITION).eq(definition()), Sql.name(WATERMARK).eq(Watermark.COLUMN))
            .isNotTrue());
    return state;
  }

  /** A count is free only in a statement that reads nothing else. */
  Statement look() {
    return STALE.set(
        Condition.any(
            STALE.isTrue(), SIZE.value().eq(Aggregates.rowsOf(From.table(name()))).isNotTrue()));
  }

  /** An empty table never counts as sound, since it may be one whose partitions expire at once. */
  Statement count() {
    return SIZE.set(Choices.nullIfZero(Aggregates.rowsOf(From.table(name()))));
  }

  /**
   * A call moves the watermark once the keys are written and counted, and any other script before.
   */
  Map<String, Expr> claimed(Scope scope) {
    Map<String, Expr> values = new LinkedHashMap<>(Map.of(WATERMARK, Variables.END.value()));
    if (scope instanceof Scope.Window) {
      values.putAll(state());
    }
    return values;
  }

  Statement record() {
    return Statement.of(
        count(), Dml.update(From.table(consumer.watermark()), state(), Condition.TRUE));
  }

  private Map<String, Expr> state() {
    Map<String, Expr> state = new LinkedHashMap<>(Map.of(DEFINITION, definition()));
    state.put(COUNT, SIZE.value());
    return state;
  }

  Condition isErased(Erasing erasing) {
    return erasing.isListed(values.erased.get(0).inKeys(aliases.known()));
  }

  Statement delete(Condition... chosen) {
    return Dml.delete(rows(), chosen);
  }

  /** Fills the table from the target. */
  Statement refill() {
    Row row = target.row();
    boolean incomplete = values.order.stream().anyMatch(each -> each.inTarget() == null);
    return Statement.of(
        Statement.comment(
            "The table of keys is new or out of step, so it is filled from the target."),
        incomplete
            ? Statement.comment(
                "The target lacks part of the order. Its stand-in lets the "
                    + (values.dedupe.keep() == Dedupe.Keep.FIRST ? "delivered" : "new")
                    + " copy win there.")
            : Statement.NOTHING,
        delete(Condition.TRUE),
        insert(
            row,
            this::fromTarget,
            Condition.TRUE,
            target.rows(),
            Condition.all(
                DedupeSql.hasKey(values.dedupe, values.keyInTarget(row)), target.everything())),
        SIZE.set(Sql.ROW_COUNT),
        Statement.require(
            SIZE.value().eq(Aggregates.rowsOf(From.table(name()))),
            new Watermark(consumer)
                .stopped(
                    "its table of keys loses rows. Remove the partition expiry from "
                        + name().brief()
                        + ".")));
  }

  /** The table, or else what {@link #refill} would make of it, without the hash. */
  From asRefilled() {
    Row row = target.row();
    List<Expr> cells = new ArrayList<>(values.all().stream().map(this::fromTarget).toList());
    Stream.ofNullable(target.place()).forEach(place -> cells.add(row.column(place.name())));
    if (consumer.leavesRowsOut()) {
      cells.add(Condition.TRUE);
    }
    List<String> names =
        columns().stream()
            .map(Column::name)
            .filter(name -> !name.equals(CopySearch.ByHash.HASH))
            .toList();
    return aliases
        .known()
        .of(
            Select.of(Sql.names(names))
                .from(From.table(name()))
                .where(STALE.isTrue().not())
                .unionAll(
                    Select.of(cells).from(target.rows()).where(STALE.isTrue(), target.everything()))
                .rows());
  }

  private Expr fromTarget(CopyValues.Value value) {
    Function<Row, Expr> carried = value.inTarget();
    if (carried != null) {
      return carried.apply(target.row());
    }
    return values.dedupe.keep() == Dedupe.Keep.FIRST
        ? Casts.lowest(value.column())
        : Casts.nullOf(value.column());
  }

  /** Adds the keys of a batch. The condition says which of its rows went into the target. */
  Statement add(String table, Row batch, Condition delivered, Condition chosen) {
    return insert(
        batch,
        each -> each.inBatch(batch),
        delivered,
        batch.of(table),
        Condition.all(DedupeSql.hasKey(values.dedupe, values.keyInBatch(batch)), chosen));
  }

  private Statement insert(
      Row row,
      Function<CopyValues.Value, Expr> value,
      Condition delivered,
      From from,
      Condition chosen) {
    List<Expr> cells = new ArrayList<>(values.all().stream().map(value).toList());
    if (hasHash()) {
      cells.add(CopySearch.ByHash.hash(values, value));
    }
    Column place = target.place();
    if (place != null) {
      cells.add(
          row.equals(target.row())
              ? row.column(place.name())
              : Choices.only(delivered, target.asStored(row, place)));
    }
    if (consumer.leavesRowsOut()) {
      cells.add(delivered);
    }
    Expr partition = filed(search.dayOf(row, value));
    return Dml.insert(
        From.table(name()),
        Stream.concat(columns().stream().map(Column::name), Stream.of(Partition.PSEUDO_COLUMN))
            .toList(),
        target
            .onceEach(Stream.concat(cells.stream(), Stream.of(partition)).toList())
            .from(from)
            .where(chosen));
  }

  /**
   * Where a known copy lies in the target; null if nothing says. A column that a call compares
   * anyway costs nothing more to read.
   */
  @Nullable Expr placeIn(Row known) {
    Column place = target.place();
    return place == null
        ? null
        : values.all().stream()
            .filter(
                each ->
                    each.inTarget() != null
                        && ColumnRef.to(place).equals(each.carrier())
                        && each.column().type().equals(place.type()))
            .findFirst()
            .map(each -> each.inKeys(known))
            .orElse(known.column(PLACE));
  }

  From batch() {
    return aliases.batch().of(TargetKind.BATCH);
  }

  List<DerivedColumn> derivedColumns() {
    List<DerivedColumn> all = new ArrayList<>();
    values.origins.forEach(
        (column, origins) ->
            origins.forEach(
                origin ->
                    all.add(
                        new DerivedColumn(
                            name(), column, consumer.source().name(), origin.toString()))));
    return all;
  }
}
