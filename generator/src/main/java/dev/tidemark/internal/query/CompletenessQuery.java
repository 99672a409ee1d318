package dev.tidemark.internal.query;

import static dev.tidemark.internal.value.Sequences.prepend;
import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.LateData;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Numbers;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Windows;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** The query of the completeness view: how much of each recent day has probably arrived. */
public final class CompletenessQuery {
  /** How many days before those shown, and before the buffer, the estimate learns from. */
  public static final Duration HISTORY = Duration.ofDays(14);

  private static final int MIN_DAYS = 3;
  private static final Row DAY = new Row("days");
  private static final Row OTHER = new Row("seen");
  private static final String DATE = "event_date";
  private static final String ENDS = "ends_at";
  private static final Expr ARRIVED = Sql.name("arrived_at");
  private static final Expr EVENT_DATE = Sql.name(DATE);

  private final Descriptor descriptor;
  private final BigDecimal wanted;
  private final Zone zone;
  private final Duration buffer;
  private final Duration recent;
  private final Expr firstDay;
  private final ArrivalSql arrival;
  private final Steps steps;

  private CompletenessQuery(Descriptor descriptor) {
    LateData late = requireNonNull(descriptor.lateData());
    this.descriptor = descriptor;
    this.wanted = requireNonNull(late.completeness());
    this.zone = requireNonNull(descriptor.eventTime()).zone();
    this.buffer = late.bufferOrUsual();
    this.recent = late.recentOrUsual();
    Expr start = Times.minus(Times.now(), Collections.max(List.of(recent, buffer)).plus(HISTORY));
    this.firstDay = Times.date(start, zone);
    // The first day began up to a day before that.
    this.arrival =
        new ArrivalSql(
            descriptor,
            From.table(descriptor.name()),
            late.buffer() == null
                ? row -> PartitionSql.everything(descriptor, row)
                : row ->
                    PartitionSql.covering(
                        descriptor,
                        row,
                        Times.minus(
                            Times.now(),
                            Collections.max(List.of(recent, buffer))
                                .plus(HISTORY)
                                .plusDays(2)
                                .plus(descriptor.effectiveEarly())),
                        null));
    this.steps = arrival.steps;
  }

  public static String of(Descriptor descriptor) {
    return new CompletenessQuery(descriptor).query().sql();
  }

  /**
   * False if a row's only time stands both for its event and for its arrival, so that no delay can
   * be seen.
   */
  public static boolean seesDelays(Descriptor descriptor) {
    return descriptor.arrivalClocks().size() > 1
        || requireNonNull(descriptor.eventTime()).inputs().size() > 1;
  }

  private Select query() {
    From arrived = steps.add("arrived", arrived());
    From counts = steps.add("counts", counts(arrived));
    From days =
        steps.add(
            "days",
            Select.of(EVENT_DATE, endOf(EVENT_DATE).as(ENDS))
                .from(From.unnest(Times.days(firstDay, Times.date(Times.now(), zone)), DATE)));
    From shares = steps.add("shares", shares(steps.add("pairs", pairs(days, counts))));
    Expr age = Sql.name("age");
    Expr share = Sql.name("expected_share");
    From judged = days.leftJoin(shares).using(EVENT_DATE);
    Condition complete = age.ge(bufferMinutes());
    if (seesDelays(descriptor)) {
      judged =
          judged
              .leftJoin(new OutageSigns(steps, zone, bufferMinutes()).usual(arrived, inReach()))
              .using(EVENT_DATE);
      Expr newest = Sql.name("newest_date");
      complete =
          Condition.all(
              age.ge(Sql.ZERO),
              Condition.any(
                  share.isNull(),
                  Condition.all(share.ge(Sql.number(wanted)), Sql.flag("is_draining").isNotTrue())),
              Condition.any(
                  age.ge(
                      bufferMinutes()
                          .plus(
                              Choices.choose(
                                  Condition.any(
                                      Sql.name("row_count").isNull(), OutageSigns.IS_USUAL.not()),
                                  Sql.name("pause"),
                                  Sql.ZERO))),
                  Condition.all(share.isNotNull(), OutageSigns.IS_USUAL, EVENT_DATE.lt(newest))));
    }
    return steps
        .select(
            List.of(
                EVENT_DATE,
                Choices.orZero(Sql.name("row_count")).as("row_count"),
                share,
                complete
                    .isTrue()
                    .noted(
                        seesDelays(descriptor)
                            ? "A day waits for the buffer, unless it is usual and a later day has"
                                + " rows. For an unusual day, an outage is no wait."
                            : "A day is complete once the buffer has passed.")
                    .as("is_complete")))
        .from(judged)
        .where(EVENT_DATE.ge(Times.date(Times.minus(Times.now(), recent), zone)));
  }

  /** An event counts once, when its first copy arrived. */
  private Select arrived() {
    Condition unreadable = arrival.rows.unreadable();
    Expr stamp = arrival.stamp();
    Dedupe dedupe = descriptor.dedupe();
    Expr time = arrival.rows.time();
    List<Expr> columns = new ArrayList<>(List.of(Times.safeDate(time, zone).as(DATE)));
    if (seesDelays(descriptor)) {
      columns.add(time.as(OutageSigns.HAPPENED));
    }
    columns.add(
        (unreadable == null
                ? stamp
                : Choices.only(unreadable.holds().not(), stamp)
                    .noted("A row with an unreadable time says nothing about delays."))
            .as("arrived_at"));
    return steps
        .next(columns)
        .where(steps.filter())
        .qualify(
            dedupe == null ? Condition.NONE : DedupeSql.first(dedupe, steps.row()::column, stamp));
  }

