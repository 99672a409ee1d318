package dev.tidemark.internal.query;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Numbers;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Structs;
import dev.tidemark.internal.sql.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The query of the lateness function: one row for each day, aggregated in buckets. */
public final class LatenessQuery {
  /** The legs that have percentile columns, where the table's columns allow them. */
  public static final List<String> LEGS =
      List.of("arrival", "device", "receipt", "ingestion", "skew");

  /** A leg of the histogram alone: how far before its event a row's partition begins. */
  public static final String AHEAD = "ahead";

  /** A leg that only a profile has: how long after the end of its event's day a row arrived. */
  public static final String AFTER_DAY = "after_day";

  private static final Expr DAY = Sql.name("day");
  private static final Expr LEG = Sql.name("leg");
  private static final Expr ARRIVAL = Sql.name("arrived_at");
  private static final Expr EVENT = Sql.name("event_at");
  private static final Expr INGESTED = Sql.name("ingested_at");

  private static final Condition UNREADABLE = Sql.flag("unreadable");

  private static final Map<String, Expr> DELAYS = delays();

  private final Descriptor descriptor;
  private final EventTime rule;
  private final ArrivalSql arrival;
  private final Steps steps;
  private final Expr start;
  private final Expr end;

  private LatenessQuery(Descriptor descriptor, From source, boolean standIn, Expr start, Expr end) {
    this.descriptor = descriptor;
    this.rule = requireNonNull(descriptor.eventTime());
    this.arrival =
        new ArrivalSql(
            descriptor,
            source,
            standIn ? row -> Condition.NONE : ArrivalSql.partitions(descriptor, start, end));
    this.steps = arrival.steps;
    this.start = start;
    this.end = end;
  }

  /** The body of the table function. */
  public static String of(Descriptor descriptor) {
    return new LatenessQuery(
            descriptor, From.table(descriptor.name()), false, EventQueries.START, EventQueries.END)
        .query(false, false);
  }

  /** The same for one range, with each row as JSON. A stand-in names a step to read instead. */
  public static String asJson(
      Descriptor descriptor, @Nullable String standIn, Instant start, Instant end) {
    From source = standIn == null ? From.table(descriptor.name()) : From.named(standIn);
    return Sql.asJson(
        new LatenessQuery(
                descriptor, source, standIn != null, Times.literal(start), Times.literal(end))
            .query(CompletenessQuery.seesDelays(descriptor), true));
  }

  private String query(boolean withDays, boolean withDistances) {
    Map<String, Expr> legs = legs();
    if (withDays) {
      Expr stamp =
          descriptor.ingestionColumn() == null
              ? Sql.name("received_at")
              : Choices.ifNull(INGESTED, Sql.name("received_at"));
      legs.put(
          AFTER_DAY,
          Times.microsBetween(
              stamp, Times.endOfDay(Times.safeDate(EVENT, rule.zone()), rule.zone())));
    }
    Map<String, Expr> counters = counters();
    Map<String, Expr> doubts = doubts();
    From arrived = steps.add("arrived", arrived());
    steps.add("buckets", buckets(arrived, legs, List.of(counters, doubts)));
    Dedupe dedupe = descriptor.dedupe();
    return LatenessSummary.of(
        steps,
        new LatenessSummary.Given(
            List.copyOf(legs.keySet()),
            List.copyOf(counters.keySet()),
            List.copyOf(doubts.keySet())),
        dedupe == null ? null : copies(arrived, dedupe, withDistances),
        dedupe == null || !withDistances
            ? Map.of()
            : CopyDistances.perDay(dedupe, Sql.name("extra")));
  }

  /**
   * Only the times and the key are passed on, under names that no column of the table can shadow.
   */
  private Select arrived() {
    Expr profiledAt = arrival.profiledAt();
    List<Expr> columns =
        new ArrayList<>(
            List.of(
                Times.date(profiledAt, Zone.UTC).as("day"),
                arrival.arrival().as("arrived_at"),
                arrival.rows.time().as("event_at")));
    BiConsumer<@Nullable Clock, String> add =
        (clock, name) -> {
          if (clock != null) {
            columns.add(arrival.rows.clock(clock).as(name));
          }
        };
    add.accept(rule.sent() == null ? null : rule.original(), "original_at");
    add.accept(rule.sent(), "sent_at");
    add.accept(rule.received(), "received_at");
    ColumnRef ingestion = descriptor.ingestionColumn();
    add.accept(ingestion == null ? null : Clock.of(ingestion), "ingested_at");
    List<ColumnRef> key = descriptor.dedupe() == null ? List.of() : descriptor.dedupe().key();
    key.forEach(part -> columns.add(steps.row().column(part).as(keyName(key, part))));
    Condition unreadable = arrival.rows.unreadable();
    Condition inRange = Condition.all(profiledAt.ge(start), profiledAt.lt(end));
    if (unreadable != null) {
      columns.add(unreadable.as("unreadable"));
      inRange =
          Condition.any(
              inRange,
              Condition.all(profiledAt.isNull(), unreadable)
                  .noted("A row with no readable time at all has no day, but is counted."));
    }
    if (descriptor.clocks().stream().anyMatch(clock -> clock.unit() != null)) {
      columns.add(arrival.rows.hasWrongUnit().as("wrong_unit"));
    }
    return steps.next(columns).where(steps.filter(inRange));
  }

