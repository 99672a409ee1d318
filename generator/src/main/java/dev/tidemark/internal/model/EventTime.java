package dev.tidemark.internal.model;

import static dev.tidemark.internal.value.Sequences.concat;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.problem.Location;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rule that works out when an event happened from the clocks that it passed. */
public record EventTime(
    @Nullable Clock original,
    @Nullable Clock sent,
    Clock received,
    List<Clock> prefer,
    WithoutSent withoutSent,
    Duration ignoreSkewUnder,
    @Nullable Duration maxFuture,
    @Nullable Duration maxPast,
    boolean capPreferred,
    @Nullable Zone timeZone,
    Names names,
    Location at) {

  /** Which time to trust when a row has no sent time. */
  public enum WithoutSent {
    ORIGINAL,
    RECEIVED
  }

  /** The names of the columns that the views add; null for one that they don't. */
  public record Names(
      String time,
      @Nullable String source,
      @Nullable String skew,
      @Nullable String date,
      @Nullable String partition) {
    /** What a target calls the stored column whose name the event time has taken. */
    public String stored() {
      return time + "_stored";
    }

    /** The added columns other than the time itself. */
    public List<String> diagnostics() {
      return Stream.of(source, skew, date, partition).filter(Objects::nonNull).toList();
    }
  }

  /** True if the event time is this column's value whenever that is not NULL. */
  public boolean isTakenFrom(ColumnRef column) {
    if (maxPast != null) {
      return false;
    }
    if (!prefer.isEmpty()) {
      return prefer.get(0).reads(column) && !capPreferred;
    }
    return original != null
        && original.reads(column)
        && sent == null
        && withoutSent == WithoutSent.ORIGINAL
        && maxFuture == null;
  }

  /** The zone whose days the table's figures are in. */
  public Zone zone() {
    return requireNonNullElse(timeZone, Zone.UTC);
  }

  /** Every time that the rule reads. */
  public List<Clock> inputs() {
    return concat(prefer, Stream.of(original, sent, received).filter(Objects::nonNull).toList());
  }

  /** The times that can give the event time before it falls back on the time received. */
  public List<Clock> ownTimes() {
    return Stream.concat(prefer.stream(), Stream.ofNullable(original))
        .filter(clock -> !clock.isSameAs(received))
        .toList();
  }
}
