package dev.tidemark.internal.delivery;

import dev.tidemark.internal.model.BoundConsumer;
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
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Which partitions of the table of keys a call reads to find the copies of its batch. */
sealed interface CopySearch {
  Days DAYS = Days.named("day", TypeKind.DATE, TypeKind.DATE);

  static CopySearch of(BoundConsumer consumer, CopyValues values) {
    Clock clock = consumer.source().timeInKey();
    if (clock != null) {
      return new ByTimeInKey(values.partOfKey(clock.column()), clock);
    }
    Duration within = values.dedupe.within();
    ColumnRef partition = consumer.clockPartition();
    // Beyond a year, reading every hash costs less than reading every key in reach.
    return within != null && partition != null && within.toDays() <= 366
        ? new Nearby(partition.column(), within)
        : new ByHash(partition != null ? partition.column() : consumer.eventTimeInTarget());
  }

  /** Says how far the search reaches, for the header. */
  String story();

  /**
   * What the rows of the table of keys depend on, beyond the key and the order. {@link Nearby} and
   * {@link ByHash} store the same rows, so that a table outlasts a change of {@code within}.
   */
  default String layout(Fingerprints fingerprints) {
    return "hash";
  }

  /**
   * The number of the day that a row is filed under. The row is one of a batch, or one of the
   * target.
   */
  Expr dayOf(Row row, Function<CopyValues.Value, Expr> value);

  /** Sets {@link #DAYS}. */
  Statement findDays(KeyTable keys);

  /** Selects those days of the table of keys. */
  default Condition searched() {
    return Condition.all(DAYS.inRange(KeyTable.DAY), DAYS.inList(KeyTable.DAY));
  }

  /** Copies share a time that is part of their key, so they lie in that time's partition. */
  record ByTimeInKey(CopyValues.Value part, Clock clock) implements CopySearch {
    @Override
    public String story() {
      return "A copy is found however late it comes. Only the days of the batch's own "
          + clock
          + " are read.";
    }

    @Override
    public String layout(Fingerprints fingerprints) {
      return "key " + fingerprints.reading(clock);
    }

    @Override
    public Expr dayOf(Row row, Function<CopyValues.Value, Expr> value) {
      TypeKind kind = clock.column().kind();
      return kind.isCalendar()
          ? Times.dayNumber(value.apply(part), kind)
          : Times.dayNumber(Clocks.read(clock, value.apply(part)), TypeKind.TIMESTAMP);
    }

    @Override
    public Statement findDays(KeyTable keys) {
      Row batch = keys.aliases.batch();
      return KeyTable.unlessSmall(
          DAYS.setFrom(
              KeyTable.partitionOf(dayOf(batch, each -> each.inBatch(batch))),
              keys.batch(),
              Condition.NONE));
    }
  }

  /**
   * The user has said how far apart copies can lie in the time that the target is partitioned by.
   */
  record Nearby(Column time, Duration within) implements CopySearch {
    @Override
    public String story() {
      return "As dedupe.within says, a copy is sure to be found only if its "
          + time.name()
          + " is within "
          + Durations.words(within)
          + ".";
    }

    @Override
    public Expr dayOf(Row row, Function<CopyValues.Value, Expr> value) {
      return Times.dayNumber(row.column(time.name()), time.kind());
    }

    /** Day 0 stands apart, or it would stretch the range over all of history. */
    @Override
    public Condition searched() {
      Condition dayZero = KeyTable.DAY.eq(Times.literal(LocalDate.EPOCH, TypeKind.DATE));
      return Condition.all(
          Condition.any(DAYS.inRange(KeyTable.DAY), dayZero),
          Condition.any(DAYS.inList(KeyTable.DAY), dayZero));
    }

    @Override
    public Statement findDays(KeyTable keys) {
      // A DATE loses the time of day, and a local time can be off by an hour or so at a clock
      // change.
      Duration reach = time.kind() == TypeKind.TIMESTAMP ? within : within.plusDays(1);
      Expr instant =
          Choices.ifNull(
              Times.instant(keys.aliases.batch().column(time.name()), time.kind(), Zone.UTC),
              Variables.END.value());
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
              .from(keys.batch());
      return Statement.of(
          Statement.comment(
              "A row without that time counts as new. It is filed under day 0, which is always"
                  + " read."),
          DAYS.setFrom(
              KeyTable.partitionOf(Sql.name("day")),
              spans
                  .rows()
                  .crossJoin(
                      From.unnest(Lists.range(Sql.name("first_day"), Sql.name("last_day")), "day")),
              Condition.NONE));
    }
  }

  /**
   * Nothing says where a copy lies, so a hash of every key is read to learn which days to compare.
   *
   * @param time a column of the target that spreads the keys over the days, if it has one
   */
  record ByHash(@Nullable Column time) implements CopySearch {
    static final String HASH = "tidemark_hash";

    @Override
    public String story() {
      return "A copy is found however far off it lies. That reads an 8-byte hash of every key so"
          + " far.";
    }

    @Override
    public Expr dayOf(Row row, Function<CopyValues.Value, Expr> value) {
      return time == null
          ? Times.dayNumber(Variables.END.value(), TypeKind.TIMESTAMP)
          : Times.dayNumber(row.column(time.name()), time.kind());
    }

    /**
     * Equal keys must have equal hashes, so it leaves out the parts that can be equal and yet be
     * spelt differently.
     */
    static Expr hash(CopyValues values, Function<CopyValues.Value, Expr> value) {
      List<CopyValues.Value> parts =
          values.dedupe.key().stream()
              .map(values::partOfKey)
              .filter(
                  part ->
                      part.column().collation() == null
                          && part.column().kind() != TypeKind.INTERVAL)
              .toList();
      if (parts.size() == 1
          && parts.get(0).column().kind() == TypeKind.STRING
          && values.dedupe.key().size() == 1) {
        return Texts.fingerprint(value.apply(parts.get(0)));
      }
      Map<String, Expr> fields = new LinkedHashMap<>();
      parts.forEach(part -> fields.put("k" + (fields.size() + 1), value.apply(part)));
      return fields.isEmpty() ? Sql.number(0) : Texts.fingerprint(Jsons.json(Structs.of(fields)));
    }

    @Override
    public Statement findDays(KeyTable keys) {
      Row batch = keys.aliases.batch();
      return KeyTable.unlessSmall(
          Statement.of(
              Statement.comment(
                  "The hash only chooses the days to read. The keys themselves decide."),
              new Statement.Assign(
                  DAYS.variables(),
                  Select.asStruct(Days.spanning(KeyTable.DAY, KeyTable.DAY))
                      .from(From.table(keys.name()))
                      .where(
                          Sql.name(HASH)
                              .isIn(
                                  Select.of(hash(keys.values, each -> each.inBatch(batch)))
                                      .from(keys.batch())))
                      .value())));
    }
  }
}
