package dev.tidemark.internal.text;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the name that a typo was meant to be. */
public final class Suggestions {
  private static final int MAX_EDITS = 2;
  private static final int MAX_LISTED = 24;

  private Suggestions() {}

  /** Asks "did you mean ...?" when a name is close, and otherwise lists the choices. */
  public static String hint(String given, Collection<String> known) {
    String best = closest(given, known);
    if (best != null) {
      return "did you mean '" + best + "'?";
    }
    if (known.isEmpty()) {
      return "there are none to choose from";
    }
    return "choose from "
        + known.stream().limit(MAX_LISTED).collect(joining(", "))
        + (known.size() > MAX_LISTED ? ", ..." : "");
  }

  public static @Nullable String closest(String given, Collection<String> known) {
    String wanted = Text.lower(given);
    String best = null;
    int fewest = Math.min(MAX_EDITS, (wanted.length() + 1) / 2) + 1;
    for (String candidate : known) {
      if (Math.abs(candidate.length() - wanted.length()) < fewest) {
        int edits = edits(wanted, Text.lower(candidate));
        if (edits < fewest) {
          fewest = edits;
          best = candidate;
        }
      }
    }
    return best;
  }

  private static int edits(String from, String to) {
    int[] row = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 1; i <= from.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j <= to.length(); j++) {
        int replace = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
