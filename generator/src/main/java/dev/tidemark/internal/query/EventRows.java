package dev.tidemark.internal.query;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.model.UserSql;
import dev.tidemark.internal.sql.Clocks;
import dev.tidemark.internal.sql.Functions;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jooq.CaseConditionStep;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The steps that give a table's rows their computed columns and their event time. Each stored time
 * is read once and the skew formula stands once; whatever follows uses them by name.
 */
public final class EventRows {
  /** A value that is the event time if it is not NULL and no earlier one gave it. */
  private record Candidate(Field<Instant> value, String source) {}

  private final Descriptor descriptor;
  private final Steps steps;
  private final Row row;
  private final Map<String, Clock> readings = new LinkedHashMap<>();
  private final List<Candidate> candidates = new ArrayList<>();

  public EventRows(Descriptor descriptor, Steps steps) {
    this(
        descriptor,
        steps,
        () -> {
          new ComputedSteps(descriptor, steps)
              .add(descriptor.computed(), each -> Sql.value(each.sql()), unused -> false);
          Stream.ofNullable(descriptor.erasure())
              .forEach(
                  erasure ->
                      leaveOutErased(steps, erasure.key(), erasure.keys(), DSL.noCondition()));
        });
  }

  /** For a query that has its own way to add the computed columns and to leave out erased rows. */
  public EventRows(Descriptor descriptor, Steps steps, Runnable firstSteps) {
    this.descriptor = descriptor;
    this.steps = steps;
    this.row = steps.row();
    firstSteps.run();
    EventTime rule = descriptor.eventTime();
    if (rule != null) {
      addReadings(rule);
      addCandidates(rule);
    }
  }

  /** The deletes that meet the condition stay. */
  public static void leaveOutErased(Steps steps, ColumnRef key, UserSql listed, Condition spared) {
    steps.narrow(
        "unerased",
        Sql.noted(
            "The rows of erased keys show nowhere. A NULL on either side erases nothing."
                + (Sql.isAbsent(spared) ? "" : " A delete still counts."),
            Sql.any(spared, Functions.isUnlisted(steps.row().column(key), listed))));
  }

  private void addReadings(EventTime rule) {
    Map<String, Field<?>> step = new LinkedHashMap<>();
    BiConsumer<String, @Nullable Clock> read =
        (role, clock) -> {
          if (clock != null && clock.canBeUnreadable() && helperOf(clock) == null) {
            String name = helper(role + "_at");
            readings.put(name, clock);
            step.put(name, Clocks.read(clock, row.column(clock.column())));
          }
        };
    for (int i = 0; i < rule.prefer().size(); i++) {
      read.accept("preferred" + (i == 0 ? "" : "_" + (i + 1)), rule.prefer().get(i));
    }
    read.accept("original", rule.original());
    read.accept("sent", rule.sent());
    read.accept("received", rule.received());
    steps.add("parsed", step);
  }

  private void addCandidates(EventTime rule) {
    Map<String, Field<?>> step = new LinkedHashMap<>();
    BiFunction<String, Field<Instant>, Field<Instant>> named =
        (role, value) -> {
          step.put(helper(role), value);
          return row.timestamp(helper(role));
        };
    Field<Instant> received = clock(rule.received());
    Duration maxFuture = rule.maxFuture();
    List<Field<Instant>> preferred = rule.prefer().stream().map(this::clock).toList();
    if (rule.capPreferred() && maxFuture != null && !preferred.isEmpty()) {
      Condition ahead =
          Times.microsBetween(Functions.firstOf(preferred), received).gt(Times.micros(maxFuture));
      candidates.add(
          new Candidate(named.apply("capped", Functions.onlyOnLines(ahead, received)), "received"));
    }
    preferred.forEach(time -> candidates.add(new Candidate(time, "preferred")));
    if (rule.original() != null) {
      Field<Instant> original = clock(rule.original());
      Field<Instant> sent = rule.sent() == null ? null : clock(rule.sent());
      if (sent != null) {
        candidates.add(
            new Candidate(
                named.apply("corrected", corrected(rule, original, sent, received)), "corrected"));
      }
      boolean trustsAll = sent == null && maxFuture == null;
      if (rule.withoutSent() == EventTime.WithoutSent.ORIGINAL
          || (sent != null && !rule.ignoreSkewUnder().isZero())) {
        candidates.add(
            new Candidate(
                trustsAll
                    ? original
                    : named.apply(
                        "uncorrected",
                        Sql.noted(
                            "The time by the device's own clock, where that is to be trusted.",
                            uncorrected(rule, original, sent, received))),
                "original"));
      }
    }
    Duration maxPast = rule.maxPast();
    if (maxPast != null) {
      candidates.replaceAll(
          each -> new Candidate(unlessOlder(each.value(), received, maxPast), each.source()));
    }
    candidates.add(new Candidate(received, "received"));
    steps.add("timed", step);
  }

  private static Field<Instant> unlessOlder(
      Field<Instant> time, Field<Instant> received, Duration maxPast) {
    return Functions.onlyOnLines(
        Functions.ifNull(Times.microsBetween(received, time), Sql.number(0))
            .le(Times.micros(maxPast)),
        time);
  }

