package dev.tidemark.internal.benchmark;

import dev.tidemark.internal.sandbox.billing.Charge;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.text.Text;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Reports what an hourly call bills in the sandbox's model, beside what its baseline bills. */
final class Cost {
  private static final int YEAR = 365;
  private static final double LARGEST = 1e8;

  private final Contest contest;
  private final Path folder;
  private final Map<Trial.Size, Trial> trials = new HashMap<>();

  private Cost(Contest contest, Path folder) {
    this.contest = contest;
    this.folder = folder;
  }

  static void report(Path folder, Consumer<String> out) {
    Contest.ALL.stream()
        .filter(each -> each.name().contains(System.getProperty("pipeline", "")))
        .forEach(each -> new Cost(each, folder).report(out));
  }

  private void report(Consumer<String> out) {
    out.accept(contest.name() + ", in MiB an hour:");
    out.accept(
        String.format(
            Locale.ROOT,
            "  idle %,.0f; the baseline gets %.2f%% of the rows wrong",
            mebibytes(trial(YEAR, LARGEST).idle(), LARGEST),
            100 * trial(YEAR, LARGEST).wrong()));
    Stream.of(100.0, 1e4, 1e6, LARGEST).forEach(rows -> out.accept(line(YEAR, rows)));
    if (contest.repeatedDays() < YEAR) {
      out.accept(line(30, LARGEST));
    }
    out.accept(
        ratio(LARGEST) < 1
            ? "  it costs more at every size"
            : String.format(Locale.ROOT, "  it costs more below %,.0f rows a day", breakEven()));
    double profiled = Double.parseDouble(System.getProperty("profile", "1e8"));
    profile(trial(YEAR, profiled).ours(), profiled, out);
  }

  /** Lists each table of a statement that makes up a hundredth of the bill or more. */
  static void profile(List<Charge> charges, double rowsPerDay, Consumer<String> out) {
    double hundredth = mebibytes(charges, rowsPerDay) * (1 << 20) / 100;
    for (Charge charge : charges) {
      String sql = Text.abbreviate(Expressions.compact(charge.sql()), 70);
      charge
          .billedByTable(Share.at(rowsPerDay))
          .forEach(
              (table, bytes) -> {
                if (bytes >= hundredth) {
                  out.accept(
                      String.format(Locale.ROOT, "    %,12d %s: %s", bytes >> 20, table, sql));
                }
              });
    }
  }

  private Trial trial(int days, double rowsPerDay) {
    return trials.computeIfAbsent(
        Trial.Size.of(days, rowsPerDay), size -> Trial.of(contest, size, folder));
  }

  private String line(int days, double rowsPerDay) {
    double ours = mebibytes(trial(days, rowsPerDay).ours(), rowsPerDay);
    double theirs = mebibytes(trial(days, rowsPerDay).baseline(), rowsPerDay);
    return String.format(
        Locale.ROOT,
        "  %,.0f rows a day for %d days: %,.0f against %,.0f (%.2f times fewer)",
        rowsPerDay,
        days,
        ours,
        theirs,
        theirs / ours);
  }

  private double ratio(double rowsPerDay) {
    Trial trial = trial(YEAR, rowsPerDay);
    return mebibytes(trial.baseline(), rowsPerDay) / mebibytes(trial.ours(), rowsPerDay);
  }

  private double breakEven() {
    double dearer = 1;
    double cheaper = LARGEST;
    while (cheaper > 1.02 * dearer) {
      double middle = Math.sqrt(dearer * cheaper);
      if (ratio(middle) < 1) {
        dearer = middle;
      } else {
        cheaper = middle;
      }
    }
    return cheaper;
  }

  static double mebibytes(List<Charge> charges, double rowsPerDay) {
    return (double) charges.stream().mapToLong(charge -> charge.billed(Share.at(rowsPerDay))).sum()
        / (1 << 20);
  }
}
