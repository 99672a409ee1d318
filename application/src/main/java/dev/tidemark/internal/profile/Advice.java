package dev.tidemark.internal.profile;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.internal.model.Clock;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Durations;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A profile's conclusions, in words. */
final class Advice {
  private Advice() {}

  /** The finding first, then what to do about it. */
  static List<String> of(Profile profile) {
    List<String> sentences = new ArrayList<>(doubts(profile));
    sentences.addAll(
        profile.isInDoubt()
            ? List.of(
                "Those rows could be as late as any, so there is no advice on the buffer until"
                    + " their times are known.")
            : onBuffer(profile));
    Double wait = profile.dayCompleteAfter();
    if (wait != null) {
      sentences.add(
          "A day in "
              + requireNonNull(profile.descriptor().eventTime()).zone()
              + " has "
              + Text.percent(profile.completeness())
              + " of its rows "
              + (wait == 0 ? "when it ends." : delay(wait) + " after it ends."));
    }
    Copies copies = profile.copies();
    if (copies != null && profile.total().count("row_count") > 0) {
      sentences.addAll(copies.advice(profile.descriptor()));
    }
    return sentences;
  }

  private static List<String> doubts(Profile profile) {
    List<String> sentences = new ArrayList<>();
    long unreadable = profile.total().count(Tally.UNREADABLE);
    long implausible = profile.total().count(Tally.IMPLAUSIBLE);
    if (unreadable > 0) {
      sentences.add(
          Text.count(unreadable, "row")
              + (unreadable == 1 ? " has" : " have")
              + " a time that can't be read, so the delays leave "
              + (unreadable == 1 ? "it" : "them")
              + " out. Say how the time is stored under event_time, with unit, format or path.");
    }
    long unplaced = profile.total().unmeasured() - unreadable;
    if (unplaced > 0) {
      sentences.add(
          Text.count(unplaced, "row")
              + (unplaced == 1 ? " has" : " have")
              + " no time of arrival, so the delays leave "
              + (unplaced == 1 ? "it" : "them")
              + " out. Have the writer fill the partition column, or profile a range without such"
              + " rows.");
    }
    if (profile.lacksOwnTimes()) {
      sentences.add(
          "In every row, the event time is just the time received. Check that the rows have "
              + requireNonNull(profile.descriptor().eventTime()).ownTimes().stream()
                  .map(Clock::toString)
                  .collect(joining(" or "))
              + ". If they have no time of their own, write none for it under event_time.");
    }
    if (implausible > 0) {
      sentences.add(
          Text.count(implausible, "row")
              + (implausible == 1 ? " has" : " have")
              + " a time before 1971, which is what a count in too small a unit looks like.");
    }
    return sentences;
  }

  private static List<String> onBuffer(Profile profile) {
    Descriptor descriptor = profile.descriptor();
    Recommendation advised = profile.recommendation();
    if (advised == null) {
      return List.of(
          profile.total().findable() == 0
              ? "No row with an event time arrived in this range, so there is nothing to recommend."
              : "This table is partitioned by event time, so the range function finds every row and"
                  + " needs no buffer.");
    }
    String wanted = Text.percent(profile.completeness());
    if (!advised.isPossible()) {
      return List.of(
          "No buffer finds " + wanted + " of these rows: some event times are over 100 years off.",
          "Ask for less, or write late_data: {buffer: none}. For times in the future,"
              + " event_time.max_future helps too.");
    }
    List<String> sentences = new ArrayList<>(List.of(finding(profile, advised)));
    String setting =
        "late_data: {buffer: %s, early: %s}"
            .formatted(Durations.brief(advised.buffer()), Durations.brief(advised.early()));
    sentences.add(
        descriptor.layout() == Descriptor.Layout.BY_ARRIVAL
            ? "For " + wanted + ", write " + setting + "."
            : "Partitioned by arrival, this table could use " + setting + ".");
    if (BigDecimal.ONE
            .subtract(profile.completeness())
            .multiply(BigDecimal.valueOf(profile.total().findable()))
            .compareTo(BigDecimal.TEN)
        < 0) {
      sentences.add(
          "That rests on fewer than ten late rows. More rows would give a steadier figure.");
    }
    return sentences;
  }

  private static String finding(Profile profile, Recommendation advised) {
    String within =
        advised.needed().isZero()
            ? "no later than their event's own partition"
            : "within " + Durations.brief(advised.needed());
    String arrival = Text.percent(profile.completeness()) + " of rows arrive " + within;
    Duration current = profile.descriptor().effectiveBuffer();
    if (current == null) {
      return arrival + "; without a buffer none is missed, but every query reads the whole table.";
    }
    BigDecimal missed = profile.missedNow();
    String now =
        arrival
            + "; the "
            + Durations.brief(current)
            + " buffer misses "
            + (missed.signum() == 0 ? "none" : Text.percent(missed));
    long saved = partitionsSaved(profile.descriptor(), advised);
    return saved == 0
        ? now + "."
        : "%s; %s would scan %s a query."
            .formatted(
                now,
                Durations.brief(advised.buffer()),
                Text.count(Math.abs(saved), (saved > 0 ? "fewer" : "more") + " partition"));
  }

  /** Negative if the advice reads more partitions than the descriptor does now. */
  static long partitionsSaved(Descriptor descriptor, Recommendation advised) {
    Duration current = descriptor.effectiveBuffer();
    if (current == null) {
      return 0;
    }
    long length = requireNonNull(descriptor.table().partition()).granularity().length().toSeconds();
    ToLongFunction<Duration> partitions = margin -> (margin.toSeconds() + length - 1) / length;
    return partitions.applyAsLong(current)
        + partitions.applyAsLong(requireNonNull(descriptor.lateData()).early())
        - partitions.applyAsLong(advised.buffer())
        - partitions.applyAsLong(advised.early());
  }

  static String legLabel(String leg) {
    return switch (leg) {
      case "device" -> "waiting on the device";
      case "skew" -> "network and clock skew";
      case "receipt" -> "event to receipt";
      case "ingestion" -> "receipt to ingestion";
      default -> "event to arrival";
    };
  }

  /** A delay in its two largest units, such as "2d 4h" or "1.5s". */
  static String delay(@Nullable Double seconds) {
    if (seconds == null) {
      return "-";
    }
    String sign = seconds < 0 ? "-" : "";
    double size = Math.abs(seconds);
    if (size < 60) {
      return sign
          + BigDecimal.valueOf(size).round(new MathContext(2)).stripTrailingZeros().toPlainString()
          + "s";
    }
    long unit = size >= 86_400 ? 3600 : size >= 3600 ? 60 : 1;
    return sign + Durations.brief(Duration.ofSeconds(Math.round(size / (double) unit) * unit));
  }
}