  private Select counts(From arrived) {
    return Select.of(
            EVENT_DATE,
            Times.minutesBetween(ARRIVED, endOf(EVENT_DATE))
                .noted("The minute of arrival, counted from the end of the event's day.")
                .as("minute"),
            Aggregates.countRows().as("events"),
            OutageSigns.latestArrival().as("latest"))
        .from(arrived)
        .where(inReach())
        .groupBy(2);
  }

  /**
   * Sets each day beside the counts of every day. A named step is worked out again wherever it is
   * read, so the counts are read only here.
   */
  private Select pairs(From days, From counts) {
    Expr latest = Sql.name("latest");
    Expr newest = Sql.name("newest");
    Expr end = Sql.name(ENDS);
    List<Expr> windows =
        new ArrayList<>(
            List.of(Windows.over(Aggregates.max(latest), List.of(), List.of()).as(newest)));
    Expr day = DAY.column(DATE);
    Expr other = OTHER.column(DATE);
    List<Expr> columns =
        new ArrayList<>(
            List.of(
                day,
                other.as("other_date"),
                Sql.name("minute"),
                Sql.name("events"),
                Times.minutesBetween(newest, end)
                    .noted(
                        "A day's age runs to the latest arrival, so it stands still during an"
                            + " outage.")
                    .as("age")));
    if (seesDelays(descriptor)) {
      windows.add(Windows.previous(latest, List.of()).as("previous"));
      columns.add(
          Times.minutesBetween(
                  latest, Choices.greatest(Choices.ifNull(Sql.name("previous"), end), end))
              .noted("The minutes since the day's end in which nothing arrived before these rows.")
              .as("pause"));
      columns.add(
          Condition.all(
                  other.lt(day),
                  Sql.name("minute").isNotNull(),
                  Times.minutesBetween(newest, endOf(other)).ge(bufferMinutes()))
              .noted("An earlier day is learnt from once it is older than the buffer.")
              .as("is_history"));
    }
    From seen = steps.add("seen", Select.of(prepend(Sql.STAR, windows)).from(counts));
    return Select.of(columns).from(seen.crossJoin(days));
  }

  private Select shares(From pairs) {
    Expr events = Sql.name("events");
    Expr age = Sql.name("age");
    Expr otherDate = Sql.name("other_date");
    List<Expr> columns =
        new ArrayList<>(
            List.of(
                EVENT_DATE,
                Aggregates.max(age).as("age"),
                Aggregates.sum(Choices.only(otherDate.eq(EVENT_DATE), events)).as("row_count")));
    if (!seesDelays(descriptor)) {
      columns.add(
          Numbers.share(Sql.ZERO, Sql.ZERO)
              .noted(
                  "This table has no time of arrival apart from its event time, so there is nothing"
                      + " to learn from.")
              .as("expected_share"));
      return Select.of(columns).from(pairs).groupBy(EVENT_DATE);
    }
    Condition history = Sql.flag("is_history");
    Expr all = Aggregates.sum(Choices.only(history, events));
    // With fewer rows than this, the one late row that the wanted share allows may not have been
    // seen.
    long fewest =
        wanted.compareTo(BigDecimal.ONE) == 0
            ? 1000
            : BigDecimal.ONE
                .divide(BigDecimal.ONE.subtract(wanted), 0, RoundingMode.UP)
                .longValue();
    columns.addAll(
        List.of(
            Aggregates.max(Sql.name("pause")).as("pause"),
            Aggregates.max(otherDate).as("newest_date"),
            Choices.only(
                    Condition.all(
                        Aggregates.countDistinct(Choices.only(history, otherDate))
                            .ge(Sql.number(MIN_DAYS)),
                        all.ge(Sql.number(fewest))),
                    Numbers.share(
                        Aggregates.sum(
                            Choices.choose(
                                Condition.all(history, Sql.name("minute").lt(age)),
                                events,
                                Sql.ZERO)),
                        all))
                .noted("Less history than this is too little to tell.")
                .as("expected_share"),
            isDraining(history, otherDate.eq(EVENT_DATE)).as("is_draining")));
    return Select.of(columns).from(pairs).groupBy(EVENT_DATE);
  }

  private Expr isDraining(Condition history, Condition own) {
    Expr events = Sql.name("events");
    Expr age = Sql.name("age");
    Condition inLastHour = Sql.name("minute").between(age.minus(Sql.number(60)), age);
    Function<Condition, Expr> lately =
        rows ->
            Numbers.share(
                Aggregates.sum(Choices.choose(Condition.all(rows, inLastHour), events, Sql.ZERO)),
                Aggregates.sum(Choices.only(rows, events)));
    return lately
        .apply(own)
        .gt(
            Sql.number(2)
                .times(lately.apply(history))
                .plus(Sql.number(BigDecimal.ONE.subtract(wanted))))
        .noted(
            "True while the day's rows come over twice as fast as at this age on earlier days, as a"
                + " backlog's do.");
  }

  private Condition inReach() {
    return EVENT_DATE.between(firstDay, Times.date(Times.now(), zone));
  }

  private Expr bufferMinutes() {
    return Sql.number((buffer.toSeconds() + 59) / 60);
  }

  private Expr endOf(Expr day) {
    return Times.endOfDay(day, zone);
  }
}
