package dev.tidemark.internal.delivery.sink;

import static dev.tidemark.internal.delivery.sink.PackedKeys.IS_LATER;
import static dev.tidemark.internal.delivery.sink.TouchedKeys.HASH;
import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;
import static dev.tidemark.internal.value.Sequences.optional;
import static dev.tidemark.internal.value.Sequences.prepend;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.OtherValues;
import dev.tidemark.internal.delivery.core.PartitionSet;
import dev.tidemark.internal.delivery.core.State;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.ChangeIndex;
import dev.tidemark.internal.delivery.plan.KeyStore;
import dev.tidemark.internal.delivery.rows.RowFlags;
import dev.tidemark.internal.delivery.rows.RowSteps;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.ChangeLog;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Partition;
import dev.tidemark.internal.query.ChangeOrder;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Clocks;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.sql.Windows;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the rows of the keys whose new changes all come after the known ones. Such a key is then
 * worked out as if it were new, so neither its remembered changes nor its whole row are read.
 */
record SupersededRows(ChangeTable changes, ChangeIndex index) {
  private static final Variable REMOVED = Variables.count("superseded");
  private static final Variable IS_SAFE = Variables.flag("only_own_columns");

  /** The temporary table of what the views need of those rows. */
  private static final String ROWS = "tidemark_superseded_rows";

  private Context context() {
    return changes.context();
  }

  boolean exist() {
    return index.order() != null;
  }

  /** The names of the order and the time, in a batch and in the index. */
  List<String> bounds() {
    return Column.names(index.store().bounded());
  }

  /** Null if the index has no {@link ChangeIndex#barrier}. */
  private @Nullable Variable barrier() {
    return index.barrier() == null ? null : Variable.of("tidemark_barrier", index.barrier().kind());
  }

  void declare(State state) {
    optional(barrier())
        .forEach(barrier -> state.keep(barrier, requireNonNull(index.barrier()).name()));
  }

  /** Comes when every key is worked out, as it is whenever such a change arrives. */
  Statement findBarrier(MergedChanges merged) {
    Variable barrier = barrier();
    return barrier == null
        ? Statement.NOTHING
        : Statement.setFrom(
            Map.of(
                barrier,
                Aggregates.max(ChangeSteps.firstPosition(context().source(), merged.row()))),
            merged.rows(),
            merged.row().column(ChangeSteps.KEY).isNull());
  }

  /** Comes before the transaction. */
  Statement prepare() {
    BoundConsumer consumer = context().consumer();
    return Statement.of(
            REMOVED.set(Sql.ZERO),
            Statement.when(
                Condition.all(IndexedChanges.IS_SOUND.holds(), Variables.BUSY.holds()),
                IS_SAFE.set(OtherValues.areImpossible(consumer.target(), consumer::writes))))
        .onlyIf(exist());
  }

  /** The columns that a batch needs. Its order is NULL unless the change is an ordinary one. */
  List<Expr> inBatch(RowSteps rows) {
    Column order = index.order();
    if (order == null) {
      return List.of();
    }
    ChangeLog log = changes.plan().log();
    Expr time =
        index.time() == null
            ? null
            : Clocks.read(requireNonNull(log.changedAt()), rows.stored(log.changedAt().column()));
    Condition isOdd =
        Condition.any(
            concat(
                Stream.of(
                        log.ignoredWhen(),
                        log.positions().absentWhen(),
                        log.truncatedWhen(),
                        log.snapshotEndsWhen())
                    .filter(Objects::nonNull)
                    .map(Sql::condition)
                    .toList(),
                onlyIf(changes.plan().setsAside(), RowFlags.of(context()).isSetAside()),
                ChangeOrder.stored(log, rows::stored).stream().skip(1).map(Expr::isNull).toList(),
                optional(time).stream().map(Expr::isNull).toList()));
    Expr first = ChangeOrder.stored(log, rows::stored).get(0);
    return concat(
        List.of(
            ChangeSteps.key(context().source(), rows::stored).as(ChangeSteps.KEY),
            (isOdd.isAbsent() ? first : Choices.choose(isOdd, Sql.NULL, first)).as(order.name())),
        optional(time).stream().map(each -> each.as(requireNonNull(index.time()).name())).toList());
  }

  /**
   * Gives each touched hash the earliest order and time of its new changes, if those can decide.
   */
  From besideEarliest(From touched, Condition settles) {
    if (!exist()) {
      return touched;
    }

    Row batch = context().as().batch();
    Expr order = batch.column(bounds().get(0));
    Variable barrier = barrier();
    return touched
        .leftJoin(
            Select.of(
                    prepend(
                        HASH,
                        bounds().stream()
                            .map(name -> Aggregates.min(Sql.name(name)).as(name))
                            .toList()))
                .from(batch.of(Context.BATCH))
                .where(IS_SAFE.holds(), settles.not())
                .groupBy(1)
                .having(
                    Aggregates.countIf(
                            Condition.any(
                                order.isNull(),
                                barrier == null ? Condition.NONE : order.le(barrier)))
                        .eq(0))
                .rows())
        .using(HASH);
  }

