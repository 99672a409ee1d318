package dev.tidemark.internal.delivery.sink;

import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Delta;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.query.DedupeSql;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Windows;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Says which of the rows that differ are of one event. A row has no id, so a stored row and a new
 * one are taken for the same event if they agree in the columns that are copied from the source, or
 * else in the key and the times of arrival.
 *
 * @param side the alias of a row of {@link Differences}
 */
record SameEvent(Context context, Replay replay, Row side) {
  static final Expr GUESS = Sql.name("tidemark_guess");

  /** A whole load can share its times, so they alone must not make one row of two. */
  Expr confirmed(From guessed) {
    Dedupe dedupe = context.source().dedupe();
    Expr value = Sql.name("tidemark_value");
    Select strangers =
        Select.of(Differences.ORIGIN)
            .from(
                side.of(guessed)
                    .crossJoin(From.unnest(Jsons.valuesIn(Differences.COPIED), value.sql())))
            .where(
                dedupe == null
                    ? Condition.TRUE
                    : DedupeSql.keyless(dedupe, part -> context.target().column(side, part)))
            .qualify(Windows.among(Aggregates.max(Delta.SIGN), GUESS, value).lt(0));
    return Choices.choose(Differences.ORIGIN.isIn(strangers), Differences.ORIGIN, GUESS)
        .noted(
            "Without a key, a stored row is its own event if it has a copied value that none of"
                + " those new rows has.");
  }

  Expr guess() {
    Function<Condition, Condition> anyAlike =
        test -> Windows.any(test, List.of(Differences.ORIGIN));
    return Choices.choose(
            Condition.all(
                anyAlike.apply(Delta.GOES),
                Condition.any(Differences.TRACED, anyAlike.apply(Delta.COMES))),
            Differences.ORIGIN,
            Jsons.digest(prepend(Sql.string("arrival"), side.columns(marks()))))
        .noted(
            "Where the copied columns differ too, as when one is new, the key and the times say"
                + " which event a row is of.");
  }

  /**
   * The target's columns that say which copy of which event a row is, and that are seldom changed.
   */
  private List<String> marks() {
    BoundConsumer consumer = context.consumer();
    Dedupe dedupe = context.source().dedupe();
    Function<Stream<ColumnRef>, List<String>> carried =
        columns ->
            columns
                .map(column -> consumer.carrierOf(column.root()))
                .filter(Objects::nonNull)
                .map(Column::name)
                .toList();
    List<String> times =
        carried.apply(context.source().arrivalClocks().stream().map(Clock::column));
    if (times.isEmpty()) {
      BoundConsumer.Assignment time = replay.time();
      times =
          Stream.ofNullable(time != null ? time.target() : consumer.eventTimeInTarget())
              .map(Column::name)
              .toList();
    }
    List<String> key =
        dedupe == null
            ? List.of()
            : carried.apply(
                Stream.concat(
                    dedupe.key().stream(), dedupe.orderBy().stream().map(Dedupe.SortKey::column)));
    return Stream.concat(key.stream(), times.stream()).distinct().toList();
  }
}
