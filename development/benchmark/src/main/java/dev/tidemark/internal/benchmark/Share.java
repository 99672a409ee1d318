package dev.tidemark.internal.benchmark;

import com.google.zetasql.ZetaSQLValue.ValueProto;
import dev.tidemark.internal.sandbox.billing.Weights;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * How many rows one synthetic row stands for. Its times carry that in their microseconds, so it
 * stays known in every table that the row reaches. A row without such a time stands for itself.
 */
enum Share {
  /** One of the four rows of an earlier day. */
  OF_A_DAY(1, 6),
  /** One of the four rows of an hour of today. */
  OF_AN_HOUR(2, 0.25),
  /** One of the four punctual rows of the measured hour, which also has 14 of each kind below. */
  PUNCTUAL(3, (1 - 14 * 0.003) / 4),
  LATE(4, 0.002),
  /** A copy or an update, and also the row that it follows. */
  REPEATED(5, 0.001);

  /** As a multiple of the rows of an hour. */
  final double hours;

  private final int micros;

  Share(int micros, double hours) {
    this.micros = micros;
    this.hours = hours;
  }

  Instant mark(Instant time) {
    return time.truncatedTo(ChronoUnit.SECONDS).plus(micros, ChronoUnit.MICROS);
  }

  @SuppressWarnings("ProtoTimestampGetSecondsGetNano") // The mark is the fraction alone.
  static Weights at(double rowsPerDay) {
    Share[] shares = values();
    return (table, row) -> {
      for (ValueProto cell : row) {
        // Google Analytics counts its times in microseconds.
        long mark =
            cell.getInt64Value() > 1e15
                ? cell.getInt64Value() % 1_000_000
                : cell.getTimestampValue().getNanos() / 1000;
        for (Share share : shares) {
          if (share.micros == mark) {
            return share.hours * rowsPerDay / 24;
          }
        }
      }
      return 1;
    };
  }
}
