package dev.tidemark.internal.delivery.sink;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.PartitionSet;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.definition.Copies;
import dev.tidemark.internal.delivery.plan.Bookkeeping;
import dev.tidemark.internal.delivery.plan.KeyPlan;
import dev.tidemark.internal.delivery.plan.KeyValue;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Clocks;
import dev.tidemark.internal.sql.Condition;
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
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Finds the partitions of the table of keys that can hold copies of the batch. */
record KeySearch(Copies copies) {
  static final PartitionSet DAYS = PartitionSet.named("day", TypeKind.DATE, TypeKind.DATE);

  private KeyPlan.Search search() {
    return copies.plan().search();
  }

  /** Says how far it reaches, for the header. */
  String story() {
    return search() instanceof KeyPlan.ByTimeInKey byTime
        ? "A copy is found however late it comes. Only the days of the batch's own "
            + byTime.clock()
            + " are read."
        : search() instanceof KeyPlan.Nearby nearby
            ? "As dedupe.within says, a copy is sure to be found only if its "
                + nearby.time().name()
                + " is within "
                + Durations.words(nearby.within())
                + "."
            : "A copy is found however far off it lies. That reads an 8-byte hash of every key so"
                + " far.";
  }

  /**
   * The number of the day that a row is filed under. The row is one of a batch, or one of the
   * target.
   */
  Expr dayOf(Row row, Function<KeyValue, Expr> value) {
    if (search() instanceof KeyPlan.ByTimeInKey byTime) {
      Clock clock = byTime.clock();
      Expr stored = value.apply(copies.plan().partOfKey(clock.column()));
      return clock.column().kind().isCalendar()
          ? Times.dayNumber(stored, clock.column().kind())
          : Times.dayNumber(Clocks.read(clock, stored), TypeKind.TIMESTAMP);
    }
    Column time =
        search() instanceof KeyPlan.Nearby nearby
            ? nearby.time()
            : ((KeyPlan.ByHash) search()).time();
    return time == null
        ? Times.dayNumber(Variables.END, TypeKind.TIMESTAMP)
        : Times.dayNumber(row.column(time.name()), time.kind());
  }

  /**
   * Equal keys must have equal hashes, so it leaves out the parts that can be equal and yet be
   * spelt differently.
   */
  Expr hash(Function<KeyValue, Expr> value) {
    List<ColumnRef> key = copies.dedupe().key();
    List<KeyValue> parts =
        key.stream()
            .map(copies.plan()::partOfKey)
            .filter(
                part ->
                    part.column().collation() == null && part.column().kind() != TypeKind.INTERVAL)
            .toList();
    if (parts.size() == 1 && parts.get(0).column().kind() == TypeKind.STRING && key.size() == 1) {
      return Texts.fingerprint(value.apply(parts.get(0)));
    }
    Map<String, Expr> fields = new LinkedHashMap<>();
    parts.forEach(part -> fields.put("k" + (fields.size() + 1), value.apply(part)));
    return fields.isEmpty() ? Sql.ZERO : Texts.fingerprint(Jsons.json(Structs.of(fields)));
  }

  /** Sets {@link #DAYS}. Finding them bills more than reading a small table whole. */
  Statement findDays() {
    Row batch = copies.context().as().batch();
    From rows = batch.of(Context.BATCH);
    Function<KeyValue, Expr> value = each -> batch.column(each.inBatch());
    Statement find =
        search() instanceof KeyPlan.Nearby nearby
            ? around(nearby, batch.column(nearby.time().name()), rows)
            : search() instanceof KeyPlan.ByTimeInKey
                ? DAYS.setFrom(KeyTable.partitionOf(dayOf(batch, value)), rows)
                : Statement.of(
                    Statement.comment(
                        "The hash only chooses the days to read. The keys themselves decide."),
                    Statement.setFrom(
                        DAYS.spanning(KeyTable.DAY, KeyTable.DAY),
                        From.table(copies.plan().table().name()),
                        Sql.name(KeyPlan.HASH)
                            .isIn(
                                Select.of(hash(each -> Row.BARE.column(each.inBatch())))
                                    .from(rows))));
    Expr first = Times.literal(LocalDate.EPOCH, TypeKind.DATE);
    Expr last = Times.literal(LocalDate.EPOCH.plusDays(Bookkeeping.FOLDED_DAYS - 1), TypeKind.DATE);
    Condition areMany = KeyTable.SIZE.gt(copies.context().plan().thresholds().fewKeys());
    return new Statement.Choice(
        Condition.all(Mode.CALL.holds(), areMany.onlyIf(!(search() instanceof KeyPlan.Nearby))),
        find,
        Statement.of(
            Statement.comment(
                "These are all of the table's "
                    + Text.number(Bookkeeping.FOLDED_DAYS)
                    + " days."
                    + (search() instanceof KeyPlan.Nearby
                        ? ""
                        : " A few keys cost less to read than to search.")),
            Statement.setAll(DAYS.variables(), List.of(first, last, Times.days(first, last)))));
  }

  /**
   * A DATE loses the time of day, and a local time can be off by an hour or so at a clock change.
   */
  private static Statement around(KeyPlan.Nearby nearby, Expr time, From rows) {
    TypeKind kind = nearby.time().kind();
    Duration reach = kind == TypeKind.TIMESTAMP ? nearby.within() : nearby.within().plusDays(1);
    Expr instant = Choices.ifNull(Times.instant(time, kind, Zone.UTC), Variables.END);
    Select spans =
        Select.distinct(
                List.of(
                    Times.dayNumber(
                            Choices.ifNull(
                                Times.safeMinus(instant, reach), Times.literal(Times.FIRST)),
                            TypeKind.TIMESTAMP)
                        .as("first_day"),
                    Times.dayNumber(
                            Choices.ifNull(
                                Times.safePlus(instant, reach), Times.literal(Times.LAST)),
                            TypeKind.TIMESTAMP)
                        .as("last_day")))
            .from(rows);
    return Statement.of(
        Statement.comment(
            "A row without that time counts as new. It is filed under day 0, which is always"
                + " read."),
        DAYS.setFrom(
            KeyTable.partitionOf(Sql.name("day")),
            spans
                .rows()
                .crossJoin(
                    From.unnest(Lists.range(Sql.name("first_day"), Sql.name("last_day")), "day"))));
  }

  /**
   * Selects those days. Day 0 of a nearby search stands apart, or it would stretch the range over
   * all of history.
   */
  Condition searched() {
    Condition dayZero =
        KeyTable.DAY
            .eq(Times.literal(LocalDate.EPOCH, TypeKind.DATE))
            .onlyIf(search() instanceof KeyPlan.Nearby);
    return Condition.all(
        Condition.any(DAYS.inRange(KeyTable.DAY), dayZero),
        Condition.any(DAYS.list().has(KeyTable.DAY), dayZero));
  }
}