  private static Field<Instant> corrected(
      EventTime rule, Field<Instant> original, Field<Instant> sent, Field<Instant> received) {
    List<Condition> guards = new ArrayList<>();
    if (!rule.ignoreSkewUnder().isZero()) {
      guards.add(skew(sent, received).ge(Times.micros(rule.ignoreSkewUnder())));
    }
    Duration maxFuture = rule.maxFuture();
    if (maxFuture != null) {
      // R - (S - O) passes R + max_future exactly when O passes S + max_future.
      guards.add(
          maxFuture.isZero()
              ? original.le(sent)
              : Times.microsBetween(original, sent).le(Times.micros(maxFuture)));
    }
    return Sql.noted(
        "The time received, less the wait on the device"
            + (maxFuture == null
                ? "."
                : ", unless that is over " + Durations.words(maxFuture) + " ahead."),
        Functions.onlyOnLines(
            Sql.all(guards), Times.safeMinusMicros(received, Times.microsBetween(sent, original))));
  }

  /** The device's own time, where it can't be corrected or needn't be. */
  private static Field<Instant> uncorrected(
      EventTime rule,
      Field<Instant> original,
      @Nullable Field<Instant> sent,
      Field<Instant> received) {
    Condition trusted =
        sent == null
            ? DSL.noCondition()
            : Sql.either(
                rule.withoutSent() == EventTime.WithoutSent.ORIGINAL
                    ? sent.isNull()
                    : DSL.noCondition(),
                rule.ignoreSkewUnder().isZero()
                    ? DSL.noCondition()
                    : skew(sent, received).lt(Times.micros(rule.ignoreSkewUnder())));
    if (rule.maxFuture() == null) {
      return Functions.only(trusted, original);
    }
    Field<Long> ahead = Functions.ifNull(Times.microsBetween(original, received), Sql.number(0));
    return Functions.onlyOnLines(
        Sql.both(trusted, ahead.le(Times.micros(rule.maxFuture()))), original);
  }

  private static Field<Long> skew(Field<Instant> sent, Field<Instant> received) {
    return Functions.abs(Times.microsBetween(received, sent));
  }

  /** A table with only a corrected view may have columns with the reserved prefix. */
  private String helper(String role) {
    String name = "tidemark_" + role;
    return descriptor.table().column(name) == null ? name : helper(role + "_");
  }

  /** The column that holds the reading of a clock, if it needed one. */
  public @Nullable String helperOf(Clock clock) {
    return readings.entrySet().stream()
        .filter(each -> each.getValue().isSameAs(clock))
        .map(Map.Entry::getKey)
        .findFirst()
        .orElse(null);
  }

  Field<Instant> clock(Clock clock) {
    String helper = helperOf(clock);
    return helper != null ? row.timestamp(helper) : Clocks.read(clock, row.column(clock.column()));
  }

  public Field<Instant> time() {
    return Functions.firstOf(candidates.stream().map(Candidate::value).toList());
  }

  /** The event time, its source, the skew and the date, as far as the rule has them, by name. */
  public Map<String, Field<?>> added() {
    EventTime rule = descriptor.eventTime();
    Map<String, Field<?>> columns = new LinkedHashMap<>();
    if (rule == null) {
      return columns;
    }
    EventTime.Names names = rule.names();
    columns.put(names.time(), time());
    if (names.source() != null) {
      columns.put(names.source(), source());
    }
    if (names.skew() != null && rule.sent() != null) {
      columns.put(names.skew(), Times.millisBetween(clock(rule.received()), clock(rule.sent())));
    }
    if (names.date() != null) {
      columns.put(names.date(), Times.safeDate(time(), rule.zone()));
    }
    return columns;
  }

  private Field<String> source() {
    CaseConditionStep<String> choice = null;
    for (Candidate candidate : candidates) {
      Field<String> label = Sql.string(candidate.source());
      choice =
          choice == null
              ? DSL.when(candidate.value().isNotNull(), label)
              : choice.when(candidate.value().isNotNull(), label);
    }
    return requireNonNull(choice);
  }

  /** True for a row with a time that is present but can't be read; null if there can be none. */
  @Nullable Condition unreadable() {
    return readings.isEmpty()
        ? null
        : Sql.any(
            readings.values().stream()
                .map(
                    clock ->
                        Sql.both(
                            clock(clock).isNull(),
                            Clocks.isPresent(clock, row.column(clock.column()))))
                .toList());
  }

  /**
   * True for a row whose count since 1970 comes out in 1970 or before, as one in a smaller unit
   * would.
   */
  Condition hasWrongUnit() {
    return Sql.any(
        readings.values().stream()
            .filter(clock -> clock.unit() != null)
            .map(clock -> isImplausible(clock(clock)))
            .toList());
  }

  static Condition isImplausible(Field<Instant> time) {
    return time.lt(Times.literal(Instant.parse("1971-01-01T00:00:00Z")));
  }
}
