package dev.tidemark.internal.delivery.sink;

import static dev.tidemark.internal.delivery.sink.PromisedRows.SOUGHT;
import static dev.tidemark.internal.delivery.sink.TouchedKeys.HASH;
import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.onlyIf;
import static dev.tidemark.internal.value.Sequences.optional;
import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.State;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.ChangeIndex;
import dev.tidemark.internal.delivery.plan.ChangeLogPlan;
import dev.tidemark.internal.delivery.plan.KeyStore;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.query.ChangeSteps;
import dev.tidemark.internal.sql.Aggregates;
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
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import java.time.DayOfWeek;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The statements on a {@link ChangeIndex}. A commit only adds entries. From time to time one
 * settles the keys that have changed again: it works them out in full, and so deletes their old
 * entries and changes.
 */
record IndexedChanges(ChangeTable changes, ChangeIndex index) implements Operator {
  /** True if the index has every remembered change. A small log has none. */
  static final Variable IS_SOUND = Variables.flag("indexed");

  private static final Variable SETTLES = Variables.flag("settles");

  /** The temporary table of their entries. */
  static final String ENTRIES = "tidemark_entries";

  private static final Variable SIZE = Variables.count("index_size");
  private static final Variable UNSETTLED = Variables.count("unsettled_keys");

  SupersededRows superseded() {
    return new SupersededRows(changes, index);
  }

  private Context context() {
    return changes.context();
  }

  private PackedKeys packs() {
    return new PackedKeys(context(), index.store());
  }

  private Row known() {
    return context().as().known();
  }

  private Condition isLarge() {
    return ChangeTable.SIZE.gt(context().plan().thresholds().fewKeys());
  }

  @Override
  public void declare(State state) {
    Expr definition = Sql.string(index.fingerprint());
    state.reads.put(
        IS_SOUND,
        Condition.all(
                State.keptUp(ChangeIndex.WATERMARK),
                Sql.name(ChangeIndex.DEFINITION).eq(definition))
            .isTrue());
    state.lasting.add(IS_SOUND.holds());
    superseded().declare(state);
    state.keep(SIZE, ChangeIndex.COUNT);
    state.keep(UNSETTLED, ChangeIndex.UNSETTLED_COUNT);
    state.writes.put(ChangeIndex.DEFINITION, definition);
    state.writes.put(ChangeIndex.WATERMARK, Choices.only(IS_SOUND.holds(), Variables.END));
  }

  @Override
  public Statement start() {
    return Statement.when(
        IS_SOUND.holds(),
        Statement.setAll(packs().counts()),
        IS_SOUND.set(SIZE.eq(packs().size()).isTrue()));
  }

  /** Comes once the window is read, and before its batch is staged. */
  Statement decide() {
    Function<Expr, Expr> week = time -> Times.week(Times.date(time, Zone.UTC), DayOfWeek.MONDAY);
    Condition isDue =
        Condition.any(
                Sql.number(10).times(UNSETTLED).gt(ChangeTable.SIZE),
                Condition.all(
                    UNSETTLED.isPositive(),
                    week.apply(Variables.START).lt(week.apply(Variables.END))))
            .noted(
                "What later changes have replaced is deleted once a week, or when it is a tenth of"
                    + " all.")
            .onlyIf(index.settles());
    Statement settle =
        Statement.of(
            SETTLES.set(
                Condition.all(
                        IS_SOUND.holds(),
                        Condition.any(Variables.ERASING.holds().onlyIf(context().erases()), isDue))
                    .isTrue()),
            Variables.BUSY.set(Condition.any(Variables.BUSY.holds(), SETTLES.holds())));
    return Statement.of(settle.onlyIf(canSettle()), superseded().prepare());
  }

  private boolean canSettle() {
    return index.settles() || context().erases();
  }

  private Condition settles() {
    return SETTLES.holds().onlyIf(canSettle());
  }

  /** True if every key must be touched, to fill the index or to empty one that is out of step. */
  Condition isDue() {
    return Condition.all(IS_SOUND.holds().not(), Condition.any(isLarge(), SIZE.isPositive()))
        .isTrue();
  }

  /** Keys that share a hash share their entries too. */
  private static Expr digest(Expr hash) {
    return Jsons.shortDigest(List.of(hash));
  }