  private static String keyName(List<ColumnRef> key, ColumnRef part) {
    return "key_" + (key.indexOf(part) + 1);
  }

  private static Map<String, Expr> delays() {
    Expr sent = Sql.name("sent_at");
    Expr received = Sql.name("received_at");
    Map<String, Expr> legs = new LinkedHashMap<>();
    legs.put("arrival", Times.microsBetween(ARRIVAL, EVENT));
    legs.put("device", Times.microsBetween(sent, Sql.name("original_at")));
    legs.put("receipt", Times.microsBetween(received, EVENT));
    legs.put("ingestion", Times.microsBetween(INGESTED, received));
    legs.put("skew", Numbers.abs(Times.microsBetween(received, sent)));

    return Collections.unmodifiableMap(legs);
  }

  /** Each leg's delay in microseconds. */
  private Map<String, Expr> legs() {
    Map<String, Expr> legs = new LinkedHashMap<>(DELAYS);
    if (rule.sent() == null || rule.original() == null) {
      legs.remove("device");
    }
    if (descriptor.ingestionColumn() == null) {
      legs.remove("ingestion");
    }
    if (rule.sent() == null) {
      legs.remove("skew");
    }
    if (descriptor.layout() == Descriptor.Layout.BY_ARRIVAL) {
      legs.put(
          AHEAD,
          Choices.only(
              arrival.tooEarly(ARRIVAL, EVENT, Duration.ZERO),
              Times.microsBetween(EVENT, ARRIVAL)));
    }
    return legs;
  }

  private Select buckets(From arrived, Map<String, Expr> legs, List<Map<String, Expr>> counts) {
    List<Expr> columns = new ArrayList<>(Sql.names(List.of("day", "leg")));
    columns.addAll(
        Buckets.measures(
            Choices.only(
                UNREADABLE.not().onlyIf(arrival.rows.unreadable() != null), Sql.name("micros"))));
    counts.forEach(each -> each.forEach((name, count) -> columns.add(count.as(name))));
    List<Expr> pairs = new ArrayList<>();
    legs.forEach(
        (name, micros) -> {
          Map<String, Expr> fields = new LinkedHashMap<>(Map.of("leg", Sql.string(name)));
          fields.put("micros", micros);
          pairs.add(Structs.of(fields));
        });
    return Select.of(columns)
        .from(arrived.crossJoin(From.unnest(Lists.of(pairs))))
        .groupBy(DAY, LEG, Buckets.BUCKET);
  }

  private Map<String, Expr> counters() {
    Duration buffer = descriptor.effectiveBuffer();
    Map<String, Expr> counters = new LinkedHashMap<>();
    counters.put(
        "rows_beyond_buffer",
        buffer == null
            ? Sql.ZERO.noted(
                "The range function misses no row of this table, so these two are zero.")
            : Aggregates.countIf(
                Condition.all(readable(), ArrivalSql.tooLate(ARRIVAL, EVENT, buffer))));
    counters.put(
        "rows_too_early",
        buffer == null
            ? Sql.ZERO
            : Aggregates.countIf(
                Condition.all(
                    readable(),
                    arrival.tooEarly(
                        ARRIVAL, EVENT, requireNonNull(descriptor.lateData()).early()))));
    counters.put(
        "rows_without_event_time", Aggregates.countIf(Condition.all(readable(), EVENT.isNull())));
    if (descriptor.ingestionColumn() != null) {
      counters.put("rows_without_ingestion_time", Aggregates.countIf(INGESTED.isNull()));
    }
    return counters;
  }

  /** A key's extra copies count on the day that the key first arrived. */
  private Select copies(From arrived, Dedupe dedupe, boolean withDistances) {
    Function<ColumnRef, Expr> part = column -> Sql.name(keyName(dedupe.key(), column));
    List<Expr> columns =
        new ArrayList<>(
            List.of(
                Aggregates.min(DAY).as("day"), Aggregates.countRows().minus(Sql.ONE).as("extra")));
    if (withDistances) {
      Expr received = Sql.name("received_at");
      columns.addAll(
          CopyDistances.perKey(
              descriptor.ingestionColumn() == null
                  ? List.of(received)
                  : List.of(received, INGESTED),
              EVENT));
    }
    return Select.of(columns)
        .from(arrived)
        .where(DedupeSql.hasKey(dedupe, part))
        .groupBy(dedupe.key().stream().map(part).toList());
  }

  /** A row with an unreadable time would count as on time, so it is left out of every delay. */
  private Condition readable() {
    return arrival.rows.unreadable() == null ? Condition.NONE : UNREADABLE.not();
  }

  /** The counts of rows whose times can't be trusted. */
  private Map<String, Expr> doubts() {
    Map<String, Expr> counters = new LinkedHashMap<>();
    if (arrival.rows.unreadable() != null) {
      counters.put("rows_with_unreadable_time", Aggregates.countIf(UNREADABLE));
    }
    boolean counted = descriptor.clocks().stream().anyMatch(clock -> clock.unit() != null);
    counters.put(
        "rows_with_implausible_time",
        Aggregates.countIf(
            Condition.all(
                readable(),
                Condition.any(
                    EventRows.isImplausible(EVENT),
                    counted ? Sql.flag("wrong_unit") : Condition.NONE))));
    return counters;
  }
}
