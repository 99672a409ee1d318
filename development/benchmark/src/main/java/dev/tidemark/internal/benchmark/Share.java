package dev.tidemark.internal.benchmark;

import com.google.zetasql.ZetaSQLValue.ValueProto;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How many rows one synthetic row stands for. Its times carry that in their microseconds, so it
 * stays known in every table that the row reaches. A row without such a time stands for itself.
 */
enum Share {
  /** The one row of an old day. */
  WHOLE_DAY(24),
  /** One of the four rows of a recent day. */
  OF_A_DAY(6),
  /** One of the four rows of an hour of today. */
  OF_AN_HOUR(0.25),
  /** One of the four punctual rows of the measured hour, which also has 14 of each kind below. */
  PUNCTUAL((1 - 14 * 0.003) / 4),
  LATE(0.002),
  /** A copy or an update, and also the row that it follows. */
  REPEATED(0.001),
  /** One of four such rows of a day. */
  QUARTER_OF_REPEATED(0.00025);

  private static final List<Share> ALL = List.of(values());

  /** As a multiple of the rows of an hour. */
  final double hours;

  Share(double hours) {

    this.hours = hours;
  }

  Instant mark(Instant time) {
    return time.truncatedTo(ChronoUnit.SECONDS).plus(ALL.indexOf(this) + 1, ChronoUnit.MICROS);
  }

  /** That of the first marked time among these values, however deep; null if none is. */
  @SuppressWarnings("ProtoTimestampGetSecondsGetNano") // The mark is the fraction alone.
  static @Nullable Share in(List<ValueProto> cells) {
    for (ValueProto cell : cells) {
      // Google Analytics counts its times in microseconds.
      long mark =
          cell.getInt64Value() > 1e15 && cell.getInt64Value() < 2e15
              ? cell.getInt64Value() % 1_000_000
              : cell.getTimestampValue().getNanos() / 1000;
      Share share =
          mark >= 1 && mark <= ALL.size()
              ? ALL.get((int) mark - 1)
              : cell.hasArrayValue()
                  ? in(cell.getArrayValue().getElementList())
                  : cell.hasStructValue() ? in(cell.getStructValue().getFieldList()) : null;
      if (share != null) {
        return share;
      }
    }
    return null;
  }
}
