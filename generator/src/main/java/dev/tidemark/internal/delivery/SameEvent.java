package dev.tidemark.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.ColumnRef;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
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
import java.util.ArrayList;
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
record SameEvent(Replay replay, Row side) {
  static final Expr GUESS = Sql.name("tidemark_guess");

  /** A whole load can share its times, so they alone must not make one row of two. */
  Expr confirmed(From guessed) {
    Dedupe dedupe = replay.consumer().source().dedupe();
    Expr value = Sql.name("tidemark_value");
    Select strangers =
        Select.of(Differences.ORIGIN)
            .from(
                side.of(guessed)
                    .crossJoin(From.unnest(Jsons.valuesIn(Differences.COPIED), value.sql())))
            .where(
                (dedupe == null
                    ? Condition.TRUE
                    : DedupeSql.keyless(
                        dedupe,
                        part -> side.column(requireNonNull(replay.consumer().inTarget(part))))))
            .qualify(Windows.among(Aggregates.max(Differences.SIGN), GUESS, value).lt(0));
    return Choices.choose(Differences.ORIGIN.isIn(strangers), Differences.ORIGIN, GUESS)
        .noted(
            "Without a key, a stored row is its own event if it has a copied value that none of"
                + " those new rows has.");
  }

  Expr guess() {
    List<Expr> marks = new ArrayList<>(List.of(Sql.string("arrival")));
    marks().forEach(name -> marks.add(side.column(name)));
    return Choices.choose(
            Condition.all(
                Windows.among(Aggregates.any(Differences.GOES), Differences.ORIGIN).holds(),
                Condition.any(
                    Differences.TRACED,
                    Windows.among(Aggregates.any(Differences.COMES), Differences.ORIGIN).holds())),
            Differences.ORIGIN,
            Jsons.digest(marks))
        .noted(
            "Where the copied columns differ too, as when one is new, the key and the times say"
                + " which event a row is of.");
  }

  /**
   * The target's columns that say which copy of which event a row is, and that are seldom changed.
   */
  private List<String> marks() {
    Descriptor source = replay.consumer().source();
    Dedupe dedupe = source.dedupe();
    Function<Stream<ColumnRef>, List<String>> carried =
        columns ->
            columns
                .map(column -> replay.consumer().carrierOf(column.root()))
                .filter(Objects::nonNull)
                .map(Column::name)
                .toList();
    List<String> times = carried.apply(source.arrivalClocks().stream().map(Clock::column));
    if (times.isEmpty()) {
      BoundConsumer.Assignment time = replay.time();
      Column event = replay.consumer().eventTimeInTarget();
      times =
          time != null
              ? List.of(time.target().name())
              : event != null ? List.of(event.name()) : List.of();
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
