package dev.tidemark.internal.query;

import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Zone;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Steps;
import dev.tidemark.internal.sql.Times;
import dev.tidemark.internal.sql.Windows;
import java.util.List;
import java.util.function.Function;

/** The steps of the completeness view that look for what an outage leaves behind. */
record OutageSigns(Steps steps, Zone zone, Expr bufferMinutes) {
  static final String HAPPENED = "happened_at";

  static final Condition IS_USUAL = Sql.flag("is_usual");

  private static final int NOTICEABLE_MINUTES = 15;
  private static final Expr DATE = Sql.name("event_date");
  private static final Expr EVENTS = Sql.name("events");

  /** Says for each day with rows whether earlier days have looked like it. */
  From usual(From arrived, Condition inReach) {
    Expr minute = Sql.name("minute");
    Expr start = Times.instant(DATE, TypeKind.DATE, zone);
    From minutes =
        steps.add(
            "minutes",
            Select.of(
                    DATE,
                    Times.minutesBetween(Sql.name(HAPPENED), start).as(minute),
                    Aggregates.countRows().as("events"),
                    latestArrival().as("latest"))
                .from(arrived)
                .where(inReach)
                .groupBy(2));
    From gaps =
        steps.add(
            "gaps",
            Select.of(
                    Sql.STAR,
                    minute.minus(Choices.orZero(Windows.previous(minute, List.of(DATE)))).as("gap"))
                .from(minutes));
    Expr length = Times.minutesBetween(Times.endOfDay(DATE, zone), start);
    From volumes =
        steps.add(
            "volumes",
            Select.of(
                    DATE,
                    Aggregates.sum(EVENTS).as("events"),
                    Times.minutesBetween(
                            Windows.over(
                                Aggregates.max(Aggregates.max(Sql.name("latest"))),
                                List.of(),
                                List.of()),
                            Times.endOfDay(DATE, zone))
                        .as("age"),
                    Choices.greatest(
                            Aggregates.max(Sql.name("gap")), length.minus(Aggregates.max(minute)))
                        .noted("The day's longest stretch without an event, in minutes.")
                        .as("silence"))
                .from(gaps)
                .groupBy(1));
    Row own = new Row("own");
    Row other = new Row("other");
    From listed =
        steps.add(
            "listed",
            Select.of(
                    Sql.STAR,
                    Windows.over(Aggregates.arrayOf(Sql.name("volumes")), List.of(), List.of())
                        .as("all_days"))
                .from(volumes));
    Function<Row, Expr> silence = row -> row.column("silence");
    Condition alike =
        Condition.all(
            Sql.number(4)
                .times(other.column("events"))
                .le(Sql.number(5).times(own.column("events"))),
            silence
                .apply(own)
                .le(
                    Choices.greatest(
                        Sql.number(2).times(silence.apply(other)),
                        Sql.number(NOTICEABLE_MINUTES))));
    Expr day = own.column(DATE.sql());
    return steps.add(
        "usual",
        Select.of(
                day,
                Aggregates.countIf(alike)
                    .ge(Sql.number(2))
                    .noted(
                        "A backlog leaves a day short of rows, or a hole in it. A usual day has 4/5"
                            + " of the rows of two earlier ones, and at most twice their silence.")
                    .as("is_usual"))
            .from(own.of(listed).crossJoin(From.unnest(Sql.name("all_days"), other.alias())))
            .where(other.column(DATE.sql()).lt(day), other.column("age").ge(bufferMinutes))
            .groupBy(1));
  }

  /** A stamp from the future says nothing of how far the arrivals have got. */
  static Expr latestArrival() {
    Expr arrived = Sql.name("arrived_at");
    return Aggregates.max(Choices.only(arrived.le(Times.now()), arrived));
  }
}
