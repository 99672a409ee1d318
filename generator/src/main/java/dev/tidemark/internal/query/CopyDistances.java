package dev.tidemark.internal.query;

import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.sql.Aggregates;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Times;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The columns that a profile adds to the lateness query, to tell how far apart copies lie. */
public final class CopyDistances {
  /** The keys that have more than one row. */
  public static final String REPEATED = "repeated_keys";

  /** The greatest distance between two copies in the times of their arrival, in microseconds. */
  public static final String IN_ARRIVAL = "apart_in_arrival";

  /** The same in their event times. */
  public static final String IN_EVENT_TIME = "apart_in_event_time";

  private CopyDistances() {}

  /** The values of {@code within} that are tried, with the descriptor's own among them. */
  public static List<Duration> limits(Dedupe dedupe) {
    return Stream.concat(
            Stream.of(Duration.ofHours(1), Duration.ofDays(1), Duration.ofDays(7)),
            Stream.ofNullable(dedupe.within()))
        .distinct()
        .sorted()
        .toList();
  }

  /** The column that counts the keys whose copies lie further apart than the limit. */
  public static String beyond(Duration limit) {
    return "keys_beyond_" + limit.toMillis() + "_ms";
  }

  /** Aggregates of one key's rows. */
  static List<Expr> perKey(List<Expr> arrivals, Expr event) {
    return List.of(
        arrivals.stream()
            .map(CopyDistances::spread)
            .reduce(Choices::greatest)
            .orElseThrow()
            .as(IN_ARRIVAL),
        spread(event).as(IN_EVENT_TIME));
  }

  /** Aggregates of those, by name. The field counts a key's extra copies. */
  static Map<String, Expr> perDay(Dedupe dedupe, Expr extra) {
    Expr inArrival = Sql.name(IN_ARRIVAL);
    Expr inEventTime = Sql.name(IN_EVENT_TIME);
    Map<String, Expr> columns = new LinkedHashMap<>();
    columns.put(REPEATED, Aggregates.countIf(extra.gt(0)));
    columns.put(IN_ARRIVAL, Aggregates.max(inArrival));
    columns.put(IN_EVENT_TIME, Aggregates.max(inEventTime));
    for (Duration limit : limits(dedupe)) {
      columns.put(
          beyond(limit),
          Aggregates.countIf(Choices.greatest(inArrival, inEventTime).gt(Times.micros(limit))));
    }
    return columns;
  }

  private static Expr spread(Expr time) {
    return Choices.orZero(Times.microsBetween(Aggregates.max(time), Aggregates.min(time)));
  }
}
