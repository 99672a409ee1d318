package dev.tidemark.internal.profile;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.internal.text.Text;
import dev.tidemark.internal.value.Durations;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongToDoubleFunction;
import java.util.function.ToDoubleFunction;

/** The report's three charts. */
final class Charts {
  private static final int WIDTH = 900;
  private static final int RIGHT = WIDTH - 30;
  private static final int TOP = 40;
  private static final int MAX_DAY_LABELS = 8;

  private Charts() {}

  /** The share of rows found against the buffer, with one gridline for each nine. */
  static String completeness(Profile profile) {
    int bottom = 250;
    Histogram arrival = profile.total().leg("arrival");
    long rows = Math.max(1, profile.total().findable());
    Duration current = profile.descriptor().effectiveBuffer();
    double longest = Math.max(longest(arrival), current == null ? 0 : (double) current.toSeconds());
    DelayAxis x = DelayAxis.of(Duration.ofMinutes(1), longest, 70, RIGHT);
    int nines = Math.max(1, (int) Math.log10((double) rows)) + 1;
    LongToDoubleFunction y =
        missed ->
            missed == 0
                ? TOP
                : bottom - (bottom - TOP) * -Math.log10((double) missed / (double) rows) / nines;

    Svg svg = new Svg(WIDTH, bottom + 30, "Share of rows found, by buffer");
    for (int nine = 0; nine <= nines; nine++) {
      double level = bottom - (double) (bottom - TOP) * nine / nines;
      svg.line("grid", x.from(), level, RIGHT, level);
      svg.text(
          "end",
          x.from() - 8,
          level + 4,
          nine == nines
              ? "all"
              : Text.percent(BigDecimal.ONE.subtract(BigDecimal.ONE.movePointLeft(nine))));
    }
    verticalGrid(svg, x, bottom);
    long missed = arrival.longerThan(0);
    List<Svg.Point> curve = new ArrayList<>();
    for (Map.Entry<Double, Long> bucket : arrival.counts().tailMap(0.0, false).entrySet()) {
      double at = x.at(bucket.getKey());
      if (at > x.from()) {
        curve.add(new Svg.Point(curve.isEmpty() ? x.from() : at, y.applyAsDouble(missed)));
        curve.add(new Svg.Point(at, y.applyAsDouble(missed)));
        curve.add(new Svg.Point(at, y.applyAsDouble(missed - bucket.getValue())));
      }
      missed -= bucket.getValue();
    }
    curve.addAll(
        List.of(new Svg.Point(curve.isEmpty() ? x.from() : RIGHT, TOP), new Svg.Point(RIGHT, TOP)));
    svg.path("curve", curve);
    Recommendation advised = profile.recommendation();
    if (advised != null && advised.isPossible()) {
      mark(svg, "advised", "recommended ", advised.buffer(), x, 30, bottom);
    }
    if (current != null) {
      mark(svg, "current", "current ", current, x, 14, bottom);
    }
    return svg.toString();
  }

  private static void mark(
      Svg svg, String style, String label, Duration buffer, DelayAxis x, int top, int bottom) {
    double at = x.at(buffer);
    boolean left = at > WIDTH / 2.0;
    svg.line(style, at, top - 10, at, bottom);
    svg.text(
        style + (left ? " end" : ""), at + (left ? -6 : 6), top, label + Durations.brief(buffer));
  }

  /** Each leg as a line through its percentiles. */
  static String legs(Tally total) {
    List<String> legs = total.measuredLegs();
    int bottom = TOP + 30 * legs.size();
    DelayAxis x =
        DelayAxis.of(
            Duration.ZERO,
            legs.stream().mapToDouble(leg -> longest(total.leg(leg))).max().orElse(0),
            180,
            RIGHT);
    Svg svg = new Svg(WIDTH, bottom + 30, "Delay of each leg");
    verticalGrid(svg, x, bottom);
    legend(svg);
    for (int i = 0; i < legs.size(); i++) {
      Histogram leg = total.leg(legs.get(i));
      double y = TOP + 15 + 30.0 * i;
      svg.text("end", x.from() - 14, y + 4, Advice.legLabel(legs.get(i)));
      svg.line("span", x.at(requireNonNullElse(leg.percentile(50), 0.0)), y, x.at(longest(leg)), y);
      for (int percent : Tally.PERCENTILES) {
        Double seconds = leg.percentile(percent);
        svg.dot(
            "p" + percent,
            x.at(requireNonNullElse(seconds, 0.0)),
            y,
            name(percent) + ": " + Advice.delay(seconds));
      }
    }
    return svg.toString();
  }

  /** The percentiles of the delay from event to arrival, by day. */
  static String trend(Profile profile) {
    int bottom = 220;
    DelayAxis y = DelayAxis.of(Duration.ZERO, longest(profile.total().leg("arrival")), bottom, TOP);
    LocalDate first = profile.days().firstKey();
    long span = Math.max(1, ChronoUnit.DAYS.between(first, profile.days().lastKey()));
    ToDoubleFunction<LocalDate> x =
        day -> 90 + (RIGHT - 110.0) * (double) ChronoUnit.DAYS.between(first, day) / (double) span;
    Svg svg = new Svg(WIDTH, bottom + 30, "Delay from event to arrival, by day");
    legend(svg);
    for (Duration tick : y.ticks()) {
      svg.line("grid", 70, y.at(tick), RIGHT, y.at(tick));
      svg.text("end", 62, y.at(tick) + 4, Durations.brief(tick));
    }
    for (long day = 0; day <= span; day += span / MAX_DAY_LABELS + 1) {
      svg.text(
          "middle",
          x.applyAsDouble(first.plusDays(day)),
          bottom + 20,
          first.plusDays(day).toString());
    }
    for (int percent : Tally.PERCENTILES) {
      List<Svg.Point> points = new ArrayList<>();
      profile
          .days()
          .forEach(
              (day, tally) -> {
                Double seconds = tally.leg("arrival").percentile(percent);
                if (seconds != null) {
                  points.add(new Svg.Point(x.applyAsDouble(day), y.at(seconds)));
                  svg.dot(
                      "p" + percent,
                      x.applyAsDouble(day),
                      y.at(seconds),
                      day + " " + name(percent) + ": " + Advice.delay(seconds));
                }
              });
      svg.path("p" + percent, points);
    }
    return svg.toString();
  }

  private static void verticalGrid(Svg svg, DelayAxis x, int bottom) {
    for (Duration tick : x.ticks()) {
      svg.line("grid", x.at(tick), TOP, x.at(tick), bottom);
      svg.text("middle", x.at(tick), bottom + 20, Durations.brief(tick));
    }
  }

  private static void legend(Svg svg) {
    for (int i = 0; i < Tally.PERCENTILES.size(); i++) {
      int percent = Tally.PERCENTILES.get(i);
      svg.dot("p" + percent, RIGHT - 220 + 60.0 * i, 16, name(percent));
      svg.text("", RIGHT - 210 + 60.0 * i, 20, name(percent));
    }
  }

  private static String name(int percent) {
    return percent == 100 ? "max" : "p" + percent;
  }

  private static double longest(Histogram leg) {
    return requireNonNullElse(leg.percentile(100), 0.0);
  }
}
