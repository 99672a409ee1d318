package dev.tidemark.internal.benchmark;

import com.google.zetasql.ZetaSQLValue.ValueProto;
import dev.tidemark.internal.delivery.plan.Thresholds;
import dev.tidemark.internal.sandbox.billing.Bill;
import dev.tidemark.internal.sandbox.billing.Sizes;
import dev.tidemark.internal.sandbox.billing.Weights;
import java.util.List;
import java.util.Map;

/** Bills the sandbox's few rows as so many a day, by the {@link Share} of each. */
record Scale(double rowsPerDay) implements Weights {
  private static final Thresholds.Packing PACKING = Thresholds.DEFAULT.packing();

  @Override
  public double of(String table, List<ValueProto> row) {
    // This table has a hash of each key of the hour, and no time to carry a share.
    Share share = table.equals("tidemark_touched") ? Share.PUNCTUAL : Share.in(row);
    return share == null ? 1 : share.hours * rowsPerDay / 24;
  }

  private double keysInBucket() {
    double bits = Math.ceil(Math.log(rowsPerDay / PACKING.bucketSize()) / Math.log(2));
    // A pack has half a million keys at least.
    return Math.max(rowsPerDay, Thresholds.DEFAULT.fewKeys() / 2.0)
        / Math.pow(2, Math.max(PACKING.fewestBits(), bits));
  }

  /** A bucket has one key in the sandbox. In earnest, its keys share whatever it has only once. */
  @Override
  public double size(String table, List<ValueProto> row, List<ValueProto> cells) {
    double bytes = (double) Sizes.of(cells);
    if (table.endsWith("_packs")) {
      long shared =
          cells.stream()
              .mapToLong(
                  cell -> cell.hasArrayValue() ? 0 : cell.hasBytesValue() ? 2 : Sizes.of(cell))
              .sum();
      bytes -= (double) shared * (1 - 1 / keysInBucket());
    }
    return of(table, row) * bytes;
  }

  double mebibytes(Bill bill) {
    return bill.mebibytes(this) + ofFalseHits(bill);
  }

  /**
   * The tails of the packs in which a head matches by chance. The sandbox has too few keys for
   * that, so the expected amount is added.
   */
  double ofFalseHits(Bill bill) {
    double keys = keysInBucket();
    double chance = 1 - Math.exp(-rowsPerDay / 24 * keys / Math.pow(256, PACKING.headBytes()));
    double searched = packed(bill, "STRPOS(tidemark_heads") / (PACKING.headBytes() + 18 / keys);
    double tails = searched * (13 - PACKING.headBytes() + 34 / keys);
    return chance * Math.max(0, tails - packed(bill, "SUBSTR(tidemark_tails")) / (1 << 20);
  }

  /** What the statement with this SQL bills for the packs. */
  private double packed(Bill bill, String sql) {
    return bill.charges().stream()
        .filter(charge -> charge.sql().contains(sql))
        .flatMap(charge -> charge.billedByTable(this).entrySet().stream())
        .filter(each -> each.getKey().endsWith("_packs"))
        .mapToDouble(Map.Entry::getValue)
        .sum();
  }
}
