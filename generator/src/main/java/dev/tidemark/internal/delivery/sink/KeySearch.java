package dev.tidemark.internal.delivery.sink;

import static dev.tidemark.internal.delivery.sink.PackedKeys.IS_LATER;
import static dev.tidemark.internal.value.Sequences.onlyIf;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.Copies;
import dev.tidemark.internal.delivery.plan.KeyPlan;
import dev.tidemark.internal.delivery.plan.KeyStore;
import dev.tidemark.internal.delivery.plan.KeyValue;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Clocks;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Numbers;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Variable;
import dev.tidemark.internal.value.Durations;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Takes the copies that lose to a packed key out of the batch. It also chooses the packs to loosen,
 * so that the rest of the commit needs only the loose keys. It runs before the transaction: if
 * another commit changes the packs meanwhile, this one loses the watermark.
 */
public record KeySearch(Copies copies) {
  static final Variable LOOSENED = Variable.arrayOf("tidemark_loosened", TypeKind.INT64);

  private Context context() {
    return copies.context();
  }

  private KeyPlan.Search search() {
    return copies.plan().search();
  }

  private PackedKeys packs() {
    return new KeyTable(copies).packs();
  }

  /** Says how far it reaches. */
  private String story() {
    return search() instanceof KeyPlan.ByTimeInKey byTime
        ? "Only the packs with the days of its own " + byTime.clock() + " are read."
        : search() instanceof KeyPlan.Nearby nearby
            ? "As dedupe.within says, a copy is sure to be found only if its "
                + nearby.time().name()
                + " is within "
                + Durations.words(nearby.within())
                + "."
            : "That reads 4 bytes of each, unless the keys rise with time.";
  }

  /** The {@link KeyStore#DAY} and {@link KeyStore#RANK} of a row that is in no batch. */
  public Map<String, Expr> filing(Function<Column, Expr> column, Function<KeyValue, Expr> value) {
    Map<String, Expr> cells =
        new LinkedHashMap<>(Map.of(KeyStore.DAY, dayOf(column, value, Sql.ZERO)));
    cells.putAll(rank(value));
    return cells;
  }

  /** The rank under its name, if the keys have one. A batch has it as a column. */
  Map<String, Expr> rank(Function<KeyValue, Expr> value) {
    return copies.plan().store().spanned().contains(KeyStore.RANK)
        ? Map.of(KeyStore.RANK, rankOf(value))
        : Map.of();
  }

  private Expr dayOf(
      Function<Column, Expr> column, Function<KeyValue, Expr> value, Expr otherwise) {
    if (search() instanceof KeyPlan.ByTimeInKey byTime) {
      Clock clock = byTime.clock();
      Expr stored = value.apply(copies.plan().partOfKey(clock.column()));
      return Choices.orZero(
          clock.column().kind().isCalendar()
              ? Times.dayNumber(stored, clock.column().kind())
              : Times.dayNumber(Clocks.read(clock, stored), TypeKind.TIMESTAMP));
    }
    Column time = search().time();
    return time == null
        ? Times.dayNumber(Times.now(), TypeKind.TIMESTAMP)
        : Choices.ifNull(Times.dayNumber(column.apply(time), time.kind()), otherwise);
  }

  private Expr rankOf(Function<KeyValue, Expr> value) {
    return copies.plan().ranked().stream()
        .map(part -> Numbers.rank(value.apply(part), part.column().kind()))
        .reduce(Expr::plus)
        .orElseThrow();
  }

  /** The packs that can hold copies of the batch. */
  private Select inReach() {
    Row batch = context().as().batch();
    Function<KeyValue, Expr> value = each -> batch.column(each.inBatch());
    boolean byRank = search() instanceof KeyPlan.Anywhere;
    if (byRank && copies.plan().ranked().isEmpty()) {
      return packs().all();
    }
    Expr own =
        byRank
            ? batch.column(KeyStore.RANK)
            : dayOf(
                time -> batch.column(time.name()),
                value,
                Times.dayNumber(Variables.END, TypeKind.TIMESTAMP));
    if (!(search() instanceof KeyPlan.Nearby nearby)) {
      return packs()
          .reaching(
              byRank ? KeyStore.RANK : KeyStore.DAY,
              Select.distinct(List.of(own.as(PackedKeys.SOUGHT))).from(batch.of(Context.BATCH)),
              0);
    }
    // A DATE loses the time of day, and a local time can be off by an hour or so at a clock change.
    long days =
        nearby.within().minusNanos(1).toDays()
            + (nearby.time().kind() == TypeKind.TIMESTAMP ? 1 : 2);
    return packs()
        .reaching(
            KeyStore.DAY,
            Select.distinct(List.of(own.as(PackedKeys.SOUGHT)))
                .from(batch.of(Context.BATCH))
                .unionAll(
                    Select.of(
                        Sql.ZERO.noted(
                            "A row without that time counts as new. It is filed under day 0, which"
                                + " is always read."))),
            days);
  }

