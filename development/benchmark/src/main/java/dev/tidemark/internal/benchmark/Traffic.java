package dev.tidemark.internal.benchmark;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Synthetic rows for raw.orders, as SQL values. Each row's total is its share of an hour, so that a
 * sum of totals says how many rows a table gets wrong.
 */
final class Traffic {
  /**
   * The usual call is measured on a Monday at noon, when today's rows have their average number.
   */
  static final Instant NOON = Instant.parse("2026-03-02T12:00:00Z");

  static final Instant MIDNIGHT = NOON.truncatedTo(ChronoUnit.DAYS);
  static final Instant LAST_CALL = NOON.minus(Duration.ofHours(1));
  static final int LATEST_DAYS = 14;

  private static final List<String> COUNTRIES =
      List.of("US", "DE", "IN", "BR", "JP", "GB", "FR", "MX");

  private final Random random = new Random(1);
  private final Contest contest;

  /** The orders that come again, by their days. */
  private final Map<Instant, List<Order>> repeated = new HashMap<>();

  private Instant delivered;
  private int user;
  private long position;
  private @Nullable String overtaken;

  private record Order(UUID id, int user, String country, Share share, Instant placed) {}

  Traffic(Contest contest, Instant start) {
    this.contest = contest;
    this.delivered = start;
  }

  /** The rows of the whole days before the start, which is a midnight. */
  List<String> history(int days) {
    List<String> rows = new ArrayList<>();
    for (Instant day = MIDNIGHT.minus(Duration.ofDays(days));
        day.isBefore(delivered);
        day = day.plus(Duration.ofDays(1))) {
      user = random.nextInt(1_000_000);
      // The engine is slow, and no late row reaches the sessions of an old day.
      for (int minute = 1; minute <= (isRecent(day) ? 4 : 1); minute++) {
        add(
            rows,
            order(
                user,
                isRecent(day) ? Share.OF_A_DAY : Share.WHOLE_DAY,
                day.plus(Duration.ofMinutes(720 + minute))));
      }
      if (isRecent(day) || contest.repeatedDays() > LATEST_DAYS) {
        addRepeated(rows, day);
      }
    }
    return rows;
  }

  private static boolean isRecent(Instant day) {
    return day.isAfter(MIDNIGHT.minus(Duration.ofDays(LATEST_DAYS + 8)));
  }

  /** Recent days have four of them, at different hours. */
  private void addRepeated(List<String> rows, Instant day) {
    boolean isRecent = isRecent(day);
    List<Order> orders =
        (isRecent ? Stream.of(2, 8, 14, 20) : Stream.of(14))
            .map(
                hour ->
                    order(
                        random.nextInt(1_000_000),
                        isRecent ? Share.QUARTER_OF_REPEATED : Share.REPEATED,
                        day.plus(Duration.ofHours(hour))))
            .toList();
    repeated.put(day, orders);
    orders.forEach(order -> add(rows, order));
  }

  /**
   * The rows that arrive from the last call until this whole hour. A user's four orders are one
   * session, which spans two hours.
   *
   * @param repeatedDays each of the last so many days has rows that come again
   */
  List<String> until(Instant end, int repeatedDays) {
    List<String> rows = new ArrayList<>();
    for (; delivered.isBefore(end); delivered = delivered.plus(Duration.ofHours(1))) {
      Share share = delivered.equals(LAST_CALL) ? Share.PUNCTUAL : Share.OF_AN_HOUR;
      for (int minute : List.of(1, 2, 27, 28)) {
        user = minute == 27 ? random.nextInt(1_000_000) : user;
        add(
            rows,
            order(
                user,
                share,
                delivered.plus(Duration.ofMinutes(minute < 27 ? minute : minute + 30))));
      }
      if (delivered.atOffset(ZoneOffset.UTC).getHour() == 23) {
        addRepeated(rows, delivered.truncatedTo(ChronoUnit.DAYS));
      }
    }
    Instant arrival = end.minus(Duration.ofMinutes(2));
    for (int age = 1; age <= Math.max(LATEST_DAYS, repeatedDays); age++) {
      List<Order> orders =
          repeated.getOrDefault(
              arrival.truncatedTo(ChronoUnit.DAYS).minus(Duration.ofDays(age)), List.of());
      if (age <= LATEST_DAYS) {
        // A late row joins a session of its day.
        orders.stream()
            .limit(1)
            .forEach(
                first ->
                    rows.add(
                        row(
                            order(first.user(), Share.LATE, first.placed().plusSeconds(60)),
                            arrival,
                            arrival,
                            "c")));
      }
      if (age <= repeatedDays) {
        orders.forEach(order -> rows.add(row(order, arrival, arrival, "u")));
      }
    }
    if (contest.isLog()) {
      overtake(rows, end, arrival);
    }
    return rows;
  }

  /** One order's update is overtaken by its delete, and arrives in the measured hour. */
  private void overtake(List<String> rows, Instant end, Instant arrival) {
    if (end.equals(LAST_CALL)) {
      Order order = order(0, Share.REPEATED, NOON.minus(Duration.ofDays(1)));
      overtaken = row(order, arrival, NOON.minus(Duration.ofMinutes(2)), "u");
      rows.add(row(order, arrival, arrival, "d"));
    } else if (end.equals(NOON)) {
      rows.add(requireNonNull(overtaken));
    }
  }

  private void add(List<String> rows, Order order) {
    rows.add(row(order, order.placed(), order.placed(), "c"));
  }

  private Order order(int of, Share share, Instant placed) {
    long high =
        contest.hasRisingKeys()
            ? placed.toEpochMilli() << 16 | 0x7000
            : (random.nextLong() & ~0xF000) | 0x4000;
    return new Order(
        new UUID(high, random.nextLong()),
        of,
        COUNTRIES.get(random.nextInt(COUNTRIES.size())),
        share,
        placed);
  }

  /** In a log, each row also has a position and an operation. */
  private String row(Order order, Instant sent, Instant received, String operation) {
    Share share = order.share();
    return String.format(
        Locale.ROOT,
        "('%s', 'user-%06d', '%s', 'paid', %.5f, '%s', '%s', '%s'%s)",
        order.id(),
        order.user(),
        order.country(),
        share.hours,
        share.mark(order.placed()),
        share.mark(sent),
        share.mark(received),
        contest.isLog()
            ? ", " + (sent.getEpochSecond() * 100_000 + ++position) + ", '" + operation + "'"
            : "");
  }
}