  /** Finds the days of the touched keys' changes, and the places of their rows. */
  Statement search(Delta delta) {
    PackedKeys packs = packs();
    SupersededRows superseded = superseded();
    Row sought = packs.hit();
    Expr unsettled = Sql.name(ChangeIndex.UNSETTLED);
    Expr day = Sql.name(KeyStore.DAY);
    Condition isTouched = HASH.isIn(Select.of(HASH).from(TouchedKeys.TABLE));
    From loose =
        known().of(index.store().loose().name()).join(sought.of(SOUGHT)).using(PackedKeys.KEY);
    List<String> places = onlyIf(index.place() != null, KeyStore.PLACE);
    Select entries =
        Select.of(
                concat(
                    List.of(HASH),
                    places.stream().map(name -> packs.value(name).as(name)).toList(),
                    superseded.flag()))
            .from(packs.withBuckets())
            .where(packs.areChosen())
            .unionAll(
                Select.of(
                        concat(
                            List.of(HASH),
                            known().columns(places),
                            superseded.isLater(each -> known().column(each.name()))))
                    .from(loose));
    PromisedRows promised = new PromisedRows(context(), index);
    Column place = index.place();
    return Statement.of(
        Statement.when(
                settles(),
                Dml.insert(
                    From.named(TouchedKeys.TABLE),
                    List.of(ChangeLogPlan.HASH),
                    Select.distinct(List.of(unsettled))
                        .from(packs.everyKey(List.of(ChangeIndex.UNSETTLED)).rows())
                        .where(unsettled.isNotNull())))
            .onlyIf(index.settles()),
        Select.distinct(
                concat(
                    List.of(digest(HASH).as(PackedKeys.KEY), HASH), Sql.names(superseded.bounds())))
            .from(superseded.besideEarliest(From.named(TouchedKeys.TABLE), settles()))
            .into(SOUGHT),
        PackedKeys.PACKS.set(packs.all().array()),
        packs.search(
            context().as().batch(),
            SOUGHT,
            prepend(ChangeLogPlan.HASH, superseded.bounds()),
            superseded.isLater(each -> Sql.name(index.store().latest(each)))),
        stageEntries(entries),
        superseded.withdraw(delta),
        place == null
            ? Statement.NOTHING
            : Statement.setFrom(
                KeyedRows.spanning(KeyedRows.places("row", place), Sql.name(KeyStore.PLACE), place),
                From.named(ENTRIES),
                isTouched),
        packs.choose(isTouched).onlyIf(place != null),
        promised.count(
            promised.entries(prepend(KeyStore.DAY, promised.columns()), isTouched),
            ChangeTable.DAYS.spanning(Times.ofDayNumber(day))));
  }

  /**
   * @param read the entries of the {@link PackedKeys#PACKS} and the loose ones
   */
  private Statement stageEntries(Select read) {
    PackedKeys packs = packs();
    Column place = index.place();
    if (place == null) {
      return Statement.of(packs.choose(), read.into(ENTRIES));
    }
    Variable plain =
        new Variable("tidemark_packs_of_a_day", "ARRAY<STRUCT<pack INT64, day INT64>>");
    Row pack = context().as().pack();
    Expr day = Times.ofDayNumber(pack.column("day"));
    Expr bounds =
        Lists.of(
            Stream.of(
                    Times.instant(day, TypeKind.DATE, Zone.UTC),
                    Choices.ifNull(
                        Times.safeJustBefore(Times.endOfDay(day, Zone.UTC)),
                        Times.literal(Times.LAST)))
                .map(time -> Times.stored(time, place.kind(), Zone.UTC))
                .toList());
    Select implied =
        Select.of(concat(List.of(HASH, Sql.name(KeyStore.PLACE)), superseded().flag()))
            .from(
                From.named(PackedKeys.HITS)
                    .join(From.unnest(plain, pack.alias()))
                    .on(pack.column("pack").eq(PackedKeys.PACK))
                    .crossJoin(From.unnest(bounds, KeyStore.PLACE)));
    return Statement.of(
        Statement.comment("If the rows of a pack all lie in one day, their places are not read."),
        plain.set(packs.ofOneRank().array()),
        packs.choose(
            PackedKeys.PACK.isIn(Select.of(Sql.name("pack")).from(From.unnest(plain))).not()),
        superseded().byKey(read.unionAll(implied)).into(ENTRIES));
  }

