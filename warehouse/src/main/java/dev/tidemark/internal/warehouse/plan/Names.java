package dev.tidemark.internal.warehouse.plan;

import dev.tidemark.internal.text.Text;
import java.util.List;

/** Lists of names within a plan's sentences. */
public final class Names {
  private Names() {}

  /** Such as "a, b and c". */
  public static String all(List<String> names) {
    return listed(names, names.size());
  }

  /** The same, but a list of more than {@code most} ends like "and 20 more". */
  public static String listed(List<String> names, int most) {
    int named = Math.min(names.size(), most) - 1;
    return named == 0
        ? names.get(0)
        : String.join(", ", names.subList(0, named))
            + " and "
            + (names.size() > most
                ? Text.number(names.size() - named) + " more"
                : names.get(named));
  }
}
