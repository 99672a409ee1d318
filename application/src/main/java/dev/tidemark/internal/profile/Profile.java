package dev.tidemark.internal.profile;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.model.Dedupe;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.query.LatenessQuery;
import dev.tidemark.internal.text.Text;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How late a table's rows were, by UTC day.
 *
 * @param origin where the rows came from, for the reports' subtitle
 * @param copies null without {@code dedupe}
 * @param completeness the share of rows that the user wants the range function to find
 */
public record Profile(
    Descriptor descriptor,
    String origin,
    SortedMap<LocalDate, Tally> days,
    Tally total,
    @Nullable Copies copies,
    BigDecimal completeness) {

  /**
   * Reads the JSON rows of the lateness query. Rows for one day, from parts of an export, add up.
   */
  public static Profile of(
      Descriptor descriptor, String origin, List<String> rows, BigDecimal completeness) {
    SortedMap<LocalDate, Tally> days = new TreeMap<>();
    List<Tally> all = new ArrayList<>();
    List<Node> parsed =
        rows.stream().map(json -> Documents.json("the lateness query's result", json)).toList();
    for (Node row : parsed) {
      String day = row.text("day");
      all.add(Tally.of(row));
      // A row with no readable time has no day, and counts in the total alone.
      if (day != null) {
        days.merge(
            LocalDate.parse(day), Tally.of(row), (one, other) -> Tally.sum(List.of(one, other)));
      }
    }
    Dedupe dedupe = descriptor.dedupe();
    Copies copies = dedupe == null ? null : Copies.of(dedupe, parsed);
    return new Profile(descriptor, origin, days, Tally.sum(all), copies, completeness);
  }

  /** Null without rows, when in doubt, and for a table that is partitioned by event time. */
  public @Nullable Recommendation recommendation() {
    return total.findable() == 0
            || isInDoubt()
            || descriptor.layout() == Descriptor.Layout.BY_EVENT_TIME
        ? null
        : Recommendation.of(descriptor, total, completeness);
  }

  /**
   * The seconds after a day's end by which the wanted share of its rows has arrived; null if that
   * can't be told.
   */
  @Nullable Double dayCompleteAfter() {
    Histogram afterDay = total.leg(LatenessQuery.AFTER_DAY);
    Double seconds =
        isInDoubt()
            ? null
            : afterDay.exceededByAtMost(
                Math.min(afterDay.total() - 1, allowance(total, completeness)));
    return seconds == null ? null : Math.max(0, seconds);
  }

  /** The share of rows that the descriptor's margins can miss. */
  BigDecimal missedNow() {
    return share(
        total.count("rows_beyond_buffer") + total.count("rows_too_early"), total.findable());
  }

  /** To two significant digits, rounded up, so that a rare miss never shows as none. */
  static BigDecimal share(long part, long whole) {
    return whole == 0
        ? BigDecimal.ZERO
        : BigDecimal.valueOf(part)
            .divide(BigDecimal.valueOf(whole), new MathContext(2, RoundingMode.UP));
  }

  String title() {
    return "Lateness of " + descriptor.brief();
  }

  String subtitle() {
    String span =
        days.isEmpty()
            ? ""
            : ", "
                + days.firstKey()
                + " to "
                + days.lastKey()
                + " by UTC day of "
                + (descriptor.layout() == Descriptor.Layout.BY_EVENT_TIME
                    ? "the event"
                    : "arrival");
    return Text.count(total.count("row_count"), "row") + " from " + origin + span;
  }

  /** How many rows the wanted share lets the range function miss. */
  static long allowance(Tally total, BigDecimal wanted) {
    return BigDecimal.ONE
        .subtract(wanted)
        .multiply(BigDecimal.valueOf(total.findable()))
        .longValue();
  }

  /** True if the rows whose times can't be trusted are enough to overturn any advice. */
  boolean isInDoubt() {
    // Without their own times, rows still show a delay between receipt and arrival, which is worth
    // advice.
    boolean blind =
        lacksOwnTimes()
            && (total.leg("arrival").longerThan(0) == 0
                || requireNonNull(descriptor.eventTime()).ownTimes().stream()
                    .anyMatch(clock -> clock.jsonPath() != null));
    return blind
        || total.unmeasured() + total.count(Tally.IMPLAUSIBLE) > allowance(total, completeness);
  }

  /**
   * True if every row fell back on the time received, as happens when a path is misspelt. Such rows
   * all look prompt.
   */
  boolean lacksOwnTimes() {
    return !requireNonNull(descriptor.eventTime()).ownTimes().isEmpty()
        && total.leg("receipt").counts().keySet().equals(Set.of(0.0))
        && total.leg("device").total() == 0;
  }
}
