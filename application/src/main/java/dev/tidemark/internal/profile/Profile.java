package dev.tidemark.internal.profile;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.document.Documents;
import dev.tidemark.internal.document.Node;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.text.Text;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How late a table's rows were, by UTC day.
 *
 * @param origin where the rows came from, for the reports' subtitle
 * @param completeness the share of rows that the user wants the range function to find
 */
public record Profile(
    Descriptor descriptor,
    String origin,
    SortedMap<LocalDate, Tally> days,
    Tally total,
    BigDecimal completeness) {

  /**
   * Reads the JSON rows of the lateness query. Rows for one day, from parts of an export, add up.
   */
  public static Profile of(
      Descriptor descriptor, String origin, List<String> rows, BigDecimal completeness) {
    SortedMap<LocalDate, Tally> days = new TreeMap<>();
    for (String json : rows) {
      Node row = Documents.json("the lateness query's result", json);
      days.merge(
          LocalDate.parse(requireNonNull(row.text("day"))),
          Tally.of(row),
          (one, other) -> Tally.sum(List.of(one, other)));
    }
    return new Profile(descriptor, origin, days, Tally.sum(days.values()), completeness);
  }

  /** Null without rows, and for a table that is partitioned by event time. */
  public @Nullable Recommendation recommendation() {
    return total.findable() == 0 || descriptor.layout() == Descriptor.Layout.BY_EVENT_TIME
        ? null
        : Recommendation.of(descriptor, total, completeness);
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
    return "Lateness of " + descriptor.name().brief();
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
}
