package dev.tidemark.internal.delivery.sink;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.State;
import dev.tidemark.internal.delivery.core.Target;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.Copies;
import dev.tidemark.internal.delivery.plan.KeyPlan;
import dev.tidemark.internal.delivery.plan.KeyStore;
import dev.tidemark.internal.delivery.plan.KeyValue;
import dev.tidemark.internal.delivery.rows.RowOutcome;
import dev.tidemark.internal.delivery.source.Redelivery;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Erasure;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.query.DedupeSql;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Dml;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Variable;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The statements on the loose keys of a {@link KeyPlan}. */
record KeyTable(Copies copies) implements Operator {
  /** The rows that its tables had after the last commit; NULL for none. */
  private static final Variable SIZE = Variables.count("keys");

  /**
   * True if the table is new, was changed by hand, missed a commit, or was made for another key or
   * order.
   */
  private static final Variable STALE = Variables.EVERY_KEY;

  private Context context() {
    return copies.context();
  }

  private Row known() {
    return context().as().known();
  }

  ObjectName name() {
    return copies.plan().table().name();
  }

  PackedKeys packs() {
    return new PackedKeys(context(), copies.plan().store());
  }

  /** These columns of the loose and the packed keys, for a statement before the transaction. */
  From everyKey(List<String> columns) {
    return known().of(packs().everyKey(columns.stream().distinct().toList()).rows());
  }

  /** The columns that tell keys apart. */
  List<String> identity() {
    return copies.plan().identity().key().stream()
        .map(part -> copies.plan().partOfKey(part).column().name())
        .toList();
  }

  From rows() {
    return known().of(name());
  }

  @Override
  public void declare(State state) {
    Expr definition = Sql.string(copies.plan().fingerprint());
    state.reads.put(SIZE, Sql.name(KeyPlan.COUNT));
    // Empty tables never count as sound, since they are cheap to fill again.
    state.writes.put(KeyPlan.COUNT, Choices.nullIfZero(packs().size()));
    state.reads.put(
        STALE,
        Condition.all(Sql.name(KeyPlan.DEFINITION).eq(definition), State.keptUp(KeyPlan.WATERMARK))
            .isNotTrue());
    state.writes.put(KeyPlan.DEFINITION, definition);
    state.writes.put(KeyPlan.WATERMARK, Variables.END);
    state.recounts.putAll(packs().counts());
    if (packs().exist()) {
      List.of(state.reads, state.next)
          .forEach(values -> values.put(KeySearch.LOOSENED, KeySearch.LOOSENED.noElements()));
    }
    state.next.put(STALE, Condition.FALSE);
    state.doubts.add(STALE.holds());
    state.mends.add(STALE.holds());
  }

  /** A count is free only in a statement that reads nothing else. */
  @Override
  public Statement start() {
    return Statement.of(
        Statement.setAll(packs().counts()),
        STALE.set(Condition.any(STALE.holds(), SIZE.eq(packs().size()).isNotTrue())));
  }

  @Override
  public Statement apply() {
    return packs().exist() ? packs().loosen(KeySearch.LOOSENED) : Statement.NOTHING;
  }

  /**
   * Packs that were loosened to lose keys are packed again at once, and the others the next day.
   */
  @Override
  public Statement record() {
    return new PackKeys(packs())
        .ifDue(
            Condition.any(
                Variables.ERASING.holds().onlyIf(context().erases()), context().redelivers()),
            true,
            copies.plan().store().spanned().contains(KeyStore.RANK)
                ? packs().value(KeyStore.RANK)
                : null);
  }

  Condition wasDelivered() {
    return known()
        .column(KeyPlan.DELIVERED)
        .isNotFalse()
        .onlyIf(context().consumer().leavesRowsOut());
  }

  /** True for a key whose row should be in the target. */
  Condition hasRow() {
    BoundConsumer consumer = context().consumer();
    return Condition.all(
        wasDelivered(),
        consumer.retention() == null || consumer.place() == null
            ? Condition.NONE
            : context()
                .target()
                .hasExpired(known().column(copies.plan().holding(consumer.place())))
                .isNotTrue());
  }

  /** The columns that {@link #isErased} reads. */
  List<String> owners() {
    return copies.plan().owners().values().stream()
        .map(each -> each.column().name())
        .distinct()
        .toList();
  }

  /** True for a key whose row came from a partition that is delivered again. */
  Condition isRedelivered() {
    return new Redelivery(context()).has(copies.keyInKeys(known()));
  }

  /** The columns that {@link #isRedelivered} reads, or else the digest. */
  List<String> origins() {
    Set<String> names = new LinkedHashSet<>();
    var unused =
        new Redelivery(context())
            .has(
                part -> {
                  names.add(copies.plan().partOfKey(part).column().name());
                  return Sql.NULL;
                });
    return names.isEmpty() ? List.of(KeyStore.KEY) : List.copyOf(names);
  }

