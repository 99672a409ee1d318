package dev.tidemark.internal.delivery.sink;

import static dev.tidemark.internal.delivery.sink.PackedKeys.BUCKET_BYTES;
import static dev.tidemark.internal.delivery.sink.PackedKeys.KEY;
import static dev.tidemark.internal.delivery.sink.PackedKeys.LOOSE;
import static dev.tidemark.internal.delivery.sink.PackedKeys.PACK;
import static dev.tidemark.internal.delivery.sink.PackedKeys.PACKED;
import static dev.tidemark.internal.delivery.sink.PackedKeys.PACKS;
import static dev.tidemark.internal.delivery.sink.PackedKeys.SHIFT;
import static dev.tidemark.internal.delivery.sink.PackedKeys.SLOT;

import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.KeyStore;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Bytes;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Numbers;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Windows;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Moves the loose keys of a {@link KeyStore} into new packs. */
record PackKeys(PackedKeys packs) {
  /**
   * Comes once the rows are counted. It packs the loose keys if there are many. That happens once a
   * day, and whenever the condition holds.
   *
   * @param nullIsLatest true if a NULL comes after every value, so that its bucket has no greatest
   * @param rank a packed key's {@link KeyStore#RANK}; null if the keys have none
   */
  Statement ifDue(Condition due, boolean nullIsLatest, @Nullable Expr rank) {
    if (!packs.exist()) {
      return Statement.NOTHING;
    }
    long few = packs.context().plan().thresholds().fewKeys();
    Condition isNewDay =
        Times.date(Variables.START, Zone.UTC).lt(Times.date(Variables.END, Zone.UTC));
    Expr numbers =
        Lists.range(Sql.ZERO, Choices.least(packs.size(), Sql.number(3L * KeyStore.MOST_PACKS)));
    return Statement.when(
        Condition.all(LOOSE.gt(few), Condition.any(PACKED.isZero(), isNewDay, due)),
        Statement.comment(
            "Pack the loose keys, under unused numbers. A day with many gets its own pack, and"
                + " the days between share one."),
        PACKS.set(Select.all(From.unnest(numbers)).except(packs.all()).orderBy(Sql.ONE).array()),
        insertBuckets(few, nullIsLatest),
        insertSpans(rank),
        Dml.truncate(packs.store().loose().name()),
        Statement.setAll(
            List.of(LOOSE, PACKED), List.of(Sql.ZERO, Aggregates.rowsOf(packs.table()))));
  }

  private Statement insertBuckets(long few, boolean nullIsLatest) {
    Row known = packs.context().as().known();
    From loose = known.of(packs.store().loose().name());
    Expr day = Sql.name(KeyStore.DAY);
    Expr size = Sql.name("size");
    Expr run = Sql.name("run");
    Expr count = Aggregates.countRows();
    // The days are cut where the count of keys up to their middle passes a multiple of half of
    // this.
    Expr stride =
        Choices.greatest(
            Windows.among(Aggregates.max(count)),
            Numbers.quotient(LOOSE, Sql.number(KeyStore.MOST_PACKS / 2 - 1))
                .plus(Sql.number(few + 1)));
    Select days =
        Select.of(
                day,
                count.as(size),
                Numbers.quotient(
                        Sql.number(2)
                            .times(Windows.over(Aggregates.sum(count), List.of(), List.of(day)))
                            .minus(count),
                        stride)
                    .as(run))
            .from(loose)
            .groupBy(1);
    Expr bits =
        Numbers.bitsFor(
            Windows.among(Aggregates.sum(size), run)
                .dividedBy(Sql.number(packs.packing().bucketSize())));
    Steps steps = Steps.from(Row.BARE, "days", days);
    From numbered =
        steps.add(
            "packs",
            steps.next(
                List.of(
                    day,
                    Lists.at(PACKS, Windows.denseRank(List.of(), List.of(run)).minus(Sql.ONE))
                        .as(PACK),
                    Choices.greatest(
                            Sql.ZERO,
                            Choices.least(
                                Sql.number(packs.widestShift()),
                                Sql.number(8 * BUCKET_BYTES).minus(bits)))
                        .as(SHIFT))));
    Map<String, Expr> cells = new LinkedHashMap<>(Map.of(KeyStore.PACK, PACK));
    cells.put(KeyStore.BUCKET, PackedKeys.bucket(KEY));
    cells.put(KeyStore.HEADS, Bytes.joined(packs.head(KEY), SLOT));
    cells.put(KeyStore.TAILS, Bytes.joined(packs.tail(KEY), SLOT));
    for (Column column : packs.store().bounded()) {
      Expr value = Sql.name(column.name());
      cells.put(
          packs.store().latest(column),
          Choices.only(
              Aggregates.count(value).eq(count).onlyIf(nullIsLatest), Aggregates.max(value)));
    }
    packs
        .store()
        .values()
        .forEach(
            column ->
                cells.put(
                    column.name(),
                    Aggregates.inOrder(
                        KeyStore.canBeNull(column.name())
                            ? Structs.of(List.of(Sql.name(column.name())))
                            : Sql.name(column.name()),
                        SLOT)));
    // Any order will do, if all columns of a bucket have the same.
    Select ordered = Select.of(known.all(), Jsons.json(known.whole()).as(SLOT)).from(loose);
    return Dml.insert(
        packs.table(),
        List.copyOf(cells.keySet()),
        steps
            .select(List.copyOf(cells.values()))
            .from(ordered.rows().join(numbered).using(day))
            .groupBy(2));
  }

  private Statement insertSpans(@Nullable Expr rank) {
    List<Expr> span =
        List.of(
            PACK,
            Aggregates.min(packs.value(KeyStore.DAY)),
            Aggregates.max(packs.value(KeyStore.DAY)),
            rank == null ? Sql.NULL : Aggregates.min(rank),
            rank == null ? Sql.NULL : Aggregates.max(rank));
    return Dml.insert(
        packs.table(),
        List.of(KeyStore.PACK, KeyStore.SPAN),
        Select.of(PACK, Structs.tuple(span))
            .from(packs.slots(KeyStore.DAY))
            .where(PACKS.has(PACK))
            .groupBy(1));
  }
}