  /**
   * Adds the entries of the changes that a commit remembers.
   *
   * @param current the target's rows of the touched keys
   */
  Statement write(MergedChanges merged, Select current) {
    PackedKeys packs = packs();
    Condition all = new TouchedKeys(changes).areAll();
    From entries = From.named(ENTRIES);
    Select sought = Select.of(PackedKeys.KEY).from(SOUGHT);
    Statement settle =
        Statement.of(
            Dml.delete(From.table(index.store().loose().name()), PackedKeys.KEY.isIn(sought)),
            packs.choose(),
            packs.loosen(PackedKeys.PACKS, packs.value(KeyStore.KEY).isIn(sought).not()),
            Dml.delete(entries).onlyIf(index.settles()),
            UNSETTLED.set(Sql.ZERO));
    return Statement.section(
        "If the log is large, note in "
            + index.store().loose().brief()
            + " where each key's changes and row lie.",
        Statement.when(
            Variables.BUSY.holds(),
            Statement.when(
                all,
                packs.truncate(),
                Statement.setAll(
                    List.of(IS_SOUND, SIZE, UNSETTLED), List.of(isLarge(), Sql.ZERO, Sql.ZERO))),
            Statement.when(
                IS_SOUND.holds(),
                new Statement.Choice(
                    all,
                    Statement.of(
                        new Statement.Empty(
                            ENTRIES,
                            List.of(
                                Column.of(
                                    ChangeLogPlan.HASH, TypeKind.INT64, context().source().at()))),
                        superseded().findBarrier(merged)),
                    Statement.when(settles(), settle).onlyIf(canSettle())),
                insert(merged, current, Condition.any(all, settles())),
                UNSETTLED
                    .add(Select.of(Aggregates.countDistinct(HASH)).from(entries).value())
                    .onlyIf(index.settles()))));
  }

  private Statement insert(MergedChanges merged, Select current, Condition again) {
    Row row = merged.row();
    Expr hash = changes.hashOfKey(row);
    Map<String, Expr> cells = new LinkedHashMap<>(Map.of(KeyStore.KEY, digest(hash)));
    cells.put(KeyStore.DAY, Times.dayNumber(row.column(ChangeTable.FILED), TypeKind.TIMESTAMP));
    From rows = merged.rows();
    Condition isKnown = hash.isIn(Select.of(HASH).from(ENTRIES));
    Column place = index.place();
    if (place != null) {
      Row side = context().as().side();
      Row placed = new Row("tidemark_placed");
      Select places =
          Select.of(
                  new TouchedKeys(changes).keyOf(side).as(ChangeSteps.KEY),
                  side.column(place.name()).as(KeyStore.PLACE))
              .from(side.of(current.rows()));
      rows =
          rows.leftJoin(placed.of(places.rows()))
              .on(placed.column(ChangeSteps.KEY).eq(row.column(ChangeSteps.KEY)));
      cells.put(KeyStore.PLACE, placed.column(KeyStore.PLACE));
      cells.put(
          ChangeIndex.ROWLESS,
          Choices.only(placed.column(ChangeSteps.KEY).isNull(), Condition.TRUE));
      cells.put(ChangeIndex.NOTED_AT, Choices.only(isKnown, Variables.END));
    }
    if (index.settles()) {
      cells.put(ChangeIndex.UNSETTLED, Choices.only(isKnown, hash));
    }
    optional(index.order())
        .forEach(
            order -> cells.put(order.name(), ChangeSteps.firstPosition(context().source(), row)));
    optional(index.time()).forEach(time -> cells.put(time.name(), row.column(ChangeSteps.TIME)));
    return Dml.insert(
        index.store().loose().name(),
        List.copyOf(cells.keySet()),
        Select.distinct(List.copyOf(cells.values())).from(rows).where(merged.isWritten(again)));
  }

  @Override
  public Statement record() {
    return Statement.when(
        Condition.all(IS_SOUND.holds(), Variables.BUSY.holds()),
        Statement.setAll(packs().counts()),
        new PackKeys(packs())
            .ifDue(
                settles(),
                false,
                index.place() == null
                    ? null
                    : Times.dayNumber(packs().value(KeyStore.PLACE), index.place().kind())),
        SIZE.set(packs().size()));
  }
}
