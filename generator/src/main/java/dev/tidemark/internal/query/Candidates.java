package dev.tidemark.internal.query;

import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.EventTime;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Clocks;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Numbers;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.value.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The values that can give a row its event time, in their order.
 *
 * @param step those that need working out, by the names of their columns
 * @param time the first that is not NULL
 * @param added the event time, its source, the skew and the date, as far as the rule has them
 */
record Candidates(Map<String, Expr> step, Expr time, Map<String, Expr> added) {

  /** A value that is the event time if it is not NULL and no earlier one gave it. */
  private record Candidate(Expr value, String source) {}

  /**
   * All that the candidates depend on.
   *
   * @param taken the table's own columns that have the reserved prefix, in lower case
   * @param readings the clocks that an earlier step has read, by the names of their columns
   */
  record Given(EventTime rule, Row row, Set<String> taken, Map<String, Clock> readings) {
    String helper(String role) {
      return Candidates.helper(role, taken);
    }

    Expr clock(Clock clock) {
      return Candidates.clock(clock, row, readings);
    }
  }

  /** A table with only a corrected view may have columns with the reserved prefix. */
  static String helper(String role, Set<String> taken) {
    return taken.contains("tidemark_" + role) ? helper(role + "_", taken) : "tidemark_" + role;
  }

  static @Nullable String helperOf(Clock clock, Map<String, Clock> readings) {
    for (Map.Entry<String, Clock> reading : readings.entrySet()) {
      if (reading.getValue().isSameAs(clock)) {
        return reading.getKey();
      }
    }
    return null;
  }

  static Expr clock(Clock clock, Row row, Map<String, Clock> readings) {
    String helper = helperOf(clock, readings);
    return helper != null ? row.column(helper) : Clocks.read(clock, row.column(clock.column()));
  }

  static Candidates of(Given given) {
    EventTime rule = given.rule();
    List<Candidate> candidates = new ArrayList<>();
    Map<String, Expr> step = new LinkedHashMap<>();
    BiFunction<String, Expr, Expr> named =
        (role, value) -> {
          step.put(given.helper(role), value);
          return given.row().column(given.helper(role));
        };
    Expr received = given.clock(rule.received());
    Duration maxFuture = rule.maxFuture();
    List<Expr> preferred = rule.prefer().stream().map(given::clock).toList();
    if (rule.capPreferred() && maxFuture != null && !preferred.isEmpty()) {
      Condition ahead =
          Times.microsBetween(Choices.firstOf(preferred), received).gt(Times.micros(maxFuture));
      candidates.add(
          new Candidate(named.apply("capped", Choices.only(ahead, received)), "received"));
    }
    preferred.forEach(time -> candidates.add(new Candidate(time, "preferred")));
    if (rule.original() != null) {
      Expr original = given.clock(rule.original());
      Expr sent = rule.sent() == null ? null : given.clock(rule.sent());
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
                        uncorrected(rule, original, sent, received)
                            .noted(
                                "The time by the device's own clock, where that is to be"
                                    + " trusted.")),
                "original"));
      }
    }
    Duration maxPast = rule.maxPast();
    if (maxPast != null) {
      candidates.replaceAll(
          each -> new Candidate(unlessOlder(each.value(), received, maxPast), each.source()));
    }
    candidates.add(new Candidate(received, "received"));
    Expr time = Choices.firstOf(candidates.stream().map(Candidate::value).toList());
    EventTime.Names names = rule.names();
    Map<String, Expr> added = new LinkedHashMap<>(Map.of(names.time(), time));
    if (names.source() != null) {
      added.put(names.source(), source(candidates));
    }
    if (names.skew() != null && rule.sent() != null) {
      added.put(names.skew(), Times.millisBetween(received, given.clock(rule.sent())));
    }
    if (names.date() != null) {
      added.put(names.date(), Times.safeDate(time, rule.zone()));
    }
    return new Candidates(
        Collections.unmodifiableMap(step), time, Collections.unmodifiableMap(added));
  }

  private static Expr source(List<Candidate> candidates) {
    Map<Condition, Expr> sources = new LinkedHashMap<>();
    candidates.forEach(
        each -> sources.putIfAbsent(each.value().isNotNull(), Sql.string(each.source())));
    return Choices.firstThatHolds(sources, null);
  }

  private static Expr unlessOlder(Expr time, Expr received, Duration maxPast) {
    return Choices.only(
        Choices.orZero(Times.microsBetween(received, time)).le(Times.micros(maxPast)), time);
  }

  private static Expr corrected(EventTime rule, Expr original, Expr sent, Expr received) {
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
    return Choices.only(
            Condition.all(guards),
            Times.safeMinusMicros(received, Times.microsBetween(sent, original)))
        .noted(
            "The time received, less the wait on the device"
                + (maxFuture == null
                    ? "."
                    : ", unless that is over " + Durations.words(maxFuture) + " ahead."));
  }

  /** The device's own time, where it can't be corrected or needn't be. */
  private static Expr uncorrected(
      EventTime rule, Expr original, @Nullable Expr sent, Expr received) {
    Condition trusted =
        sent == null
            ? Condition.NONE
            : Condition.any(
                rule.withoutSent() == EventTime.WithoutSent.ORIGINAL
                    ? sent.isNull()
                    : Condition.NONE,
                rule.ignoreSkewUnder().isZero()
                    ? Condition.NONE
                    : skew(sent, received).lt(Times.micros(rule.ignoreSkewUnder())));
    if (rule.maxFuture() == null) {
      return Choices.only(trusted, original);
    }
    Expr ahead = Choices.orZero(Times.microsBetween(original, received));
    return Choices.only(Condition.all(trusted, ahead.le(Times.micros(rule.maxFuture()))), original);
  }

  private static Expr skew(Expr sent, Expr received) {
    return Numbers.abs(Times.microsBetween(received, sent));
  }
}
