package dev.tidemark.internal.benchmark;

import dev.tidemark.internal.sandbox.billing.Bill;
import dev.tidemark.internal.sandbox.billing.Charge;
import dev.tidemark.internal.syntax.Expressions;
import dev.tidemark.internal.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Reports what an hourly call bills in the sandbox's model, beside what its baselines bill. */
final class Cost {
  private static final int YEAR = 365;
  private static final double LARGEST = 1e8;

  /** What a MiB an hour costs in a month, at $6.25 for a TiB. */
  private static final double DOLLARS = 730 * 6.25 / (1 << 20);

  private final Contest contest;
  private final Path folder;
  private final Map<Trial.Size, Trial> trials = new HashMap<>();
  private final List<String> lines = new ArrayList<>();

  private Cost(Contest contest, Path folder) {
    this.contest = contest;
    this.folder = folder.resolve("c" + Contest.ALL.indexOf(contest));
  }

  static void report(Path folder, Consumer<String> out) {
    Contest.ALL.parallelStream()
        .filter(each -> each.name().contains(System.getProperty("pipeline", "")))
        .map(each -> new Cost(each, folder).report())
        .forEachOrdered(report -> report.forEach(out));
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void print(String format, Object... values) {
    lines.add(String.format(Locale.ROOT, format, values));
  }

  private List<String> report() {
    Trial large = trial(YEAR, LARGEST);
    Scale scale = new Scale(LARGEST);
    print("%s, in MiB an hour:", contest.name());
    print(
        "  idle %,.0f; the baseline gets %.2f%% of the rows wrong",
        scale.mebibytes(large.idle()), 100 * large.baseline().wrong());
    Stream.of(100.0, 1e4, 1e6, LARGEST).forEach(rows -> printBills(YEAR, rows));
    if (contest.repeatedDays() < YEAR) {
      printBills(30, LARGEST);
    }
    if (ratio(LARGEST) < 1) {
      print("  it costs more at every size");
    } else {
      print("  it costs more below %,.0f rows a day", breakEven());
    }
    Stream.of(1e6, LARGEST).forEach(this::printMonth);
    Trial small = trial(YEAR, 100);
    print(
        "  jobs: %d idle, %d small and %d large, against %d",
        small.idle().jobs().size(),
        small.usual().jobs().size(),
        large.usual().jobs().size(),
        large.baseline().bill().jobs().size());
    print(
        "  a usual call bills %,.0f, the day's first %,.0f and the week's first %,.0f; it remembers"
            + " %,.0f GiB",
        scale.mebibytes(large.usual()),
        scale.mebibytes(large.daily()),
        scale.mebibytes(large.weekly()),
        scale.mebibytes(large.stored()) / 1024);
    double profiled = Double.parseDouble(System.getProperty("profile", "1e8"));
    profile(trial(YEAR, profiled).usual(), new Scale(profiled), lines::add);
    return lines;
  }

  /** Lists each table of a statement that makes up a hundredth of the bill or more. */
  static void profile(Bill bill, Scale scale, Consumer<String> out) {
    double hundredth = scale.mebibytes(bill) * (1 << 20) / 100;
    BiConsumer<Long, String> line =
        (bytes, what) -> {
          if (bytes >= hundredth) {
            out.accept(String.format(Locale.ROOT, "    %,12d %s", bytes >> 20, what));
          }
        };
    for (Charge charge : bill.charges()) {
      String sql = Text.abbreviate(Expressions.compact(charge.sql()), 70);
      charge.billedByTable(scale).forEach((table, bytes) -> line.accept(bytes, table + ": " + sql));
    }
    line.accept(
        (long) scale.ofFalseHits(bill) << 20, "the tails of packs whose heads match by chance");
  }

  private Trial trial(int days, double rowsPerDay) {
    return trials.computeIfAbsent(
        Trial.Size.of(days, rowsPerDay), size -> Trial.of(contest, size, folder));
  }

  private void printBills(int days, double rowsPerDay) {
    Scale scale = new Scale(rowsPerDay);
    double ours = trial(days, rowsPerDay).mebibytes(scale);
    double theirs = scale.mebibytes(trial(days, rowsPerDay).baseline().bill());
    print(
        "  %,.0f rows a day for %d days: %,.0f against %,.0f (%.2f times fewer)",
        rowsPerDay, days, ours, theirs, theirs / ours);
  }

  private void printMonth(double rowsPerDay) {
    Scale scale = new Scale(rowsPerDay);
    Trial trial = trial(YEAR, rowsPerDay);
    double ours = trial.mebibytes(scale);
    print(
        "  a month of %,.0f rows a day: $%,.2f against $%,.2f",
        rowsPerDay, ours * DOLLARS, scale.mebibytes(trial.baseline().bill()) * DOLLARS);
    Trial.Run exact = trial.exact();
    if (exact != null) {
      double theirs = scale.mebibytes(exact.bill());
      print(
          "    the exact model bills %,.0f or $%,.2f (%.2f times fewer), and gets %.2f%% wrong",
          theirs, theirs * DOLLARS, theirs / ours, 100 * exact.wrong());
    }
  }

  private double ratio(double rowsPerDay) {
    Trial trial = trial(YEAR, rowsPerDay);
    Scale scale = new Scale(rowsPerDay);
    return scale.mebibytes(trial.baseline().bill()) / trial.mebibytes(scale);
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
}