  Statement stage() {
    Context context = context();
    PackedKeys packs = packs();
    if (!packs.exist()) {
      return Statement.NOTHING;
    }
    KeyTable keys = new KeyTable(copies);
    Row known = context.as().known();
    Statement forgotten =
        Statement.of(
            !context.erases()
                ? Statement.NOTHING
                : Statement.when(
                    Variables.ERASING.holds(),
                    alsoLoosen(packs.having(known, keys.owners(), keys.isErased()))),
            !context.plan().rewrites().follows()
                ? Statement.NOTHING
                : Statement.when(
                    context.redelivers(),
                    alsoLoosen(packs.having(known, keys.origins(), keys.isRedelivered()))));
    return Statement.section(
        "Drop the copies that lose to a packed key.",
        List.of(story()),
        Statement.when(
            Condition.all(PackedKeys.PACKED.isPositive(), Variables.EVERY_KEY.holds().not()),
            new Statement.Choice(
                Mode.CALL.holdsNot(),
                LOOSENED.set(packs.all().array()),
                Statement.of(
                    forgotten,
                    Statement.when(
                        Variables.BUSY.holds(),
                        new Statement.Block(dropLosers(!forgotten.isNothing()), List.of()))))));
  }

  private static Statement alsoLoosen(Select packs) {
    return LOOSENED.set(Lists.joinedTo(LOOSENED, packs.array()));
  }

  /**
   * @param forgets true if some packs may be loosened already, to lose keys
   */
  private Statement dropLosers(boolean forgets) {
    Context context = context();
    PackedKeys packs = packs();
    Row batch = context.as().batch();
    Row hit = packs.hit();
    KeyStore store = copies.plan().store();
    List<KeyValue> first = copies.plan().order().subList(0, store.bounded().size());
    Condition isLater =
        Condition.all(
            first.stream()
                .map(each -> hit.column(each.inBatch()).gt(Sql.name(store.latest(each.column()))))
                .toList());
    Select beaten =
        Select.of(hit.column(KeyStore.KEY))
            .from(
                packs
                    .withBuckets()
                    .join(batch.of(Context.BATCH))
                    .on(batch.column(KeyStore.KEY).eq(hit.column(KeyStore.KEY))))
            .where(
                packs.areChosen(),
                new CopyOrder(copies).isSureToWin(each -> packs.value(each.column().name())));
    Select later = Select.of(PackedKeys.KEY).from(PackedKeys.HITS).where(IS_LATER);
    Select scope = inReach();
    return Statement.of(
        PackedKeys.PACKS.set(
            (forgets
                    ? Select.of(Sql.name("pack"))
                        .from(scope.rows())
                        .where(LOOSENED.has(Sql.name("pack")).not())
                    : scope)
                .array()),
        packs.search(
            batch,
            Context.BATCH,
            first.stream().map(each -> each.inBatch().root()).toList(),
            onlyIf(!first.isEmpty(), isLater.as(IS_LATER))),
        Statement.comment(
                "A copy that comes after every key of its bucket has lost, so the order of its own"
                    + " key is not read.")
            .onlyIf(!first.isEmpty()),
        packs.choose(IS_LATER.isNotTrue().onlyIf(!first.isEmpty())),
        Statement.when(
            Variables.COPIES_SPAN_SHARDS.holds().onlyIf(context.plan().rewrites().tracksCopies()),
            Dml.delete(
                From.named(Context.BATCH),
                PackedKeys.KEY.isIn(first.isEmpty() ? beaten : later.unionAll(beaten)))),
        alsoLoosen(
            Select.distinct(List.of(PackedKeys.PACK))
                .from(PackedKeys.HITS)
                .where(PackedKeys.KEY.isIn(Select.of(PackedKeys.KEY).from(Context.BATCH)))));
  }
}