  /** For a hit, the flag that its new changes come after these values. */
  List<Expr> isLater(Function<Column, Expr> latest) {
    Row hit = context().as().hit();
    Column order = index.order();
    Column time = index.time();
    return order == null
        ? List.of()
        : List.of(
            Condition.all(
                    hit.column(order.name()).isNotNull(),
                    Condition.any(
                            hit.column(order.name()).le(latest.apply(order)),
                            time == null
                                ? Condition.NONE
                                : hit.column(time.name()).lt(latest.apply(time)))
                        .isNotTrue())
                .as(IS_LATER));
  }

  List<Expr> flag() {
    return onlyIf(exist(), IS_LATER);
  }

  /** Makes the flag of each entry that of its whole key. */
  Select byKey(Select entries) {
    return !exist()
        ? entries
        : Select.of(
                HASH,
                Sql.name(KeyStore.PLACE),
                Windows.any(IS_LATER.not(), List.of(HASH)).not().as(IS_LATER))
            .from(entries.rows());
  }

  /** Comes once the entries are staged. One statement can't delete from too many partitions. */
  Statement withdraw(Delta delta) {
    Column place = index.place();
    if (!exist() || place == null) {
      return Statement.NOTHING;
    }
    Context context = context();
    Target target = context.target();
    PartitionSet places = KeyedRows.places("row", place);
    Expr value = target.row().column(place.name());
    String keys = "tidemark_superseded_keys";
    Expr key = Sql.name(ChangeSteps.KEY);
    Condition goes =
        Condition.all(
            places.holdsOrIsNull(value, Times.day(value, place.kind())),
            new TouchedKeys(changes).keyOf(target.row()).isIn(Select.of(key).from(keys)));
    Condition isSuperseded = HASH.isIn(Select.of(HASH).from(keys));
    PromisedRows promised = new PromisedRows(context, index);
    boolean isHourly =
        requireNonNull(context.consumer().target().partition()).granularity()
            == Partition.Granularity.HOUR;
    Map<Variable, Expr> figures = KeyedRows.spanning(places, Sql.name(KeyStore.PLACE), place);
    return Statement.of(
        Statement.comment(
            "If a key's new changes come after all known ones, its row is deleted, and the key"
                + " counts as new."),
        Statement.setFrom(figures, From.named(IndexedChanges.ENTRIES), IS_LATER),
        Statement.when(
            Lists.length(places.list())
                .between(
                    Sql.ONE,
                    Sql.number(2L * context.plan().thresholds().sliceSize() / (isHourly ? 24 : 1))),
            Select.distinct(List.of(key, HASH))
                .from(
                    From.named(Context.BATCH).join(From.named(IndexedChanges.ENTRIES)).using(HASH))
                .where(IS_LATER)
                .into(keys),
            Select.of(Sql.names(delta.names()))
                .from(target.rows())
                .where(goes)
                .into(ROWS)
                .onlyIf(!delta.views().isEmpty()),
            Dml.delete(target.rows(), goes),
            REMOVED.set(Sql.ROW_COUNT),
            PromisedRows.COUNT.set(Aggregates.rowsOf(From.named(keys))),
            Statement.when(
                REMOVED.lt(PromisedRows.COUNT),
                Statement.comment(
                    "Some of them may have had no row. If a row is still missing, all are worked"
                        + " out in full."),
                new PackedKeys(context, index.store()).choose(isSuperseded),
                promised.count(promised.entries(promised.columns(), isSuperseded), Map.of())),
            Statement.when(
                REMOVED.ge(PromisedRows.COUNT),
                Dml.delete(From.named(TouchedKeys.TABLE), isSuperseded))));
  }

  /** Adds those rows to the change, once that is staged and counted. */
  Statement addTo(Delta delta) {
    return Statement.when(
            REMOVED.isPositive(),
            delta.add(
                Select.of(delta.unnamed(Sql.number(-1), Sql.names(delta.names()))).from(ROWS)))
        .onlyIf(exist() && !delta.views().isEmpty());
  }

  /** True if they may lie in many slices. */
  Condition areMany() {
    return REMOVED.gt(context().plan().thresholds().sliceSize()).onlyIf(exist());
  }

  /** Comes once the target is written. */
  Statement count() {
    return Variables.REMOVED.add(REMOVED).onlyIf(exist());
  }
}
