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
import dev.tidemark.internal.sql.Functions;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.impl.DSL;

/**
 * Says which of the rows that differ are of one event. A row has no id, so a stored row and a new
 * one are taken for the same event if they agree in the columns that are copied from the source, or
 * else in the key and the times of arrival.
 *
 * @param side the alias of a row of {@link Differences}
 */
record SameEvent(Replay replay, Row side) {
  static final Field<Object> GUESS = Sql.name("tidemark_guess");

  /** A whole load can share its times, so they alone must not make one row of two. */
  Field<Object> confirmed(Table<?> guessed) {
    Dedupe dedupe = replay.consumer().source().dedupe();
    Field<Object> value = Sql.name("tidemark_value");
    Select<?> strangers =
        DSL.select(Differences.ORIGIN)
            .from(side.of(guessed), Sql.unnest(Jsons.valuesIn(Differences.COPIED), value.getName()))
            .where(
                Sql.clause(
                    dedupe == null
                        ? Sql.truth(true)
                        : DedupeSql.keyless(
                            dedupe,
                            part -> side.column(requireNonNull(replay.consumer().inTarget(part))))))
            .qualify(
                Aggregates.among(Aggregates.max(Differences.SIGN), GUESS, value).lt(Sql.number(0)));
    return Sql.noted(
        "Without a key, a stored row is its own event if it has a copied value that none of those"
            + " new rows has.",
        Functions.chooseOnLines(
            Functions.isIn(Differences.ORIGIN, strangers), Differences.ORIGIN, GUESS));
  }

  Field<Object> guess() {
    List<Field<?>> marks = new ArrayList<>(List.of(Sql.string("arrival")));
    marks().forEach(name -> marks.add(side.column(name)));
    return Sql.noted(
        "Where the copied columns differ too, as when one is new, the key and the times say which"
            + " event a row is of.",
        Functions.chooseOnLines(
            Sql.all(
                Sql.holds(Aggregates.among(Aggregates.any(Differences.GOES), Differences.ORIGIN)),
                Sql.either(
                    Differences.TRACED,
                    Sql.holds(
                        Aggregates.among(Aggregates.any(Differences.COMES), Differences.ORIGIN)))),
            Differences.ORIGIN,
            Jsons.digest(marks)));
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