  Condition isErased() {
    return Condition.any(context().source().erasures().stream().map(this::isListed).toList());
  }

  private Condition isListed(Erasure erasure) {
    KeyValue owner = requireNonNull(copies.plan().owners().get(erasure.key()));
    Expr stored = known().column(owner.column().name());
    UserSql listed = context().pinned(erasure.keys());
    return owner.origin() instanceof KeyValue.Digest
        ? stored.isIn(
            Select.of(Jsons.shortDigest(List.of(Sql.name(erasure.key().column().name()))))
                .from(From.query(listed)))
        : stored.isIn(listed);
  }

  /** Fills a stale table from the target, and takes the erased keys out. */
  Statement mend() {
    Target target = context().target();
    Row row = Row.BARE;
    boolean isIncomplete = !copies.plan().order().stream().allMatch(KeyValue::isInTarget);
    return Statement.of(
        Statement.when(
            STALE.holds(),
            Statement.comment(
                "The tables of keys are new or out of step, so they are filled from the target."),
            Statement.comment(
                    "The target lacks part of the order. Its stand-in lets the "
                        + (copies.dedupe().keep() == Dedupe.Keep.FIRST ? "delivered" : "new")
                        + " copy win there.")
                .onlyIf(isIncomplete),
            packs().truncate(),
            insert(row, ofTarget(), each -> copies.inTarget(each, row))
                .apply(
                    target.rows(),
                    Condition.all(
                        DedupeSql.hasKey(copies.dedupe(), copies.keyInTarget(row)),
                        target.everything()))),
        Statement.when(Variables.ERASING.holds(), Dml.delete(rows(), isErased()))
            .onlyIf(context().erases()));
  }

  /** Those of the rows that {@link #mend} would leave which meet the condition. */
  From asMended(Condition chosen) {
    Target target = context().target();
    Map<String, Expr> cells = ofTarget();
    Select all =
        Select.of(Sql.names(List.copyOf(cells.keySet())))
            .from(everyKey(List.copyOf(cells.keySet())))
            .where(STALE.holds().not())
            .unionAll(
                Select.of(List.copyOf(cells.values()))
                    .from(target.rows())
                    .where(STALE.holds(), target.everything()));
    return known()
        .of(
            Select.all(known().of(all.rows()))
                .where(chosen, isErased().isNotTrue().onlyIf(context().erases()))
                .rows());
  }

  private Map<String, Expr> ofTarget() {
    Row row = Row.BARE;
    return cells(
        each -> copies.inTarget(each, row), place -> row.column(place.name()), Condition.TRUE);
  }

  /** Adds the keys of those of the winners that meet the condition. */
  Statement add(Winners winners, Condition chosen) {
    Row row = Row.BARE;
    Condition delivered = RowOutcome.isDelivered(context());
    Function<KeyValue, Expr> value = each -> row.column(each.inBatch());
    Map<String, Expr> cells =
        cells(
            value,
            place -> Choices.only(delivered, context().target().asStored(row, place)),
            delivered);
    new KeySearch(copies).rank(value).keySet().forEach(name -> cells.put(name, row.column(name)));
    return insert(row, cells, value)
        .apply(
            winners.rows(),
            Condition.all(DedupeSql.hasKey(copies.dedupe(), copies.keyInBatch(row)), chosen));
  }

  private Map<String, Expr> cells(
      Function<KeyValue, Expr> value, Function<Column, Expr> place, Condition delivered) {
    Map<String, Expr> cells = new LinkedHashMap<>();
    copies.plan().stored().forEach(each -> cells.put(each.column().name(), value.apply(each)));
    if (copies.plan().table().column(KeyStore.PLACE) != null) {
      cells.put(KeyStore.PLACE, place.apply(requireNonNull(context().consumer().place())));
    }
    if (context().consumer().leavesRowsOut()) {
      cells.put(KeyPlan.DELIVERED, delivered);
    }
    return cells;
  }

  /** The rows of one source row share their key, and give it once. */
  private BiFunction<From, Condition, Statement> insert(
      Row row, Map<String, Expr> cells, Function<KeyValue, Expr> value) {
    new KeySearch(copies)
        .filing(time -> row.column(time.name()), value)
        .forEach(cells::putIfAbsent);
    List<Expr> values = List.copyOf(cells.values());
    Select select =
        context().consumer().positions().isEmpty() ? Select.of(values) : Select.distinct(values);
    return (rows, chosen) ->
        Dml.insert(name(), List.copyOf(cells.keySet()), select.from(rows).where(chosen));
  }
}
