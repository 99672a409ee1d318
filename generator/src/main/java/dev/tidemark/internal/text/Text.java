package dev.tidemark.internal.text;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Small wording helpers that don't depend on the default locale. */
public final class Text {
  private Text() {}

  public static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }

  public static String upper(String text) {
    return text.toUpperCase(Locale.ROOT);
  }

  /** A count with its noun: "1 file", "1,200 files". */
  public static String count(long count, String noun) {
    return number(count) + " " + noun + (count == 1 ? "" : "s");
  }

  public static String number(long value) {
    return value < 1000
        ? Long.toString(value)
        : number(value / 1000) + "," + Long.toString(1000 + value % 1000).substring(1);
  }

  /** A size to two or three digits: "160 MiB", "1.4 GiB". */
  public static String bytes(double size) {
    List<String> units = List.of("bytes", "KiB", "MiB", "GiB", "TiB", "PiB");
    int unit = 0;
    for (; size >= 1000 && unit < units.size() - 1; unit++) {
      size /= 1024;
    }
    return String.format(
        Locale.ROOT, size < 9.95 && unit > 0 ? "%.1f %s" : "%,.0f %s", size, units.get(unit));
  }

  /** A share such as 0.001 as "0.1%". */
  public static String percent(BigDecimal share) {
    return share.movePointRight(2).stripTrailingZeros().toPlainString() + "%";
  }

  /** Replaces whatever could end a line or steer a terminal with a space. */
  public static String oneLine(String text) {
    char[] characters = text.toCharArray();
    for (int i = 0; i < characters.length; i++) {
      if (isLayoutControl(characters[i])) {
        characters[i] = ' ';
      }
    }
    return new String(characters);
  }

  /** True for control characters, line separators and marks that reorder text on screen. */
  public static boolean isLayoutControl(int c) {
    return Character.isISOControl(c)
        || (c >= 0x2028 && c <= 0x202E)
        || (c >= 0x2066 && c <= 0x2069);
  }

  public static String abbreviate(String text, int width) {
    return text.length() <= width ? text : text.substring(0, width - 3) + "...";
  }

  /** The length as BigQuery counts it, in code points. */
  public static int length(String text) {
    return text.codePointCount(0, text.length());
  }

  /** The text as one word of a shell command. */
  public static String shellWord(String text) {
    return text.matches("[\\w./:=-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  public static String indent(String text, int spaces) {
    return text.replace("\n", "\n" + " ".repeat(spaces));
  }

  /** A diagnostic's words as a sentence of their own. */
  public static String sentence(String words) {
    return upper(words.substring(0, 1)) + words.substring(1) + ".";
  }

  /** True if the text holds half of a character, which UTF-8 has no way to write. */
  public static boolean hasLoneSurrogate(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        return text.codePoints()
            .anyMatch(c -> c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE);
      }
    }
    return false;
  }

  /** Rows as a table, with the first column to the left and the others to the right. */
  public static String aligned(List<List<String>> rows) {
    int[] widths =
        IntStream.range(0, rows.get(0).size())
            .map(i -> rows.stream().mapToInt(row -> row.get(i).length()).max().orElse(0))
            .toArray();
    return rows.stream()
        .map(
            row ->
                IntStream.range(0, row.size())
                    .mapToObj(
                        i -> {
                          String padding = " ".repeat(widths[i] - row.get(i).length());
                          return i == 0 ? row.get(i) + padding : padding + row.get(i);
                        })
                    .collect(joining("  ")))
        .collect(joining("\n"));
  }

  /** Names for a message, which leaves out the end of a long list. */
  public static String some(Collection<String> names) {
    return some(names, ", ");
  }

  public static String some(Collection<String> names, String between) {
    return abbreviate(String.join(between, names), 200);
  }
}
