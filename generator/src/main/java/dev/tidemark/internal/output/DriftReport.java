package dev.tidemark.internal.output;

import static java.util.stream.Collectors.joining;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import dev.tidemark.internal.text.Text;
import java.util.ArrayList;
import java.util.List;

/** Describes differences in a screen or two: a few diffs, then names, then a count. */
public final class DriftReport {
  private static final int MAX_DIFF_LINES = 50;
  private static final int MAX_LINES_PER_FILE = 20;
  private static final int MAX_NAMED = 20;

  private DriftReport() {}

  /** The folder is the output folder's name as the user knows it. */
  public static String of(String folder, List<Drift> drifts) {
    List<String> lines = new ArrayList<>();
    int diffLines = 0;
    for (Drift drift : drifts.subList(0, Math.min(drifts.size(), MAX_NAMED))) {
      lines.add(folder + "/" + drift.path() + ": " + describe(drift));
      if (drift instanceof Drift.Stale stale && diffLines < MAX_DIFF_LINES) {
        List<String> diff = diff(stale.found(), stale.wanted(), MAX_LINES_PER_FILE);
        diff.forEach(line -> lines.add("    " + line));
        diffLines += diff.size();
      }
    }
    if (drifts.size() > MAX_NAMED) {
      lines.add("... and " + Text.count(drifts.size() - MAX_NAMED, "more file"));
    }
    return lines.stream().map(Text::oneLine).collect(joining("\n"));
  }

  /** A unified diff without its file names, cut to a length. */
  public static List<String> diff(String found, String wanted, int maxLines) {
    List<String> before = linesOf(found);
    List<String> unified =
        UnifiedDiffUtils.generateUnifiedDiff(
            "", "", before, DiffUtils.diff(before, linesOf(wanted)), 1);
    List<String> lines =
        new ArrayList<>(
            unified.stream().skip(2).limit(maxLines).map(DriftReport::visible).toList());
    if (unified.size() - 2 > maxLines) {
      lines.add("... " + Text.count(unified.size() - 2L - maxLines, "more line"));
    }
    return lines;
  }

  private static List<String> linesOf(String text) {
    return text.isEmpty() ? List.of() : List.of(text.split("\n", -1));
  }

  /** Shows tabs and trailing spaces, which would make two lines look alike. */
  private static String visible(String line) {
    String text = line.charAt(0) + line.substring(1).stripTrailing();
    return Text.abbreviate(
        text.replace("\t", "\\t") + "~".repeat(line.length() - text.length()), 200);
  }

  private static String describe(Drift drift) {
    if (drift instanceof Drift.Missing) {
      return "missing";
    }
    if (drift instanceof Drift.Leftover) {
      return "leftover: no descriptor generates it";
    }
    return drift instanceof Drift.Stale
        ? "stale"
        : "lacks Tidemark's header, so it won't be overwritten; delete it or move it away";
  }
}
